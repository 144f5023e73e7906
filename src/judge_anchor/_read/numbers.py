"""Numbers as people write them: with thousands marks, a decimal comma, a unit or a per cent."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

SPELT = re.compile(
    r"(?P<sign>[-+\u2212]?)\s?(?P<currency>[$€£¥]?)\s?(?P<late_sign>-?)"
    r"(?P<digits>(?:\d[\d.,'\u2019\s]*|[.,]\d*)?\d)(?P<exponent>e[-+]?\d{1,3})?"
    r"\s?(?P<unit>[%$€£¥]|(?:/|out of)\s?[1-9]\d*|[a-zµμ]+)?"
)
# The words after a step of a scale, as in 4 - Good.
GLOSS = re.compile(r"(?<=\d)\s*(?:[-\u2013:=]\s*|\()[a-z][a-z ]*\)?$")
# A footnote's mark or Markdown's stress around a number, as in 0.1* and **4**.
DECORATION = "*†‡~≈` "
# 1,234 and 1.234 are each one number in some countries, and another elsewhere.
EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3}")
SECONDS = {
    "1e-9": "ns",
    "1e-6": "us µs μs",
    "1e-3": "ms msec millisecond milliseconds",
    "1": "s sec secs second seconds",
    "60": "min mins minute minutes",
    "3600": "h hr hour hours",
}
# Each unit with what it measures, and its size.
UNITS = {name: ("time", Decimal(size)) for size in SECONDS for name in SECONDS[size].split()}
UNITS |= {
    name: (names.split()[0], Decimal(1))
    for names in ("usd $", "eur €", "gbp £", "jpy ¥", "tokens token tok")
    for name in names.split()
}
SCORE_UNITS = ("", "star", "stars", "point", "points", "pt", "pts")


class Spelt(NamedTuple):
    """A number in its parts. `digits` still hold their marks."""

    sign: str
    digits: str
    exponent: str
    unit: str

    @property
    def is_unclear(self) -> bool:
        return bool(EITHER.fullmatch(self.digits)) and not self.exponent

    @property
    def decimal_mark(self) -> str | None:
        """The writer's, where this number shows it."""
        marks = re.findall(r"[.,]", self.digits)
        if self.is_unclear or not marks:
            return None
        return other_mark(marks[-1]) if marks.count(marks[-1]) > 1 else marks[-1]

    def value(self, mark: str | None = None) -> Decimal | None:
        """`mark` settles an unclear number. Without it, its one mark is the decimal one."""
        mark = self.decimal_mark or mark or ("," if "," in self.digits else ".")
        whole, _, fraction = self.digits.partition(mark)
        if not GROUPED.fullmatch(whole) or not (fraction or "0").isdigit():
            return None
        whole = re.sub(r"\D", "", whole)
        return Decimal(f"{self.sign}{whole or 0}.{fraction or 0}{self.exponent}")

    def score(self, mark: str | None = None, top: float | None = None) -> Decimal | None:
        """85% and 4/5 are shares, unless the scale is declared with that `top`."""
        if (value := self.value(mark)) is None or self.unit in SCORE_UNITS:
            return value
        whole = 100 if self.unit == "%" else int(re.sub(r"\D", "", self.unit) or 0)
        if not whole:
            return None
        return value if whole == top else value * Decimal(str(top or 1)) / whole

    def amount(self, mark: str | None, unit: str) -> Decimal | None:
        """In the measure's `unit`. None where the two measure different things."""
        own, wanted = (UNITS.get(name, (name, Decimal(1))) for name in (self.unit, unit.lower()))
        if (value := self.value(mark)) is None or not self.unit:
            return value
        return value * own[1] / wanted[1] if own[0] == wanted[0] else None


def parse(text: str) -> Spelt | None:
    plain = unicodedata.normalize("NFKC", text).strip().strip(DECORATION).lower()
    if not (found := SPELT.fullmatch(GLOSS.sub("", plain))):
        return None
    sign = "-" if found["late_sign"] or found["sign"] not in ("", "+") else ""
    return Spelt(sign, found["digits"], found["exponent"] or "", found["unit"] or found["currency"])


def as_score(text: str) -> float | None:
    """For telling what a column holds, before its marks and scale are known."""
    value = spelt.score() if (spelt := parse(text)) else None
    return None if value is None else float(value)


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."
