"""A split as the renderers need it. The package has decided what it may claim, and worded that."""

import datetime as dt
import enum
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from judge_anchor._engine.warehouse import Row
from judge_anchor._wording import Quote, amount, percent, period_name, points


class Urgency(enum.IntEnum):
    """The order in which an answer gives its findings."""

    LOSS = enum.auto()
    UNSURE = enum.auto()
    GAIN = enum.auto()
    QUIET = enum.auto()


# Each code of the column `finding`, with its urgency and its name in a table.
FINDINGS = {
    "worse": (Urgency.LOSS, "loss"),
    "fell": (Urgency.LOSS, "scores fell"),
    "unknown": (Urgency.UNSURE, "unknown"),
    "changed_inputs": (Urgency.UNSURE, "other inputs"),
    "missing_cases": (Urgency.UNSURE, "missing cases"),
    "disputed": (Urgency.UNSURE, "disputed"),
    "too_few": (Urgency.UNSURE, "too few scores"),
    "better": (Urgency.GAIN, "gain"),
    "rose": (Urgency.GAIN, "scores rose"),
    "same_answers": (Urgency.QUIET, "same answers"),
    "no_change": (Urgency.QUIET, "no loss shown"),
    None: (Urgency.QUIET, "new"),
}
CHANGES = ("better", "worse", "rose", "fell")
OR_ITS_INPUTS = "the product changed, or its inputs did"
REPLAY_TELLS = "A replay of the inputs of the anchors tells which."
PART_NAMES = {
    "judge": "Judge",
    "mix": "Questions",
    "product": "Product",
    "unattributed": "Judge or product",
}
# What each part is, by the evidence for the product's.
MEANINGS = {
    "segments": {
        "judge": "the same outputs, scored differently",
        "mix": "more traffic in easier or harder segments",
        "product": "what is left over",
    },
    "same_cases": {
        "judge": "the same outputs, scored differently",
        "mix": "test cases that were added or have no score",
        "product": "better or worse answers to the same test cases",
    },
    "replay": {
        "judge": "the same outputs, scored differently",
        "mix": "easier or harder requests",
        "product": "better or worse answers to the anchors' inputs",
    },
}
MEANINGS["randomised"] = MEANINGS["same_days"] = {"product": "the same days, segments and judge"}
ABOUT_PRODUCT = ("same_cases", "randomised", "replay")
# The worst first.
DECISIONS = ("fail", "undecided", "pass")
SEGMENT = re.compile(
    r'(?<=In the segment )"(.*)"'
    r"(?= (?:the product got worse, by|scores fell by|the judge shows a loss of))",
    re.S,
)


@dataclass(frozen=True)
class Split:
    """A row of attribution or changes, or one of a comparison's steps, with its sides' names."""

    row: Row
    earlier: str | None
    later: str

    @classmethod
    def of_period(cls, row: Row, period: str) -> Self:
        return cls(row, row["anchor_set"], period_name(row["period_start"], period))

    @classmethod
    def of_step(cls, row: Row, period: str = "day") -> Self:
        sides = [row["previous_label"], row["label"]]
        if row["basis"] == "period":
            sides = [side and period_name(dt.date.fromisoformat(side), period) for side in sides]
        return cls(row, *sides)

    @property
    def rubric(self) -> tuple[str, str]:
        return self.row["app"], self.row["rubric"]

    @property
    def is_lacking(self) -> bool:
        """Whether only the base has scores for the rubric."""
        return bool(self.row.get("is_lacking"))

    @property
    def caveats(self) -> str:
        """What the summary says after the headline, but for what the next step says."""
        rest: str = self.row["summary"].partition(self.row["headline"])[2]
        return " ".join(rest.replace(REPLAY_TELLS, "").split())

    @property
    def is_side_by_side(self) -> bool:
        return self.row["evidence"] in ("randomised", "same_days")

    @property
    def size(self) -> float:
        return float(self.row["product_shift"] or 0)

    @property
    def decision(self) -> str:
        return str(self.row["decision"])

    @property
    def is_step(self) -> bool:
        return "period_start" not in self.row

    @property
    def earlier_rate(self) -> float | None:
        rate: float | None = self.row["previous_rate" if self.is_step else "baseline_rate"]
        return rate

    @property
    def urgency(self) -> Urgency:
        if self.decision != "pass":
            return Urgency.LOSS if self.decision == "fail" else Urgency.UNSURE
        return Urgency.QUIET if self.unit else FINDINGS[self.row["finding"]][0]

    @property
    def order(self) -> tuple[int, bool, int, Urgency, bool, float]:
        """The worst first: by the gate's rules and urgency, pass rates before mean scores, then by
        size."""
        loss = abs(self.size) if self.urgency == Urgency.LOSS else 0
        rule, is_mean = self.row.get("gate_rank", 0), self.row["metric"] != "pass_rate"
        return DECISIONS.index(self.decision), bool(self.unit), rule, self.urgency, is_mean, -loss

    @property
    def unit(self) -> str | None:
        """A measure has one. It is shown beside the scores, and never leads."""
        return self.row.get("unit")

    def level(self, rate: float | None) -> str:
        return amount(rate, self.unit) if self.unit else percent(rate)

    def shift(self, shift: float | None) -> str:
        return amount(shift, self.unit, "+") if self.unit else points(shift)

    def bounds(self, estimate: str) -> str:
        ends = [self.row.get(f"{estimate}_{end}") for end in ("lower", "upper")]
        return "" if ends[0] is None else " to ".join(map(self.shift, ends))

    @property
    def label(self) -> str:
        if self.is_lacking:
            return "not scored"
        if self.unit and self.row["finding"] in ("better", "worse"):
            return "higher" if self.row["product_shift"] > 0 else "lower"
        if self.decision == "fail" and self.row["finding"] not in ("worse", "fell", "same_answers"):
            return "loss in a segment"
        if self.decision == "undecided" and FINDINGS[self.row["finding"]][0] != Urgency.UNSURE:
            return "not enough to tell"
        return "no change shown" if self.unit else FINDINGS[self.row["finding"]][1]

    @property
    def meanings(self) -> dict[str, str]:
        return MEANINGS[self.row["evidence"] or "segments"]

    def is_shown(self, part: str) -> bool:
        return stands_out(self.row, f"{part}_shift")

    def subject(self, quote: Quote = str) -> str:
        is_mean = self.row["metric"] == "mean_score"
        return rubric_name(self.row, quote) + (", mean score" if is_mean else "")

    def sides(self, quote: Quote = str) -> str:
        later = quote(self.later) if self.is_step else self.later
        return later if self.earlier is None else f"{later} against {quote(self.earlier)}"

    def title(self, quote: Quote = str) -> str:
        return f"{self.subject(quote)}, {self.sides(quote)}"

    def headline(self, quote: Quote = str) -> str:
        return quoted_headline(self.row, quote)

    @property
    def is_paired(self) -> bool:
        return self.row["evidence"] in ("same_cases", "replay")

    @property
    def has_few_shared_cases(self) -> bool:
        """Then `product_shift` mostly holds one set of cases against another."""
        if self.row["finding"] == "changed_inputs":
            return True
        return self.row["evidence"] == "segments" and bool(self.row["shared_case_count"])

    @property
    def parts(self) -> list[str]:
        """The shifts that a table of causes has."""
        if self.is_side_by_side:
            return ["product"]
        return ["judge", *([] if self.has_few_shared_cases else ["mix", "product"]), "total"]

    def part(self, name: str) -> float | None:
        """A shift that may be shown: none that holds one set of cases against another."""
        is_unpaired = self.has_few_shared_cases and name in ("mix", "product")
        return None if is_unpaired else self.row[f"{name}_shift"]

    @property
    def case_noun(self) -> str:
        return "replayed input" if self.row["evidence"] == "replay" else "test case"


def quoted_headline(row: Row, quote: Quote = str) -> str:
    """The only name of the user's in a headline is that of a segment."""
    headline: str = row["headline"]
    return headline if quote is str else SEGMENT.sub(lambda found: quote(found[1]), headline)


def inverted_rubrics(settings: Row, rows: Iterable[Row]) -> list[str]:
    """Their rates would read as the share of answers that have the harm."""
    entries = (entry for entry in settings["rubrics"] if entry["higher_is_better"] is False)
    inverted = {entry["name"].lower() for entry in entries if not entry["unit"]}
    return [
        f"A low score is good for {name}, so its rates rise when its scores fall."
        for name in dict.fromkeys(row["rubric"] for row in rows if "metric" in row)
        if name.lower() in inverted
    ]


def worst_first(splits: Iterable[Split]) -> list[Split]:
    return sorted(splits, key=lambda split: split.order)


def rubric_name(row: Row, quote: Quote = str) -> str:
    names = [row["rubric"]] if row["app"] == "default" else [row["app"], row["rubric"]]
    return ", ".join(map(quote, names))


def stands_out(row: Row, estimate: str) -> bool:
    """Whether the mart's interval leaves out zero, or for the product whether a change is found."""
    if estimate == "product_shift" and not row.get("is_by_people"):
        return row.get("finding") in CHANGES
    lower, upper = row.get(f"{estimate}_lower"), row.get(f"{estimate}_upper")
    return lower is not None and upper is not None and (lower > 0 or upper < 0)
