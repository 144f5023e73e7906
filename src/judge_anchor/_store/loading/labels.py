"""People's labels as they come back: partly filled, and through a spreadsheet."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from judge_anchor._engine.warehouse import Warehouse
from judge_anchor._read.inputs import LABELS, SCORES, SHEET_KEY
from judge_anchor._read.sheet import Sheet
from judge_anchor._store import schema

MISTYPED_SHOWN = 20


def sheet_key(output_id: str, rubric: str) -> str:
    """As SQL. A spreadsheet turns the id 007 into 7 and 3-1 into a date, and leaves this alone."""
    return f"'k' || substr(md5({output_id}), 1, 16) || substr(md5({rubric}), 1, 6)"


def settle(db: duckdb.DuckDBPyConnection, sheet: Sheet) -> list[str]:
    """Keeps the rows of `incoming` that have a label, under the ids that their keys stand for."""
    blank_count = schema.count(db, "select count(*) from incoming where score is null")
    db.execute("delete from incoming where score is null")
    if SHEET_KEY in sheet.layout.fields:
        db.execute(f"""
            update incoming set output_id = keys.output_id, rubric = keys.rubric, release = null
            from (
                select distinct output_id, coalesce(rubric, 'overall') as rubric
                from {schema.table(SCORES)}
            ) as keys
            where {SHEET_KEY} = {sheet_key("keys.output_id", "keys.rubric")}
        """)
    return [f"{blank_count:,} row(s) of {sheet.source} have no label yet."] if blank_count else []


def mistyped(warehouse: Warehouse) -> Iterator[str]:
    """The labels that the package could not read, by their place in the user's file."""
    same = """
        stored.output_id = labels.output_id and coalesce(stored.rubric, 'overall') = labels.rubric
        and stored.labeller is not distinct from labels.labeller
    """
    labels = warehouse.relation("fct_judge_anchor__labels")
    rows = warehouse.query(f"""
        select source_file, file_row::int as file_row, output_id, score, count(*) over () as total
        from {schema.table(LABELS)} as stored
        semi join {labels} as labels on {same} and labels.score is null
        anti join {labels} as labels on {same} and labels.score = try_cast(stored.score as double)
        where score is not null
        order by source_file, 2
        limit {MISTYPED_SHOWN}
    """)
    for row in rows:
        path = Path(row["source_file"].split(" @")[0])
        name = path.name if path.is_absolute() else "the DataFrame of labels"
        place = f"row {row['file_row']} of {name}" if row["file_row"] else name
        yield (
            f"Warning: {place} has the label {row['score'][:40]!r} for {row['output_id'][:80]}, "
            "which is not on the rubric's scale, and counts for nothing. Correct it, and give the "
            "file again."
        )
    if rows and rows[0]["total"] > len(rows):
        yield f"{rows[0]['total'] - len(rows):,} more labels are not on their rubric's scale."
