"""Who drifted, as of the last build."""

import datetime as dt
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

from judge_anchor._engine.running import check_not_emptied
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import judges, people, release_alarms
from judge_anchor._findings.advice import Step
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.splits import OR_ITS_INPUTS
from judge_anchor._wording import Quote, day, first_few, words

# The most urgent first.
VERDICTS = {
    "both": "scores fell by more than the judge explains, and the judge drifted",
    "system": "scores fell, and not through the judge",
    "pending": "scores fell, and the cause is being checked",
    "inconclusive": "scores fell, and the cause is unknown",
    "unscored": "answers are going unscored",
    "judge": "the judge drifted",
    "none": "no alarm",
}
MEANINGS = {
    "both": f"The fall means that {OR_ITS_INPUTS}. Apart from that, the judge no longer scores "
    "the anchors as it did, so the reported rate hides or adds to the fall.",
    "system": "Scores fell clearly below the baseline while the judge scored the anchors as "
    f"before: {OR_ITS_INPUTS}.",
    "pending": "Scores fell clearly below the baseline. Either the product or the judge may be the "
    "cause, and only scoring the anchors again can tell.",
    "unscored": "Far more of the judge's answers than in the baseline have no score, which can "
    "hide a fall.",
    "judge": "The judge scores the same frozen outputs differently now, so the reported rate "
    "cannot be compared with earlier ones.",
}
MEANINGS["inconclusive"] = MEANINGS["pending"]


@dataclass(frozen=True)
class Alarm:
    """Rows of drift_verdicts that say the same of several segments. Its verdict may be `none`."""

    rows: list[Row]

    @property
    def row(self) -> Row:
        return self.rows[0]

    @property
    def is_open(self) -> bool:
        return self.row["verdict"] not in ("none", None)

    @property
    def label(self) -> str:
        code, status = self.row["verdict"], self.row["status"]
        if code is None:
            return "tampered"
        remarks = ["evidence building"] if is_warning(self.row) else []
        if status != "ok":
            remarks.append(words(status))
        return f"{code} ({', '.join(remarks)})" if remarks else str(code)

    @property
    def summary(self) -> str:
        return plain(self.row["summary"])

    def segments(self, quote: Quote = str, shown: int = 3) -> str:
        """A listing's rows know how many more have their verdict."""
        names = list(dict.fromkeys(row["segment"] for row in self.rows))
        more = self.row.get("segment_count", len(self.rows)) - len(self.rows)
        return first_few(names, len(names) + more, quote, shown)

    def headline(self, quote: Quote = str) -> str:
        times = (self.row.get(f"{monitor}_alarm_at") for monitor in ("system", "unscored", "judge"))
        since = day(next(filter(None, times), None))
        return f"Alarm since {since}: {verdict(self.row)}, in {self.segments(quote)}."


def grouped(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> list[Alarm]:
    alike: dict[Hashable, list[Row]] = {}
    for row in rows:
        alike.setdefault(key(row), []).append(row)
    return list(map(Alarm, alike.values()))


def by_verdict(rows: Iterable[Row]) -> list[Alarm]:
    return grouped(rows, lambda row: row["verdict"])


def by_summary(rows: Iterable[Row]) -> list[Alarm]:
    keys = "anchor_set", "rubric", "verdict", "status", "summary"
    return grouped(rows, lambda row: tuple(row[key] for key in keys))


def is_warning(row: Row) -> bool:
    """Whether a segment has no alarm, but is on its way to one."""
    return bool(row["verdict"] == "none" and row["is_evidence_building"])


def verdict(row: Row) -> str:
    """Silence from a monitor that cannot see is not good news."""
    if row["verdict"] is None:
        return "no verdict"
    if is_warning(row):
        return "no alarm yet, but evidence is building"
    is_blind = row["verdict"] == "none" and row["status"] != "ok"
    return "no alarm, but not all is checked" if is_blind else VERDICTS[row["verdict"]]


def plain(summary: str) -> str:
    """A monitor's sentence, for a reader who has not met its bar."""
    return summary.replace("fell below the bar by", "had fallen clearly below the baseline by")


def nearness(end: Row) -> str:
    """How close a monitor's path has come to an alarm."""
    if end["is_open"] or end["is_alarmed"]:
        return "Alarm" if end["is_open"] else "Acknowledged"
    return "Building" if end["is_evidence_building"] else "Quiet"


@dataclass(frozen=True)
class Drift:
    """`verdicts` are the rows of drift_verdicts, and `live_steps` those of changes for the releases
    that serve live traffic."""

    verdicts: list[Row]
    releases: list[release_alarms.ReleaseAlarm]
    live_steps: list[Row]
    remarks: list[str]
    next_steps: list[Step]

    def is_tripped(self, strict: bool) -> bool:
        rows = self.verdicts
        is_unsure = not rows or any(row["is_stale"] or not row["is_judge_verified"] for row in rows)
        has_alarm = bool(self.releases) or any(row["verdict"] != "none" for row in rows)
        return has_alarm or (strict and is_unsure)

    @property
    def release_rows(self) -> list[Row]:
        return [row for alarm in self.releases for row in alarm.rows]


def read_drift(reader: Reader) -> Drift:
    now = reader.settings["as_of"] or dt.datetime.now(dt.UTC).replace(tzinfo=None)
    fresh_after = now - dt.timedelta(hours=reader.settings["stale_after_hours"])
    releases, live_steps = release_alarms.open_alarms(reader), release_alarms.live_steps(reader)
    rows = []
    if reader.settings["enable_monitors"] or not live_steps:
        rows = reader.mart("drift_verdicts", "order by anchor_set, rubric, segment")
    if not (rows or live_steps):
        check_not_emptied(reader.project, reader.warehouse)
    open_alarms = [row for alarm in releases for row in alarm.rows]
    open_alarms += [row for row in rows if row["verdict"] not in ("none", None)]
    closing = reader.advice.for_all_alarms(open_alarms) if open_alarms else []
    if releases and not closing:
        closing = [releases[0].closing(reader.advice, releases)]
    return Drift(
        [_aged(row, fresh_after, reader.advice.rebuild) for row in rows],
        releases,
        live_steps,
        people.remarks(reader) + judges.driver_remarks(reader),
        people.waiting_labels(reader) + closing,
    )


def _aged(row: Row, fresh_after: dt.datetime, rebuild: str) -> Row:
    """A mart that is no longer being built cannot say so itself."""
    if row["status"] in ("stale", "tampered") or row["last_scored_at"] > fresh_after:
        return row
    outdated = f"Stale: the last build holds no recent live score. Bring it up to date: {rebuild}"
    return row | {"is_stale": True, "status": "stale", "summary": f"{row['summary']} {outdated}"}
