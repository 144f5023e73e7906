from pathlib import Path

import click

from judge_anchor.commands import in_project
from judge_anchor.errors import BadInput, Unfinished
from judge_anchor.project import Project
from judge_anchor.rescoring import batch, estimate
from judge_anchor.rescoring.asking import Caller
from judge_anchor.rescoring.calls import Reply
from judge_anchor.rescoring.options import calls_a_judge
from judge_anchor.rescoring.queue import QUEUE, open_work, queued
from judge_anchor.rescoring.run import Run
from judge_anchor.rescoring.workspace import Workspace


@click.command()
@click.option("--judge", "version", metavar="VERSION", help="Only this judge version.")
@click.option("--all", "everything", is_flag=True, help="With --judge: every anchor, due or not.")
@click.option(
    "--candidate",
    is_flag=True,
    help="With --judge: every anchor, as a trial that counts in no reported rate.",
)
@click.option("--dry-run", is_flag=True, help="Show the calls and their cost, and make none.")
@click.option(
    "--batch-out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the calls as OpenAI Batch JSONL, and make none.",
)
@click.option(
    "--batch-in",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Read a batch's output or error file; repeatable.",
)
@in_project
@calls_a_judge
def command(
    project: Project,
    caller: Caller,
    set_names: tuple[str, ...],
    version: str | None,
    everything: bool,
    candidate: bool,
    dry_run: bool,
    batch_out: Path | None,
    batch_in: tuple[Path, ...],
) -> None:
    """Score the queue with the registered judges, and store the answers.

    A run that stops early keeps its answers, and the same command resumes it.
    """
    if (everything or candidate) and not version:
        raise click.UsageError("--all and --candidate need --judge.")
    if dry_run + bool(batch_out) + bool(batch_in) > 1:
        raise click.UsageError("Give only one of --dry-run, --batch-out and --batch-in.")
    results = batch.read_results(batch_in)
    workspace = Workspace(project, QUEUE, set_names)
    named = workspace.judge(version) if version else None
    due = queued(workspace, version)
    if batch_in:
        due = {name: [] for name in due}
    elif named and (everything or candidate):
        due = {named.version: workspace.all_anchors(named)}

    with open_work(workspace, due, candidate, is_named=bool(named)) as work:
        if batch_in:
            _store_all(workspace, _answered_by(results, work.runs), None)
        elif not work.runs:
            click.echo("Nothing to score." if work.problems else "Nothing is due.")
        elif dry_run:
            click.echo("\n\n".join(estimate.describe(run, caller.max_calls) for run in work.runs))
        elif batch_out:
            _write_batch(work.runs, batch_out, caller.max_calls)
        else:
            _store_all(workspace, work.runs, caller)
    if work.problems:
        raise BadInput("\n".join(dict.fromkeys(work.problems)))


def _store_all(workspace: Workspace, runs: list[Run], caller: Caller | None) -> None:
    has_stored = False
    try:
        for run in runs:
            if caller:
                caller.finish(run)
            elif left := len(run.pending()):
                raise Unfinished(
                    f"{left:,} of {len(run.calls):,} calls to {run.judge.version} have no result, "
                    "so nothing is stored yet. Give the batch's error file too, or ask for the "
                    "rest with rescore or --batch-out."
                )
            rows = workspace.store(run)
            has_stored = True
            if all(row["unscored_reason"] for row in rows):
                raise Unfinished(
                    f"No answer of {run.judge.version} could be read. See raw_answer in the "
                    "ledger, and set the judge's score_pattern or parameters to suit."
                )
    finally:
        if has_stored:
            click.echo("Updating the marts.", err=True)
            workspace.project.build()


def _write_batch(runs: list[Run], path: Path, max_calls: int | None) -> None:
    if len(runs) > 1:
        versions = ", ".join(run.judge.version for run in runs)
        raise BadInput(f"A batch is for one judge. Add --judge with one of {versions}.")
    count = batch.write_requests(runs[0], path, max_calls)
    click.echo(f"Wrote {count:,} calls to {path}. Read their results with --batch-in.")


def _answered_by(results: dict[str, Reply], runs: list[Run]) -> list[Run]:
    answered = [run for run in runs if batch.take_results(run, results)]
    if not answered:
        raise BadInput(
            "No custom_id in these files belongs to an unfinished run. They may be stored already. "
            "If not, use the folder, target, prompt, --judge and --candidate of their --batch-out."
        )
    if results:
        click.echo(f"Left out {len(results):,} results that belong to no call.", err=True)
    return answered
