"""A column such as `passed` beside a score shows where the file's writer draws the line."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from judge_anchor._read import numbers, verdicts
from judge_anchor._read.inputs import Field, entries_named
from judge_anchor._read.score_columns import may_hold_verdict
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import Question

# With fewer passes or fails, a column may part the scores by chance.
FEWEST = 5


def ask(sheets: Sequence[Sheet], entries: Sequence[Mapping[str, Any]]) -> Iterator[Question]:
    """Where that line is not the one in force. A pass mark that the user chose stands."""
    asked = set()
    for (rubric, column), (failed, passed) in sorted(_scores_by_verdict(sheets).items()):
        own = entries_named(entries, rubric)
        scale = {key: value for entry in own for key, value in entry.items()}
        low, high = scale.get("min", 0), scale.get("max", 1)
        middle = (low + high) / 2
        is_settled = scale.get("pass_at", middle) != middle or "judge_version" in scale
        if is_settled or scale.get("higher_is_better") is False or rubric in asked:
            continue
        if min(len(failed), len(passed)) < FEWEST or not low <= max(failed) < min(passed) <= high:
            continue
        if not max(failed) < middle <= min(passed):
            asked.add(rubric)
            mark = _roundest(max(failed), min(passed))
            text = (
                f"By the column {column}, a score for {rubric} passes from {mark:g}, and not from "
                f"{middle:g}. Is that the pass mark? If not, give --column ignore={column} instead."
            )
            yield Question(text, {"pass_at": {rubric: mark}})


def _scores_by_verdict(
    sheets: Sequence[Sheet],
) -> dict[tuple[str, str], tuple[list[float], list[float]]]:
    """For each rubric and unread column of two verdicts, the scores that fail and that pass."""
    found: dict[tuple[str, str], tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for sheet in (sheet for sheet in sheets if sheet.sample and not sheet.is_known_shape):
        layout, cells = sheet.layout, sheet.sample.cells
        for position in layout.unused_values():
            name, contents = layout.header[position].strip(), sheet.sample.contents(position)
            if not (contents.is_binary and may_hold_verdict(name, contents)):
                continue
            for score in (score for score in layout.scores if not sheet.is_measure(score)):
                rows = (cells(layout.fields.get("rubric")), cells(score.score))
                for rubric, cell, verdict in zip(*rows, cells([Field(position)]), strict=True):
                    value = numbers.as_score(cell)
                    said = verdicts.READ.get(verdict.lower(), numbers.as_score(verdict))
                    if value is not None and said in (0, 1):
                        is_pass = bool(said) != verdicts.is_harm(name)
                        found[rubric or score.rubric or "overall", name][is_pass].append(value)
    return found


def _roundest(highest_fail: float, lowest_pass: float) -> float:
    for step in (1, 0.1, 0.05, 0.01):
        if (mark := round(math.floor(lowest_pass / step + 1e-9) * step, 2)) > highest_fail:
            return mark
    return lowest_pass
