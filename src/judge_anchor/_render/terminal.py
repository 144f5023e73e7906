"""Tables and commands as text for a terminal."""

import itertools
import textwrap
from collections.abc import Iterable

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import planning
from judge_anchor._findings.advice import Step
from judge_anchor._findings.splits import rubric_name
from judge_anchor._wording import count, paragraph, printable

PARTS = ("total", "judge", "mix", "product")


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
