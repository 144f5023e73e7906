"""Lays a table of results out by its values as well as its names."""

from collections.abc import Callable, Sequence

import duckdb

from judge_anchor._read import nested, samples
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.formats.queries import Table
from judge_anchor._read.inputs import RESULTS, TIMES, Field, folded
from judge_anchor._read.layout import Layout
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import BadInput, Question, Unsettled

IDS = ("output_id", "case_id", "cluster_id")
# With fewer rows, a column may be constant or differ in each by chance.
FEWEST_ROWS = 6
FEWEST_LABELS = 20
# Of an answer that is an object, only a value under such a key may be a verdict on it.
VERDICT_KEY = "(?i)score|verdict|correct|pass"


def survey(
    db: duckdb.DuckDBPyConnection, sheet: Sheet, lay_out: Callable[[Table, set[int]], Layout]
) -> None:
    """Takes the sheet's sample, opens its nested columns, and passes over each column whose values
    belie its name. `lay_out` is given the positions of those."""
    layout = sheet.layout
    if sheet.kind is not RESULTS and _is_self_evident(layout):
        return
    case = layout.fields.get("output_id") or layout.fields.get("input_text")
    sheet.sample = samples.take(db, sheet.table, case)
    if sheet.kind is RESULTS and not sheet.sample:
        raise BadInput("It has a header and no rows. Write or copy it again.")
    whole = {
        fields[0].position: name for name, fields in layout.fields.items() if not fields[0].keys
    }
    wanted = {
        n: VERDICT_KEY if whole.get(n) == "output_text" else ""
        for n in range(len(layout.header))
        if n not in layout.ignored
        and whole.get(n) not in ("input_text", "judge_context")
        and nested.holds_any(sheet.sample, n, whole.get(n) in (None, "explanation"))
    }
    sheet.table = nested.expanded(db, sheet.table, wanted)
    unfit = set(sheet.table.parents)
    if unfit:
        sheet.sample = samples.take(db, sheet.table, case)
        sheet.layout = lay_out(sheet.table, unfit)
    while more := _misnamed(sheet) - unfit:
        unfit |= more
        sheet.layout = lay_out(sheet.table, unfit)


def _is_self_evident(layout: Layout) -> bool:
    """A table of scores that has only our own names, and none that could change their meaning."""
    doubtful = layout.fields.keys() & {"explanation", "run_id", "error"}
    return bool(layout.scores) and not (layout.unused() or layout.assumed or doubtful)


def _misnamed(sheet: Sheet) -> set[int]:
    layout, parents = sheet.layout, sheet.table.parents
    scored = {parents[n] for n in parents if sheet.sample.contents(n).may_be_score}
    found = {s.score[0].position for s in layout.scores if not s.score[0].keys} & scored
    for column, (first, *others) in layout.fields.items():
        if not (others or first.keys) and _belies(sheet, column, first, first.position in scored):
            found.add(first.position)
    names = layout.first_unused("name")
    return found | {one.position for one in names if _are_too_many(sheet.sample.cells([one]))}


def _are_too_many(cells: Sequence[str]) -> bool:
    """To be the names of rubrics or judges."""
    return len(set(cells)) >= max(FEWEST_LABELS, len(cells) / 4)


def _belies(sheet: Sheet, column: str, field: Field, holds_scores: bool) -> bool:
    """Whether taking the field as that column would merge rows, or hide their scores."""
    fields, sample = sheet.layout.fields, sheet.sample
    filled = [cell for cell in sample.cells([field]) if cell]
    distinct, is_guess = len(set(filled)), column in sheet.layout.assumed
    if not filled:
        return sheet.kind is RESULTS and column in (*IDS, *TIMES, "input_text")
    if column in IDS and sheet.kind is RESULTS:
        is_one_case = fields.keys() & {"epoch", "rubric", "judge_version", "release"}
        has_cases = len(set(sample.cells(fields.get("input_text")))) > 1 or not is_one_case
        is_own = column == "cluster_id" or folded(sheet.layout.name([field])) == "outputid"
        return distinct == 1 and len(filled) >= FEWEST_ROWS and has_cases and not is_own
    if column == "run_id":
        return distinct == len(filled) >= FEWEST_ROWS
    if column in ("rubric", "judge_version") and is_guess:
        is_words = column != "rubric" and sample.contents(field.position).is_words
        is_verdict = is_words or _is_numeric_score(sheet, field)
        return holds_scores or is_verdict or _are_too_many(filled)
    return False


def _is_numeric_score(sheet: Sheet, field: Field) -> bool:
    """A column called judge or metric may hold the scores. Numbered judges differ from that in
    scoring the same cases, or in following each other in time."""
    fields, contents = sheet.layout.fields, sheet.sample.contents(field.position)
    if not contents.may_be_score or len(contents.numbers) < 2:
        return False
    cases = [
        c for c in sheet.sample.cells(fields.get("output_id") or fields.get("input_text")) if c
    ]
    has_zero = bool(contents.between(0, 0.99))
    if len(set(cases)) * 2 <= len(cases) and len(set(cases)) > 1:
        return len(set(contents.counts.values())) > 1 and has_zero
    return has_zero or not fields.keys() & TIMES


def ask_for_releases(sheet: Sheet, delivery: Delivery) -> None:
    """The base of a comparison is named, and the table has it in a column that we did not know."""
    layout, base = sheet.layout, delivery.base
    if not base or "release" in layout.fields or "release" in delivery.columns:
        return
    for position in layout.unused():
        names = sorted(set(sheet.sample.cells([Field(position)])) - {""})
        if base in names and len(names) > 1:
            column = layout.header[position].strip()
            text = f"Is {column} the release? It holds {', '.join(names)[:300]}."
            raise Unsettled(Question(text, {"columns": {"release": [column]}}))
    columns = [layout.name(score.score) for score in layout.scores]
    if base in columns and len(columns) > 1:
        columns = [name for name in columns if "unit" not in sheet.rubrics.get(name, {})]
        text = f"Are the columns {', '.join(columns)[:300]} each the scores of a release?"
        ordered = sorted(columns, key=lambda name: name != base)
        raise Unsettled(Question(text, {"columns": {"release": ordered}}))
