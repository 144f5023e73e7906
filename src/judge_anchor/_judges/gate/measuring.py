"""Reads each candidate's shifts from the warehouse, and finds those that restore the series."""

import json

from judge_anchor._engine.warehouse import Row
from judge_anchor._judges.gate.rules import Limits, Verdict
from judge_anchor._judges.workspace import ANSWERS, Workspace

FROZEN_AT = """
    select anchor_set, app, rubric, min(scored_at) as frozen_at from {}
    where is_frozen group by anchor_set, app, rubric
"""


def measure(workspace: Workspace, comparisons: list[Row], limits: Limits) -> list[Verdict]:
    project = workspace.project
    arguments = {"comparisons": comparisons, "tolerance": float(limits.tolerance)}
    queries = json.loads(project.operation("_print_gate_queries", **arguments).printed[-1])
    with project.warehouse() as warehouse:
        found = {name: warehouse.query(query) for name, query in queries.items()}

    def rows_of(name: str, comparison: Row, version: str = "to_version") -> list[Row]:
        key = comparison["anchor_set"], comparison["rubric"], comparison[version]
        return [r for r in found[name] if (r["anchor_set"], r["rubric"], r["to_version"]) == key]

    verdicts, steady = [], []
    for each in comparisons:
        shifts = sorted(
            rows_of("shifts", each), key=lambda r: (r["metric"] != "pass_rate", r["segment"] or "")
        )
        flips = sorted(rows_of("flips", each), key=lambda row: row["output_id"])
        accepted = workspace.judges[each["to_version"]].accepted
        verdict = Verdict(shifts, flips, limits, accepted, each["to_run_id"])
        verdicts.append(verdict)
        is_from_live = each["from_version"] in workspace.ever_live
        if not is_from_live or verdict.outcome not in ("moved", "undecided", "unscored"):
            continue
        restoring = Verdict(rows_of("restorings", each), [], limits, None)
        if not Verdict(rows_of("drifts", each, "from_version"), [], limits, None).has_drifted:
            steady.append(verdict)
        elif restoring.passes:
            verdict.restoring = restoring
    _excuse_later_sets(workspace, steady, [it.restoring for it in verdicts if it.restoring])
    return verdicts


def _excuse_later_sets(
    workspace: Workspace, steady: list[Verdict], restorings: list[Verdict]
) -> None:
    """A set that was frozen after the drift holds the drifted verdicts, and no fix can match it."""
    if not (steady and restorings):
        return
    sets = {(row["anchor_set"], row["rubric"]): row for row in workspace.read(FROZEN_AT, ANSWERS)}

    def place(verdict: Verdict) -> Row:
        total = verdict.total
        return sets[total["anchor_set"], total["rubric"]] | {"version": total["to_version"]}

    for verdict in steady:
        own = place(verdict)
        for restoring in restorings:
            other = place(restoring)
            is_alike = all(own[key] == other[key] for key in ("app", "rubric", "version"))
            if is_alike and other["frozen_at"] < own["frozen_at"] and verdict.outcome != "unscored":
                verdict.restoring = restoring
