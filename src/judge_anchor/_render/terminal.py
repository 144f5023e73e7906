"""The answer as text for a terminal."""

import itertools
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import planning
from judge_anchor._findings.advice import Step
from judge_anchor._findings.alarms import Alarm
from judge_anchor._findings.answer import Answer, Series
from judge_anchor._findings.splits import Split, rubric_name
from judge_anchor._wording import (
    confidence,
    count,
    interval,
    paragraph,
    points,
    printable,
    words,
)

OTHER_PERIODS = 12
HEADLINES = 12
WITHIN = "within_segment_shift"
ALARMS = 10
PARTS = ("total", "judge", "mix", "product")


def answer_text(answer: Answer, report: Path | None = None, with_periods: bool = True) -> str:
    alpha = answer.settings["alpha"]
    # Where anchor sets explain the periods, the step between two of them needs no table.
    is_brief = bool(answer.series) and not answer.releases
    blocks = [
        "\n".join(_headlines(answer.leads)),
        *(_series(series, alpha) for series in answer.series if with_periods),
        *(_step(step, alpha, is_brief) for step in answer.steps),
        "\n".join(_open_alarms(answer.alarms)),
        *map(paragraph, answer.remarks),
        _problems(answer.problems),
        *map(paragraph, answer.notes),
        f"Report: {report}" if report else "",
        *steps(filter(None, [answer.next_step])),
    ]
    return printable("\n\n".join(filter(None, blocks)))


def plan_text(rows: list[Row], detect: float, power: float) -> str:
    blocks = [f"To show a loss of {100 * detect:g} points {100 * power:g}% of the time:"]
    for name, group in itertools.groupby(rows, rubric_name):
        own = list(group)
        table = [["repeats", "test cases", "answers a release"]]
        for repeats, cases in ((row["repeats"], row["cases_needed"]) for row in own):
            table.append([str(repeats), count(cases), count(cases and cases * repeats)])
        body = aligned(table) if own[0]["cases_needed"] else "  Fewer pass than that loss takes."
        blocks.append("\n".join([paragraph(f"{name}: {planning.grounds(own[0])}"), body]))
    return printable("\n\n".join(blocks))


def releases_text(rows: list[Row]) -> str:
    table = [["release", "outputs", "first output", "judge", "anchor set"]]
    for row in rows:
        names = (", ".join(row[column])[:80] for column in ("judge_versions", "anchor_sets"))
        time = f"{row['started_at']:%Y-%m-%d %H:%M}"
        table.append([row["release"], count(row["output_count"]), time, *names])
    return aligned(table) if rows else "There are no releases."


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def steps(steps: Iterable[Step]) -> list[str]:
    """Steps that share their text give it once."""
    return [
        "\n".join([paragraph(text), *(textwrap.indent(step.code, "  ") for step in alike)])
        for text, alike in itertools.groupby(steps, lambda step: step.text)
    ]


def _rubric(row: Row) -> tuple[str, str]:
    return row["anchor_set"], row["rubric"]


def _headlines(leads: list[Split]) -> Iterator[str]:
    for split in leads[:HEADLINES]:
        yield paragraph(f"{split.title()}: {split.decision}. {split.headline()}")
    if len(leads) > HEADLINES:
        yield f"and {len(leads) - HEADLINES:,} more, below"


def _series(series: Series, alpha: float) -> str:
    """The leading period in full, and the others in a line each."""
    row = series.lead.row
    heading = (
        f"{row['rubric']}, {words(row['metric'])}: the period from {row['period_start']} against "
        f"the anchor set {row['anchor_set']}"
    )
    blocks = [heading, paragraph(row["summary"], "  "), _table(series.lead, alpha)]
    blocks += ["\n".join(paragraph(said, "  ") for said in series.rescores), _others(series.others)]
    return "\n\n".join(filter(None, blocks))


def _step(step: Split, alpha: float, is_brief: bool) -> str:
    row = step.row
    heading = f"{rubric_name(row)}, {words(row['metric'])}:"
    later = f"{step.level(row['observed_rate'])} in {step.later}"
    if step.earlier is None:
        return paragraph(f"{heading} {later}.")
    heading += f" from {step.level(step.earlier_rate)} in {step.earlier} to {later}"
    if step.unit:
        bounds = f" ({step.bounds('product_shift')})" * (row["product_shift_se"] is not None)
        return paragraph(f"{heading}: {step.shift(row['product_shift'])}{bounds}.")
    table, said = ("", row["summary"]) if is_brief else (_table(step, alpha), row["caveats"])
    return "\n".join(filter(None, [paragraph(heading), table, paragraph(said, "  ")]))


def _table(split: Split, alpha: float) -> str:
    if split.row["total_shift"] is None:
        return ""
    lines = [f"  {'':8}{'points':>7}   {confidence(alpha)} interval"]
    for part, meaning in {"total": "the change in the reported number", **split.meanings}.items():
        if split.has_few_shared_cases and part in ("mix", "product"):
            continue
        shift = f"{part}_shift"
        bounds = "" if split.row[f"{shift}_lower"] is None else interval(split.row, shift)
        lines.append(f"  {part:8}{points(split.row[shift]):>7}   {bounds:18}{meaning}")
        if part == "mix" and split.row["evidence"] == "replay":
            within, bounds = points(split.row[WITHIN]), interval(split.row, WITHIN)
            lines.append(f"  {'':8}{within:>7}   {bounds:18}of it within the segments")
    return "\n".join(lines)


def _others(rows: list[Row]) -> str:
    if not rows:
        return ""
    lines = [f"  {'period':10}" + "".join(f"{part:>9}" for part in PARTS) + "   status"]
    for row in rows[-OTHER_PERIODS:]:
        shifts = "".join(f"{points(row[f'{part}_shift']):>9}" for part in PARTS)
        lines.append(f"  {row['period_start']}{shifts}   {row['status']}")
    if (more := len(rows) - OTHER_PERIODS) > 0:
        lines.append(f"  and {more:,} more before these; --json prints them all")
    return "\n".join(lines)


def _open_alarms(alarms: list[Alarm]) -> Iterator[str]:
    if alarms:
        yield "The monitors' verdicts (judge-anchor status prints every segment's):"
    for alarm in alarms[:ALARMS]:
        anchor_set, rubric = _rubric(alarm.row)
        segments = alarm.segments(shown=ALARMS)
        yield paragraph(f"{alarm.label}: {segments} ({rubric}, against {anchor_set})", "  ")
        yield paragraph(alarm.summary, "    ")
    if len(alarms) > ALARMS:
        yield f"  and {len(alarms) - ALARMS:,} more"


def _problems(rows: list[Row]) -> str:
    if not rows:
        return "Input problems: none."
    lines = ["Input problems (in rows; the table judge_anchor__input_problems has them by period):"]
    for row in rows:
        example = f", such as {row['example'][:80]}" if row["example"] else ""
        lines.append(f"  {row['row_count']:>9,}  {row['problem']}{example}")
    return "\n".join(lines)
