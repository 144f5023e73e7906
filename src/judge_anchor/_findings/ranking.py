"""Candidates against one base, and the test cases behind their ranking."""

import dataclasses
import datetime as dt
import re
from typing import NamedTuple

from judge_anchor._engine import private
from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import cases, comparing
from judge_anchor._findings.comparison import Compared
from judge_anchor._findings.pairing import MOST_CANDIDATES, Pair, find_pairs
from judge_anchor._findings.reading import NOTHING, Listing, Reader
from judge_anchor._findings.release_order import first_outputs
from judge_anchor._findings.splits import Split, Urgency
from judge_anchor._findings.wins import Win
from judge_anchor._wording import Quote, first_few

CASE_RESULTS = "judge_anchor__case_results"
# Releases that are loaded at once and bring no times are dated a millisecond apart.
AT_ONCE = dt.timedelta(seconds=1)
VERSION = re.compile(r"(r|v|release|version|build)?[ _-]?\d+([.-]\d+)*", re.IGNORECASE)
CONTENDERS_SHOWN = 6
CASES_SHOWN = 200


class Evidence(NamedTuple):
    """`flips` are against the base. The rest is of the `contenders` on the leading rubric: their
    flaky cases, the cases on which they differ, and the best one held against the next."""

    flips: Listing
    contenders: list[Split]
    flaky: Listing
    parting: Listing
    duel: Row | None


def read_rankings(reader: Reader) -> list[Compared]:
    """A comparison for each app whose newest step in the marts is not what the reader asks."""
    if reader.end or reader.selection.since or reader.selection.names.get("anchor_set"):
        return []
    found = []
    for app, starts in first_outputs(reader).items():
        if names := _came_at_once(reader, app, starts) or _loaded_last(reader, app, list(starts)):
            compared = comparing.compare(reader.project, names[1:], names[0], app=app)
            found.append(_selected(compared, reader.selection.names.get("rubric")))
    return [one for one in found if one.steps or one.lacking]


def _came_at_once(reader: Reader, app: str, starts: dict[str, dt.datetime]) -> list[str]:
    """A base and its candidates. Three or more releases that came at once have no order, unless
    their names are versions. The base is the release before them, or else the first of them."""
    names = list(starts)
    batch = [name for name in names if starts[names[-1]] - starts[name] < AT_ONCE]
    if not 3 <= len(batch) <= MOST_CANDIDATES or all(map(VERSION.fullmatch, batch)):
        return []
    live = f"is_live and {reader.matching({'app': app}, 'app')}"
    return [] if reader.first("changes", live, "label", 1).rows else names[-len(batch) - 1 :]


def _loaded_last(reader: Reader, app: str, by_time: list[str]) -> list[str]:
    """The base and the candidate of a plain `compare`, where they are not the marts' newest two."""
    if not (reader.loaded and by_time[1:]):
        return []
    pair = find_pairs(reader.project, reader.warehouse, (), None, app)[-1]
    step = {"app": app, "label": pair.candidate, "previous_label": pair.base}
    is_stored = reader.first("changes", reader.matching(step, *step), "label", 1).rows
    return [] if is_stored and pair.candidate == by_time[-1] else [pair.base, pair.candidate]


def _selected(compared: Compared, rubrics: tuple[str, ...] | None) -> Compared:
    def kept(rows: list[Row]) -> list[Row]:
        return [row for row in rows if not rubrics or row["rubric"] in rubrics]

    return dataclasses.replace(
        compared,
        steps=kept(compared.steps),
        win_rates=kept(compared.win_rates),
        lacking=kept(compared.lacking),
        repeats=kept(compared.repeats),
        notes=[],
    )


def leading_rubric(compared: Compared) -> list[Split]:
    """The candidates on the rubric that comes first, the best first."""
    scores = [split for split in compared.ranking if not split.unit and split.earlier]
    return [split for split in scores if split.subject() == scores[0].subject()]


def worst_by_rubric(compared: Compared) -> list[Split]:
    """The row that decides each rubric, the worst first."""
    lacking = [Split(row, row["previous_release"], row["release"]) for row in compared.lacking]
    every = [*compared.splits, *map(Win.of_row, compared.win_rates), *lacking]
    worst: dict[object, Split] = {}
    for split in sorted(every, key=lambda split: split.row["gate_rank"]):
        worst.setdefault((split.rubric, isinstance(split, Win)), split)
    return list(worst.values())


def deciding(compared: Compared) -> Split | None:
    """The row whose words the comparison's headline has: the worst, or for a pass the best gain."""
    if compared.worst is None:
        return None
    gains = (split for split in compared.ranking if split.urgency == Urgency.GAIN)
    worst = worst_by_rubric(compared)[0]
    return next(gains, worst) if compared.decision == "pass" else worst


def contenders_of(compared: Compared) -> list[Split]:
    splits = leading_rubric(compared)
    return [split for split in splits if split.row["is_contender"] or not splits[1:]]


def contenders_sentence(compared: Compared, quote: Quote = str) -> str:
    names = [split.later for split in contenders_of(compared)]
    listed = first_few(names, len(names), quote, CONTENDERS_SHOWN)
    return f"Contenders: {listed}." if names[1:] else f"The one contender: {listed}."


def read_evidence(project: Project, compared: Compared, has_files: bool = False) -> Evidence:
    """With `has_files` the project is a scratch folder, which holds what the comparison needed."""
    if has_files:
        private.prepare(project, [], [CASE_RESULTS])
    pairs, limits = compared.pairs, compared.limits
    with comparing.held_against(project, pairs, limits, [comparing.FLIPS], has_files) as reader:
        each = (
            reader.matching({"app": p.app, "release": p.candidate}, "app", "release") for p in pairs
        )
        shown = {row["rubric"] for row in compared.steps}
        rubrics = ", ".join(map(reader.warehouse.literal, sorted(shown))) or "null"
        flips = reader.listing(
            f"select * from {reader.relation('release_flips')} "
            f"where ({' or '.join(each)}) and rubric in ({rubrics})",
            f"not {cases.IS_REAL}, flip desc, app, rubric, flip_rank, release",
            cases.MAX_CASES,
        )
    if not (contenders := contenders_of(compared)[:CONTENDERS_SHOWN]):
        return Evidence(flips, [], NOTHING, NOTHING, None)
    with project.warehouse() as warehouse:
        stored = Reader(project, warehouse, reader.settings, reader.selection)
        flaky, parting = _cases_of(stored, contenders)
    return Evidence(flips, contenders, flaky, parting, _duel(project, compared, has_files))


def _cases_of(reader: Reader, contenders: list[Split]) -> tuple[Listing, Listing]:
    names = [reader.warehouse.literal(split.later) for split in contenders]
    where = (
        f"{reader.matching(contenders[0].row, 'app', 'rubric')} and release in ({', '.join(names)})"
    )
    order = "abs(2 * pass_count - trial_count), case_id, release"
    flaky = reader.first("case_results", f"{where} and stability = 'flaky'", order, CASES_SHOWN)
    counts = ", ".join(
        f"max(case when release = {name} then {column}_count end) as {column}_count_{number}"
        for number, name in enumerate(names)
        for column in ("pass", "trial")
    )
    rate = "1e0 * pass_count / nullif(trial_count, 0)"
    differing = f"""
        select case_id, min(segment) as segment, max({rate}) - min({rate}) as spread, {counts}
        from {reader.relation("case_results")} where {where}
        group by case_id having max({rate}) > min({rate})"""
    return flaky, reader.listing(differing, "spread desc, case_id", CASES_SHOWN)


def _duel(project: Project, compared: Compared, has_files: bool) -> Row | None:
    best, *others = contenders_of(compared)
    if not others:
        return None
    pairs, wanted = [Pair(best.row["app"], others[0].later, best.later)], [comparing.FINDINGS]
    with comparing.held_against(project, pairs, compared.limits, wanted, has_files) as reader:
        rows = reader.query(f"""
            select label, previous_label, product_shift, cases_needed
            from {reader.warehouse.relation(comparing.FINDINGS)}
            where part = '' and {reader.matching(best.row, "rubric", "metric")}""")
    return next(iter(rows), None)
