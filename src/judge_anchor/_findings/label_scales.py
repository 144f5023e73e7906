"""What a rubric asks of the people who label it."""

from typing import NamedTuple

from judge_anchor._engine.warehouse import Row

UNDECLARED = {"min": 0, "max": 1, "higher_is_better": True, "labels": {}}


class Choice(NamedTuple):
    """`key` picks it on a keyboard, and `value` is the label that it gives."""

    key: str
    value: str
    text: str


class Scale(NamedTuple):
    """`text` says what to type. A scale with more steps than there are digits has no `choices`."""

    description: str
    text: str
    lowest: float
    highest: float
    choices: list[Choice]


def scale_of(rubrics: list[Row], name: str) -> Scale:
    """Labels are read on the scale that names no judge version."""
    entries = [entry for entry in rubrics if entry["name"].lower() == name.lower()]
    rubric: Row = next((e for e in entries if not e.get("judge_version")), UNDECLARED)
    description = next((e["description"] for e in (rubric, *entries) if e.get("description")), "")
    lowest, highest = rubric["min"], rubric["max"]
    is_higher_better = rubric["higher_is_better"] is not False
    text = f"from {lowest:g} to {highest:g}, {'higher' if is_higher_better else 'lower'} is better"
    choices = []
    if names := sorted(rubric["labels"], key=lambda label: (rubric["labels"][label], label)):
        text = " or ".join(map(str, rubric["labels"]))
        choices = [Choice(str(n) if n < 10 else "", one, one) for n, one in enumerate(names, 1)]
    elif (lowest, highest) == (0, 1):
        best, worst = ("1", "0") if is_higher_better else ("0", "1")
        text = f"{best} (pass) or {worst} (fail)"
        choices = [Choice(best, best, "Pass"), Choice(worst, worst, "Fail")]
    elif {lowest, highest} <= set(range(10)):
        choices = [Choice(str(n), str(n), "") for n in range(int(lowest), int(highest) + 1)]
    return Scale(description, text, lowest, highest, choices)
