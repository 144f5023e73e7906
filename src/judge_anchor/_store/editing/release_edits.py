"""A stored release is replaced, removed or renamed, with all that refers to its outputs."""

from collections.abc import Iterator
from typing import Any

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import INPUTS, LABELS, OUTPUTS, SCORES
from judge_anchor._read.layout import listed
from judge_anchor._store import schema
from judge_anchor._store.editing import erasure
from judge_anchor._store.loading import preferences, texts
from judge_anchor.errors import BadInput

RELEASES = f"""
    select release from files.outputs
    union select unnest([first_release, second_release]) from {preferences.TABLE}
"""
REPLAY_ANSWERS = "ledger_judge_anchor__replay_answers"
# What was paid for or decided about an output, by the column that holds its id.
KEPT_BY_ID = {
    erasure.ERASURES: "output_id",
    "ledger_judge_anchor__judge_answers": "output_id",
    REPLAY_ANSWERS: "replay_of",
}


def drop_replaced(
    db: duckdb.DuckDBPyConnection, new: str, load_id: int, is_asked: bool
) -> Iterator[str]:
    """Removes the earlier outputs of releases whose answers `new` replaces. Where it has other text
    for most of a release's ids, or that `is_asked` for, it replaces the whole release."""
    text = texts.text_hash("output_text")
    db.execute(f"""
        create or replace temp table replaced as
        with given as (
            select output_id, release, app, {text} as text from {new} where replay_of is null
        ),

        old as (
            select output_id, release, app, {text} as text from files.outputs
            where load_id < {load_id} and replay_of is null and exists (
                from (select distinct release, app from given) as own
                where own.release = outputs.release and own.app is not distinct from outputs.app
            )
        ),

        pairs as (
            select old.*, old.text <> given.text as is_other,
                given.output_id is not null as is_given
            from old left join given using (output_id)
        )

        select output_id, release from pairs
        window own as (partition by release, app)
        qualify is_other or {is_asked}
            or 2 * count_if(is_other) over own > count_if(is_given) over own
            and 2 * count_if(is_given) over own > count(*) over own
    """)
    for (release,) in db.execute("select distinct release from replaced order by 1").fetchall():
        ids = f"select output_id from replaced where release = {quote(release)}"
        yield f"Replaced {_drop(db, ids, load_id)} that {release} had before."


def drop_overwritten(db: duckdb.DuckDBPyConnection, load_id: int) -> Iterator[str]:
    """Those in the table `overwritten` that are still there."""
    if db.execute("from files.outputs semi join overwritten using (output_id) limit 1").fetchall():
        yield f"Replaced {_drop(db, 'from overwritten', load_id)} of earlier runs."


def remove(db: duckdb.DuckDBPyConnection, release: str) -> str:
    _require(db, release)
    own = f"select output_id from files.outputs where release = {quote(release)}"
    db.execute(f"""
        create or replace temp table removed as
        {own} union select output_id from files.outputs where replay_of in ({own})
    """)
    dropped = _drop(db, "from removed", schema.next_load_id(db))
    pairs = f"{preferences.TABLE} where {quote(release)} in (first_release, second_release)"
    if verdicts := schema.count(db, f"delete from {pairs}"):
        dropped += f", and {verdicts:,} pairwise verdicts"
    return f"Removed {release}: {dropped}."


def rename(db: duckdb.DuckDBPyConnection, old: str, new: str) -> str:
    _require(db, old)
    if new in _releases(db):
        raise BadInput(f"There is a release {new} already. Remove it, or choose another name.")
    was, now = quote(old), quote(new)
    db.execute(f"""
        create or replace temp table renamed as
        select distinct output_id as old_id, {now} || ':' || bare_id(output_id, release) as new_id
        from files.outputs where release = {was} and is_qualified(output_id, release)
    """)
    taken = "select new_id from renamed semi join files.outputs on new_id = output_id limit 1"
    for (output_id,) in db.execute(taken).fetchall():
        raise BadInput(f"Another output has the id {output_id!r:.80}. Choose another name.")
    for kind in INPUTS.values():
        db.execute(f"""
            update {schema.table(kind)} set
                output_id = new_id,
                source_file = replace(
                    source_file || ' ', ' @' || {was} || ' ', ' @' || {now} || ' '
                )[:-2]
            from renamed where output_id = old_id
        """)
    db.execute("update files.outputs set replay_of = new_id from renamed where replay_of = old_id")
    count = schema.count(db, f"update files.outputs set release = {now} where release = {was}")
    for column in ("winner", "first_release", "second_release"):
        db.execute(f"""
            update {preferences.TABLE} set {column} = {now}
            where {column} = {was} and {was} in (first_release, second_release)
        """)
    _carry_over(db, was, now)
    return f"Renamed {old} to {new}, with its {count:,} outputs."


def rename_in(state: dict[str, Any], old: str, new: str) -> None:
    """In what the folder remembers."""

    def renamed(name: str) -> str:
        return new if name == old else name

    state["loaded_releases"] = list(map(renamed, state.get("loaded_releases", [])))
    state["last_loaded"] = renamed(state.get("last_loaded", ""))
    earlier = state.get("renamed_releases", {})
    state["renamed_releases"] = {old: new} | {was: renamed(now) for was, now in earlier.items()}


def _carry_over(db: duckdb.DuckDBPyConnection, was: str, now: str) -> None:
    """The ledgers only append, so their rows are copied under the new ids and the new name."""
    db.execute(f"""
        insert into {schema.FORMER_IDS}
        with pairs as (
            select new_id, old_id from renamed
            union
            select new_id, other_id
            from renamed inner join {schema.FORMER_IDS} on old_id = output_id
        )
        from pairs union select old_id, new_id from pairs
    """)
    if not schema.has_table(db, REPLAY_ANSWERS):
        return
    for ledger, column in KEPT_BY_ID.items():
        db.execute(f"""
            insert into {ledger}
            select {ledger}.* replace (new_id as {column})
            from {ledger} inner join renamed on {column} = old_id
            except from {ledger}
        """)
    db.execute(f"""
        insert into {REPLAY_ANSWERS}
        select * replace ({now} as release) from {REPLAY_ANSWERS} where release = {was}
        except from {REPLAY_ANSWERS}
    """)


def _drop(db: duckdb.DuckDBPyConnection, ids: str, load_id: int) -> str:
    earlier = f"where output_id in ({ids}) and load_id < {load_id}"
    kinds = OUTPUTS, SCORES, LABELS
    counts = [schema.count(db, f"delete from {schema.table(kind)} {earlier}") for kind in kinds]
    return "{:,} outputs, {:,} scores and {:,} labels".format(*counts)


def _releases(db: duckdb.DuckDBPyConnection) -> list[str]:
    return sorted(name for (name,) in db.execute(RELEASES).fetchall() if name)


def _require(db: duckdb.DuckDBPyConnection, release: str) -> None:
    if release not in (known := _releases(db)):
        raise BadInput(f"There is no release {release}. The releases: {listed(known) or 'none'}.")
