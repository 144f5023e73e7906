"""A rubric over time: its reported and its comparable rate, and what happened along the way."""

import datetime as dt
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from judge_anchor import _wording as wording
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import monitors, release_alarms, release_order
from judge_anchor._findings.reading import Listing, Reader, period_end

MAX_STOPS = 60
MAX_RELEASES = 100
NEW_JUDGE, RELEASE, ROLLBACK = "New judge", "Release", "Rollback"
FELL, JUDGE_MOVED, UNSCORED = "Scores fell", "Judge moved", "Unscored"
CHECKED, ACKNOWLEDGED = "Checked", "Acknowledged"
# Each event of drift_history, with its mark and its sentence.
EVENTS = {
    "system_alarm": (FELL, "Alarm: clearly below the baseline in {}."),
    "judge_cleared": (CHECKED, "The judge did not cause the fall in {}."),
    "judge_blamed": (CHECKED, "The judge had turned stricter in {}."),
    "undecided": (CHECKED, "The anchors had still not shown what caused the fall in {}."),
    "unscored_alarm": (UNSCORED, "Alarm: more answers in {} had no score."),
    "unscored_fixed": (ACKNOWLEDGED, "The unscored answers in {} were fixed."),
    "unscored_accepted": (ACKNOWLEDGED, "More unscored answers were accepted in {}."),
    "product_fixed": (ACKNOWLEDGED, "The product was fixed in {}."),
    "product_accepted": (ACKNOWLEDGED, "The product's new level was accepted in {}."),
    "judge_fixed": (ACKNOWLEDGED, "The judge was put back."),
    "judge_changed": (ACKNOWLEDGED, "The judge's change was accepted."),
}


class Event(NamedTuple):
    at: dt.datetime
    mark: str
    sentence: str


class Stop(NamedTuple):
    """A period or a release. Comparable rates can be held against each other within one `line`."""

    at: dt.datetime
    middle: dt.datetime
    name: str
    judge_versions: str | None
    reported: float | None
    comparable: float | None
    lower: float | None
    upper: float | None
    line: str | None


class History(NamedTuple):
    """Oldest first. `left_out` counts the earlier stops and events that had no room."""

    stops: list[Stop]
    events: list[Event]
    is_by_release: bool
    left_out: int

    @property
    def has_story(self) -> bool:
        """Two stops say no more than the step between them."""
        return len(self.stops) > 2 or any(e.mark not in (NEW_JUDGE, RELEASE) for e in self.events)

    @property
    def is_broken(self) -> bool:
        return len({stop.line for stop in self.stops}) > 1

    def summary(self, quote: wording.Quote = str) -> str:
        stops = [stop for stop in self.stops if stop.reported is not None]
        if len(stops) < 2:
            return ""
        first, last, percent = stops[0], stops[-1], wording.percent
        names = [quote(stop.name) if self.is_by_release else stop.name for stop in (first, last)]
        said = (
            f"From {names[0]} to {names[1]}, the reported rate went from "
            f"{percent(first.reported)} to {percent(last.reported)}"
        )
        if first.line != last.line or None in (first.comparable, last.comparable):
            return f"{said}. The two ends cannot be compared: the product's part is not known."
        ends = f"{percent(first.comparable)} to {percent(last.comparable)}"
        return f"{said}, and the comparable rate from {ends}."


def read_history(reader: Reader, key: Row) -> History:
    """`key` is a row of changes, or names an anchor set."""
    is_by_release, listed = _series(reader, key)
    stops = [_stop(reader, row) for row in reversed(listed.rows)]
    scope = reader.matching(key, "app" if "basis" in key else "anchor_set", "rubric")
    monitored = monitors.events(reader, scope)
    events = [
        *_releases(reader, key),
        *_new_judges(reader, key, stops, is_by_release),
        *map(_monitored, reversed(monitored.rows)),
        *_release_alarms(reader, key),
    ]
    if since := reader.selection.since:
        start = dt.datetime.combine(since, dt.time())
        ends = [stop.at for stop in stops[1:]] + [dt.datetime.max]
        if not is_by_release:
            ends = [period_end(stop.at, reader.settings["period"]) for stop in stops]
        stops = [stop for stop, end in zip(stops, ends, strict=False) if end > start]
    else:
        start = stops[0].at if stops else dt.datetime.min
    events = sorted((event for event in events if event.at >= start), key=lambda event: event.at)
    left_out = listed.left_out if len(stops) == len(listed.rows) else 0
    return History(stops, events, is_by_release, left_out + monitored.left_out)


def _series(reader: Reader, key: Row) -> tuple[bool, Listing]:
    """Whether it goes by release, and its rows, newest first. A review of live traffic goes by
    period where there are enough of them."""
    if "basis" not in key:
        where = reader.matching(key, "anchor_set", "rubric", "metric")
        where += f" and {reader.before_end('period_start')}"
        return False, reader.first("standardised_rates", where, "period_start desc", MAX_STOPS)

    def steps(basis: str) -> Listing:
        where = f"{reader.matching(key, 'app', 'rubric', 'metric')} and basis = '{basis}'"
        where += f" and {reader.before_end('started_at')}"
        return reader.first("changes", where, "step_number desc", MAX_STOPS)

    is_review = reader.selection.since and _live_releases(reader, key)
    if key["basis"] == "period" or (is_review and len(steps("period").rows) > 2):
        return False, steps("period")
    return True, steps("release")


def _stop(reader: Reader, row: Row) -> Stop:
    is_step = "basis" in row
    reported, name = (
        ("observed_rate", "trend_rate") if is_step else ("raw_rate", "judge_adjusted_rate")
    )
    if row.get("basis") == "release":
        at = middle = row["started_at"]
        label = row["label"]
    else:
        at = dt.datetime.fromisoformat(row["label"] if is_step else str(row["period_start"]))
        label = wording.period_name(at, reader.settings["period"])
        middle = at + (period_end(at, reader.settings["period"]) - at) / 2
    rates = (row[column] for column in (reported, name, f"{name}_lower", f"{name}_upper"))
    return Stop._make([at, middle, label, row["judge_versions"], *rates, row.get("trend_start")])


def _live_releases(reader: Reader, key: Row) -> set[str]:
    """A test set that is run again is no rollback."""
    rows = reader.query(f"""
        select distinct label from {reader.warehouse.relation("int_judge_anchor__comparisons")}
        where basis = 'release' and is_live and {reader.matching(key, "app")}""")
    return {row["label"] for row in rows}


def _releases(reader: Reader, key: Row) -> Iterator[Event]:
    where = f"{reader.matching(key, 'app', 'rubric', 'metric')} and basis = 'release'"
    where += f" and {reader.before_end('started_at')}"
    for row in reversed(reader.first("changes", where, "step_number desc", MAX_RELEASES).rows):
        decision = f" Against {row['previous_label']}: {row['decision']}."
        sentence = f"{row['label']} began.{decision if row['previous_label'] else ''}"
        yield Event(row["started_at"], RELEASE, sentence)
    if live := _live_releases(reader, key):
        for day, release, to in release_order.rollbacks(reader, key["app"]):
            if release in live:
                yield Event(day, ROLLBACK, f"{release} stopped serving, and {to} took its traffic.")


def _new_judges(
    reader: Reader, key: Row, stops: list[Stop], is_by_release: bool
) -> Iterator[Event]:
    for before, after in itertools.pairwise(stop for stop in stops if stop.judge_versions):
        known = str(before.judge_versions).split(", ")
        for version in str(after.judge_versions).split(", "):
            if version not in known:
                scope = key | {"judge_version": version, "release": after.name}
                names = ["app", "rubric", "judge_version", *(["release"] if is_by_release else [])]
                day = _first_day(reader, reader.matching(scope, *names), after.at)
                yield Event(max(day, after.at), NEW_JUDGE, f"{version} began to score.")


def _first_day(reader: Reader, where: str, start: dt.datetime) -> dt.datetime:
    midnight = reader.warehouse.literal(dt.datetime.combine(start, dt.time()), "timestamp")
    [row] = reader.query(f"""
        select min(day_start) as day_start
        from {reader.warehouse.relation("fct_judge_anchor__score_counts")}
        where role = 'live' and {where} and day_start >= {midnight}""")
    return row["day_start"] or start


def _monitored(row: Row) -> Event:
    if row["event"] == "judge_alarm":
        direction = "stricter" if row["is_judge_stricter"] else "kinder"
        sentence = f"Alarm: it had turned {direction} on outputs that never change."
        return Event(row["valid_from"], JUDGE_MOVED, sentence)
    mark, sentence = EVENTS[row["event"]]
    sentence = sentence.format(wording.first_few([row["segment"][:120]], row["segment_count"]))
    return Event(row["valid_from"], mark, _noted(sentence, row))


def _release_alarms(reader: Reader, key: Row) -> Iterator[Event]:
    """An open one is dated by its newest score, since no table keeps when it opened."""
    for alarm in [] if reader.end else release_alarms.open_alarms(reader):
        row = alarm.row
        if (row["app"], row["rubric"]) == (key["app"], key["rubric"]):
            sentence = f"Alarm, still open: {row['release']} has lost to {row['previous_release']}."
            yield Event(row["last_scored_at"], FELL, sentence)
    for entry in reader.settings["acknowledgements"]:
        is_own = all(entry.get(name) in (None, key[name]) for name in ("app", "rubric"))
        if entry.get("release") and is_own:
            at = dt.datetime.fromisoformat(str(entry["at"]))
            sentence = EVENTS[entry["reason"]][1].format(entry["release"])
            if reader.end is None or at < reader.end:
                yield Event(at, ACKNOWLEDGED, _noted(sentence, entry))


def _noted(sentence: str, row: Row) -> str:
    return f"{sentence} Note: {row['note']}" if row.get("note") else sentence
