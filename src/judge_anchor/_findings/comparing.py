"""Holds candidates against a base, by the package's own models, and writes nothing."""

import collections
import contextlib
import dataclasses
import functools
from collections.abc import Collection, Iterator, Mapping, Sequence

from judge_anchor._engine import private
from judge_anchor._engine.project import Project
from judge_anchor._engine.running import check_built, check_not_emptied, unfinished_load
from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._findings import cases, repeats, unused_labels
from judge_anchor._findings.comparison import Compared, Limits
from judge_anchor._findings.pairing import COMPARISONS, WINS, Pair, find_pairs
from judge_anchor._findings.reading import Reader, Selection
from judge_anchor._findings.splits import inverted_rubrics
from judge_anchor.errors import BadInput, Unfinished

FINDINGS = "int_judge_anchor__findings"
WIN_FINDINGS = "int_judge_anchor__win_findings"
BEATEN = "int_judge_anchor__beaten_candidates"
FLIPS = "judge_anchor__release_flips"
PROBLEMS = "judge_anchor__input_problems"
RELIABILITY = "judge_anchor__reliability"
PAIRS = "fct_judge_anchor__pairs"
NOISE = "int_judge_anchor__noise"
SETS = "fct_judge_anchor__sets"
# The models that depend on the gate's limits, and on all that is compared at once.
DECIDING = (FINDINGS, WIN_FINDINGS, BEATEN)
READ = (*DECIDING, FLIPS, RELIABILITY)

SHIFTS = ("total", "judge", "mix", "product", "within_segment")
BY_PEOPLE = ("human_shift", "judge_favour")
STEP_COLUMNS = f"""
    app, rubric, metric, label as release, previous_label as previous_release,
    previous_judge_versions, judge_versions, previous_scored_count, scored_count, unscored_count,
    pair_count, baseline_rate as previous_rate, raw_rate as observed_rate, unit,
    {", ".join(f"{name}_shift{end}" for name in SHIFTS for end in ("", "_se", "_lower", "_upper"))},
    {", ".join(f"{name}{end}" for name in BY_PEOPLE for end in ("", "_se", "_lower", "_upper"))},
    human_shared_lower, human_shared_upper, is_by_people, unattributed_shift,
    evidence, is_open, shared_case_count, missing_case_count, new_case_count,
    finding, is_judge_unnamed, cases_needed, source_rate, shared_lower, shared_upper,
    detectable_loss, decision, gate, gate_rank, decision = 'fail' as is_loss, headline, anchor_set,
    missing_versions, summary, caveats, status, is_lacking"""
SEGMENT_COLUMNS = """
    app, rubric, metric, label as release, part as segment, baseline_rate as previous_rate,
    raw_rate as observed_rate, product_shift, product_shift_se, product_shift_lower,
    product_shift_upper, shared_lower, shared_upper, finding, decision = 'fail' as is_loss"""
WIN_COLUMNS = """
    app, rubric, judge_version, release, against, case_count, missing_case_count, win_rate,
    win_rate_se, win_rate_lower, win_rate_upper, position_bias, position_bias_se,
    position_bias_lower, position_bias_upper, order_disagreement_rate, cases_needed, finding,
    shared_lower, shared_upper, decision, gate, gate_rank, headline, summary, status"""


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
        warehouse.require(FLIPS)
        check_not_emptied(project, warehouse)
        pairs = find_pairs(project, warehouse, candidates, against, app)
    limits = limits or Limits()
    with held_against(project, pairs, limits) as reader:
        compared = _read(reader, pairs, limits, notes)
    return _with_unused_labels(project, compared)


def compare_loaded(
    project: Project,
    candidates: Sequence[str],
    against: str,
    limits: Limits,
    app: str | None,
    notes: list[str],
) -> Compared:
    """The same in a scratch folder, of which nothing is built yet."""
    private.prepare(project, [COMPARISONS, *DECIDING], [*DECIDING, FLIPS, NOISE, WINS, PROBLEMS])
    with project.warehouse() as warehouse:
        pairs = find_pairs(project, warehouse, candidates, against, app)
        wanted = READ if warehouse.exists(NOISE) else (*DECIDING, FLIPS)
        problems = warehouse.query(f"""
            select problem, sum(row_count) as row_count, min(example) as example
            from {warehouse.relation(PROBLEMS)}
            where problem <> 'unscored' group by problem order by problem""")
    notes = notes + [
        f"Input problem: {row['problem']}, in {row['row_count']:,} rows, such as {row['example']}."
        for row in problems
    ]
    with held_against(project, pairs, limits, wanted, has_files=True) as reader:
        compared = _read(reader, pairs, limits, notes)
    return _with_unused_labels(project, compared)


def _with_unused_labels(project: Project, compared: Compared) -> Compared:
    with project.warehouse() as warehouse:
        compared.notes[:0] = unused_labels.in_comparison(warehouse, compared.steps)
    return compared


@contextlib.contextmanager
def held_against(
    project: Project,
    pairs: list[Pair],
    limits: Limits,
    wanted: Collection[str] = READ,
    has_files: bool = False,
) -> Iterator[Reader]:
    """Reads the `wanted` models as they are with each candidate held against its base."""
    with project.warehouse() as warehouse:
        is_stored = not (has_files or limits.randomised) and _are_stored(warehouse, pairs)
    compared = dataclasses.asdict(limits) | {
        "segment_tolerance": limits.allowed_in_segment,
        "pairs": [pair._asdict() for pair in pairs],
        "has_files": has_files,
    }
    first = DECIDING if is_stored else (COMPARISONS, *DECIDING)
    question = private.Question(compared, first, wanted, functools.partial(_rows, pairs))
    settings = project.settings()
    with private.answering(project, question) as warehouse:
        yield Reader(project, warehouse, settings, Selection())


def _are_stored(warehouse: Warehouse, pairs: list[Pair]) -> bool:
    """Whether the marts hold every rubric of each candidate against its base."""
    rows = warehouse.query(
        f"select app, previous_label, label from {warehouse.relation(COMPARISONS)} "
        f"where basis = 'release' and {_is_candidate(warehouse, pairs, 'label')}"
    )
    return all(Pair(*row.values()) in pairs for row in rows)


def _is_candidate(warehouse: Warehouse, pairs: list[Pair], column: str) -> str:
    literal, by_app = warehouse.literal, collections.defaultdict(list)
    for pair in pairs:
        by_app[literal(pair.app)].append(literal(pair.candidate))
    each = (f"app = {app} and {column} in ({', '.join(names)})" for app, names in by_app.items())
    return f"({' or '.join(each)})"


def _rows(pairs: list[Pair], warehouse: Warehouse, model: str, columns: Collection[str]) -> str:
    """Which of a stored table's rows the comparison reads."""
    names = {name for pair in pairs for name in (pair.base, pair.candidate)}
    releases = ", ".join(map(warehouse.literal, sorted(names)))
    if "comparison_id" in columns:
        is_candidate = _is_candidate(warehouse, pairs, "label")
        return f"""comparison_id in (select stored.comparison_id
            from {warehouse.relation(COMPARISONS)} as stored
            where basis = 'release' and {is_candidate})"""
    if "label" in columns and "basis" in columns:
        return f"basis = 'release' and label in ({releases})"
    if "anchor_set" in columns and model != PAIRS:
        return f"""anchor_set in (
            select sets.anchor_set from {warehouse.relation(SETS)} as sets
            where sets.release is null or sets.release in ({releases})
            union all
            select pairs.anchor_set from {warehouse.relation(PAIRS)} as pairs)"""
    is_of_releases = model in (FLIPS, RELIABILITY, "fct_judge_anchor__score_counts")
    return f"release in ({releases})" if is_of_releases else "1 = 1"


def _read(reader: Reader, pairs: list[Pair], limits: Limits, notes: list[str]) -> Compared:
    warehouse = reader.warehouse
    findings, order = warehouse.relation(FINDINGS), "order by app, rubric, metric desc, label"
    rows = reader.query(f"select {STEP_COLUMNS} from {findings} where part = '' {order}")
    steps = [row for row in rows if not row.pop("is_lacking")]
    _check_measures(steps, limits.measures)
    wins = []
    if warehouse.exists(WIN_FINDINGS):
        wins = reader.query(
            f"select {WIN_COLUMNS} from {warehouse.relation(WIN_FINDINGS)} "
            "order by app, rubric, judge_version, release"
        )
    is_candidate = _is_candidate(warehouse, pairs, "release")
    flips = f"select * from {warehouse.relation(FLIPS)} where {is_candidate}"
    return Compared(
        pairs=pairs,
        limits=limits,
        alpha=reader.settings["alpha"],
        steps=_with_counts(reader, steps, flips),
        segments=reader.query(
            f"select {SEGMENT_COLUMNS} from {findings} where part <> '' and not is_lacking "
            f"{order}, part"
        ),
        win_rates=wins,
        lacking=[row for row in rows if row not in steps and row["metric"] == "pass_rate"],
        breaks=cases.read_breaks(reader, flips),
        repeats=repeats.reliability(reader, is_candidate),
        next_steps=reader.advice.for_comparison(steps) or reader.advice.for_gain(steps),
        notes=notes + inverted_rubrics(reader.settings, steps),
    )


def _check_measures(steps: list[Row], limits: Mapping[str, float]) -> None:
    measures = sorted({step["rubric"] for step in steps if step["unit"]})
    for name in limits:
        if name.lower() not in map(str.lower, measures):
            raise BadInput(
                f"--limit {name}: no such measure was compared. The measures are "
                f"{', '.join(measures) or 'none'}. --unit NAME=UNIT makes a column one."
            )


def _with_counts(reader: Reader, steps: list[Row], flips: str) -> list[Row]:
    """Each step with the cases that it broke and fixed, and whether it is a contender."""
    rows = reader.query(f"""
        select app, rubric, release, flip, count(*) as flip_count from ({flips}) as flips
        where {cases.IS_REAL} group by app, rubric, release, flip""")
    counts = {tuple(row.values())[:-1]: row["flip_count"] for row in rows}
    beaten = set()
    if reader.warehouse.exists(BEATEN):
        query = f"select app, rubric, label, metric from {reader.warehouse.relation(BEATEN)}"
        beaten = {tuple(row.values()) for row in reader.query(query)}

    def counted(step: Row) -> Row:
        key = step["app"], step["rubric"], step["release"]
        is_ranked = step["finding"] and not step["unit"]
        is_unbeaten = step["product_shift"] is not None and (*key, step["metric"]) not in beaten
        return step | {
            "is_contender": is_unbeaten if is_ranked else None,
            "broken_count": counts.get((*key, "pass_to_fail"), 0),
            "fixed_count": counts.get((*key, "fail_to_pass"), 0),
        }

    return list(map(counted, steps))
