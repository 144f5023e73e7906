"""Takes the score out of a reply. What is in any doubt stays unscored."""

import json
import re
from typing import Any

from judge_anchor.rescoring.calls import Reply
from judge_anchor.rescoring.registry import Judge

BUILT_IN_LABELS = {"pass", "fail", "true", "false", "yes", "no"}
UNDECLARED: dict[str, Any] = {"min": 0, "max": 1, "labels": {}}
NUMBER = re.compile(r"[-+]?([0-9]{1,9}|[0-9]{0,9}\.[0-9]{1,30})(e[-+]?[0-9]{1,2})?")
NAMED_SCORE = re.compile(r"[\s*#]*(?:final )?(?:score|verdict|rating)\**:(.*)", re.IGNORECASE)
CODE_FENCE = re.compile(r"```\w*\n(.*)```", re.DOTALL)
DECORATION = " \t\r\n*`\"'[]"


def read_score(
    reply: Reply, judge: Judge, rubric: str, rubrics: list[dict[str, Any]]
) -> tuple[str | None, str | None]:
    """The score, or else why there is none. A score is only ever a number or one of the rubric's
    labels, so that no part of an output's text is stored outside raw_answer."""
    if reply.unscored_reason:
        return None, reply.unscored_reason
    scales = {entry["judge_version"]: entry for entry in rubrics if entry["name"] == rubric}
    scale = scales.get(judge.version) or scales.get(None) or UNDECLARED
    found = reply.score or _score_text(reply.raw_answer or "", judge)
    bare = found.lstrip(DECORATION).rstrip(DECORATION + ".")
    for text in (found.strip().lower(), bare.lower()):
        if NUMBER.fullmatch(text) and scale["min"] <= float(text) <= scale["max"]:
            return text, None
        if text in BUILT_IN_LABELS or text in scale["labels"]:
            return text, None
    return None, "out_of_range" if NUMBER.fullmatch(bare) else "unparseable"


def _score_text(answer: str, judge: Judge) -> str:
    if judge.score_pattern:
        # The last match, because a judge may quote the output before it gives its verdict.
        matches: list[str] = re.findall(judge.score_pattern, answer)
        return matches[-1] if matches else ""
    answer = answer.strip()
    if fenced := CODE_FENCE.fullmatch(answer):
        answer = fenced[1].strip()
    try:
        return str(json.loads(answer, strict=False)[judge.score_field])
    except (ValueError, TypeError, KeyError, RecursionError):
        named = NAMED_SCORE.fullmatch(answer.rpartition("\n")[2])
        return named[1] if named else answer
