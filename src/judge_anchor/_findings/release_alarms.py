"""The releases on live traffic: those that have lost to their base, and those that may have."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.advice import Advice, Step
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.splits import quoted_headline, rubric_name
from judge_anchor._wording import Quote, first_few, percent

KEY = ("app", "release", "rubric")


@dataclass(frozen=True)
class ReleaseAlarm:
    """Rows of release_alarms for one release and rubric. The whole comes first if it lost, and
    otherwise the segment that lost most."""

    rows: list[Row]

    @property
    def row(self) -> Row:
        return self.rows[0]

    @property
    def segments(self) -> list[str]:
        return list(dict.fromkeys(row["segment"] for row in self.rows if row["segment"]))

    def closing(self, advice: Advice, beside: Iterable["ReleaseAlarm"]) -> Step:
        """Its command leaves the alarms of other apps open, and those of other releases."""
        app, release = self.row["app"], self.row["release"]
        words = [] if app == "default" else ["--app", app]
        if any(one.row["app"] == app and one.row["release"] != release for one in beside):
            words += ["--release", release]
        is_own = self.row["live_release"] == release
        how = "Roll the release back" if is_own else "Undo what brought the loss"
        text = f"{how}, which closes its alarm. Or accept the loss:"
        return Step(text, advice.command("acknowledge", "product_accepted", *words))

    def title(self, quote: Quote = str) -> str:
        row = self.row
        sides = f"{quote(row['release'])} against {quote(row['previous_release'])}"
        return f"{rubric_name(row, quote)}, {sides}"

    def headline(self, quote: Quote = str) -> str:
        row, segments = self.row, self.segments
        where = f" in {first_few(segments, len(segments), quote)}" if row["segment"] else ""
        first = f"{quote(row['segment'])} went" if row["segment"] and segments[1:] else "It went"
        what = f"the live release has lost to its base{where}"
        if row["live_release"] != row["release"]:
            live, lost = quote(row["live_release"]), quote(row["release"])
            what = f"the live release {live} has not won back what {lost} lost{where}"
        rates = f"{first} from {percent(row['previous_rate'])} to {percent(row['observed_rate'])}. "
        # A kinder judge or easier questions can hide a loss from the rates.
        is_visible = row["observed_rate"] < row["previous_rate"]
        return f"Alarm: {what}. {rates if is_visible else ''}{quoted_headline(row, quote)}"


def open_alarms(reader: Reader) -> list[ReleaseAlarm]:
    """There are none where a run selected only the monitors' marts."""
    if not reader.has("release_alarms"):
        return []
    rows = reader.mart("release_alarms", f"where {reader.selected('app', 'rubric')}")
    rows = sorted(rows, key=_place)
    grouped = itertools.groupby(rows, lambda row: [row[name] for name in KEY])
    return [ReleaseAlarm(list(own)) for _, own in grouped]


def _place(row: Row) -> tuple[object, ...]:
    is_mean = row["metric"] != "pass_rate"
    segment = row["segment"] or ""
    return *(row[name] for name in KEY), bool(segment), is_mean, row["product_shift"], segment


def live_steps(reader: Reader) -> list[Row]:
    """Each live release's row of changes, for the pass rate or for a mean score that fails."""
    where = "is_live and previous_label is not null and (metric = 'pass_rate' or decision = 'fail')"
    order = "order by app, label, rubric, metric desc"
    return reader.mart("changes", f"where {where} {order}") if reader.has("changes") else []
