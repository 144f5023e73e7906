"""An export may hold other answers than the folder under the same ids. The folder's stay, so what
the export's ledgers say of the others must not count for them."""

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._store import schema
from judge_anchor._store.contents import FORMER_IDS, ITEMS, JUDGE_ANSWERS, OUTPUTS, SEALS
from judge_anchor._store.state import State

# The ids of those answers. It lasts until the export's ledgers are loaded.
IDS = "restore__answered_otherwise"
# Re-scores from before a set was superseded no longer count. This time leaves all the folder's own.
BEFORE_ALL = "1970-01-01 00:00:00"


def own_sets(db: duckdb.DuckDBPyConnection) -> set[str]:
    """The folder's sets whose outputs it still has under the same ids. That the export has
    superseded one of them says nothing of the folder."""
    if not schema.has_table(db, ITEMS.name):
        return set()
    rows = db.execute(f"""
        select anchor_set from {ITEMS.name}
        group by anchor_set having bool_and(output_id in (select output_id from {OUTPUTS.name}))
        except select anchor_set from {FORMER_IDS.name}
    """)
    return {name for (name,) in rows.fetchall()}


def set_aside(
    db: duckdb.DuckDBPyConnection, state: State, tables: dict[str, str], digests: dict[str, str]
) -> dict[str, str]:
    """`tables` hold the export's ledgers. Gives its sets' digests by the names that they take."""
    if not schema.has_table(db, IDS):
        return digests
    db.execute(f"delete from {tables[JUDGE_ANSWERS.name]} where output_id in (from {IDS})")
    own = f"(from {tables[SEALS.name]} limit 0)"
    if schema.has_table(db, SEALS.name):
        own = f"({own} union all by name from {SEALS.name})"
    names = _free_names(db, tables, own)
    retired = ", ".join(quote(entry["name"]) for entry in state.superseded_sets) or "''"
    foreign = db.execute(f"""
        select anchor_set from {tables[ITEMS.name]} where output_id in (from {IDS})
        union
        select anchor_set from {tables[SEALS.name]}
        semi join (from {own} where anchor_set not in ({retired})) using (series, app, release)
        except select anchor_set from {own}
        order by 1
    """).fetchall()
    kept = [entry for entry in state.superseded_sets if (entry["name"],) not in foreign]
    state.superseded_sets = kept + [{"name": name, "at": BEFORE_ALL} for (name,) in foreign]
    db.execute(f"drop table {IDS}")
    return {names.get(name, name): digest for name, digest in digests.items()}


def _free_names(db: duckdb.DuckDBPyConnection, tables: dict[str, str], own: str) -> dict[str, str]:
    """Two copies of a folder may each have frozen a set of a series under one name. Such a set
    has no entry that could pin one of them, so both are kept."""
    clashes = db.execute(f"""
        select anchor_set, anchor_set || '__' || left(theirs.digest, 8)
        from {tables[SEALS.name]} as theirs inner join {own} as own using (anchor_set, series)
        where theirs.digest <> own.digest
    """).fetchall()
    for old, new in clashes:
        for table in (one for one in tables.values() if "anchor_set" in db.table(one).columns):
            db.execute(f"update {table} set anchor_set = ? where anchor_set = ?", [new, old])
    return dict(clashes)
