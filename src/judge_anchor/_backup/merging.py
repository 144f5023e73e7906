"""An export's rows join those that a folder has. The folder's own are its user's later word."""

from collections.abc import Mapping

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._store import contents
from judge_anchor._store.contents import FORMER_IDS, OUTPUTS, Table
from judge_anchor._store.editing import release_edits
from judge_anchor._store.editing.replacing import is_same_answer, unequal_answers
from judge_anchor._store.state import State

# The releases that the folder renamed after the export. It lasts until the ledgers have followed.
RENAMED_SINCE = "restore__renamed"
# Pairs of ids that one side knows for a rename, while the other side still has the earlier one.
UNKNOWN_RENAMES = """
    select distinct ids.other_id as old_id, ids.output_id as new_id,
        behind.release as old, ahead.release as new
    from {ids} as ids
    inner join (select output_id, created_at, release from {ahead}) as ahead using (output_id)
    inner join (select output_id, created_at, release from {behind}) as behind
        on ids.other_id = behind.output_id and ahead.created_at = behind.created_at
    where ids.other_id <> ids.output_id and ahead.release <> behind.release and not exists (
        from {behind} as known
        where known.output_id = ahead.output_id and known.created_at = ahead.created_at
    )
"""


def merge(db: duckdb.DuckDBPyConnection, saved: Mapping[Table, str], state: State) -> None:
    """`saved` has the relation that holds each of the export's tables."""
    saved = dict(saved)
    _agree_on_names(db, saved, state)
    add(db, saved)


def add(db: duckdb.DuckDBPyConnection, saved: Mapping[Table, str]) -> None:
    own, theirs = unequal_answers(db, OUTPUTS.name, saved[OUTPUTS])
    db.execute(f"""
        create or replace temp table answered_otherwise as
        select output_id from {own} as own inner join {theirs} as theirs using (output_id)
        group by output_id having not bool_or({is_same_answer("own", "theirs")})
    """)
    for table, rows in saved.items():
        _add_missing(db, table, rows)


def _agree_on_names(db: duckdb.DuckDBPyConnection, saved: dict[Table, str], state: State) -> None:
    """A release that was renamed on one side is not another release. The later name holds."""
    if FORMER_IDS in saved:
        theirs = {"ids": saved[FORMER_IDS], "ahead": saved[OUTPUTS], "behind": OUTPUTS.name}
        query = f"select distinct old, new from ({UNKNOWN_RENAMES.format(**theirs)}) order by all"
        for old, new in db.execute(query).fetchall():
            if old in (known := release_edits.releases(db)) and new not in known:
                release_edits.rename(db, state, old, new)
    ours = {"ids": FORMER_IDS.name, "ahead": OUTPUTS.name, "behind": saved[OUTPUTS]}
    renames = UNKNOWN_RENAMES.format(**ours)
    names = db.execute(f"select distinct old, new from ({renames}) order by all").fetchall()
    if not names:
        return
    db.execute(f"create table {RENAMED_SINCE} as {renames}")
    for table in saved.keys() & contents.ROWS:
        new_id = f"select min(new_id) from {RENAMED_SINCE} where old_id ="
        values = {column: f"coalesce(({new_id} {column}), {column})" for column in table.ids}
        for column in (*table.releases, *table.mentions):
            cases = " ".join(f"when {quote(old)} then {quote(new)}" for old, new in names)
            values[column] = f"case {column} {cases} else {column} end"
        replaced = ", ".join(f"{value} as {column}" for column, value in values.items())
        saved[table] = f"(select * replace ({replaced}) from {saved[table]})"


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
    is_same = "output_id is null or output_id not in (from answered_otherwise)"
    db.execute(f"""
        create or replace temp table held as select {identity} as row_identity from {table.name};

        insert into {table.name} by name
        select * exclude (row_identity) from (select *, {identity} as row_identity from {filled})
        where row_identity not in (from held) and ({is_same if table.ids else "true"})
    """)
