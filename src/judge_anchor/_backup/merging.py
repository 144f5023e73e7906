"""An export's rows join those that a folder has. The folder's own are its user's later word."""

from collections.abc import Mapping

import duckdb

from judge_anchor._backup import other_answers
from judge_anchor._store.contents import OUTPUTS, Table
from judge_anchor._store.editing.replacing import is_same_answer, unequal_answers


def add(db: duckdb.DuckDBPyConnection, saved: Mapping[Table, str]) -> None:
    """`saved` has the relation that holds each of the export's tables."""
    own, theirs = unequal_answers(db, OUTPUTS.name, saved[OUTPUTS])
    db.execute(f"""
        create or replace table {other_answers.IDS} as
        select output_id from {own} as own inner join {theirs} as theirs using (output_id)
        group by output_id having not bool_or({is_same_answer("own", "theirs")})
    """)
    for table, rows in saved.items():
        _add_missing(db, table, rows)


def _add_missing(db: duckdb.DuckDBPyConnection, table: Table, rows: str) -> None:
    """What was said of another answer under the same id stays out."""
    if not table.identity:
        db.execute(f"""
            create table if not exists {table.name} as from {rows} limit 0;
            insert into {table.name} by name (from {rows} except all from {table.name})
        """)
        return
    known = db.table(table.name).columns
    columns = [name for name, *_ in db.execute(f"describe from {rows}").fetchall()]
    for column in (column for column in columns if column not in known):
        name = column.replace('"', '""')
        db.execute(f'alter table {table.name} add column "{name}" text')
    filled = f"(from {rows} union all by name (from {table.name} limit 0))"
    identity = f"json_array({', '.join(table.identity)})"
    is_same = f"output_id is null or output_id not in (from {other_answers.IDS})"
    db.execute(f"""
        create or replace temp table held as select {identity} as row_identity from {table.name};

        insert into {table.name} by name
        select * exclude (row_identity) from (select *, {identity} as row_identity from {filled})
        where row_identity not in (from held) and ({is_same if table.ids else "true"})
    """)
