import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import judge_anchor
from judge_anchor.api import DEFAULT_DIR
from judge_anchor.cli.reading import reads_files
from judge_anchor.cli.terminal import Terminal


def run_and_show(
    call: Callable[..., judge_anchor.Results], *given: Any, as_json: bool = False, **options: Any
) -> None:
    def show(answer: judge_anchor.Printout) -> None:
        if as_json:
            click.echo(json.dumps(answer.rows, default=str, indent=2))
        click.echo(f"\n{answer.brief_text if as_json else answer.text}", err=as_json)

    with Terminal() as terminal:
        results = call(*given, listener=terminal, on_answer=show, marts=(), **options)
    raise click.exceptions.Exit(results.exit_code)


@click.command()
@click.argument("results", nargs=-1, metavar="[FILE]...")
@click.option("--release", metavar="NAME", help="The release, for files that do not say.")
@click.option("--outputs", multiple=True, metavar="FILE", help="Needs output_id and created_at.")
@click.option("--scores", multiple=True, metavar="FILE", help="Needs output_id, scored_at, score.")
@click.option("--labels", multiple=True, metavar="FILE", help="Human labels: output_id and score.")
@click.option("--preferences", multiple=True, metavar="FILE", help="Pairwise verdicts.")
@click.option(
    "--dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_DIR,
    show_default=True,
    help="The folder that keeps the anchors and the history.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the attribution rows, or the steps.")
@click.option(
    "--replace",
    is_flag=True,
    help="Forget the earlier rows of the releases given now, or of no release.",
)
@click.option(
    "--overwrite", is_flag=True, help="Replace known outputs even where they look like new ones."
)
@click.option(
    "--randomised", is_flag=True, help="Live traffic was split at random for these releases."
)
@click.option("--dry-run", is_flag=True, help="Show how each column is read, and store nothing.")
@reads_files
def command(results: tuple[str, ...], dry_run: bool, as_json: bool, **options: Any) -> None:
    """Split the change in your own files. Needs no dbt project.

    A FILE holds outputs and scores together. It is a table (CSV, TSV, Excel, JSON Lines or Parquet,
    gzipped or not), or what Inspect, promptfoo, Ragas, DeepEval or Langfuse wrote. Tables of only
    outputs, scores or labels go by their options. Repeat an option, or give a glob in quotes, for
    several. A later run in the same --dir needs only what is new.
    """
    if not dry_run:
        run_and_show(judge_anchor.run, *results, as_json=as_json, **options)
    told = judge_anchor.run(*results, dry_run=True, **options)
    click.echo(json.dumps(told.rows, indent=2) if as_json else told.text)
