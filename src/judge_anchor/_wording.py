"""How numbers, dates and lists are spelt, everywhere. All of it is ASCII, which any pipe takes."""

import datetime as dt
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

MISSING = "?"
WIDTH = 88

# Sets a user's name into a sentence: as it is for a terminal, or in a code span for Markdown.
Quote = Callable[[str], str]


def size(fraction: float) -> str:
    """In points, without a sign. Ties round as in the marts' own sentences."""
    return f"{abs(fraction) * 100 + 1e-9:.1f}"


def points(shift: float | None) -> str:
    return MISSING if shift is None else ("-" if shift <= -0.0005 else "+") + size(shift)


def percent(rate: float | None) -> str:
    return MISSING if rate is None else f"{points(rate).removeprefix('+')}%"


def amount(number: float | None, unit: str, sign: str = "") -> str:
    """A measure: whole from 100 on, and otherwise to three digits. Ties round as in the marts."""
    if number is None:
        return MISSING
    digits = 0 if abs(number) >= 100 or not number else 2 - math.floor(math.log10(abs(number)))
    text = f"{number * (1 + 1e-9):{sign}z,.{min(digits, 6)}f}"
    return f"{text.rstrip('0').rstrip('.') if '.' in text else text} {unit}"


def interval(row: Mapping[str, Any], estimate: str) -> str:
    """That of a shift, from the row's columns that end in _lower and _upper."""
    lower, upper = row.get(f"{estimate}_lower"), row.get(f"{estimate}_upper")
    return MISSING if lower is None else f"{points(lower)} to {points(upper)}"


def confidence(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"


def count(number: int | None) -> str:
    return MISSING if number is None else f"{int(number):,}"


def counted(number: int, noun: str) -> str:
    return f"{count(number)} {noun}{'' if number == 1 else 's'}"


def first_few(names: Sequence[str], total: int, quote: Quote = str, shown: int = 3) -> str:
    """`names` are the first of `total`."""
    more = total - len(names[:shown])
    return ", ".join(map(quote, names[:shown])) + (f" and {more:,} more" if more > 0 else "")


def day(time: dt.date | None) -> str:
    return MISSING if time is None else f"{time.day} {time:%b %Y}"


def period_name(start: dt.date | None, period: str) -> str:
    if start is None or period == "day":
        return day(start)
    if period == "week":
        return f"Week of {day(start)}"
    return f"{start:%b %Y}" if period == "month" else f"Q{(start.month + 2) // 3} {start.year}"


def words(code: str) -> str:
    return code.replace("_", " ")


def printable(text: str) -> str:
    """Users' names must not move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def answering(releases: Iterable[str | None]) -> str:
    """What to say of the release that a replay will count for. It may be nothing."""
    names = sorted({name for name in releases if name})
    return f" It counts for the release {', '.join(names)}." if names else ""
