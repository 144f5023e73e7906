"""The rules by which the rows of a later file replace stored ones."""

from collections.abc import Iterator

import duckdb

from judge_anchor._read.inputs import LABELS, OUTPUTS, SCORES, TEXTS, Input
from judge_anchor._store.contents import IS_RESCORE
from judge_anchor._store.loading.texts import text_hash
from judge_anchor._store.schema import STATED, count, table


def apply(db: duckdb.DuckDBPyConnection, kind: Input, load_id: int, replace: bool) -> Iterator[str]:
    """Removes the earlier rows that the new ones replace. Yields what the user should know."""
    rows, noun = table(kind), kind.name.replace("_", " ")
    new = f"(select * from {rows} where load_id = {load_id})"
    earlier = f"{rows} as old where old.load_id < {load_id}"
    has_twin = f"exists (select 1 from {new} as new where {_same_row(kind)})"

    if replace:
        yield from _forget(db, kind, load_id)
    elif count(db, f"select count(*) from {earlier}"):
        if kind.time:
            _mark_corrected(db, kind, new, load_id)
        if changed := _changed_count(db, kind, new, load_id):
            yield f"Corrected {changed:,} {noun} of earlier runs."
        db.execute(f"delete from {earlier} and {has_twin}")
        if kind.time and (
            gone := count(db, f"delete from {earlier} and old.rowid in (from corrected)")
        ):
            yield f"Removed {gone:,} earlier {noun} that the corrected files no longer hold."
        if kept := count(db, f"select count(*) from {earlier}"):
            yield f"Kept {kept:,} {noun} from earlier runs."

    if count(db, f"select count(distinct source_file) from {new}") > 1:
        # Texts may be long, so they are compared by their hashes.
        values = ", ".join(f"hash({c}) as {c}" if c in TEXTS else c for c in kind.columns)
        same = " and ".join(f"old.{c} is not distinct from new.{c}" for c in kind.columns)
        overlap = count(
            db,
            f"""delete from {rows} where rowid in (
                with new as (
                    select rowid as row_id, source_file, {values} from {rows}
                    where load_id = {load_id}
                )
                select row_id from new as old
                semi join new on new.source_file > old.source_file and {same}
            )""",
        )
        if overlap:
            yield f"Counted once {overlap:,} {noun} that are the same in several files."


def _forget(db: duckdb.DuckDBPyConnection, kind: Input, load_id: int) -> Iterator[str]:
    """The earlier rows of the releases that the new rows are of. No release counts as one, and is
    what an empty file replaces. Live scores, re-scores, label sheets and the labels in files of
    results each replace only their own sort."""
    releases = f"(select output_id, any_value(release) as release from {table(OUTPUTS)} group by 1)"
    sort = {SCORES: IS_RESCORE, LABELS: "file_row is null"}.get(kind, "false")
    db.execute(f"""
        create or replace temp table forgotten as
        with placed as (
            select row_id, load_id, sort, releases.release
            from (select rowid as row_id, output_id, load_id, {sort} as sort from {table(kind)})
            left join {releases} as releases using (output_id)
        )

        select row_id, release from placed
        qualify load_id < {load_id} and (
            max(load_id) over (partition by release, sort) = {load_id}
            or max(load_id) over () < {load_id} and release is null
        );

        delete from {table(kind)} where rowid in (select row_id from forgotten);
    """)
    counts = db.execute("select release, count(*) from forgotten group by 1 order by 1").fetchall()
    for release, row_count in counts:
        noun = kind.name.replace("_", " ")
        yield f"Forgot {row_count:,} earlier {noun}{f' of {release}' if release else ''}."


def _changed_count(db: duckdb.DuckDBPyConnection, kind: Input, new: str, load_id: int) -> int:
    """The earlier rows that come again with other values. Erased text does not count."""
    compared = ["created_at", "segment", "app", "release"] if kind is OUTPUTS else ["score"]
    if kind is SCORES:
        compared += ["scored_at", "judge_version", "rubric"]
    text = text_hash("output_text") if kind is OUTPUTS else "null"
    shown = f"* exclude (source_file), hash({', '.join(compared)}) as content, {text} as text"
    return count(
        db,
        f"""
        select count(*) from (select {shown} from {table(kind)} where load_id < {load_id}) as old
        semi join (select {shown} from {new}) as new on {_same_row(kind)}
        anti join (select {shown} from {new}) as same
            on old.output_id = same.output_id and old.content = same.content
                and coalesce(old.text = same.text, true)
        """,
    )


def _same_row(kind: Input) -> str:
    same_key = " and ".join(map(_agrees, kind.key)) or "true"
    if kind is SCORES:
        same_key = f"""if(
            old.score_id ^@ '{STATED}' and new.score_id ^@ '{STATED}',
            old.score_id = new.score_id,
            {same_key}
        )"""
    return f"{_agrees('output_id')} and {same_key}"


def _agrees(column: str) -> str:
    """A blank in the earlier row agrees with what fills it in, so that doing so adds no row."""
    return {
        "output_id": "old.output_id is not distinct from new.output_id",
        "rubric": "coalesce(old.rubric, 'overall') = coalesce(new.rubric, 'overall')",
        "role": """lower(coalesce(old.role, '')) in (
            lower(coalesce(new.role, '')), if(lower(new.role) in ('live', 'rescore'), '', null)
        )""",
        "picked_as": "old.picked_as is not distinct from new.picked_as",
        "epoch": "coalesce(old.epoch = new.epoch, true)",
    }.get(column, f"(old.{column} is null or old.{column} = new.{column})")


def _mark_corrected(db: duckdb.DuckDBPyConnection, kind: Input, new: str, load_id: int) -> None:
    """Lists, in `corrected`, the earlier rows of files that came again as a correction.

    A file under a known path is a correction when it repeats most of the rows that it brought
    before, counting from its own first time. Older rows have only left an export's window. A score
    is as old as its output, because exports are cut by either time."""
    same = "old.output_id = new.output_id and old.source_file = new.source_file"
    same_moment = "true"
    if kind is SCORES:
        same_version = "old.judge_version is not distinct from new.judge_version"
        same += f" and {_agrees('rubric')} and {_agrees('role')}"
        same += f" and (old.scored_at = new.scored_at or {same_version})"
        same_moment = "abs(datediff('hour', old.scored_at, new.scored_at)) < 24"
    db.execute(f"""
        create or replace temp table corrected as
        with starts as (select source_file, min({kind.time}) as start from {new} group by 1),

        ages as (select output_id, min(created_at) as age from {table(OUTPUTS)} group by 1),

        earlier as (
            select
                old.rowid as row_id,
                old.source_file,
                old.output_id is null or old.{kind.time} is null as is_broken,
                least(ages.age, old.{kind.time}) >= starts.start
                or exists (select 1 from {new} as new where {same} and {same_moment}) as is_covered,
                exists (select 1 from {new} as new where {same}) as is_repeated
            from {table(kind)} as old
            inner join starts on old.source_file = starts.source_file
            left join ages on old.output_id = ages.output_id
            where old.load_id < {load_id}
        )

        select row_id from earlier
        qualify is_broken or (
            is_covered
            and avg(is_repeated::int) filter (is_covered) over (partition by source_file) > 0.5
        )
    """)
