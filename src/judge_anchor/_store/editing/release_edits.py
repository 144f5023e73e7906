"""A stored release is removed or renamed, with all that refers to its outputs."""

from collections.abc import Mapping

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._read.layout import listed
from judge_anchor._store import schema
from judge_anchor._store.contents import FOLLOWING, LEDGERS, OUTPUTS, PREFERENCES, ROWS, Table
from judge_anchor._store.editing import former_ids, replacing
from judge_anchor._store.state import State
from judge_anchor.errors import BadInput


def remove(db: duckdb.DuckDBPyConnection, state: State, release: str) -> str:
    _require(db, release)
    own = f"select output_id from {OUTPUTS.name} where release = {quote(release)}"
    db.execute(f"""
        create or replace temp table dropped as
        select distinct output_id, false as is_unchanged from {OUTPUTS.name}
        where release = {quote(release)} or replay_of in ({own})
    """)
    said = replacing.drop(db, schema.next_load_id(db))
    replacing.drop_replays(db, release)
    state.forget_release(release)
    pairs = f"{PREFERENCES.name} where {_is_of(PREFERENCES, release)}"
    if verdicts := schema.count(db, f"delete from {pairs}"):
        said += f", and {verdicts:,} pairwise verdicts"
    return f"Removed {release}: {said}."


def rename(db: duckdb.DuckDBPyConnection, state: State, old: str, new: str) -> str:
    _require(db, old)
    if new in releases(db):
        raise BadInput(f"There is a release {new} already. Remove it, or choose another name.")
    db.execute(f"""
        create or replace temp table renamed as
        select distinct
            output_id as old_id, {quote(new)} || ':' || bare_id(output_id, release) as new_id
        from {OUTPUTS.name} where release = {quote(old)} and is_qualified(output_id, release)
    """)
    taken = f"select new_id from renamed semi join {OUTPUTS.name} on new_id = output_id limit 1"
    for (output_id,) in db.execute(taken).fetchall():
        raise BadInput(f"Another output has the id {output_id!r:.80}. Choose another name.")
    count = schema.count(db, f"select count(*) from {OUTPUTS.name} where {_is_of(OUTPUTS, old)}")
    former_ids.record(db)
    for table in ROWS:
        rename_rows(db, table, table.name, old, new)
    if ledgers := {one.name: one.name for one in LEDGERS if schema.has_table(db, one.name)}:
        former_ids.follow(db, state.superseded_sets, ledgers)
        for ledger in (one for one in FOLLOWING if one.releases and one.name in ledgers):
            names = ", ".join(f"{renamed(c, {old: new})} as {c}" for c in ledger.releases)
            former_ids.rewrite(db, ledger.name, f"select * replace ({names}) from {ledger.name}")
    state.rename_releases({old: new})
    return f"Renamed {old} to {new}, with its {count:,} outputs."


def rename_rows(db: duckdb.DuckDBPyConnection, table: Table, rows: str, old: str, new: str) -> None:
    """In `rows`, which have that table's columns. The table `renamed` has the ids."""
    for column in table.ids:
        # A file's path is remembered with its release, so that the same file still corrects it.
        source = f"replace(source_file || ' ', {quote(f' @{old} ')}, {quote(f' @{new} ')})[:-2]"
        db.execute(f"""
            update {rows} set {column} = new_id, source_file = {source}
            from renamed where {column} = old_id
        """)
    if table.releases:
        names = (f"{c} = {renamed(c, {old: new})}" for c in (*table.releases, *table.mentions))
        db.execute(f"update {rows} set {', '.join(names)} where {_is_of(table, old)}")


def releases(db: duckdb.DuckDBPyConnection) -> list[str]:
    names = (f"select {column} from {table.name}" for table in ROWS for column in table.releases)
    return sorted(name for (name,) in db.execute(" union ".join(names)).fetchall() if name)


def renamed(column: str, names: Mapping[str, str]) -> str:
    """As SQL, the column with the new name of each release in `names`."""
    cases = " ".join(f"when {quote(old)} then {quote(new)}" for old, new in names.items())
    return f"case {column} {cases} else {column} end"


def _is_of(table: Table, release: str) -> str:
    return f"{quote(release)} in ({', '.join(table.releases)})"


def _require(db: duckdb.DuckDBPyConnection, release: str) -> None:
    if release not in (known := releases(db)):
        raise BadInput(f"There is no release {release}. The releases: {listed(known) or 'none'}.")
