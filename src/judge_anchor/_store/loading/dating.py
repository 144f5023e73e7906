"""Times for the rows of the table `incoming` that come with none."""

import datetime as dt
from collections.abc import Sequence

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import OUTPUTS
from judge_anchor._store import schema
from judge_anchor._store.loading import releases
from judge_anchor.errors import BadInput

IS_LIVE = "lower(coalesce(role, 'live')) = 'live'"


def date_outputs(
    db: duckdb.DuckDBPyConnection, after: dt.datetime, stated_order: Sequence[str] = ()
) -> list[str]:
    """An output with no time dates from its release's first loading. Gives the releases that are
    new, in order; they date from a millisecond `after` another."""
    for key in ("output_id", "release"):
        db.execute(f"""
            update incoming set created_at = stored.time
            from (
                select {key}, min(created_at) as time from {schema.table(OUTPUTS)} group by 1
            ) as stored
            where created_at is null and incoming.{key} = stored.{key}
        """)
    names = db.execute("""
        select release from incoming where created_at is null and output_id is not null
        group by release order by min(position)
    """).fetchall()
    if (None,) in names:
        raise BadInput(
            "Its outputs have neither a time nor a release, so there is nothing to compare them "
            "by. Give --release NAME, or name a column with --column created_at=<your column> or "
            "--column release=<your column>."
        )
    if not (new := [name for (name,) in names]):
        return []
    new = sorted(new, key=stated_order.index) if stated_order else releases.in_order(db, new)
    db.execute(f"""
        update incoming set created_at = timestamp {quote(after)}
            + to_milliseconds(list_position([{", ".join(map(quote, new))}], release))
        where created_at is null
    """)
    return new


def mark_rescores(db: duckdb.DuckDBPyConnection) -> int:
    """Where an output's first judges are known, scores by another are re-scores, and so are those
    that come with them as a panel. Gives how many."""
    return schema.count(
        db,
        f"""
        update incoming set role = 'rescore'
        from (
            with firsts as (
                select output_id, rubric, judge_version, role
                from (
                    select output_id, rubric, judge_version, role, scored_at from known_scores
                    semi join incoming using (output_id) where {IS_LIVE}
                    union all
                    select output_id, rubric, judge_version, role, null from incoming
                    where lower(role) = 'live'
                )
                qualify rank() over (partition by output_id, rubric order by scored_at) = 1
            )

            select distinct output_id, rubric from incoming
            semi join firsts on {_same("firsts", "rubric")}
            anti join firsts on {_same("firsts", "rubric", "judge_version")}
            where role is null
        ) as others
        where role is null and {_same("others", "rubric")}
        """,
    )


def date_scores(db: duckdb.DuckDBPyConnection, now: dt.datetime) -> None:
    """A score with no time dates from its output, and a re-score from its own first loading. The
    members of a panel that re-scores share one time."""
    key = ("rubric", "judge_version", "run_id", "kind")
    kind = "lower(coalesce(role, 'live'))"
    db.execute(f"""
        update incoming set scored_at = known.time
        from (
            select output_id, {", ".join(key)},
                if(kind = 'live', min(scored_at), max(scored_at)) as time
            from (select *, {kind} as kind from known_scores semi join incoming using (output_id))
            group by output_id, {", ".join(key)}
        ) as known
        where {_same("known", *key[:-1])} and known.kind = {kind};

        update incoming set scored_at = null
        from (
            select output_id, rubric from incoming where lower(role) = 'rescore'
            group by output_id, rubric having count(scored_at) between 1 and count(*) - 1
        ) as grown
        where lower(role) = 'rescore' and {_same("grown", "rubric")};

        update incoming set scored_at = if(
            lower(role) = 'rescore',
            greatest(timestamp {quote(now)}, outputs.time + interval 1 millisecond),
            outputs.time
        )
        from (select output_id, min(created_at) as time from known_outputs group by 1) as outputs
        where scored_at is null and incoming.output_id = outputs.output_id;

        update incoming set scored_at = timestamp {quote(now)} where scored_at is null;
    """)


def _same(other: str, *columns: str) -> str:
    return f"incoming.output_id = {other}.output_id" + "".join(
        f" and incoming.{column} is not distinct from {other}.{column}" for column in columns
    )
