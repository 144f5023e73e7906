"""People's labels as they come back: partly filled, and through a spreadsheet."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import duckdb

from judge_anchor._engine.warehouse import Warehouse
from judge_anchor._read.inputs import LABELS, SCORES, SHEET_KEY
from judge_anchor._read.sheet import Sheet
from judge_anchor._store import schema
from judge_anchor._store.loading.labelled_answers import answer_mark

MISTYPED_SHOWN = 20
KEY = "k[0-9a-f]{22}(?:x[0-9a-f]{8})?(?:-(.+))?"


def sheet_key(output_id: str, rubric: str, picked_as: str | None, answer: str | None) -> str:
    """A spreadsheet turns the id 007 into 7 and 3-1 into a date, and leaves this alone. It hides a
    release's name too, and marks the answer. `settle` reads it, and so does the package's
    _is_sheet_key."""
    output, name = (hashlib.md5(text.encode()).hexdigest() for text in (output_id, rubric))
    mark = f"x{answer_mark(answer)}" if answer else ""
    return f"k{output[:16]}{name[:6]}{mark}" + (f"-{picked_as}" if picked_as else "")


def settle(db: duckdb.DuckDBPyConnection, sheet: Sheet) -> list[str]:
    """Keeps the rows of `incoming` that have a label, under the ids that their keys stand for."""
    blank_count = schema.count(db, "select count(*) from incoming where score is null")
    db.execute("delete from incoming where score is null")
    key = SHEET_KEY if SHEET_KEY in sheet.layout.fields else "output_id"
    marking = f"""
        update incoming set
            picked_as = coalesce(picked_as, nullif(regexp_extract({key}, '{KEY}', 1), '')),
            {SHEET_KEY} = {key}
        where {key} similar to '{KEY}'
    """
    if schema.count(db, marking):
        db.execute(f"""
            update incoming set output_id = keys.known_id, rubric = keys.rubric, release = null
            from (
                select distinct output_id as known_id, coalesce(rubric, 'overall') as rubric
                from {schema.table(SCORES)}
            ) as keys
            where substr({key}, 1, 23)
                = 'k' || substr(md5(known_id), 1, 16) || substr(md5(keys.rubric), 1, 6)
        """)
    return [f"{blank_count:,} row(s) of {sheet.source} have no label yet."] if blank_count else []


def mistyped(warehouse: Warehouse) -> Iterator[str]:
    """The labels that the package could not read, by their place in the user's file."""
    if not warehouse.has("fct_judge_anchor__labels"):
        return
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
