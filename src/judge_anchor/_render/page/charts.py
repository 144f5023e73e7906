"""The charts."""

import datetime as dt
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from judge_anchor import _wording as wording
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import story
from judge_anchor._findings.splits import PART_NAMES, Split
from judge_anchor._findings.wins import Win
from judge_anchor._render.page.spelling import percent, points
from judge_anchor._render.page.svg import ALARM, INK, MUTED, PAPER, Plot, Point, Stroke

COLOURS = {"judge": "#c47a12", "mix": "#4f8f86", "product": "#3a6fcb", "unattributed": MUTED}
# The lanes of a timeline, from the top.
MARK_COLOURS = {
    story.RELEASE: MUTED,
    story.ROLLBACK: INK,
    story.NEW_JUDGE: COLOURS["judge"],
    story.JUDGE_MOVED: COLOURS["judge"],
    story.FELL: ALARM,
    story.UNSCORED: ALARM,
    story.ACKNOWLEDGED: COLOURS["mix"],
}
RATE_STROKES = {
    "reported": Stroke(INK, marker="circle"),
    "comparable": Stroke(COLOURS["product"], "2 2.5", "triangle"),
}
PATH_STROKES = [Stroke(INK), Stroke(COLOURS["mix"], "7 3.5"), Stroke(MUTED, "2 2.5")]
HEIGHT = 225
LANE = 15
INTERVALS_DRAWN = 8


class Bar(NamedTuple):
    name: str
    value: float
    lower: float
    upper: float
    is_loss: bool


def is_waterfall(split: Split) -> bool:
    """Two releases side by side have no parts, and those of unlike test cases would mislead."""
    return not (split.is_side_by_side or split.has_few_shared_cases)


def waterfall_parts(split: Split) -> list[str]:
    parts = [part for part in ("judge", "mix", "product") if split.part(part) is not None]
    return parts if "product" in parts else [*parts, "unattributed"]


def waterfall(split: Split) -> Markup:
    """From the earlier rate, through each part that is known, to the later one."""
    row, parts = split.row, waterfall_parts(split)
    shifts = [row[f"{part}_shift"] for part in parts]
    levels = list(itertools.accumulate(shifts, initial=split.earlier_rate or 0))
    whiskers = [
        [
            level + end
            for name in ("lower", "upper")
            if (end := row.get(f"{part}_shift_{name}")) is not None
        ]
        for part, level in zip(parts, levels, strict=False)
    ]
    last = len(parts) + 1
    reach = [*levels, *itertools.chain(*whiskers)]
    plot = _rate_plot((-0.55, last + 0.55), reach, headroom=0.16, height=HEIGHT, top=8)
    for x, level in enumerate(levels):
        plot.line([(x + 0.3, level), (x + 0.7, level)], Stroke(MUTED, width=0.7))
    for x, (part, ends) in enumerate(zip(parts, whiskers, strict=True), start=1):
        start, end, colour = levels[x - 1], levels[x], COLOURS[part]
        corners = [(x - 0.3, start), (x + 0.3, start), (x + 0.3, end), (x - 0.3, end)]
        fill = colour if split.is_shown(part) else PAPER
        plot.area(corners, part, fill=fill, fill_opacity=0.8, stroke=colour, stroke_width=1.4)
        if ends:
            whisker = [(x + side, y) for y in ends for side in (0, -0.06, 0.06, 0)]
            plot.line(whisker, Stroke(INK, width=1), "whisker")
        _label(plot, (x, max(start, end, *ends)), points(shifts[x - 1]))
    # The axis does not start at zero, so the two rates are levels and not bars.
    for x, rate in ((0, levels[0]), (last, row["observed_rate"])):
        plot.line([(x - 0.3, rate), (x + 0.3, rate)], Stroke(INK, width=4))
        _label(plot, (x, rate), percent(rate))
    names = [PART_NAMES[part] for part in parts]
    if row["mix_shift"] is None:
        names[-1] = "Unknown"
    first, final = _side_names(split, 11)
    for x, name in enumerate([first, *names, final]):
        plot.x_tick(x, name, INK)
    return plot.markup()


def two_rates(split: Split) -> Markup:
    """The two sides' rates, as bars from zero."""
    plot = Plot((-0.7, 1.7), (0, 1.12), HEIGHT, 8)
    for tick in range(0, 101, 25):
        plot.y_tick(tick / 100, f"{tick}%")
    later = ALARM if split.decision == "fail" else COLOURS["product"]
    rates = split.earlier_rate or 0, split.row["observed_rate"]
    for x, (name, rate) in enumerate(zip(_side_names(split, 22), rates, strict=True)):
        corners = [(x - 0.25, 0), (x + 0.25, 0), (x + 0.25, rate), (x - 0.25, rate)]
        plot.area(corners, "rate", fill=later if x else MUTED, fill_opacity=0.8)
        _label(plot, (x, rate), percent(rate))
        plot.x_tick(x, name, INK)
    return plot.markup()


def bars_of(splits: Sequence[Split], names: Sequence[str]) -> list[Bar]:
    """Those that have an interval to draw: of the product's shift, or of the share of wins."""
    return [
        Bar(
            name,
            split.row["win_rate" if isinstance(split, Win) else "product_shift"],
            split.row["shared_lower"],
            split.row["shared_upper"],
            split.decision == "fail",
        )
        for split, name in zip(splits, names, strict=True)
        if split.row["shared_lower"] is not None
        and (isinstance(split, Win) or not split.has_few_shared_cases)
    ]


def intervals(bars: Sequence[Bar], of_wins: bool = False) -> Markup:
    """A line for each, around no change, or around winning half."""
    centre, spelt = (0.5, percent) if of_wins else (0.0, points)
    low = min(centre - 0.02, *(bar.lower for bar in bars))
    high = max(centre + 0.02, *(bar.upper for bar in bars))
    margin, names = (high - low) * 0.08, [_clipped(bar.name, 20) for bar in bars]
    height = 34 + len(bars) * (40 if len(bars) < 5 else 28)
    left = 16 + 7 * max(map(len, names))
    plot = Plot((low - margin, high + margin), (len(bars) + 0.5, 0.3), height, 6, left)
    plot.line([(centre, y) for y in plot.ys], Stroke(MUTED, width=1))
    for place, (bar, name) in enumerate(zip(bars, names, strict=True), 1):
        stroke = Stroke(ALARM if bar.is_loss else COLOURS["product"], marker="circle")
        plot.y_tick(place, name, INK)
        plot.line([(bar.lower, place), (bar.upper, place)], stroke, "interval")
        plot.markers([(bar.value, place)], stroke, 1)
        plot.text((bar.value, place), spelt(bar.value), INK, (0, -8), font_weight="bold")
    plot.x_tick(centre, "Even" if of_wins else "No change")
    return plot.markup()


def timeline(history: story.History) -> Markup:
    """Both rates, under a lane for each kind of event. A line breaks where a rate is missing, and
    the comparable one also where it starts afresh."""
    stops = history.stops
    places = [float(n) if history.is_by_release else _days(s.middle) for n, s in enumerate(stops)]
    marks = [
        (_place_of(event, history), event.mark)
        for event in history.events
        if event.mark in MARK_COLOURS
        and not (history.is_by_release and event.mark == story.RELEASE)
    ]
    lanes = [kind for kind in reversed(MARK_COLOURS) if any(mark == kind for _, mark in marks)]

    def stretches(column: str) -> list[list[Point]]:
        def line(placed: tuple[float, story.Stop]) -> tuple[bool, str | None]:
            stop = placed[1]
            return getattr(stop, column) is not None, None if column == "reported" else stop.line

        groups = itertools.groupby(zip(places, stops, strict=True), line)
        return [
            [(x, getattr(s, column)) for x, s in own] for (is_known, _), own in groups if is_known
        ]

    values = [
        y for c in ("reported", "comparable", "lower", "upper") for s in stretches(c) for _, y in s
    ]
    every = [*places, *(x for x, _ in marks)]
    first, last = min(every), max(every)
    margin = max((last - first) * 0.12, 0.5)
    top, left = 12 + LANE * len(lanes), 96 if lanes else 44
    height = max(HEIGHT, top + 150)
    plot = _rate_plot((first - margin, last + margin), values or [0.5], 0.08, height, top, left)
    for lane, kind in enumerate(lanes):
        colour, lift = MARK_COLOURS[kind], 11 + LANE * lane
        plot.text((plot.xs[0], plot.ys[1]), kind, colour, (-6, 4 - lift), text_anchor="end")
        for x in sorted({x for x, mark in marks if mark == kind}):
            plot.line([(x, y) for y in plot.ys], Stroke(colour, "1 2", width=0.8))
            plot.markers([(x, plot.ys[1])], Stroke(colour, marker="square"), 0.8, lift)
    for lower, upper in zip(stretches("lower"), stretches("upper"), strict=True):
        plot.area([*lower, *reversed(upper)], fill=COLOURS["product"], fill_opacity=0.15)
    for column, stroke in reversed(RATE_STROKES.items()):
        for stretch in stretches(column):
            plot.line(stretch, stroke, column)
            plot.markers(stretch, stroke, 0.75 if len(places) <= 20 else 0.4)
    ticks = [_clipped(stop.name.removeprefix("Week of "), 11) for stop in stops]
    room = (plot.xs[1] - plot.xs[0]) * (max(map(len, ticks)) + 1) / 44
    for x, tick in _spaced(dict(zip(places, ticks, strict=True)), room).items():
        plot.x_tick(x, tick)
    return plot.markup()


def _place_of(event: story.Event, history: story.History) -> float:
    """Among releases, an event stands at the one that it came with, or just after."""
    if not history.is_by_release:
        return _days(event.at)
    place = max(sum(stop.at <= event.at for stop in history.stops) - 1, 0)
    return place + (0 if event.at.date() <= history.stops[place].at.date() else 0.4)


def evidence(paths: Sequence[Sequence[Row]]) -> Markup:
    """Each path's log evidence, and the threshold. Evidence far beyond it is drawn at the edge."""
    rows = sorted(itertools.chain(*paths), key=lambda row: row["bucket_end"])
    thresholds = [row["log_threshold"] for row in rows]
    edge = 10 * math.ceil(max(thresholds) / 5)
    first, last = rows[0]["bucket_end"], rows[-1]["bucket_end"]
    margin = max((last - first) * 0.11, dt.timedelta(hours=2))
    ends = [first - margin, *(row["bucket_end"] for row in rows[1:]), last + margin]
    days = list(map(_days, ends))
    plot = Plot((days[0], days[-1]), (-edge * 1.05, edge * 1.05), height=190)
    plot.y_tick(-edge, "None")
    plot.y_tick(edge, "Sure")
    # Named on the axis, where no line can run through it.
    plot.y_tick(thresholds[0], "Alarm", ALARM)
    spans = zip(itertools.pairwise(days), thresholds, strict=True)
    plot.line([(x, y) for span, y in spans for x in span], Stroke(ALARM, width=1), "threshold")
    for path, stroke in zip(paths, PATH_STROKES, strict=False):
        line = [(_days(r["bucket_end"]), min(max(r["log_evidence"], -edge), edge)) for r in path]
        plot.line(line, stroke, "evidence")
        if len(line) == 1:
            plot.markers(line, stroke._replace(marker="circle"), 0.75)
    ticks = {wording.day(time): _days(time) for time in (last, first + (last - first) / 2, first)}
    for tick, x in ticks.items():
        plot.x_tick(x, tick)
    return plot.markup()


def _rate_plot(
    xs: Point, rates: Sequence[float], headroom: float, height: int, top: int, left: int = 44
) -> Plot:
    """At least six points tall, so that a trifle does not fill the picture."""
    span = max(max(rates) - min(rates), 0.06)
    middle = (min(rates) + max(rates)) / 2
    lowest, highest = middle - span * 0.58, middle + span * (0.5 + headroom)
    plot = Plot(xs, (lowest, highest), height, top, left)
    step = next((s for s in (2, 5, 10, 20) if 100 * (highest - lowest) / s <= 6), 50)
    for tick in range(0, 101, step):
        if lowest <= tick / 100 <= highest:
            plot.y_tick(tick / 100, f"{tick}%")
    return plot


def _days(time: dt.date) -> float:
    """A date or a time as a place on the x axis."""
    return time.toordinal() + (time.hour / 24 if isinstance(time, dt.datetime) else 0)


def _side_names(split: Split, room: int) -> list[str]:
    names = [str(split.earlier) if split.is_step else "Baseline", split.later]
    names = [name.removeprefix("Week of ") for name in names]
    return (
        [_clipped(n, room) for n in names] if max(map(len, names)) <= room else ["Before", "After"]
    )


def _clipped(name: str, room: int) -> str:
    """Names often differ only at their ends. XML has no place for control characters."""
    name = "".join(c if c.isprintable() else "?" for c in name)
    half = room // 2
    return name if len(name) <= room else f"{name[: half - 1]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"


def _label(plot: Plot, point: Point, text: str) -> None:
    plot.text(point, text, INK, (0, -7), font_weight="bold", font_size=14)


def _spaced(labels: dict[float, str], room: float) -> dict[float, str]:
    """The labels that have room, counting back from the latest."""
    kept: list[float] = []
    for x in sorted(labels, reverse=True):
        if not kept or kept[-1] - x >= room:
            kept.append(x)
    return {x: labels[x] for x in kept}
