"""The names of the releases in the table `incoming`, and their order where no time gives it."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from judge_anchor._read.delivery import Source
from judge_anchor._read.formats.queries import quote, suffix_of
from judge_anchor._read.inputs import OUTPUTS, words_of
from judge_anchor._read.tools.records import ToolRun
from judge_anchor._store import schema

EARLIER = {"base", "baseline", "before", "control", "main", "master", "old", "previous", "prod"}
LATER = {"after", "candidate", "challenger", "new", "next", "pr", "treatment"}
TURNS_SEEN = 20


def name_after_run(db: duckdb.DuckDBPyConnection, run: ToolRun, given: str | None) -> None:
    """A tool's run has the name that the user gave it, or else that of what it ran. A second run of
    the same thing is another release, with its time in its name."""
    if name := given or run.release:
        name_all(db, name)
        return
    db.execute(f"""
        update incoming set release = release || strftime(created_at, ' %Y-%m-%d %H:%M:%S')
        where release in (
            select release
            from (select distinct release, app, created_at from incoming) as new
            inner join (
                select release, app, min(created_at) as created_at from {schema.table(OUTPUTS)}
                group by release, app
            ) as old using (release)
            where new.app is not distinct from old.app and new.created_at <> old.created_at
        )
    """)


def name_all(db: duckdb.DuckDBPyConnection, name: str) -> None:
    """Where the rows hold several releases, each keeps its own name after that one."""
    db.execute(f"""
        update incoming set release = if(
            (select count(distinct release) from incoming) > 1,
            {quote(f"{name}/")} || release,
            {quote(name)}
        )
    """)


def name_of_file(source: Source, all_sources: Sequence[Source]) -> str:
    """Files of one name go by their folders too."""
    if not isinstance(source, Path):
        return "results"
    name = source.name.removesuffix(".gz")
    name = name[: len(name) - len(suffix_of(source))].lstrip(".") or "results"
    twins = [
        other for other in all_sources if isinstance(other, Path) and other.name == source.name
    ]
    return f"{source.resolve().parent.name}/{name}" if len(twins) > 1 else name


def by_number(names: Sequence[str]) -> list[int] | None:
    """The order of names that differ only in their numbers, as r9 and r10."""
    if len({re.sub(r"\d+(\.\d+)*", "0", name) for name in names}) != 1:
        return None
    return sorted(range(len(names)), key=lambda n: [*map(int, re.findall(r"\d+", names[n]))])


def side_of(name: str) -> int:
    """-1 for a name such as old or main, 1 for one such as new or pr, and otherwise 0."""
    words = set(words_of(name).split())
    return bool(words & LATER) - bool(words & EARLIER)


def in_order(db: duckdb.DuckDBPyConnection, names: list[str]) -> list[str]:
    """Orders the releases of one file, given as they first appear. Their names decide where they
    can. The rows decide only where they keep to one order, so that shuffled rows decide nothing."""
    if order := by_number(names):
        return [names[n] for n in order]
    if not _rows_agree(db, names):
        names = sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))
    return sorted(names, key=side_of)


def _rows_agree(db: duckdb.DuckDBPyConnection, names: list[str]) -> bool:
    """Whether the releases come one after the other, or take turns in one order."""
    places = db.execute(f"""
        select list_position([{", ".join(map(quote, names))}], release) as place, count(*)
        from (
            select
                release,
                row_number() over (order by position)
                - row_number() over (partition by release order by position) as stretch,
                position
            from incoming
        )
        where place is not null
        group by release, stretch order by min(position) limit {TURNS_SEEN * len(names)}
    """).fetchall()
    rounds = [places[start : start + len(names)] for start in range(0, len(places), len(names))]
    return len(rounds) == 1 or all(
        turns == [(n + 1, turns[0][1]) for n in range(len(names))] for turns in rounds
    )
