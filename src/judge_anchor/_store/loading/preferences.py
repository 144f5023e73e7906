"""Pairwise verdicts into the store."""

from pathlib import Path

import duckdb

from judge_anchor._read import opening, times
from judge_anchor._read.delivery import Delivery, Source
from judge_anchor._read.formats import documents, queries
from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import PREFERENCES, Field, find_fields
from judge_anchor._read.layout import ALSO_KNOWN_AS, CASE_NAMES, missing_column
from judge_anchor._store import schema
from judge_anchor.errors import BadInput

TABLE = schema.table(PREFERENCES)
NAMES = ALSO_KNOWN_AS | {"case_id": f"{CASE_NAMES} id"}


def load(db: duckdb.DuckDBPyConnection, delivery: Delivery, scratch: Path) -> list[str]:
    """Later verdicts replace those of earlier runs on the same case, pair, order and judge."""
    sources = delivery.files.get(PREFERENCES.name, [])
    load_id, said = schema.count(db, f"select coalesce(max(load_id), 0) + 1 from {TABLE}"), []
    for number, source in enumerate(sources):
        copy = scratch / f"preferences_{number}"
        with opening.naming(source, delivery.encoding, copy):
            count = _append(db, _open(db, source, delivery, copy), delivery, load_id)
        said.append(f"Read {count:,} pairwise verdicts from {source}.")
    same = " and ".join(f"old.{name} is not distinct from new.{name}" for name in PREFERENCES.key)
    is_replaced = f"exists (from {TABLE} as new where new.load_id = {load_id} and {same})"
    earlier = f"load_id < {load_id} and {delivery.replace or is_replaced}"
    if sources and (count := schema.count(db, f"delete from {TABLE} as old where {earlier}")):
        said.append(f"Replaced {count:,} pairwise verdicts of earlier runs.")
    return said


def _fields(header: list[str], delivery: Delivery) -> dict[str, Field]:
    found = {}
    for column in PREFERENCES.columns:
        names = [*delivery.columns.get(column, []), column, *NAMES.get(column, "").split()]
        if fields := [one for name in names for one in find_fields(header, name)]:
            found[column] = fields[0]
    return found


def _open(
    db: duckdb.DuckDBPyConnection, source: Source, delivery: Delivery, copy: Path
) -> queries.Table:
    document = isinstance(source, Path) and documents.read_document(source, delivery.encoding)
    if document and (rows := documents.rows_of(document, lambda name: False)):
        return queries.table_of(db, rows, copy)
    return queries.open_table(
        db, source, delivery.encoding, copy, lambda line: len(_fields(line, delivery))
    )


def _append(
    db: duckdb.DuckDBPyConnection, table: queries.Table, delivery: Delivery, load_id: int
) -> int:
    fields = _fields(table.header, delivery)
    for column in PREFERENCES.required:
        if column not in fields:
            raise missing_column(PREFERENCES, column, table.header, delivery)
    values = dict.fromkeys(PREFERENCES.columns, "null::text")
    values |= {name: f"nullif(trim({table.text(one)}), '')" for name, one in fields.items()}
    judge = values["judge_version"]
    values["judge_version"] = f"coalesce({judge}, {quote(delivery.judge_version)})"
    values["scored_at_spelling"], values["scored_at"] = values["scored_at"], "null::timestamp"
    db.execute(f"""
        {times.MACROS}
        create or replace temp table incoming as
        select {", ".join(f"{value} as {name}" for name, value in values.items())}
        from {table.source}
    """)
    times.read_times(db, "scored_at", delivery.date_formats)
    count = schema.count(
        db,
        f"""
        insert into {TABLE} by name
        select * exclude (scored_at_spelling), {load_id} as load_id from incoming
        where coalesce(first_release, second_release) is not null
        """,
    )
    if not count:
        raise BadInput("It has a header and no rows. Write or copy it again.")
    return count
