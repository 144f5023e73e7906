"""What an answer opens with, the most urgent first. Every rendering of it shares this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from judge_anchor._findings import alarms, monitors, release_alarms, views
from judge_anchor._findings.comparison import Compared
from judge_anchor._findings.ranking import read_rankings
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.release_alarms import ReleaseAlarm
from judge_anchor._findings.release_order import first_outputs
from judge_anchor._findings.splits import (
    DECISIONS,
    Split,
    inverted_rubrics,
    quoted_headline,
    rubric_name,
)
from judge_anchor._findings.wins import Win, read_wins
from judge_anchor._wording import Quote

# What answers for a rubric, the best first.
NEWEST_RELEASE, ANCHOR_SET, PERIOD_BEFORE, NO_BASE, OLDER_RELEASE = range(5)


class OpenAlarm(NamedTuple):
    """A monitor's alarm or a live release's."""

    source: alarms.Alarm | ReleaseAlarm

    @property
    def rubric(self) -> tuple[str, str]:
        return self.source.row["app"], self.source.row["rubric"]

    def text(self, quote: Quote = str) -> str:
        source, row = self.source, self.source.row
        name, said = rubric_name(row, quote), source.headline(quote)
        if isinstance(source, ReleaseAlarm):
            name, said = source.title(quote), said.removesuffix(quoted_headline(row, quote))
        elif row["verdict"] is None:
            said = f"Alarm: the anchors of {quote(row['anchor_set'])} are not as they were frozen."
        return f"Alarm on {name}{said.removeprefix('Alarm').rstrip()}"


@dataclass(frozen=True)
class Overview:
    """`findings` are what is said. `others` can be looked up: mean scores that tell the same story,
    releases that a newer one has replaced, and a second view of a rubric in which all is well."""

    alarms: list[OpenAlarm]
    rankings: list[Compared]
    findings: list[Split]
    others: list[Split]
    measures: list[Split]
    remarks: list[str]

    def alarms_of(self, split: Split) -> list[OpenAlarm]:
        return [alarm for alarm in self.alarms if alarm.rubric == split.rubric]

    @property
    def leads(self) -> list[Compared | Split]:
        """Rankings and findings in one order."""
        alarmed = {alarm.rubric for alarm in self.alarms}
        return sorted([*self.rankings, *self.findings], key=lambda one: _urgency(one, alarmed))


def read_overview(reader: Reader) -> Overview:
    reader.check_selection()
    open_alarms = [
        *map(OpenAlarm, [] if reader.end else release_alarms.open_alarms(reader)),
        *map(OpenAlarm, monitors.open_alarms(reader)),
    ]
    rankings = read_rankings(reader)
    ranked = {pair.app for compared in rankings for pair in compared.pairs}
    newest = {app: list(starts)[-1] for app, starts in first_outputs(reader).items()}
    splits = views.leading_periods(reader)
    if not reader.selection.names.get("anchor_set"):
        steps = views.leading_steps(reader) + views.lacking_steps(reader, newest)
        splits += [step for step in steps + read_wins(reader) if step.row["app"] not in ranked]

    scores = [(_standing(split, newest), split) for split in splits if not split.unit]
    best: dict[tuple[str, str], int] = {}
    for standing, split in scores:
        best[split.rubric] = min(standing, best.get(split.rubric, standing))
    current = {split.row["app"] for standing, split in scores if standing != OLDER_RELEASE}
    alarmed = {alarm.rubric for alarm in open_alarms}
    rates = {_series(s): s for _, s in scores if s.row["metric"] == "pass_rate"}
    findings: list[Split] = []
    others: list[Split] = []
    for standing, split in sorted(
        scores, key=lambda s: (_urgency(s[1], alarmed), s[0], s[1].order)
    ):
        is_best = standing == best[split.rubric]
        if standing in (PERIOD_BEFORE, NO_BASE) and not is_best:
            continue
        is_said = is_best or (standing == ANCHOR_SET and split.decision != "pass")
        if standing == OLDER_RELEASE and split.row["app"] in current:
            is_said = False
        is_said = is_said and not _repeats(split, rates.get(_series(split)))
        (findings if is_said else others).append(split)
    return Overview(
        open_alarms,
        rankings,
        findings,
        others,
        measures=[split for split in splits if split.unit],
        remarks=[
            *dict.fromkeys(_directions(reader, rankings, findings)),
            *inverted_rubrics(reader.settings, (split.row for split in findings)),
        ],
    )


def _standing(split: Split, newest: dict[str, str]) -> int:
    if not split.is_step:
        return ANCHOR_SET
    if split.row.get("basis") == "period":
        return PERIOD_BEFORE if split.earlier else NO_BASE
    if newest.get(split.row["app"], split.later) != split.later:
        return OLDER_RELEASE
    return NEWEST_RELEASE if split.earlier else NO_BASE


def _urgency(one: Compared | Split, alarmed: set[tuple[str, str]]) -> tuple[bool, bool, int]:
    """A loss, then a rubric with an open alarm, then what is undecided."""
    is_alarmed = isinstance(one, Split) and one.rubric in alarmed
    return one.decision != "fail", not is_alarmed, DECISIONS.index(one.decision)


def _series(split: Split) -> tuple[object, ...]:
    return split.rubric, split.is_step, split.earlier, split.later


def _repeats(split: Split, rate: Split | None) -> bool:
    """Whether it is a mean score that tells the story of its pass rate."""
    if split.row["metric"] != "mean_score" or rate is None:
        return False
    return (split.decision, split.urgency) == (rate.decision, rate.urgency)


def _directions(reader: Reader, rankings: list[Compared], findings: list[Split]) -> Iterator[str]:
    """Where the reader might expect the two sides the other way round."""
    starts = first_outputs(reader)
    for app, base, candidate in (one.pairs[0] for one in rankings if not one.pairs[1:]):
        if starts[app][candidate] < starts[app][base]:
            yield f"{candidate} was loaded last, so it is the candidate, although {base} is newer."
    for split in findings:
        timed = starts.get(split.row["app"], {})
        if isinstance(split, Win) and not {split.earlier, split.later} <= timed.keys():
            yield (
                f"No output says which release is newer, so {split.later} is taken as the "
                "candidate by its name."
            )
