"""Copies a sheet's cells to the table `incoming`, under the inputs' names, plainly spelt."""

from collections.abc import Sequence

import duckdb

from judge_anchor._read import (
    amounts,
    directions,
    failures,
    judge_columns,
    repeats,
    times,
    verdicts,
)
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.formats.queries import Table, quote
from judge_anchor._read.inputs import OUTPUTS, RESULTS, SCORES, TEXTS, TIMES, Field, folded
from judge_anchor._read.layout import Memory, ScoreColumn, columns_of
from judge_anchor._read.sheet import Sheet

BLANKS = " \t\n\f\r\xa0"


def copy_rows(
    db: duckdb.DuckDBPyConnection, sheet: Sheet, delivery: Delivery, memory: Memory
) -> None:
    """Beside the input's columns are the row's `position`, `has_id`, its `judge_setup`, and in
    `tie` whatever tells it from a row that it ties with. A row with several scores becomes several.
    Only a row that is blank throughout is left out."""
    db.execute(times.MACROS)
    layout, has_scores = sheet.layout, sheet.kind in (SCORES, RESULTS)
    unread = [n for n in layout.unused() + sorted(layout.ignored) if n not in layout.parents]
    if has_scores and not sheet.is_known_shape:
        judge_columns.find_setup(db, sheet)
    _copy(db, sheet, delivery, memory, tie="null::ubigint")
    if has_scores and unread and "score_id" not in layout.fields and repeats.has_any(db):
        if not sheet.is_known_shape:
            is_one_release = bool(delivery.release) or sheet.source in delivery.sides
            repeats.refuse_unexplained(db, sheet, is_one_release)
        by_name = sorted((layout.header[n], sheet.table.expressions[n]) for n in unread)
        if repeats.has_ties(db, sheet):
            _copy(db, sheet, delivery, memory, tie=f"hash({', '.join(sql for _, sql in by_name)})")
    for column in TIMES:
        if column in layout.fields:
            times.read_times(db, column, delivery.date_formats)
    if layout.scores and not sheet.run:
        amounts.respell(db, sheet, delivery, memory)
    if any(score.direction for score in layout.scores):
        stated = {str(e.get("name")).lower() for e in memory.entries if "higher_is_better" in e}
        directions.read(db, sheet, memory.directions, stated)


def _copy(
    db: duckdb.DuckDBPyConnection, sheet: Sheet, delivery: Delivery, memory: Memory, tie: str
) -> None:
    table, layout, kind = sheet.table, sheet.layout, sheet.kind
    columns = (*columns_of(kind), *layout.fields, *kind.derived)
    values = {column: _value(table, column, layout.fields.get(column, [])) for column in columns}
    values["attribute_values"] = _object(table, layout.attributes)
    values["judge_setup"] = _object(table, layout.setup)
    if any(score.direction for score in layout.scores):
        values["direction"] = values["direction_name"] = "null::text"
    source = table.source
    if "file_row" in columns:
        values["file_row"] = f"judge_anchor_row + {table.rows_above}"
        source = f"(select *, row_number() over () as judge_anchor_row from {source})"
    by_score = [_score_values(sheet, score, values, memory) for score in layout.scores]
    filled = [values[column] for column in layout.fields]
    filled += [_value(table, "score", score.score) for score in layout.scores]
    if kind in (SCORES, RESULTS) and not sheet.is_known_shape:
        others = [n for n in layout.unused() if n not in layout.parents]
        filled += [_value(table, "other", [one]) for one in (*map(Field, others), *layout.marks)]
        filled += [_value(table, "other", score.explanation) for score in layout.scores]
    for column in by_score[0].keys() & values.keys() if by_score else ():
        own = [one[column] for one in by_score]
        values[column] = f"unnest([{', '.join(own)}])" if len(set(own)) > 1 else own[0]

    # Counting rows takes one thread, and only files that may lack ids or times need it.
    is_ordered = kind is not SCORES and not (kind is OUTPUTS and "created_at" in layout.fields)
    db.execute(f"""
        set preserve_insertion_order = {is_ordered};
        create or replace temp table incoming as
        select {", ".join(_typed(column, sheet, delivery) for column in values)},
            output_id is not null as has_id, position, tie
        from (
            select
                {", ".join(f"{value} as {column}" for column, value in values.items())},
                {"row_number() over ()" if is_ordered else "0"} as position,
                {tie} as tie
            from {source}
            where coalesce({", ".join(f"nullif({value}, '')" for value in filled)}) is not null
        );
        set preserve_insertion_order = false;
    """)


def _typed(column: str, sheet: Sheet, delivery: Delivery) -> str:
    if column == "sample_probability":
        point = rf"regexp_replace({column}, '^([-+]?\d*),(\d+([eE][-+]?\d+)?)$', '\1.\2')"
        return f"if(contains({column}, ','), {point}, {column}) as {column}"
    if column not in TIMES:
        return column
    is_read = column in sheet.layout.fields and not delivery.date_formats
    time = f"iso_time({column})" if is_read else "null::timestamp"
    return f"{time} as {column}, if({time} is null, {column}, null) as {column}_spelling"


def _score_values(
    sheet: Sheet, column: ScoreColumn, values: dict[str, str], memory: Memory
) -> dict[str, str]:
    table, own = sheet.table, quote(column.rubric)
    score = _value(table, "score", column.score)
    rubric = f"nullif(concat_ws('/', {values['rubric']}, {own}), '')"
    if sheet.kind in (SCORES, RESULTS) and (names := _scoring_blanks(memory)):
        name = rf"regexp_replace(lower(coalesce({rubric}, 'overall')), '[^\pL\pN]', '', 'g')"
        counts = f"{name} in ({names}) and {failures.is_unmarked(sheet)}"
        score = f"coalesce({score}, if({counts}, '{verdicts.BLANK}', null))"
    if failed := [failures.has_failed(sheet, mark) for mark in column.failure]:
        score = f"if({' or '.join(failed)}, null, {score})"
    explanation = _value(table, "explanation", column.explanation)
    found = {
        "score": score,
        "rubric": rubric,
        "explanation": f"coalesce({explanation}, {values.get('explanation', 'null')})",
        "score_id": f"{values.get('score_id', 'null')} || coalesce('/' || {own}, '')",
    }
    found["direction"] = _value(table, "direction", column.direction)
    found["direction_name"] = quote(
        sheet.layout.name(column.direction) if column.direction else None
    )
    if column.release:
        found["release"] = quote(column.release)
        found["output_text"] = _value(table, "output_text", column.answer)
    return found


def _scoring_blanks(memory: Memory) -> str:
    """The folded names of the rubrics whose scale gives a blank a value, as SQL."""
    labelled = (entry for entry in memory.entries if isinstance(entry.get("labels"), dict))
    names = (str(entry.get("name")) for entry in labelled if verdicts.BLANK in entry["labels"])
    return ", ".join(quote(folded(name)) for name in names)


def _object(table: Table, columns: dict[str, list[Field]]) -> str:
    pairs = [f"{quote(name)}, {_value(table, name, columns[name])}" for name in sorted(columns)]
    return f"json_object({', '.join(pairs)})::text" if pairs else "null::text"


def _value(table: Table, column: str, fields: Sequence[Field]) -> str:
    """A column as text. Of several with its name, a row may fill one, or agree in all."""
    texts = [table.text(source) for source in fields]
    if column not in TEXTS:
        # Some exporters write a time as JSON, in quotes of its own.
        edge = quote(f'{BLANKS}"' if column in TIMES else BLANKS)
        texts = [f"nullif(trim({text}, {edge}), '')" for text in texts]
    if len(texts) < 2:
        return texts[0] if texts else "null::text"
    names = " and ".join(table.header[source.position] for source in fields)
    refusal = quote(f"The columns {names} both stand for {column}, and differ. Rename one.")
    listed = ", ".join(texts)
    return f"if(least({listed}) <> greatest({listed}), error({refusal}), coalesce({listed}))"
