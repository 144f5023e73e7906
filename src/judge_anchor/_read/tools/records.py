"""What the readers of eval tools' files share."""

import hashlib
import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from judge_anchor.errors import BadInput

Record = dict[str, Any]
# The fields of a score's grading, each with a value that is safe to store and to show.
Setup = tuple[tuple[str, str], ...]
# A verdict runs one way, whatever it is about.
HIGHER_IS_BETTER = {"higher_is_better": True}


@dataclass
class Judge:
    """How one rubric's scores were made in one run, by test case. `version` is the `name` of its
    graders with a digest of the set-ups."""

    app: str | None
    rubric: str
    name: str
    version: str
    setups: dict[str, set[Setup]]


@dataclass
class ToolRun:
    """One record per score, under the inputs' column names, with a `case_id`, and an `epoch` for
    each repeat. Where a person overrode the judge, `score` is the judge's own, and the record also
    has `human_label` and `labeller`.

    A record's `release` is what the tool ran, such as a model. `release` here is the name that the
    user gave the run in the tool, if any. `rubrics` has what the tool says of a rubric's direction
    and scale, by name, under the keys of the setting `rubrics`."""

    tool: str
    records: list[Record]
    release: str | None = None
    notes: list[str] = field(default_factory=list)
    rubrics: dict[str, Record] = field(default_factory=dict)
    judges: list[Judge] = field(default_factory=list)


def text_of(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def digest(value: Any, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def verdict(is_pass: Any) -> str | None:
    return None if is_pass is None else "pass" if is_pass else "fail"


def without(fields: Record, names: str) -> Record:
    left_out = names.split()
    return {name: value for name, value in fields.items() if name not in left_out}


def without_secrets(text: str) -> str:
    """A name or an error without the parts of its addresses and commands that may hold a key."""
    text = re.sub(r"(?<=://)[^/@\s]*@", "", text)
    text = re.sub(r"(://[^?\s]*)\?\S*", r"\1", text)
    return re.sub(r"^(webhook:\w+://[^/]*|exec: ?\S+( [\w./]+)?).*", r"\1", text)


def error_text(error: Any) -> str | None:
    return without_secrets(str(error)) if error else None


def is_total(stated: float, read: float) -> bool:
    return math.isclose(stated, read, rel_tol=1e-6, abs_tol=1e-6)


def check_total(what: str, stated: float | None, *read: float) -> None:
    """Holds a total that the file states to what was read, which may be counted in several ways."""
    if stated is None or any(is_total(stated, n) for n in read):
        return
    raise BadInput(
        f"Its own total for {what} is {stated:g}, but its results come to {read[0]:g}. It was cut "
        "or edited, or holds results that this reader does not know. Have the tool write it again, "
        "or save the results as a table."
    )


def unknown_result(what: str) -> BadInput:
    return BadInput(
        f"It holds a kind of result that this reader does not know: {what[:200]}. Save the "
        "results as a table with a row for each score."
    )


def errors_note(tool: str, count: int) -> list[str]:
    if not count:
        return []
    return [
        f"{count:,} test case(s) met an error. {tool} counts them against its pass rate; here "
        "they are unscored, and in no rate."
    ]
