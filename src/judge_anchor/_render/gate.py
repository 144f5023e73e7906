"""The gate's Markdown, for a pull request."""

from dataclasses import dataclass, field

from judge_anchor._engine.warehouse import Row
from judge_anchor._judges.gate import Gating
from judge_anchor._judges.gate.rules import FAR, Verdict, has_interval
from judge_anchor._render.judge_ranking import ranking
from judge_anchor._render.markdown import cell, code
from judge_anchor._wording import confidence, first_few, interval, percent, points

# GitHub takes 65,536 characters in a comment.
MAX_IDS = 50
MAX_ROWS = 40


@dataclass
class Gated:
    """`outcome` is passed, failed or undecided, and `exit_code` is the command's. `verdicts` has
    one entry for each candidate, anchor set and rubric."""

    outcome: str
    exit_code: int
    markdown: str = field(repr=False)
    verdicts: list[Verdict] = field(repr=False)

    @property
    def passes(self) -> bool:
        """Whether the command would exit with 0, as it may when undecided."""
        return not self.exit_code

    def _repr_markdown_(self) -> str:
        return self.markdown


def render_gate(gating: Gating) -> Gated:
    """Several candidates get one ranked table, and a single one the details of its shift."""
    parts = [f"## Judge gate: {gating.outcome}", *_notes(gating)]
    if len({verdict.total["to_version"] for verdict in gating.verdicts}) > 1:
        parts += ranking(gating)
        findings = [it for it in gating.verdicts if it.outcome != "within"]
        lines = [f"- {_title(it)}: {_finding(it)}" for it in findings[:MAX_ROWS]]
        if findings[MAX_ROWS:]:
            lines.append(f"- {len(findings) - MAX_ROWS:,} more findings are left out.")
        parts += ["\n".join(lines)] if lines else []
    else:
        for verdict in gating.verdicts:
            parts += [f"### {_title(verdict)}", _finding(verdict)]
            if verdict.total["pair_count"]:
                parts += [_table(verdict, gating.alpha), *_flipped_ids(verdict.flips)]
        if any(row["label_count"] or row["cost_per_thousand"] for row in gating.judges):
            parts += ranking(gating)
    return Gated(gating.outcome, gating.exit_code, "\n\n".join(parts) + "\n", gating.verdicts)


def _title(verdict: Verdict) -> str:
    total = verdict.total
    return (
        f"{code(total['from_version'])} → {code(total['to_version'])} on "
        f"{code(total['anchor_set'])}, {code(total['rubric'])}"
    )


def _notes(gating: Gating) -> list[str]:
    notes = [
        f"**Failed.** The set {code(name)} is tampered, so it measures nothing."
        for name in gating.tampered_sets
    ]
    notes += [
        f"**Failed: too much is unscored.** Most of the first replies of {code(version)} could "
        "not be read, so the trial stopped. The log shows one, and what to change."
        for version in gating.unreadable
    ]
    notes += [
        f"**Failed: unmeasured.** No intact set has anchors for {code(version)}."
        for version in gating.without_anchors
    ]
    notes += [gating.how_to_freeze] if gating.how_to_freeze else []
    notes += [
        f"An edit to the prompt of {code(judge.version)} would go unnoticed. "
        f"Add `prompt_hash: {judge.prompt_hash}` to its entry."
        for judge in gating.unwatched
    ]
    return notes if gating.candidates else [*notes, "No judge version is new or has changed."]


def _finding(verdict: Verdict) -> str:
    total, limits = verdict.total, verdict.limits
    if verdict.restoring:
        return _restoration(verdict, verdict.restoring)
    if verdict.outcome == "unmeasured":
        version = total["from_version" if total["to_answer_count"] else "to_version"]
        return (
            f"**Failed: unmeasured.** {code(version)} has not re-scored these anchors. Run "
            "`judge-anchor rescore --all --judge` with its name, or append its re-scores to your "
            "scores."
        )
    unscored = f"{total['anchor_count'] - total['pair_count']:,} of {total['anchor_count']:,}"
    if verdict.outcome == "unscored":
        return (
            f"**Failed: too much is unscored.** {unscored} anchors lack a readable answer from "
            f"one of the two judges, and the limit is {percent(limits.max_unscored)}."
        )
    facts = (
        f"The pass rate moves by {points(total['shift'])} points, and the tolerance is "
        f"{limits.tolerance * 100:g}. {unscored} anchors are unscored."
    )
    if verdict.outcome == "within":
        return f"**Passed.** {facts}"
    if not verdict.moved:
        accepted = f"**Accepted** in the registry: {code(str(verdict.accepted))}."
        undecided = "**Failed: undecided.**" if limits.fail_undecided else "**Undecided.**"
        needs = " ".join(map(_anchors_needed, verdict.undecided))
        if verdict.exit_code and not limits.fail_undecided:
            needs += (
                f" The estimate lies over {FAR * 100:g} points beyond the tolerance, so the gate "
                "holds the change back until more anchors decide, or it is `accepted`."
            )
        return f"{accepted if verdict.accepted else undecided} {facts} {needs}"
    moved = ", ".join(_name(shift) for shift in verdict.moved[:MAX_ROWS])
    if verdict.outcome == "accepted":
        reason = code(str(verdict.accepted))
        return f"**Accepted** in the registry: {reason}. Beyond the tolerance: {moved}. {facts}"
    return (
        f"**Failed: beyond noise and the tolerance:** {moved}. {facts} If that is intended, add "
        f"`accepted: <the reason>` to {code(total['to_version'])} in `judge_anchor__judges`."
    )


def _restoration(verdict: Verdict, restoring: Verdict) -> str:
    back = restoring.total
    facts = (
        f"It lies {points(back['shift'])} points from the frozen verdicts of "
        f"{code(back['anchor_set'])}, or from the level accepted since. The live judge has left "
        f"those, so going live moves the pass rate by {points(verdict.total['shift'])} points."
    )
    if verdict.outcome == "restored":
        return f"**Passed: it restores the series.** {facts}"
    needs = " ".join(map(_anchors_needed, restoring.undecided))
    return f"**Undecided, and it may restore the series.** {facts} {needs}"


def _anchors_needed(shift: Row) -> str:
    deciding, steady = (shift[f"{name}_anchor_count"] for name in ("deciding", "steady"))
    text = f"The {_name(shift)} is shown neither to have moved nor to lie within the tolerance."
    if not has_interval(shift):
        text += " Its anchors come from too few clusters to give an interval."
    elif deciding:
        text += f" About {int(deciding):,} anchors would decide, if the shift stays as it is."
    else:
        text += " The shift equals the tolerance, so no number of anchors would decide."
    if steady and steady != deciding and steady > shift["anchor_count"] + 1:
        text += f" With no shift and this churn, about {int(steady):,} would decide."
    return text


def _table(verdict: Verdict, alpha: float) -> str:
    segments = [shift for shift in verdict.shifts if shift["segment"] is not None]
    totals = [shift for shift in verdict.shifts if shift["segment"] is None]
    segments.sort(key=lambda s: (not verdict.limits.is_moved(s), -abs(s["shift"] or 0)))
    if len(segments) == len(totals):
        segments = []
    lines = [
        f"| | Pairs | Fail → pass | Pass → fail | Churn | Shift, points | {confidence(alpha)} "
        "interval |",
        "| --- |" + " ---: |" * 6,
    ]
    for shift in totals + segments[:MAX_ROWS]:
        counts = (shift[f"{name}_count"] for name in ("pair", "fail_to_pass", "pass_to_fail"))
        cells = [cell(_name(shift)), *(f"{count:,}" for count in counts), "", "", ""]
        if shift["pair_count"]:
            bold = "**" if verdict.limits.is_moved(shift) else ""
            cells[-3:] = [
                percent(shift["churn_rate"]),
                f"{bold}{points(shift['shift'])}{bold}",
                interval(shift, "shift") if has_interval(shift) else "",
            ]
        lines.append(f"| {' | '.join(cells)} |")
    if len(segments) > MAX_ROWS:
        lines.append(f"\n{len(segments) - MAX_ROWS:,} more rows are left out.")
    return "\n".join(lines)


def _flipped_ids(flips: list[Row]) -> list[str]:
    parts = []
    for title, value in {"Fail → pass": 1, "Pass → fail": 0}.items():
        if ids := [flip["output_id"] for flip in flips if flip["to_pass_value"] == value]:
            parts.append(f"{title}: {first_few(ids, len(ids), code, MAX_IDS)}")
    return parts


def _name(shift: Row) -> str:
    name = "total" if shift["segment"] is None else code(shift["segment"])
    return name if shift["metric"] == "pass_rate" else f"{name} (mean score)"
