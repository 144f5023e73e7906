"""What happened to a rubric, in order: new judges, alarms, what came of them, acknowledgements."""

import datetime as dt
import itertools
from typing import NamedTuple

from judge_anchor import _wording as wording
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.splits import OR_ITS_INPUTS

SENTENCES = {
    "system_alarm": "Scores in {} had fallen clearly below the baseline.",
    "judge_cleared": "A re-score showed that the judge did not cause the fall in {}: "
    f"{OR_ITS_INPUTS}.",
    "judge_blamed": "A re-score showed that the judge had turned stricter in {}.",
    "undecided": "The anchors had still not shown what caused the fall in {}.",
    "unscored_alarm": "Unscored answers in {} had risen, and stayed high.",
    "unscored_fixed": "Acknowledged: the unscored answers in {} were fixed.",
    "unscored_accepted": "Acknowledged: the higher share of unscored answers was accepted in {}.",
    "product_fixed": "Acknowledged: the product was fixed in {}.",
    "product_accepted": "Acknowledged: the product's new level was accepted in {}.",
    "judge_fixed": "Acknowledged: the judge was put back.",
    "judge_changed": "Acknowledged: the judge's change was accepted.",
}
# What the chart calls the events that it marks.
MARKS = {"system_alarm": "Product alarm", "judge_alarm": "Judge alarm"}


class Event(NamedTuple):
    """`period_start` is where the chart marks it, if it has a `mark`."""

    at: dt.date
    when: str
    mark: str | None
    sentence: str
    period_start: dt.date | None


def tell(rates: list[Row], events: list[Row], period: str) -> list[Event]:
    """`rates` are of standardised_rates, oldest first."""
    told = []
    scored = [row for row in rates if row["judge_versions"]]
    for before, after in itertools.pairwise(scored):
        if new := new_versions(before["judge_versions"], after["judge_versions"]):
            start = after["period_start"]
            when, sentence = wording.period_name(start, period), f"Judge {new} began to score."
            told.append(Event(start, when, "New judge", sentence, start))
    for row in reversed(events):
        # An alarm's time is the end of its bucket, which may be the start of the next period.
        day = (row["valid_from"] - dt.timedelta(seconds=1)).date()
        starts = [rate["period_start"] for rate in rates if rate["period_start"] <= day]
        at, mark = row["valid_from"].date(), MARKS.get(row["event"])
        told.append(Event(at, wording.day(at), mark, _sentence(row), max(starts, default=None)))
    return sorted(told, key=lambda event: event.at)


def new_versions(before: str | None, after: str | None) -> str:
    known = (before or "").split(", ")
    return ", ".join(name for name in (after or "").split(", ") if before and name not in known)


def _sentence(row: Row) -> str:
    if row["event"] == "judge_alarm":
        direction = "stricter" if row["is_judge_stricter"] else "more lenient"
        return f"The judge had turned {direction} on outputs that never change."
    segments = wording.first_few([row["segment"][:120]], row["segment_count"])
    sentence = SENTENCES[row["event"]].format(segments)
    return f"{sentence} Note: {row['note']}" if row["note"] else sentence
