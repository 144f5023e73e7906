"""gate: measures each new or changed judge against the live one."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Row
from judge_anchor._judges.arguments import several
from judge_anchor._judges.gate.candidates import Candidates
from judge_anchor._judges.gate.first_set import how_to_freeze
from judge_anchor._judges.gate.measuring import measure
from judge_anchor._judges.gate.rules import Limits, Verdict
from judge_anchor._judges.listener import SILENT, Listener
from judge_anchor._judges.registry import Judge
from judge_anchor._judges.runs.caller import Caller
from judge_anchor._judges.runs.first_replies import Unreadable
from judge_anchor._judges.workspace import LEDGER, METRICS, Workspace
from judge_anchor.errors import TRIPPED

CANDIDATES = "judge_anchor__judge_candidates"


@dataclass
class Gating:
    """What the gate found. `verdicts` has one entry for each candidate, anchor set and rubric.
    The gate also fails on any of `tampered_sets`, and on a candidate whose replies were
    `unreadable` or that is `without_anchors`. `unwatched` judges are live, and nothing would
    reveal an edit to their prompt. `judges` are the rows of judge_candidates. Where nothing is
    frozen yet, `how_to_freeze` is the step that would, in Markdown."""

    alpha: float
    candidates: list[str]
    unwatched: list[Judge]
    tampered_sets: list[str]
    unreadable: list[str] = field(default_factory=list)
    without_anchors: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    judges: list[Row] = field(default_factory=list)
    how_to_freeze: str | None = None

    @property
    def exit_code(self) -> int:
        codes = {verdict.exit_code for verdict in self.verdicts}
        if self.tampered_sets or self.unreadable or self.without_anchors or TRIPPED in codes:
            return TRIPPED
        return max(codes, default=0)

    @property
    def outcome(self) -> str:
        if self.exit_code == TRIPPED:
            return "failed"
        return "undecided" if any(it.outcome == "undecided" for it in self.verdicts) else "passed"


def gate(
    project: Project,
    *,
    judge: str | Iterable[str] = (),
    against: str | None = None,
    fail_undecided: bool = False,
    tolerance: float = 0.02,
    segment_tolerance: float | None = None,
    max_unscored: float = 0.05,
    rescore: bool | None = None,
    anchor_set: str | Iterable[str] = (),
    concurrency: int = Caller.concurrency,
    timeout: float = Caller.timeout,
    retries: int = Caller.retries,
    max_calls: int | None = None,
    max_wait: float = Caller.max_wait,
    keep_going: bool = False,
    listener: Listener = SILENT,
) -> Gating:
    """Has each candidate score the anchors, and says whether it moves the number."""
    if segment_tolerance is None:
        segment_tolerance = tolerance
    limits = Limits(tolerance, segment_tolerance, max_unscored, fail_undecided)
    # A gate that allows half to be unscored may yet pass a judge that is hard to read.
    keep_going |= max_unscored >= 0.5
    caller = Caller(concurrency, timeout, retries, max_calls, max_wait, keep_going, listener)
    workspace = Workspace(project, CANDIDATES, several(anchor_set), listener)
    if against:
        workspace.judge(against)
    candidates = Candidates(workspace, against)
    judges = [workspace.judge(v) for v in several(judge)] or candidates.found()
    gating = Gating(
        workspace.settings["alpha"],
        [each.version for each in judges],
        _check_live_prompts(workspace),
        [row["anchor_set"] for row in workspace.sets if row["status"] == "tampered"],
    )

    comparisons = []
    with workspace.finishing():
        for each in judges:
            workspace.check_prompt(each)
            try:
                run_id = candidates.trial_of(each, caller, rescore, max_unscored)
            except Unreadable as error:
                # The reply that it shows may quote an anchor, so it stays out of the summary.
                listener.say(str(error))
                gating.unreadable.append(each.version)
                continue
            found = candidates.comparisons(each, run_id or candidates.own_rescores(each))
            comparisons += found
            if not found:
                gating.without_anchors.append(each.version)
        if comparisons:
            # In a dbt project only what the comparison reads is rebuilt, so the reported numbers
            # stay as they are.
            readers = f"{LEDGER}+" if project.is_own else f"{LEDGER}+,+{CANDIDATES}"
            stored = [readers] if candidates.has_stored else []
            project.build(" ".join([METRICS, *stored]))
            gating.verdicts = measure(workspace, comparisons, limits)
            gating.judges = workspace.read("select * from {}", CANDIDATES)
    if gating.without_anchors and not workspace.frozen and not gating.tampered_sets:
        gating.how_to_freeze = how_to_freeze(workspace)
    return gating


def _check_live_prompts(workspace: Workspace) -> list[Judge]:
    """Raises on an edit, and gives the judges whose edits nothing would reveal."""
    seen = workspace.versions
    live = [it for it in workspace.judges.values() if seen[it.version]["is_live"] and it.prompt]
    for judge in live:
        workspace.check_prompt(judge)
    return [judge for judge in live if not seen[judge.version]["prompt_count"]]
