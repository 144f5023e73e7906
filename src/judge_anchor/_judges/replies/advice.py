"""Finds the setting that would read replies which could not be read."""

import collections
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from judge_anchor._judges.calls import Anchor, Reply
from judge_anchor._judges.registry import Judge
from judge_anchor._judges.replies import objects, read_reply
from judge_anchor._judges.replies.scale import BUILT_IN_LABELS, NUMBER, Scale
from judge_anchor._judges.replies.statements import NAMES
from judge_anchor._judges.replies.thoughts import THOUGHTS, set_aside

SAMPLE = 20
SHOWN = 600
WORD = re.compile(rf"(?:\A|(?:{NAMES}|label|choice)\W{{1,6}})([^\W\d][\w -]{{0,30}})\W*$", re.I)


def advise(unread: list[tuple[Reply, Anchor]], judge: Judge, rubrics: list[dict[str, Any]]) -> str:
    """One of the replies, and what to change."""
    by_reason = collections.defaultdict(list)
    for reply, anchor in unread[:SAMPLE]:
        by_reason[read_reply(reply, judge, anchor, rubrics).unscored_reason].append((reply, anchor))
    reason, alike = max(by_reason.items(), key=lambda item: len(item[1]))
    reply, anchor = alike[0]
    text = reply.raw_answer or ""
    shown = text if len(text) <= SHOWN else f"{text[: SHOWN // 2]} [...] {text[-SHOWN // 2 :]}"
    shown = "".join(c if c.isprintable() or c == "\n" else " " for c in shown)
    indented = "\n".join(f"    {line}" for line in shown.splitlines() or ["(empty)"])
    cure = _cure(str(reason), alike, judge, rubrics)
    return f"The reply about {anchor.output_id!r} ({reason}):\n{indented}\n{cure}"


def _cure(
    reason: str, alike: list[tuple[Reply, Anchor]], judge: Judge, rubrics: list[dict[str, Any]]
) -> str:
    anchor = alike[0][1]
    scale = Scale.of(rubrics, anchor.rubric, judge.version)
    if reason == "cut_off":
        # Reasoning models refuse max_tokens, so it is named only where it is in use.
        limit = "max_tokens" if "max_tokens" in judge.parameters else "max_completion_tokens"
        return f"Raise {limit} in the parameters of {judge.version}."
    if reason in ("out_of_range", "other_scale"):
        return (
            f"The rubric {anchor.rubric} runs from {scale.min:g} to {scale.max:g}. Give the "
            "judge's own min and max in judge_anchor__rubrics, as in "
            f"{{name: {anchor.rubric}, judge_version: {judge.version}, min: ..., max: ...}}."
        )

    def scores(setting: dict[str, Any]) -> list[str | None]:
        changed = replace(judge, **{"score_pattern": None, **setting})
        return [read_reply(each, changed, its, rubrics).score for each, its in alike]

    answers = [set_aside(it.raw_answer or "", THOUGHTS, "")[0].strip()[-5000:] for it, _ in alike]
    settings: list[dict[str, Any]] = [{}] if judge.score_pattern else []
    settings += _settings(answers[0], scale)
    tried = [(setting, scores(setting)) for setting in settings]
    tried = [(setting, read) for setting, read in tried if read[0]]
    setting, read = max(tried, key=lambda it: sum(map(bool, it[1])), default=({}, []))
    words = {found[1].strip().lower() for found in map(WORD.search, answers) if found}
    if 2 * sum(map(bool, read)) > len(alike):
        change = f"Remove score_pattern from {judge.version}"
        for key, value in setting.items():
            quoted = value.replace("'", "''")
            is_replacing = judge.score_pattern and key == "score_field"
            change = f"{change}, and add" if is_replacing else f"Give {judge.version}"
            change += f" this setting:\n    {key}: '{quoted}'"
        return f"{change}\nThat reads the reply above as {read[0]}. Check that this is its verdict."
    if words and all(len(word.split()) <= 2 for word in words):
        labels = ", ".join(f"{word}: ..." for word in sorted(words))
        return (
            f"Give each word its score in the entry of {anchor.rubric} in judge_anchor__rubrics:"
            f"\n    labels: {{{labels}}}"
        )
    return (
        "No setting was found that reads it. Give the judge a score_pattern, or have its prompt "
        'ask for a last line such as "Score: 1".'
    )


def _settings(answer: str, scale: Scale) -> Iterator[dict[str, Any]]:
    """Each field that holds a score, and a pattern for each of the last scores in the text."""
    for *_, found in objects.objects_in(answer):
        for path, value in objects.paths(found):
            if scale.read(objects.words(value), alone=True).score:
                yield {"score_field": path}
    labels = "|".join(map(re.escape, sorted([*scale.labels, *BUILT_IN_LABELS], key=len)[::-1]))
    scores = re.finditer(rf"(?<![\w.])(?:({NUMBER})|{labels})\b", answer, re.IGNORECASE)
    for score in reversed(list(scores)[-10:]):
        group = r"(-?\d+(?:\.\d+)?)" if score[1] else rf"((?i:{labels}))\b"
        before = answer[max(0, score.start() - 60) : score.start()]
        if lead := re.search(r"(?:[^\W\d]+[^\w\n]*|[^\w\s]+ *)\s*\Z", before):
            yield {"score_pattern": r"\s*".join([*map(re.escape, lead[0].split()), group])}
        elif not before:
            yield {"score_pattern": rf"\A\s*{group}"}
