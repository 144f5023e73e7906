"""The tables that hold every row loaded so far."""

import contextlib
import datetime as dt
from collections.abc import Iterator
from pathlib import Path

import duckdb

from judge_anchor._read.inputs import INPUTS, OUTPUTS, PREFERENCES, SCORES, TIMES, Input
from judge_anchor._store import migrations
from judge_anchor._store.loading import texts
from judge_anchor.errors import Unfinished

SCHEMA = "files"
# Each two ids that one output has had, both ways round.
FORMER_IDS = f"{SCHEMA}.former_ids"
# Starts a score_id that the file stated. Any other only tells repeats apart.
STATED = "id:"
MEMORY_LIMIT = "1GB"


@contextlib.contextmanager
def connect(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        db = duckdb.connect(path, config={"memory_limit": MEMORY_LIMIT})
    except duckdb.IOException as error:
        raise Unfinished(
            f"{path} cannot be opened. Close any other program that is using it.\n{error}"
        ) from None
    with db:
        db.execute("set TimeZone = 'UTC'; set preserve_insertion_order = false")
        # In a notebook without ipywidgets there is no bar, and DuckDB refuses to hear of it.
        with contextlib.suppress(duckdb.InvalidInputException):
            db.execute("set enable_progress_bar = false")
        yield db


def table(kind: Input) -> str:
    return f"{SCHEMA}.{kind.name}"


def create_tables(db: duckdb.DuckDBPyConnection) -> None:
    """Also gives the tables of an earlier format the columns that they lack, and fills them."""
    db.execute(f"create schema if not exists {SCHEMA}")
    is_old = False
    for kind in (*INPUTS.values(), PREFERENCES):
        types = {column: "timestamp" if column in TIMES else "text" for column in kind.stored}
        types |= {"source_file": "text", "load_id": "bigint"}
        columns = ", ".join(f"{column} {sql_type}" for column, sql_type in types.items())
        db.execute(f"create table if not exists {table(kind)} ({columns})")
        present = db.table(table(kind)).columns
        for column in types:
            if column not in present:
                db.execute(f"alter table {table(kind)} add column {column} {types[column]}")
        is_old |= kind is OUTPUTS and "case_hint" not in present
    db.execute(f"create table if not exists {FORMER_IDS} (output_id text, other_id text)")
    db.execute(texts.MACROS)
    if is_old:
        migrations.to_format_3(db)


def next_load_id(db: duckdb.DuckDBPyConnection) -> int:
    latest = (f"(select max(load_id) from {table(kind)})" for kind in INPUTS.values())
    return count(db, f"select greatest(0, {', '.join(latest)}) + 1")


def has_table(db: duckdb.DuckDBPyConnection, name: str) -> bool:
    return count(db, f"select count(*) from duckdb_tables() where table_name = '{name}'") > 0


def rubrics(db: duckdb.DuckDBPyConnection) -> list[str]:
    query = f"select distinct coalesce(rubric, 'overall') from {table(SCORES)} order by 1"
    return [name for (name,) in db.execute(query).fetchall()]


def first_day(db: duckdb.DuckDBPyConnection) -> dt.date | None:
    day: dt.date | None
    [(day,)] = db.execute(f"select min(created_at)::date from {table(OUTPUTS)}").fetchall()
    return day


def count(db: duckdb.DuckDBPyConnection, statement: str) -> int:
    return int(db.execute(statement).fetchall()[0][0])
