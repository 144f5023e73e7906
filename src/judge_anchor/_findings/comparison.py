"""What a comparison found, and what would settle the rest. Its worst row decides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.advice import Step
from judge_anchor._findings.cases import Breaks
from judge_anchor._findings.pairing import Pair
from judge_anchor._findings.repeats import flakiness
from judge_anchor._findings.splits import Split, Urgency, quoted_headline, rubric_name, worst_first
from judge_anchor._wording import Quote, first_few, words
from judge_anchor.errors import TRIPPED, BadInput, Unfinished

EXIT_CODES = {"fail": TRIPPED, "undecided": Unfinished.exit_code, "pass": 0}
MAX_MISSING = 0.05
SEGMENT_TOLERANCE = 0.05


@dataclass(frozen=True)
class Limits:
    """`measures` gives how much worse each one that is gated may get, in its unit.
    `randomised` says that the traffic was split between the two sides at random."""

    tolerance: float = 0
    max_missing: float = MAX_MISSING
    measures: Mapping[str, float] = field(default_factory=dict)
    segment_tolerance: float | None = None
    randomised: bool = False

    @property
    def allowed_in_segment(self) -> float:
        """Unless it is given, a segment may lose as much as the whole may."""
        given = self.segment_tolerance
        return max(SEGMENT_TOLERANCE, self.tolerance) if given is None else given

    def __post_init__(self) -> None:
        shares = {"tolerance": self.tolerance, "segment tolerance": self.allowed_in_segment}
        for name, share in shares.items():
            if not 0 <= share < 1:
                raise BadInput(
                    f"The {name} is {share}. Give a share from 0 to 1: 0.02 is 2 points."
                )
        if not 0 <= self.max_missing <= 1:
            raise BadInput(
                f"--max-missing is {self.max_missing}. Give a share from 0 to 1: 0.05 is 5%."
            )
        for name, limit in self.measures.items():
            if not 0 <= limit < 1e12:
                raise BadInput(f"--limit {name} is {limit}. Give 0 or more, in the measure's unit.")


@dataclass(frozen=True, repr=False)
class Compared:
    """`steps` has a row for each app, candidate, rubric and metric, `segments` one for each of
    their segments, and `win_rates` one for each judge of pairs. `lacking` has a step for each
    rubric that only a base was scored on. `repeats` are rows of the mart reliability."""

    pairs: list[Pair]
    limits: Limits
    alpha: float
    steps: list[Row]
    segments: list[Row]
    win_rates: list[Row]
    lacking: list[Row]
    breaks: Breaks
    repeats: list[Row]
    next_steps: list[Step]
    notes: list[str]

    @property
    def candidates(self) -> list[str]:
        return list(dict.fromkeys(pair.candidate for pair in self.pairs))

    @property
    def splits(self) -> list[Split]:
        """In the order of the gate's rules."""
        splits = worst_first(Split(s, s["previous_release"], s["release"]) for s in self.steps)
        return sorted(splits, key=lambda split: split.row["gate_rank"])

    @property
    def ranking(self) -> list[Split]:
        """Each rubric's candidates together: the highest score first, and the lowest measure."""
        splits = self.splits
        subjects = list(dict.fromkeys(split.subject() for split in splits))

        def place(split: Split) -> tuple[int, bool, float]:
            shift = split.row["human_shift" if split.row["is_by_people"] else "product_shift"]
            gain = (shift or 0) * (-1 if split.unit else 1)
            return subjects.index(split.subject()), shift is None, -gain

        return sorted(splits, key=place)

    @property
    def unmatched(self) -> list[Pair]:
        """The pairs that were scored on no rubric in common."""
        found = [step for step in self.steps if step["previous_release"] and not step["unit"]]
        compared = {(row["app"], row["release"]) for row in found + self.win_rates}
        return [pair for pair in self.pairs if (pair.app, pair.candidate) not in compared]

    @property
    def worst(self) -> Row | None:
        """The row that decides. There is none where a pair has nothing to decide on."""
        rows = [*(split.row for split in self.splits), *self.win_rates, *self.lacking]
        worst = min(rows, key=lambda row: row["gate_rank"], default=None)
        return worst if worst and (worst["decision"] == "fail" or not self.unmatched) else None

    @property
    def decision(self) -> str:
        return self.worst["decision"] if self.worst else "undecided"

    @property
    def gate(self) -> str:
        """The rule that decides."""
        return self.worst["gate"] if self.worst else "unknown"

    @property
    def has_loss(self) -> bool:
        """Whether there is a loss that noise and the tolerance do not explain."""
        return self.decision == "fail"

    @property
    def outcome(self) -> Literal["loss", "unknown", "no_loss"]:
        return "loss" if self.has_loss else "no_loss" if self.decision == "pass" else "unknown"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.decision]

    @property
    def broken_count(self) -> int:
        return self.breaks.broken_count

    @property
    def fixed_count(self) -> int:
        return self.breaks.fixed_count

    @property
    def worst_cases(self) -> list[Row]:
        return self.breaks.worst

    @property
    def commands(self) -> list[str]:
        """Those that would measure each unknown judge shift, or else check a gain."""
        return [step.code for step in self.next_steps]

    def headline(self, quote: Quote = str) -> str:
        """The decision, and the words of the row that it rests on: for a pass, the best gain."""
        if not (row := self.worst):
            return f"{self.sides(quote)}: undecided. The two share no rubric."
        if self.decision != "pass":
            base = row.get("against") or row["previous_release"]
            sides = f"{quote(row['release'])} against {quote(base)}{self._subject(row, quote)}"
            return f"{sides}: {self.decision}. {quoted_headline(row, quote)}"
        gains = (split.row for split in self.ranking if split.urgency == Urgency.GAIN)
        row, tolerance = next(gains, row), self.limits.tolerance
        allowed = f" and the tolerance of {100 * tolerance:g} points" if tolerance else ""
        said = f"{self.sides(quote)}: pass, with no product loss beyond noise{allowed}."
        who = f", {quote(row['release'])}" if self.candidates[1:] else ""
        where = f"{who}{self._subject(row, quote)}".removeprefix(", ")
        return " ".join(
            filter(None, [said, where and f"For {where}:", quoted_headline(row, quote)])
        )

    def sides(self, quote: Quote) -> str:
        sides = self.candidates, list(dict.fromkeys(pair.base for pair in self.pairs))
        return " against ".join(first_few(names, len(names), quote, 5) for names in sides)

    def _subject(self, row: Row, quote: Quote) -> str:
        """The rubric, where there are several."""
        if len(self.steps + self.win_rates + self.lacking) <= len(self.candidates):
            return ""
        metric = ", mean score" if row.get("metric") == "mean_score" else ""
        return f", {rubric_name(row, quote)}{metric}"

    def remarks(self, quote: Quote = str) -> list[str]:
        unmatched = {(pair.app, pair.candidate) for pair in self.unmatched}
        return [
            *(
                f"{quote(row['rubric'])} was not compared: it has scores in "
                f"{quote(row['previous_release'])}, and not {quote(row['release'])}."
                for row in self.lacking
                if (row["app"], row["release"]) not in unmatched
            ),
            *(
                f"{quote(pair.base)} and {quote(pair.candidate)} were scored on no rubric in "
                "common. Add the scores."
                for pair in self.unmatched
            ),
            *(
                f"The limit for {quote(name)} is a rise of {limit:g}."
                for name, limit in self.limits.measures.items()
            ),
            *(flakiness(row, quote) for row in self.repeats),
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "decision": self.decision,
            "outcome": self.outcome,
            "gate": self.gate,
            "headline": self.headline(),
            "tolerance": self.limits.tolerance,
            "segment_tolerance": self.limits.allowed_in_segment,
            "max_missing": self.limits.max_missing,
            "alpha": self.alpha,
            "steps": self.steps,
            "segments": self.segments,
            "win_rates": self.win_rates,
            "unscored": [
                *(
                    {name: row[name] for name in ("app", "release", "rubric")}
                    for row in self.lacking
                ),
                *({"app": p.app, "release": p.candidate, "rubric": None} for p in self.unmatched),
            ],
            "broken_count": self.broken_count,
            "fixed_count": self.fixed_count,
            "worst_cases": self.worst_cases,
            "commands": self.commands,
            "notes": self.notes,
        }


def label(split: Split) -> str:
    """A step's finding in a word or two, with what the gate makes of it."""
    rule = split.row["gate"]
    if rule == "pass" and split.urgency == Urgency.LOSS:
        return f"{split.label}, tolerated"
    if rule == "loss" and split.unit:
        return f"{split.label}, over its limit"
    if rule == "unknown" and split.row["finding"] == "disputed":
        return split.label
    return split.label if rule in ("loss", "segment_loss", "pass") else words(rule)
