"""Opens a run's files, and settles what each is before any row is stored."""

from pathlib import Path

import duckdb

from judge_anchor._read import doubts, meanings, opening, survey
from judge_anchor._read.delivery import Delivery, Source
from judge_anchor._read.inputs import (
    INPUTS,
    LABELS,
    OUTPUTS,
    PREFERENCES,
    RESULTS,
    SCORES,
    Input,
    find_fields,
)
from judge_anchor._read.layout import Memory, lay_out, listed, missing_column, other_names
from judge_anchor._read.sheet import Sheet
from judge_anchor._read.tools import OTHER_TOOLS
from judge_anchor._store.loading import (
    releases,
)
from judge_anchor.errors import BadInput, Unsettled

# Outputs come first and labels last, so that each row finds what it refers to.
ORDER = (OUTPUTS, RESULTS, SCORES, LABELS)


def open_all(
    db: duckdb.DuckDBPyConnection, delivery: Delivery, memory: Memory, scratch: Path
) -> list[Sheet]:
    opened: list[Sheet] = []
    for kind in ORDER:
        for source in _in_order(kind, list(delivery.files.get(kind.name, []))):
            plain = scratch / f"plain_{len(opened)}"
            with opening.naming(source, delivery.encoding, plain):
                opened += opening.open_sheets(db, source, kind, delivery, memory, plain)
    return opened


def settled(opened: list[Sheet], delivery: Delivery, memory: Memory) -> list[Sheet]:
    """The sheets to append, once nothing about their columns is in doubt. A file of results without
    scores is one of outputs, and beside that, one that only refers to them is one of scores."""
    plain = [s for s in opened if s.kind in (SCORES, RESULTS) and not s.is_known_shape]
    for sheet in plain:
        survey.ask_for_releases(sheet, delivery)
    questions = [question for sheet in plain for question in sheet.questions]
    scored = [sheet for sheet in plain if sheet.layout.scores]
    questions = questions or list(doubts.ask(scored or plain, bool(memory.stored_rubrics)))
    questions = questions or list(meanings.ask_about_renames(scored, delivery.sides))
    questions = questions or list(meanings.ask_about_blanks(scored, memory.entries))
    if questions:
        raise Unsettled(*questions)
    for sheet in plain:
        if sheet.kind is RESULTS and not sheet.layout.scores:
            sheet.kind, table = OUTPUTS, sheet.table
            sheet.layout = lay_out(
                OUTPUTS, table.header, delivery, memory, table.parents, table.parents
            )
    has_outputs = any(sheet.kind is OUTPUTS for sheet in opened)
    for sheet in opened:
        if sheet.kind is RESULTS and has_outputs and _only_refers(sheet):
            sheet.kind = SCORES
    return sorted((s for s in opened if s.kind in ORDER), key=lambda s: ORDER.index(s.kind))


def _in_order(kind: Input, sources: list[Source]) -> list[Source]:
    order = releases.by_number([str(source) for source in sources]) if kind is RESULTS else None
    return [sources[n] for n in order] if order else sources


def _only_refers(sheet: Sheet) -> bool:
    fields = sheet.layout.fields
    return "output_id" in fields and not fields.keys() & {"created_at", "output_text"}


def check_names(opened: list[Sheet], delivery: Delivery) -> None:
    """Every column that the user named is in some file, and files of results hold some score."""
    filled = [sheet for sheet in opened if sheet.table.header]
    header = list(dict.fromkeys(name for sheet in filled for name in sheet.table.header))
    others = other_names(delivery.columns)
    for column, names in delivery.columns.items():
        for name in names:
            if header and not find_fields(header, others.get(name, name)):
                raise BadInput(
                    f"--column {column}={name}: there is no column {name}. The columns are "
                    f"{listed(header)}."
                )
    for name, renames in delivery.renames.items():
        kind = INPUTS[name]
        own = [sheet for sheet in filled if sheet.source in delivery.files.get(name, [])]
        found = {column for sheet in own for column in (*sheet.layout.fields, "score")}
        for column in renames.keys() - found if own else ():
            raise missing_column(kind, column, own[0].table.header, delivery)
    results = [sheet for sheet in filled if sheet.source in delivery.files.get(RESULTS.name, [])]
    results = [sheet for sheet in results if sheet.kind is not PREFERENCES]
    if results and not any(sheet.layout.scores for sheet in filled):
        advice = f"Name it with --column score=<your column>. {OTHER_TOOLS}"
        if results[0].is_known_shape:
            advice = "Export Langfuse's table of scores too, and give both files."
        raise BadInput(
            f"{results[0].source}: No column holds scores. The columns are "
            f"{listed(results[0].table.header)}.\n{advice}"
        )
