"""The monitors' status as text for a terminal."""

import itertools

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.alarms import Alarm, Drift, by_summary, is_warning
from judge_anchor._findings.splits import Split
from judge_anchor._render.terminal import steps
from judge_anchor._wording import paragraph, printable


def status_text(drift: Drift) -> str:
    """The live releases, and then a block per rubric, which segments with one finding share."""
    blocks = [f"{a.title()}\n{paragraph(a.headline(), '  ')}" for a in drift.releases]
    alarmed = [(a.row["app"], a.row["live_release"], a.row["rubric"]) for a in drift.releases]
    for step in map(Split.of_step, drift.live_steps):
        if (step.row["app"], step.later, step.row["rubric"]) not in alarmed:
            said = f"No alarm; the gate says {step.decision}. {step.headline()}"
            blocks.append(f"{step.title()}\n{paragraph(said, '  ')}")
    for (anchor_set, rubric), rows in itertools.groupby(drift.verdicts, _rubric):
        lines = [f"{rubric}, against the anchor set {anchor_set}"]
        for alarm in sorted(by_summary(rows), key=_urgency):
            segments = alarm.segments(shown=len(alarm.rows))
            lines += [
                paragraph(f"{alarm.label}: {segments}", "  "),
                paragraph(alarm.summary, "    "),
            ]
        blocks.append("\n".join(lines))
    blocks = blocks or ["Nothing is monitored: no anchor set with monitor: true has been frozen."]
    return printable(
        "\n\n".join([*blocks, *map(paragraph, drift.remarks), *steps(drift.next_steps)])
    )


def _rubric(row: Row) -> tuple[str, str]:
    return row["anchor_set"], row["rubric"]


def _urgency(alarm: Alarm) -> tuple[bool, bool, str]:
    """Alarms come first, and then the segments in which evidence is building."""
    return alarm.row["verdict"] == "none", not is_warning(alarm.row), alarm.label
