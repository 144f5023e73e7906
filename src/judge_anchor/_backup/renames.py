"""A release that was renamed in the folder or in the export is not another release."""

import shlex

import duckdb

from judge_anchor._store import contents, schema
from judge_anchor._store.contents import FORMER_IDS, OUTPUTS, Table
from judge_anchor._store.editing import former_ids, release_edits
from judge_anchor._store.state import State
from judge_anchor.errors import BadInput

# The releases that the folder renamed after the export. It lasts until the ledgers have followed.
RENAMED_SINCE = "restore__renamed"
# Pairs of ids that one side knows for a rename, while the other side still has the earlier one.
UNKNOWN_RENAMES = """
    select distinct behind.output_id as old_id, ids.output_id as new_id,
        behind.release as old, ahead.release as new
    from {ids} as ids
    inner join (select output_id, created_at, release from {ahead}) as ahead using (output_id)
    inner join ({behind_ids}) as behind
        on ids.other_id = behind.known_as and ahead.created_at = behind.created_at
    where ids.other_id <> ids.output_id and ahead.release <> behind.release and not exists (
        from {behind} as known
        where known.output_id = ahead.output_id and known.created_at = ahead.created_at
    )
"""
Saved = dict[Table, str]


def agree_on_names(
    db: duckdb.DuckDBPyConnection, saved: Saved, state: State, saved_state: State
) -> Saved:
    """The later name holds. `saved` has the relation of each of the export's tables, and so has
    the result, under the folder's names."""
    if FORMER_IDS in saved:
        _follow_export(db, saved, state)
        _refuse_two_new_names(db, saved)
    return _follow_folder(db, saved, saved_state)


def follow_in_ledgers(db: duckdb.DuckDBPyConnection, state: State, tables: dict[str, str]) -> None:
    """Moves the export's ledgers, which lie in `tables`, to the ids and names that the folder has
    by now."""
    if not schema.has_table(db, RENAMED_SINCE):
        return
    names = dict(_names(db, f"from {RENAMED_SINCE}"))
    schema.create_macros(db)
    db.execute(f"""
        create temp table renamed as select old_id, new_id from {RENAMED_SINCE};
        drop table {RENAMED_SINCE};
        create temp table claimed as
        from {FORMER_IDS.name} where output_id in (select new_id from renamed)
    """)
    former_ids.follow(db, state.superseded_sets, tables)
    for ledger in contents.FOLLOWING:
        for column in ledger.releases:
            value = release_edits.renamed(column, names)
            db.execute(f"update {tables[ledger.name]} set {column} = {value}")


def _follow_export(db: duckdb.DuckDBPyConnection, saved: Saved, state: State) -> None:
    names = dict(_names(db, _unknown_renames(saved[FORMER_IDS], saved[OUTPUTS], OUTPUTS.name)))
    staying = set(release_edits.releases(db)) - names.keys()
    for old, new in names.items():
        if new in staying:
            raise _name_taken(f"the folder's release {old} is called {new} in the export", new)
    # A name that another release takes is freed first.
    for old in [old for old in names if old in names.values()]:
        release_edits.rename(db, state, old, aside := f"{old} before the restore")
        names[aside] = names.pop(old)
    for old, new in names.items():
        release_edits.rename(db, state, old, new)


def _follow_folder(db: duckdb.DuckDBPyConnection, saved: Saved, saved_state: State) -> Saved:
    renames = _unknown_renames(FORMER_IDS.name, OUTPUTS.name, saved[OUTPUTS])
    if not (names := dict(_names(db, renames))):
        return saved
    theirs = db.execute(f"select distinct release from {saved[OUTPUTS]}").fetchall()
    for old, new in names.items():
        if (new,) in theirs and new not in names:
            raise _name_taken(f"the export's release {old} is called {new} in the folder", new)
    db.execute(f"create table {RENAMED_SINCE} as {renames}")
    saved_state.rename_releases(names)
    followed = dict(saved)
    for table in saved.keys() & contents.ROWS:
        new_id = f"select min(new_id) from {RENAMED_SINCE} where old_id ="
        values = {column: f"coalesce(({new_id} {column}), {column})" for column in table.ids}
        for column in (*table.releases, *table.mentions):
            values[column] = release_edits.renamed(column, names)
        replaced = ", ".join(f"{value} as {column}" for column, value in values.items())
        followed[table] = f"(select * replace ({replaced}) from {saved[table]})"
    return followed


def _refuse_two_new_names(db: duckdb.DuckDBPyConnection, saved: Saved) -> None:
    """Where each side renamed a release in its own way, neither name is the later."""
    sides = saved[FORMER_IDS], saved[OUTPUTS], OUTPUTS.name
    shared_past = _unknown_renames(*sides, behind_ids=FORMER_IDS.name)
    seen = f"select output_id, other_id from {FORMER_IDS.name}"
    for own, theirs in _names(db, f"from ({shared_past}) where (old_id, new_id) not in ({seen})"):
        command = shlex.join(["judge-anchor", "release", "rename", own, theirs])
        raise BadInput(
            f"Nothing was restored: one release was renamed to {own} in the folder, and to "
            f"{theirs} in the export. Give it the export's name, and restore again: {command}"
        )


def _unknown_renames(ids: str, ahead: str, behind: str, behind_ids: str | None = None) -> str:
    """With `behind_ids`, the other side's outputs go by the ids that they once had."""
    known = f"select output_id, output_id as known_as, created_at, release from {behind}"
    if behind_ids:
        known = f"""select output_id, other_id as known_as, created_at, release
            from {behind} inner join {behind_ids} using (output_id)"""
    return UNKNOWN_RENAMES.format(ids=ids, ahead=ahead, behind=behind, behind_ids=known)


def _names(db: duckdb.DuckDBPyConnection, renames: str) -> list[tuple[str, str]]:
    return db.execute(f"select distinct old, new from ({renames}) order by all").fetchall()


def _name_taken(found: str, name: str) -> BadInput:
    command = shlex.join(["judge-anchor", "release", "rename", name, f"{name}_2"])
    return BadInput(
        f"Nothing was restored: {found}, and the other side has another release of that name. "
        f"Rename the folder's {name}, and restore again: {command}"
    )
