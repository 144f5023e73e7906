"""The page's typography: a true minus sign, and a dash for what is missing."""

import functools
import re
from collections.abc import Callable
from typing import ParamSpec

from judge_anchor import _wording as wording

MINUS = "\N{MINUS SIGN}"
MISSING = "\N{EN DASH}"

Arguments = ParamSpec("Arguments")


def typeset(text: str) -> str:
    """For a number, or a sentence that holds some."""
    return (
        MISSING if text == wording.MISSING else re.sub(r"(?<![^ (])-(?=\d+(\.\d|$))", MINUS, text)
    )


def _typeset(spell: Callable[Arguments, str]) -> Callable[Arguments, str]:
    return functools.wraps(spell)(lambda *values, **options: typeset(spell(*values, **options)))


points = _typeset(wording.points)
percent = _typeset(wording.percent)
interval = _typeset(wording.interval)
count = _typeset(wording.count)
day = _typeset(wording.day)
period_name = _typeset(wording.period_name)


def number(value: float | None, spec: str = "g") -> str:
    return MISSING if value is None else format(value, spec).replace("-", MINUS)


def two_decimals(value: float | None) -> str:
    return number(value, ".2f")


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value, ".3f")


def lead_and_rest(sentences: str) -> tuple[str, str]:
    """The first sentence is set larger than the others."""
    lead, *rest = re.split(r"(?<=\.) (?=[A-Z\d])", sentences, maxsplit=1)
    return lead, "".join(rest)


def is_figure(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]*%?|\?", cell))
