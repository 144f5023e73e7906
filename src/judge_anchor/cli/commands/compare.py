import json
from typing import Any

import click

import judge_anchor
from judge_anchor.api import MAX_MISSING
from judge_anchor.cli.commands import with_location
from judge_anchor.cli.reading import amounts, reads_files


@click.command()
@click.argument("candidates", nargs=-1, metavar="[CANDIDATE]...")
@click.option("--against", metavar="BASE", help="By default, the release before.")
@click.option(
    "--tolerance", type=float, default=0.0, help="The loss to allow; 0.02 is 2 points. Default 0."
)
@click.option(
    "--segment-tolerance",
    type=float,
    help="The loss to allow in one segment. Default 0.05, or --tolerance if that is more.",
)
@click.option("--randomised", is_flag=True, help="Live traffic was split between them at random.")
@click.option(
    "--max-missing",
    type=float,
    default=MAX_MISSING,
    show_default=True,
    help="The share of the base's test cases that may lack a score in the candidate.",
)
@click.option("--app", help="Only this app. By default, each that has the release.")
@click.option("--format", "style", type=click.Choice(["text", "markdown", "json"]), default="text")
@click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="NAME=AMOUNT",
    callback=amounts,
    help="Fail when a measure gets worse by more than this, in its unit. Repeatable.",
)
@click.option("--report", metavar="FILE", help="Also write it as one HTML page.")
@click.option("--labels", multiple=True, metavar="FILE", help="People's labels, with files.")
@click.option("--preferences", multiple=True, metavar="FILE", help="Pairwise verdicts.")
@reads_files
@with_location
def command(
    candidates: tuple[str, ...],
    style: str,
    limits: dict[str, float],
    labels: tuple[str, ...],
    preferences: tuple[str, ...],
    **options: Any,
) -> None:
    """Is a candidate worse than the base? By default, the last loaded against the one before.

    Each is a release, or a file of results. Files need no folder, and leave none.

    Exit 1 on a loss beyond noise and the tolerance, in all or in one segment. Exit 3 when that
    cannot be decided: the product's shift is unknown, too many test cases are missing, or a large
    loss rests on too few.
    """
    comparison = judge_anchor.compare(
        list(candidates),
        limits=limits,
        labels=labels or None,
        preferences=preferences or None,
        **options,
    )
    if style == "json":
        click.echo(json.dumps(comparison.to_dict(), indent=2))
    elif style == "markdown":
        # Markdown is UTF-8, whatever the pipe's own encoding.
        click.echo(comparison.markdown.encode())
    else:
        click.echo(comparison.text)
    raise click.exceptions.Exit(comparison.exit_code)
