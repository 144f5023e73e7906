"""Which judge versions the gate looks at, and the answers that stand for each."""

import datetime as dt

from judge_anchor.errors import BadInput
from judge_anchor.rescoring.asking import Caller
from judge_anchor.rescoring.calls import FAILURES
from judge_anchor.rescoring.registry import Judge
from judge_anchor.rescoring.workspace import ANSWERS, LEDGER, Workspace, no_text
from judge_anchor.warehouse import Row

NO_RUN = "(none)"
RUNS = f"""
    select
        judge_version, run_id, judge_hash, is_candidate, max(scored_at) as run_at,
        count(*) as call_count, count(case when unscored_reason in {FAILURES} then 1 end) as failed
    from {{}}
    group by judge_version, run_id, judge_hash, is_candidate
    order by run_at desc, run_id desc
"""


class Candidates:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        excluded = workspace.settings["excluded_runs"]
        self._runs = [run for run in workspace.read(RUNS, LEDGER) if run["run_id"] not in excluded]
        answered = "select distinct anchor_set, rubric, judge_version from {} where is_latest"
        self._answered = {tuple(row.values()) for row in workspace.read(answered, ANSWERS)}

    def found(self) -> list[Judge]:
        """Versions about to go live, live without a re-score, or changed under their name."""
        found = []
        for version, seen in sorted(self._workspace.versions.items()):
            judge = self._workspace.judges[version]
            is_unmeasured = seen["is_live"] and (seen["missing_sets"] or self._has_changed(judge))
            if is_unmeasured or (seen["is_registered"] and self._is_upcoming(judge)):
                found.append(judge)
        return found

    def stored_run(self, judge: Judge, max_failed: float) -> str | None:
        """A recent trial of exactly this judge on all its anchors."""
        workspace = self._workspace
        now = workspace.settings["as_of"] or dt.datetime.now(dt.UTC).replace(tzinfo=None)
        oldest = now - dt.timedelta(workspace.settings["rescore_every_days"])
        needed = {(row["rubric"], row["output_id"]) for row in workspace.all_anchors(judge)}
        for run in self._runs_of(judge, is_candidate=True):
            if run["judge_hash"] == judge.judge_hash and run["run_at"] > oldest:
                with workspace.project.warehouse() as warehouse:
                    rows = warehouse.query(
                        f"select rubric, output_id from {warehouse.relation(LEDGER)} "
                        f"where run_id = {warehouse.literal(run['run_id'])}"
                    )
                is_whole = needed <= {tuple(row.values()) for row in rows}
                if is_whole and run["failed"] <= max_failed * run["call_count"]:
                    return str(run["run_id"])
        return None

    def own_rescores(self, judge: Judge) -> str | None:
        """Stands for the version's ordinary re-scores, unless another definition gave them."""
        return NO_RUN if self._has_changed(judge) else None

    def try_out(self, judge: Judge, caller: Caller) -> str:
        """Scores the judge's anchors as a candidate, and gives the run's id."""
        workspace = self._workspace
        anchors = workspace.all_anchors(judge)
        if textless := {row["anchor_set"] for row in anchors} - workspace.sets_with_text:
            raise BadInput(no_text(min(textless)))
        with workspace.open_run(judge, is_candidate=True) as run:
            run.add(anchors)
            if run.calls:
                caller.finish(run)
                workspace.store(run)
            return run.id

    def comparisons(self, judge: Judge, run_id: str | None, against: str | None) -> list[Row]:
        cells = {(row["anchor_set"], row["rubric"]) for row in self._workspace.all_anchors(judge)}
        return [
            {
                "anchor_set": cell[0],
                "rubric": cell[1],
                "from_version": against or self._incumbent(cell, judge.version, run_id),
                "to_version": judge.version,
                "to_run_id": run_id,
            }
            for cell in sorted(cells)
        ]

    def _incumbent(self, cell: tuple[str, str], version: str, run_id: str | None) -> str:
        """The version live now. A trial of that version itself is held against its past answers;
        if it has none, or there is no trial, the version before it stands in."""
        is_retrial = run_id and (*cell, version) in self._answered
        for row in self._workspace.live:
            is_here = (row["anchor_set"], row["rubric"]) == cell
            if is_here and (row["judge_version"] != version or is_retrial):
                return str(row["judge_version"])
        return version

    def _is_upcoming(self, judge: Judge) -> bool:
        """Never live, and not dated before the judges that are. Shadow and cheap judges never
        gave the reported number, so they need a live_from to count."""
        seen = self._workspace.versions[judge.version]
        if judge.version in self._workspace.ever_live:
            return False
        if judge.live_from is None:
            return bool(seen["first_seen_at"] is None or seen["rescore_count"])
        current = [row for row in self._workspace.live if row["recency"] == 1]
        return not current or judge.live_from > min(row["first_scored_at"] for row in current)

    def _has_changed(self, judge: Judge) -> bool:
        runs = self._runs_of(judge, is_candidate=False)
        return bool(runs and judge.is_reachable and runs[0]["judge_hash"] != judge.judge_hash)

    def _runs_of(self, judge: Judge, is_candidate: bool) -> list[Row]:
        key = judge.version, is_candidate
        return [run for run in self._runs if (run["judge_version"], run["is_candidate"]) == key]
