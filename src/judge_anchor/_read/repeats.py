"""Rows of the table `incoming` that score one test case several times."""

import re

import duckdb

from judge_anchor._read.inputs import RESULTS, Field, words_of
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import Question, Unsettled

# What makes a score the same score, as far as a file's own rows can say.
KEY = ("output_id", "app", "release", "rubric", "judge_version", "role", "run_id", "epoch")
TIMES = ("scored_at", "created_at")


def has_any(db: duckdb.DuckDBPyConnection) -> bool:
    """Whether rows share a key, at any time."""
    return _repeats(db, [column for column in KEY if column != "app"])


def has_ties(db: duckdb.DuckDBPyConnection, sheet: Sheet) -> bool:
    times = [
        time + part for time in TIMES if time in sheet.layout.fields for part in ("", "_spelling")
    ]
    return _repeats(db, [column for column in KEY if column != "app"] + times)


def _repeats(db: duckdb.DuckDBPyConnection, key: list[str]) -> bool:
    query = f"select count(*) > count(distinct hash({', '.join(key)})) from incoming"
    return bool(db.execute(query).fetchall()[0][0])


def refuse_unexplained(db: duckdb.DuckDBPyConnection, sheet: Sheet, is_one_release: bool) -> None:
    """Stops where an unread column tells the repeated rows apart as a label would: with a few
    values, which most of the repeated cases go through. A latency or a row's own id has many."""
    layout, table = sheet.layout, sheet.table
    names = KEY if sheet.kind is RESULTS else KEY + TIMES
    key = [name for name in names if name in layout.fields]
    if "output_id" not in key:
        # Without a release, a question that comes again at another time was just asked again.
        if "input_text" not in layout.fields or (layout.fields.keys() & TIMES and not key):
            return
        key.append("input_text")
    case = f"hash({', '.join(table.text(layout.fields[name][0]) for name in key)})"
    name = table.text(layout.fields["output_id" if "output_id" in key else "input_text"][0])
    unread = layout.unused_values()
    unread += [fields[0].position for fields in layout.setup.values()]
    if not unread:
        return
    cells = ", ".join(f"hash({table.expressions[n]})" for n in unread)
    found = db.execute(f"""
        with cells as (
            select {case} as test_case, unnest({unread}) as position, unnest([{cells}]) as cell
            from {table.source} where trim({name}) <> ''
        ),

        cases as (
            select position, count(*) as row_count, count(distinct cell) as value_count
            from cells group by position, test_case
        ),

        totals as (select position, count(distinct cell) as total from cells group by position)

        select position from cases inner join totals using (position)
        group by position, total
        having sum(row_count) filter (row_count > 1) >= greatest(sum(row_count) / 5, 2 * total)
            and avg((value_count > 1)::int) filter (row_count > 1) >= 0.9
            and avg(value_count) filter (row_count > 1) >= total / 2
    """).fetchall()
    if positions := sorted((n for (n,) in found), key=layout.header.__getitem__):
        name, *others = (layout.header[n].strip() for n in positions)
        if ids := _restarting_ids(sheet, positions[0]):
            text = (
                f"The ids in {ids} come again with other questions, and the column {name[:100]} "
                "tells them apart. Is each question a test case of its own?"
            )
            raise Unsettled(Question(text, {"columns": {"ignore": [ids], "segment": [name]}}))
        ours = _likely_use(sheet, positions[0], is_one_release)
        also = f" (so does {', '.join(others)[:200]})" if others else ""
        uses = [use for use in ("release", "rubric", "judge_version", "epoch") if use != ours]
        text = (
            f"Test cases come several times, and the column {name[:100]} tells their rows "
            f"apart{also}. Is it the {ours}? If not, give instead one of "
            f"{', '.join(f'--column {use}={name[:100]}' for use in uses)}. An epoch is a repeat."
        )
        raise Unsettled(Question(text, {"columns": {ours: [name]}}))


def _restarting_ids(sheet: Sheet, position: int) -> str | None:
    """The column of ids, where they start again for each value at `position`."""
    fields, cells = sheet.layout.fields, sheet.sample.cells
    if not {"output_id", "input_text"} <= fields.keys() or "segment" in fields:
        return None
    inputs = cells(fields["input_text"])
    has_own_inputs = len(set(inputs)) >= 1.5 * len(set(cells(fields["output_id"])))
    is_unshared = len(set(zip(inputs, cells([Field(position)]), strict=True))) == len(set(inputs))
    return sheet.layout.name(fields["output_id"]) if has_own_inputs and is_unshared else None


def _likely_use(sheet: Sheet, position: int, is_one_release: bool) -> str:
    words, contents = words_of(sheet.layout.header[position]), sheet.sample.contents(position)
    is_numbered = contents.share(contents.numbers) == 1 and not re.search("version|release", words)
    likely = {
        "judge_version": [Field(position)] in sheet.layout.setup.values()
        or re.search(r"judge|rater|grader|annotator|reviewer", words),
        "epoch": is_numbered or re.search(r"\b(run|seed|attempt|sample|iteration|try)\b", words),
        "rubric": is_one_release
        or (
            re.search(r"name$|metric|check|dimension|aspect|criteri", words)
            and not re.search(r"model|prompt|variant|version", words)
        ),
        "release": not is_one_release,
    }
    free = [use for use in likely if use not in sheet.layout.fields]
    return next((use for use in free if likely[use]), "epoch")
