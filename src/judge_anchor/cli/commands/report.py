from pathlib import Path
from typing import Any

import click

import judge_anchor
from judge_anchor.api import DEFAULT_FILES
from judge_anchor.cli.commands import with_location


@click.command()
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: report.html; markdown is printed]",
)
@click.option(
    "--format",
    type=click.Choice(list(DEFAULT_FILES)),
    default="html",
    show_default=True,
    help="markdown is the answer and its evidence, for a pull request or a chat.",
)
@click.option("--include-text", is_flag=True, help="Show outputs' text, and the judge's reasons.")
@click.option(
    "--period",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The first day of the period to show things as of.  [default: the latest]",
)
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="A review from this day on: both rates, and what happened, on one timeline.",
)
@click.option("--app", multiple=True, help="Show only this app. Repeatable.")
@click.option("--anchor-set", multiple=True, help="Show only this anchor set. Repeatable.")
@click.option("--rubric", multiple=True, help="Show only this rubric. Repeatable.")
@with_location
def command(output: Path | None, **options: Any) -> None:
    """Write the results as one HTML file that works offline."""
    if output or options["format"] == "html":
        click.echo(f"Wrote {judge_anchor.report(output, **options)}")
    else:
        click.echo(judge_anchor.report_text(**options), nl=False)
