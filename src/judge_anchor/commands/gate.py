from pathlib import Path

import click

from judge_anchor.commands import in_project
from judge_anchor.errors import TRIPPED, BadInput
from judge_anchor.project import Project
from judge_anchor.rescoring.asking import Caller
from judge_anchor.rescoring.candidates import Candidates
from judge_anchor.rescoring.options import calls_a_judge
from judge_anchor.rescoring.summary import code, markdown
from judge_anchor.rescoring.verdict import Limits, measure
from judge_anchor.rescoring.workspace import ANSWERS, LEDGER, Workspace

SHARE = click.FloatRange(0, 1)


@click.command()
@click.option(
    "--judge",
    "versions",
    multiple=True,
    metavar="VERSION",
    help="The candidate; repeatable. By default, each version that is new or has changed.",
)
@click.option("--against", metavar="VERSION", help="By default, the version that is live now.")
@click.option(
    "--tolerance",
    type=SHARE,
    default=0.02,
    show_default=True,
    help="The largest shift that passes; 0.02 is 2 points.",
)
@click.option("--segment-tolerance", type=SHARE, help="The same for a segment, if different.")
@click.option(
    "--max-unscored",
    type=SHARE,
    default=0.05,
    show_default=True,
    help="The largest share of anchors without a readable answer that passes.",
)
@click.option(
    "--rescore/--no-rescore",
    default=None,
    help="Always call the judge, or never. By default a recent trial of the same judge is reused.",
)
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the Markdown to this file.",
)
@in_project
@calls_a_judge
def command(
    project: Project,
    caller: Caller,
    set_names: tuple[str, ...],
    versions: tuple[str, ...],
    against: str | None,
    tolerance: float,
    segment_tolerance: float | None,
    max_unscored: float,
    rescore: bool | None,
    summary: Path | None,
) -> None:
    """Fail a change of judge that has not been re-scored or that moves the number.

    Prints a Markdown summary for the pull request, and exits 1 on failure.
    """
    if summary and not summary.parent.is_dir():
        raise BadInput(f"The folder {summary.parent} does not exist.")
    if segment_tolerance is None:
        segment_tolerance = tolerance
    workspace = Workspace(project, "int_judge_anchor__metrics", set_names)
    if against:
        workspace.judge(against)
    candidates = Candidates(workspace)
    judges = [workspace.judge(v) for v in dict.fromkeys(versions)] or candidates.found()
    notes = _check_live_prompts(workspace)
    faults = [
        f"**Failed.** The set {code(row['anchor_set'])} is tampered, so it measures nothing."
        for row in workspace.sets
        if row["status"] == "tampered"
    ]

    comparisons, has_stored = [], False
    for judge in judges:
        workspace.check_prompt(judge)
        run_id = None if rescore else candidates.stored_run(judge, max_unscored)
        if rescore and not judge.is_reachable:
            raise BadInput(judge.how_to_reach)
        # No hash covers a function's code, so its earlier trial may be of another judge.
        if judge.is_reachable and rescore is not False and (judge.function or not run_id):
            run_id, has_stored = candidates.try_out(judge, caller), True
        found = candidates.comparisons(judge, run_id or candidates.own_rescores(judge), against)
        comparisons += found
        if not found:
            faults.append(
                f"**Failed: unmeasured.** No intact set has anchors for {code(judge.version)}."
            )
    # Only what the comparison reads is rebuilt, so the reported marts stay as they are.
    if has_stored:
        project.build(f"{LEDGER}+,+{ANSWERS}")

    limits = Limits(tolerance, segment_tolerance, max_unscored)
    verdicts = measure(project, comparisons, limits, {j.version: j.accepted for j in judges})
    passes = not faults and all(verdict.passes for verdict in verdicts)
    notes += [] if judges else ["No judge version is new or has changed."]
    text = markdown(verdicts, faults + notes, passes, workspace.settings["alpha"])
    click.echo(text, nl=False)
    if summary:
        summary.write_text(text, encoding="utf-8")
    if not passes:
        raise click.exceptions.Exit(TRIPPED)


def _check_live_prompts(workspace: Workspace) -> list[str]:
    """Raises on an edit, and gives a note for each prompt whose edits nothing would reveal."""
    notes = []
    for judge in workspace.judges.values():
        seen = workspace.versions[judge.version]
        if seen["is_live"] and judge.prompt:
            workspace.check_prompt(judge)
            if not seen["prompt_count"]:
                notes.append(
                    f"An edit to the prompt of {code(judge.version)} would go unnoticed. "
                    f"Add `prompt_hash: {judge.prompt_hash}` to its entry."
                )
    return notes
