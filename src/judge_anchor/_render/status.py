"""The monitors' status as text for a terminal."""

import itertools

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.alarms import Drift, by_summary
from judge_anchor._render.terminal import steps
from judge_anchor._wording import paragraph, printable


def status_text(drift: Drift) -> str:
    """One block per rubric. Alarms come first, and segments with the same finding share it."""
    blocks = []
    for (anchor_set, rubric), rows in itertools.groupby(drift.verdicts, _rubric):
        lines = [f"{rubric}, against the anchor set {anchor_set}"]
        for alarm in sorted(by_summary(rows), key=lambda a: (a.row["verdict"] == "none", a.label)):
            segments = alarm.segments(shown=len(alarm.rows))
            lines += [
                paragraph(f"{alarm.label}: {segments}", "  "),
                paragraph(alarm.summary, "    "),
            ]
        races = [race for race in drift.races if _rubric(race) == (anchor_set, rubric)]
        blocks.append(
            "\n".join(lines + [paragraph(f"Warning: {r['summary']}", "  ") for r in races])
        )
    blocks = blocks or ["Nothing is monitored: no anchor set with monitor: true has been frozen."]
    return printable(
        "\n\n".join([*blocks, *map(paragraph, drift.remarks), *steps(drift.next_steps)])
    )


def _rubric(row: Row) -> tuple[str, str]:
    return row["anchor_set"], row["rubric"]
