"""The tables that hold every row loaded so far."""

import contextlib
import datetime as dt
import os
import stat
from collections.abc import Iterator
from pathlib import Path

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import INPUTS, OUTPUTS, PREFERENCES, SCORES, TIMES, Input
from judge_anchor._store import contents
from judge_anchor._store.loading import texts
from judge_anchor.errors import Unfinished

SCHEMA = contents.SCHEMA
# Starts a score_id that the file stated. Any other only tells repeats apart.
STATED = "id:"
MEMORY_LIMIT = "1GB"
# For a file that is about to be rewritten: merging a change into it would write its column twice.
LEAVE_IN_LOG = "pragma disable_checkpoint_on_shutdown"


@contextlib.contextmanager
def connect(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    is_fixed = is_read_only(path) or is_read_only(path.parent)
    try:
        db = duckdb.connect(path, is_fixed, {"memory_limit": MEMORY_LIMIT})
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


def is_read_only(path: Path) -> bool:
    """As on a read-only mount. A file's mode is respected even for a user who could override it."""
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR)


def rewrite(path: Path) -> None:
    """Copies what the database holds to a new file, since its unused blocks keep erased text."""
    fresh = path.with_suffix(".fresh")
    with connect(path) as db:
        db.execute(f"attach {quote(fresh)} as fresh; copy from database {path.stem} to fresh")
        db.execute(f"checkpoint fresh; {LEAVE_IN_LOG}")
    Path(f"{path}.wal").unlink(missing_ok=True)
    fresh.replace(path)


def table(kind: Input) -> str:
    return f"{SCHEMA}.{kind.name}"


def create_tables(db: duckdb.DuckDBPyConnection) -> None:
    """Also gives the tables of an earlier format the columns that they lack."""
    db.execute(f"create schema if not exists {SCHEMA}")
    for kind in (*INPUTS.values(), PREFERENCES):
        types = {column: "timestamp" if column in TIMES else "text" for column in kind.stored}
        types |= {"source_file": "text", "load_id": "bigint"}
        columns = ", ".join(f"{column} {sql_type}" for column, sql_type in types.items())
        db.execute(f"create table if not exists {table(kind)} ({columns})")
        present = db.table(table(kind)).columns
        for column in types:
            if column not in present:
                db.execute(f"alter table {table(kind)} add column {column} {types[column]}")
    former_ids = contents.FORMER_IDS.name
    db.execute(f"create table if not exists {former_ids} (output_id text, other_id text)")
    db.execute(f"alter table {former_ids} add column if not exists anchor_set text")
    create_macros(db)


def create_macros(db: duckdb.DuckDBPyConnection) -> None:
    db.execute(texts.MACROS)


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
