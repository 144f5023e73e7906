"""The gate's rules, applied to shifts that the warehouse computed."""

from dataclasses import dataclass

from judge_anchor._engine.warehouse import Row
from judge_anchor._judges.arguments import check_range
from judge_anchor.errors import TRIPPED, Unfinished

# An undecided estimate that lies this far beyond the tolerance must not slip through.
FAR = 0.05
ROUNDING = 1e-9


def has_interval(shift: Row) -> bool:
    return shift["shift_lower"] is not None


@dataclass(frozen=True)
class Limits:
    tolerance: float
    segment_tolerance: float
    max_unscored: float
    fail_undecided: bool = False

    def __post_init__(self) -> None:
        for name in ("tolerance", "segment_tolerance", "max_unscored"):
            check_range(name, getattr(self, name), 0, 1)

    def is_moved(self, shift: Row) -> bool:
        """Beyond the tolerance, and beyond noise."""
        is_total = shift["segment"] is None
        tolerance = self.tolerance if is_total else self.segment_tolerance
        if abs(shift["shift"] or 0) - ROUNDING <= tolerance:
            return False
        # Anchors that are all of one cluster give no interval.
        return has_interval(shift) and not shift["noise_lower"] <= 0 <= shift["noise_upper"]

    def is_undecided(self, shift: Row) -> bool:
        """A total that is neither shown to have moved nor to lie within the tolerance."""
        if shift["segment"] is not None or self.is_moved(shift):
            return False
        if not has_interval(shift):
            return True
        reach: float = max(abs(shift[name]) for name in ("shift", "shift_lower", "shift_upper"))
        return reach - ROUNDING > self.tolerance


@dataclass
class Verdict:
    """One candidate on one set and rubric. `shifts` has a row per metric and segment,
    and `run_id` names its trial, if it had one.

    Where the live judge has left the frozen verdicts and the candidate has not, `restoring` holds
    the candidate against those, and decides. It may be the verdict on an older set."""

    shifts: list[Row]
    flips: list[Row]
    limits: Limits
    accepted: str | None
    run_id: str | None = None
    restoring: "Verdict | None" = None

    @property
    def total(self) -> Row:
        return next(r for r in self.shifts if r["segment"] is None and r["metric"] == "pass_rate")

    @property
    def moved(self) -> list[Row]:
        return [shift for shift in self.shifts if self.limits.is_moved(shift)]

    @property
    def undecided(self) -> list[Row]:
        return [shift for shift in self.shifts if self.limits.is_undecided(shift)]

    @property
    def has_drifted(self) -> bool:
        """Of a live judge that is held against the frozen verdicts."""
        is_beyond = (
            abs(it["shift"] or 0) - ROUNDING > self.limits.tolerance for it in self.undecided
        )
        return self.outcome in ("moved", "unscored") or any(is_beyond)

    @property
    def outcome(self) -> str:
        total = self.total
        if back := self.restoring:
            is_exact = not any(shift["shift"] or shift["churn_rate"] for shift in back.shifts)
            return "restored" if is_exact or back.outcome == "within" else "undecided"
        if not (total["from_answer_count"] and total["to_answer_count"]):
            return "unmeasured"
        if not total["pair_count"] or total["unscored_rate"] > self.limits.max_unscored + ROUNDING:
            return "unscored"
        if self.moved:
            return "accepted" if self.accepted else "moved"
        if self.undecided:
            return "accepted" if self.accepted else "undecided"
        return "within"

    @property
    def exit_code(self) -> int:
        if self.restoring or self.outcome in ("accepted", "within"):
            return 0
        if self.outcome != "undecided" or self.limits.fail_undecided:
            return TRIPPED
        reach = max(abs(shift["shift"]) for shift in self.undecided)
        return Unfinished.exit_code if reach - ROUNDING > self.limits.tolerance + FAR else 0

    @property
    def passes(self) -> bool:
        return not self.exit_code
