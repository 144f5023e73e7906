"""Remembers how eval tools set up their judges, to know one again and say how another differs."""

import json
from collections import Counter, defaultdict

import duckdb

from judge_anchor._read.inputs import OUTPUTS, SCORES
from judge_anchor._read.tools.records import Judge, Setup, ToolRun
from judge_anchor._read.tools.setups import HIDDEN
from judge_anchor._store import schema

TABLE = f"{schema.SCHEMA}.judge_setups"
FIELDS_SHOWN = 4
Setups = dict[str, set[Setup]]


def settle(db: duckdb.DuckDBPyConnection, run: ToolRun) -> list[str]:
    """Names the judges in the table `incoming`, and gives a note for each that is new.

    A set-up holds what its test case expects, so a run with other cases has another digest. It is
    still the known judge where it grades the known cases as that did."""
    db.execute(f"""
        create table if not exists {TABLE} (
            app text, rubric text, judge_version text, case_id text, setup text, sequence bigint
        )
    """)
    changes = defaultdict(list)
    for judge in run.judges:
        known = _known(db, judge)
        version = next((v for v, old in known.items() if _is_same(judge, v, old)), judge.version)
        if version not in known and judge.setups and (change := _change(db, judge, known)):
            changes[change].append(judge.rubric)
        _remember(db, judge, version, known.get(version, {}))
        db.execute(
            """
            update incoming set judge_version = ?
            where app is not distinct from ? and rubric = ? and judge_version = ?
            """,
            [version, judge.app, judge.rubric, judge.version],
        )
    return [f"The judge of {', '.join(rubrics)} {change}" for change, rubrics in changes.items()]


def _known(db: duckdb.DuckDBPyConnection, judge: Judge) -> dict[str, Setups]:
    """The rubric's judges, the last one used first."""
    rows = db.execute(
        f"""
        select judge_version, case_id, setup from {TABLE}
        where app is not distinct from ? and rubric = ?
        order by sequence desc
        """,
        [judge.app, judge.rubric],
    ).fetchall()
    known: dict[str, Setups] = defaultdict(lambda: defaultdict(set))
    for version, case, setup in rows:
        known[version][case].add(tuple(json.loads(setup).items()))
    return dict(known)


def _differing(old: Setups, new: Setups) -> list[str]:
    """Two tests with one input are one case with two set-ups, of which either may be unscored."""
    shared = old.keys() & new.keys()
    return [case for case in shared if not (old[case] <= new[case] or new[case] <= old[case])]


def _common(setups: Setups) -> set[tuple[str, str]]:
    return set.intersection(*(set(setup) for some in setups.values() for setup in some))


def _is_same(judge: Judge, version: str, old: Setups) -> bool:
    new = judge.setups
    if _differing(old, new):
        return False
    if 2 * len(old.keys() & new.keys()) >= min(len(old), len(new)):
        return True
    return version.startswith(f"{judge.name} (") and _common(old) == _common(new)


def _remember(db: duckdb.DuckDBPyConnection, judge: Judge, version: str, old: Setups) -> None:
    rows = [
        [case, json.dumps(dict(setup))]
        for case, setups in judge.setups.items()
        for setup in setups - old.get(case, set())
    ]
    sequence = schema.count(db, f"select coalesce(max(sequence), 0) + 1 from {TABLE}")
    key = [judge.app, judge.rubric, version, sequence]
    db.execute(
        f"""
        update {TABLE} set sequence = $4
        where app is not distinct from $1 and rubric = $2 and judge_version = $3
        """,
        key,
    )
    db.execute(
        f"""
        insert into {TABLE}
        select $1, $2, $3, pair[1], pair[2], $4
        from (select unnest(from_json($5, '[["varchar"]]')) as pair)
        """,
        [*key, json.dumps(rows)],
    )


def _change(db: duckdb.DuckDBPyConnection, judge: Judge, known: dict[str, Setups]) -> str | None:
    """How a new judge differs from the one before it, if there was one."""
    if not known:
        earlier = db.execute(
            f"""
            select distinct release from {schema.table(SCORES)}
            inner join {schema.table(OUTPUTS)} using (output_id)
            where app is not distinct from ? and rubric = ? and release is not null
                and output_id not in (select output_id from incoming)
            """,
            [judge.app, judge.rubric],
        ).fetchall()
        return (
            "counts as new, because the earlier releases were stored without their judge's set-up. "
            "Give the file of the release to compare with again, which settles it."
            if earlier
            else None
        )
    version, old = next(iter(known.items()))
    cases = _differing(old, judge.setups)
    pairs = [(min(old[c] - judge.setups[c]), min(judge.setups[c] - old[c])) for c in cases]
    counts: Counter[str] = Counter()
    for before, after in pairs or [(tuple(_common(old)), tuple(_common(judge.setups)))]:
        counts.update(_fields(dict(before), dict(after)))
    fields = sorted(counts, key=lambda field: (-counts[field], field))
    listed = "; ".join(fields[:FIELDS_SHOWN]) or "its graders"
    if len(fields) > FIELDS_SHOWN:
        listed += f"; and {len(fields) - FIELDS_SHOWN} more"
    shared_count = len(old.keys() & judge.setups.keys())
    some = (
        f", for {len(cases):,} of {shared_count:,} test cases," if len(cases) < shared_count else ""
    )
    return f"differs from {version}{some} in: {listed}."


def _fields(before: dict[str, str], after: dict[str, str]) -> list[str]:
    changed = []
    for field in before | after:
        old, new = before.get(field, "unset"), after.get(field, "unset")
        if old != new:
            is_shown = not old.startswith(HIDDEN) and not new.startswith(HIDDEN)
            changed.append(f"{field[:80]}{f' ({old}, now {new})' if is_shown else ''}")
    return changed
