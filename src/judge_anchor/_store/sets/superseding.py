"""A sealed set never changes. Where a release's outputs do, its sets are superseded by new ones."""

import datetime as dt
import itertools
from collections.abc import Iterable

import duckdb

from judge_anchor._read.config import entries
from judge_anchor._store import contents, schema
from judge_anchor._store.editing import replacing
from judge_anchor._store.state import Entry, State

ITEMS = contents.ITEMS.name
SEALS = contents.SEALS.name
VERDICTS = contents.VERDICTS.name
# Each anchor of a release as the store holds it, with its first scores on the frozen rubrics.
ANCHORS = f"""
    select anchor_set, output_id, release, segment, scores
    from (select distinct anchor_set, output_id from {ITEMS})
    inner join files.outputs using (output_id)
    left join (
        select anchor_set, output_id, sum(hash(rubric, score, judge_version)) as scores
        from (
            select
                anchor_set, output_id, frozen.rubric, scores.judge_version,
                coalesce(try_cast(score as double)::text, lower(score)) as score
            from {VERDICTS} as frozen inner join files.scores using (output_id)
            where coalesce(scores.rubric, 'overall') = frozen.rubric
                and lower(coalesce(role, 'live')) = 'live'
            qualify rank() over (
                partition by anchor_set, output_id, frozen.rubric order by scores.scored_at
            ) = 1
        )
        group by all
    ) using (anchor_set, output_id)
    where release is not null
"""


def note_anchors(db: duckdb.DuckDBPyConnection) -> None:
    """Call it before the store changes."""
    if schema.has_table(db, ITEMS):
        db.execute(f"create or replace temp table anchors_before as {ANCHORS}")


def stale_sets(db: duckdb.DuckDBPyConnection, first_load_id: int) -> list[str]:
    """Those with an anchor that is gone, or has another release or text. A set of one release also
    follows corrected scores and segments, and the return of an earlier set's anchor, where a
    period's baseline stays as it was frozen.

    Texts may be long, so only those of outputs from `first_load_id` on are read."""
    if not (
        schema.has_table(db, "anchors_before") and db.execute("from anchors_before").fetchone()
    ):
        return []
    stale = db.execute(f"""
        select distinct anchor_set
        from anchors_before as old
        left join ({ANCHORS}) as new using (anchor_set, output_id)
        where new.release is distinct from old.release or anchor_set in ({_of_one_release(db)})
            and (new.scores is distinct from old.scores or new.segment is distinct from old.segment)
    """).fetchall()
    stale += db.execute(f"""
        with anchors as ({ANCHORS}),

        returned as (
            select output_id, release from anchors
            anti join anchors_before using (anchor_set, output_id)
        )

        select anchor_set
        from (select distinct anchor_set, release from anchors)
        inner join returned using (release)
        anti join anchors using (anchor_set, output_id)
        where anchor_set in ({_of_one_release(db)})
    """).fetchall()
    loaded = f"(from files.outputs where release is not null and load_id >= {first_load_id})"
    if schema.count(db, f"select count(*) from {loaded} semi join {ITEMS} using (output_id)"):
        frozen, stored = replacing.unequal_answers(db, ITEMS, loaded, "anchor_set")
        stale += db.execute(f"""
            select distinct anchor_set from {frozen} as frozen
            inner join {stored} as stored using (output_id) where frozen.text <> stored.text
        """).fetchall()
    return sorted({name for (name,) in stale})


def _of_one_release(db: duckdb.DuckDBPyConnection) -> str:
    """Format 1 knew no such set."""
    is_one = "release is not null" if "release" in db.table(SEALS).columns else "false"
    return f"select anchor_set from {SEALS} where {is_one}"


def supersede(state: State, stale: Iterable[str]) -> list[str]:
    """Remembers them, and gives the names that are new."""
    known = state.superseded_sets
    now = dt.datetime.now(dt.UTC).replace(tzinfo=None).isoformat(" ")
    new = [name for name in stale if name not in {entry["name"] for entry in known}]
    if new:
        state.superseded_sets = known + [{"name": name, "at": now} for name in new]
    return new


def follow(settings: Entry, state: State) -> None:
    """Lists them in the settings, and gives each entry that names one a successor."""
    remembered = state.superseded_sets
    names = {entry["name"] for entry in remembered}
    if not names or settings["anchor_sets"] != entries(settings["anchor_sets"]):
        return
    own = [e for e in entries(settings.get("superseded_sets")) if e.get("name") not in names]
    settings["superseded_sets"] = own + [dict(entry) for entry in remembered]
    sets: list[Entry] = list(settings["anchor_sets"])
    for entry in [entry for entry in sets if entry.get("name") in names]:
        salt = entry.get("salt") or entry["name"]
        if all((e.get("salt") or e.get("name")) != salt or e.get("name") in names for e in sets):
            numbered = (f"{salt}_{number}" for number in itertools.count(2))
            successor = {key: value for key, value in entry.items() if key != "digest"}
            successor |= {"name": next(n for n in numbered if n not in names), "salt": salt}
            if renamed := state.renamed_releases.get(entry.get("release", "")):
                successor["release"] = renamed
            sets.append(successor)
    settings["anchor_sets"] = sets
