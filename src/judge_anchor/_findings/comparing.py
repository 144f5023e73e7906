"""Reads the steps from a base to its candidates, and builds those that no mart holds."""

import json
from collections.abc import Mapping, Sequence

from judge_anchor._engine.project import Project
from judge_anchor._engine.running import check_built, unfinished_load
from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._findings import cases, repeats
from judge_anchor._findings.comparison import Compared, Limits
from judge_anchor._findings.pairing import WINS, Pair, find_pairs
from judge_anchor._findings.reading import Reader, reading
from judge_anchor.errors import BadInput, Unfinished

STEPS = "int_judge_anchor__steps"
PROBLEMS = "judge_anchor__input_problems"
NEEDED = ["+int_judge_anchor__splits", "+int_judge_anchor__case_flips"]
# The models that depend on who is compared, and all that a comparison reads.
SPLITS = " ".join(f"int_judge_anchor__comparisons+,{models}" for models in NEEDED)
ALL = f"{' '.join(NEEDED)} +{WINS} +{PROBLEMS} +int_judge_anchor__noise judge_anchor__reliability"
FLIP_COUNTS = {"broken_count": "pass_to_fail", "fixed_count": "fail_to_pass"}


def compare(
    project: Project,
    candidates: Sequence[str] = (),
    against: str | None = None,
    limits: Limits | None = None,
    app: str | None = None,
) -> Compared:
    """Candidates against a base, as of the last build. Every app that has a candidate is compared,
    unless `app` names one."""
    check_built(project)
    unfinished = unfinished_load(project)
    notes = [f"The last load, of {unfinished}, was refused or cut off."] if unfinished else []
    if notes and not candidates:
        raise Unfinished(
            f"{notes[0]} An older release is not compared in its place. Load it again, or name "
            "the candidate: judge-anchor compare RELEASE."
        )
    with project.warehouse() as warehouse:
        warehouse.require("judge_anchor__release_flips")
        pairs = find_pairs(project, warehouse, candidates, against, app)
        is_built = _are_steps(warehouse, pairs)
    if not is_built:
        # This adds the pairs to the private tables. No ledger or mart changes.
        _build(project, SPLITS, *_one_base(pairs))
    return _read(project, pairs, "release" if is_built else "comparison", limits or Limits(), notes)


def compare_loaded(
    project: Project,
    candidates: Sequence[str],
    against: str,
    limits: Limits,
    app: str | None,
    notes: list[str],
) -> Compared:
    """The same in a project of which nothing is built yet."""
    _build(project, ALL, against, candidates)
    with project.warehouse() as warehouse:
        pairs = find_pairs(project, warehouse, candidates, against, app)
        problems = warehouse.query(f"""
            select problem, sum(row_count) as row_count, min(example) as example
            from {warehouse.relation(PROBLEMS)}
            where problem <> 'unscored' group by problem order by problem""")
    notes = notes + [
        f"Input problem: {row['problem']}, in {row['row_count']:,} rows, such as {row['example']}."
        for row in problems
    ]
    return _read(project, pairs, "comparison", limits, notes)


def _build(project: Project, select: str, base: str, candidates: Sequence[str]) -> None:
    compared = {"JUDGE_ANCHOR_COMPARED_RELEASES": json.dumps([base, *candidates])}
    project.build(select, environment=compared)


def _read(
    project: Project, pairs: list[Pair], kind: str, limits: Limits, notes: list[str]
) -> Compared:
    printed = project.operation(
        "_print_compare_queries",
        tolerance=limits.tolerance,
        max_missing=limits.max_missing,
        limits=dict(limits.measures),
    ).printed
    with reading(project) as reader:
        literal = reader.warehouse.literal
        wanted = " union all ".join(
            f"select {literal(pair.app)} as wanted_app, '{kind}' as wanted_kind, "
            f"{literal(pair.candidate)} as wanted_label, {literal(pair.base)} as wanted_base"
            for pair in pairs
        )
        sql = {
            name: f"with wanted as ({wanted}) select * from ({query}) as found"
            for name, query in json.loads(printed[-1]).items()
        }
        steps = reader.query(f"{sql['steps']} order by app, rubric, metric desc, release")
        _check_measures(steps, limits.measures)
        order = "order by app, rubric, judge_version, release"
        wins = reader.query(f"{sql['wins']} {order}") if reader.warehouse.exists(WINS) else []
        candidates = {(pair.app, pair.candidate) for pair in pairs}
        flaky = [r for r in repeats.reliability(reader) if (r["app"], r["release"]) in candidates]
        return Compared(
            pairs=pairs,
            limits=limits,
            alpha=reader.settings["alpha"],
            steps=_with_flip_counts(reader, steps, sql["flips"]),
            win_rates=wins,
            unscored=_unscored(reader.warehouse, pairs, steps, wins),
            breaks=cases.read_breaks(reader, sql["flips"]),
            repeats=flaky,
            next_steps=reader.advice.for_comparison(steps),
            notes=notes,
        )


def _check_measures(steps: list[Row], limits: Mapping[str, float]) -> None:
    measures = sorted({step["rubric"] for step in steps if step["unit"]})
    for name in limits:
        if name.lower() not in map(str.lower, measures):
            raise BadInput(
                f"--limit {name}: no such measure was compared. The measures are "
                f"{', '.join(measures) or 'none'}. --unit NAME=UNIT makes a column one."
            )


def _with_flip_counts(reader: Reader, steps: list[Row], flips: str) -> list[Row]:
    key = ("app", "rubric", "release")
    rows = reader.query(f"""
        select app, rubric, release, flip, count(*) as flip_count from ({flips}) as flips
        where {cases.IS_REAL} group by app, rubric, release, flip""")
    counts = {(*map(row.get, key), row["flip"]): row["flip_count"] for row in rows}
    return [
        step | {n: counts.get((*map(step.get, key), flip), 0) for n, flip in FLIP_COUNTS.items()}
        for step in steps
    ]


def _are_steps(warehouse: Warehouse, pairs: list[Pair]) -> bool:
    """Whether every rubric of each candidate already steps from its base."""
    rows = warehouse.query(
        f"select app, previous_label, label from {warehouse.relation(STEPS)} "
        "where basis = 'release'"
    )
    bases = {(pair.app, pair.candidate): pair.base for pair in pairs}
    steps = (row for row in rows if (row["app"], row["label"]) in bases)
    return all(row["previous_label"] == bases[row["app"], row["label"]] for row in steps)


def _one_base(pairs: list[Pair]) -> tuple[str, list[str]]:
    """Pairs that are no steps are built for all apps at once."""
    if len({pair.base for pair in pairs}) > 1:
        found = "; ".join(f"{app}: {later} against {base}" for app, base, later in pairs)
        raise BadInput(
            f"The apps' newest releases differ ({found[:500]}). Name two releases, as RELEASE "
            "--against RELEASE, or give --app."
        )
    return pairs[0].base, list(dict.fromkeys(pair.candidate for pair in pairs))


def _unscored(
    warehouse: Warehouse, pairs: list[Pair], steps: list[Row], wins: list[Row]
) -> list[tuple[Pair, str | None]]:
    """Each rubric that a base was scored on and its candidate was not. The rubric is None where the
    two share none."""
    rows = warehouse.query(
        f"select app, rubric, label from {warehouse.relation(STEPS)} where basis = 'release' "
        "and scored_count > 0 and judge_versions <> '(none)' order by rubric"
    )
    lacking: list[tuple[Pair, str | None]] = []
    for pair in pairs:
        own = [s for s in steps if (s["app"], s["release"]) == (pair.app, pair.candidate)]
        if any(step["previous_release"] is not None and not step["unit"] for step in own):
            scored = (r["rubric"] for r in rows if (r["app"], r["label"]) == (pair.app, pair.base))
            lacking += [(pair, name) for name in scored if all(s["rubric"] != name for s in own)]
        elif not any((row["app"], row["release"]) == (pair.app, pair.candidate) for row in wins):
            lacking.append((pair, None))
    return lacking
