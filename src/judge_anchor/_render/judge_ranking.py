"""The gate's one table of judges, best first."""

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.judges import cost_text, is_absent, role_of
from judge_anchor._judges.gate import Gating
from judge_anchor._judges.gate.rules import Verdict
from judge_anchor._render.markdown import code, table
from judge_anchor._wording import confidence, interval, percent, points

# GitHub takes 65,536 characters in a comment.
MAX_JUDGES = 150
OUTCOMES = {"within": "passed", "restored": "passed, restores", "moved": "**failed**"}
OUTCOMES |= {name: f"**failed**, {name}" for name in ("unscored", "unmeasured")}
Cell = tuple[str, str]


def ranking(gating: Gating) -> list[str]:
    """The table and what to know about it. Columns that nothing fills are left out."""
    cells = sorted({_cell(verdict.total) for verdict in gating.verdicts})
    judges = [pair for cell in cells for pair in _ranked(gating, cell)]
    incumbents = {verdict.total["from_version"] for verdict in gating.verdicts}
    lines = [_cells(row, verdict, has_place=len(cells) > 1) for row, verdict in judges[:MAX_JUDGES]]
    headings = [name for name in lines[0] if any(line[name] for line in lines)]
    notes = [f"Shifts are in points, with {confidence(gating.alpha)} intervals."]
    notes.append(f"The gate's is from {', '.join(map(code, sorted(incumbents)))}.")
    if not cells[1:]:
        notes.insert(0, "The anchors are those of {}, {}.".format(*map(code, cells[0])))
    if judges[MAX_JUDGES:]:
        notes.append(f"judge_anchor__judge_candidates has {len(judges) - MAX_JUDGES:,} more rows.")
    notes += _on_people([row for row, _ in judges], is_one_cell=not cells[1:])
    return [
        table([headings, *([line[name] for name in headings] for line in lines)]),
        " ".join(notes),
    ]


def _cell(row: Row) -> Cell:
    return row["anchor_set"], row["rubric"]


def _ranked(gating: Gating, cell: Cell) -> list[tuple[Row, Verdict | None]]:
    """By agreement with people, and without labels by the gate's result and the shift's size."""
    verdicts = {it.total["to_version"]: it for it in gating.verdicts if _cell(it.total) == cell}
    incumbents = {verdict.total["from_version"] for verdict in verdicts.values()}
    rows = {
        row["judge_version"]: row
        for row in gating.judges
        if _cell(row) == cell
        and (
            row["is_live"] or row["is_baseline"] or row["judge_version"] in {*verdicts, *incumbents}
        )
    }
    for version, verdict in verdicts.items():
        # The mart may stand on another trial of this name than the gate does.
        if version not in rows or rows[version]["trial_run_id"] != verdict.run_id:
            rows[version] = verdict.total | {"judge_version": version}

    def rank(row: Row) -> tuple[object, ...]:
        verdict = verdicts.get(row["judge_version"])
        gate = (
            (not verdict.passes, abs((verdict.restoring or verdict).total["shift"] or 0))
            if verdict
            else (True, 2)
        )
        return is_absent(row), -round(row.get("agreement_rate") or 0, 9), gate, row["judge_version"]

    return [(row, verdicts.get(row["judge_version"])) for row in sorted(rows.values(), key=rank)]


def _cells(row: Row, verdict: Verdict | None, has_place: bool) -> dict[str, str]:
    role, agreement = role_of(row), ""
    if row.get("agreement_rate") is not None:
        rate, lower, upper = (row[f"agreement_rate{end}"] for end in ("", "_lower", "_upper"))
        agreement = percent(rate) + (
            "" if lower is None else f" ({percent(lower)} to {percent(upper)})"
        )
    outcome = OUTCOMES.get(verdict.outcome, verdict.outcome) if verdict else ""
    if verdict and verdict.outcome == "undecided" and not verdict.passes:
        outcome = "**held back**, undecided"
    is_ranked = row.get("label_count") and row["is_contender"] is not None
    return {
        "Anchors": ", ".join(map(code, _cell(row))) if has_place else "",
        "Judge": code(row["judge_version"]) + (f" ({role})" if role else ""),
        "Gate": outcome,
        "Agrees with people": agreement,
        "More than live": _shift(row, "agreement_shift") if verdict or not row["is_live"] else "",
        "Contender": ("yes" if row["is_contender"] else "no") if is_ranked else "",
        "Shift": _shift(verdict.total, "shift") if verdict else "",
        "From frozen": _shift(row, "baseline_shift") if row["judge_version"] != "(frozen)" else "",
        "Unscored": percent(row["unscored_rate"]),
        "Cost of 1,000": cost_text(row.get("cost_per_thousand")),
    }


def _shift(row: Row, name: str) -> str:
    if row.get(name) is None:
        return ""
    return points(row[name]) + ("" if row[f"{name}_lower"] is None else f" ({interval(row, name)})")


def _on_people(rows: list[Row], is_one_cell: bool) -> list[str]:
    best = max(rows, key=lambda row: row.get("label_count", 0))
    if all(row.get("agreement_rate") is None for row in rows):
        return [
            "The anchors lack labels, so nothing says which judge is closer to people. "
            "`judge-anchor label --anchors --output labels.html` asks for them."
        ]
    notes = ["A judge is a contender unless another agrees better with people, beyond noise."]
    if any(row["unscored_rate"] for row in rows):
        notes.append("An unscored answer counts as a disagreement.")
    if is_one_cell:
        notes.append(f"{best['label_count']:,} anchors have labels.")
    if is_one_cell and best["labeller_agreement_rate"] is not None:
        notes.append(f"People agree with each other on {percent(best['labeller_agreement_rate'])}.")
    return notes
