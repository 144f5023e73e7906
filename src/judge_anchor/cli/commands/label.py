from pathlib import Path
from typing import Any

import click

import judge_anchor
from judge_anchor.cli.commands import with_location


@click.command()
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write: a page to label in (.html), or a table (.csv, .tsv or .xlsx).",
)
@click.option("--count", type=int, help="How many rows.  [default: the whole queue]")
@click.option(
    "--anchors", is_flag=True, help="The anchors that tell which judge is closer to people."
)
@with_location
def command(**options: Any) -> None:
    """Write the outputs to label next, without the judge's verdicts.

    By default they are a sample for the rate that people would give.
    """
    click.echo(judge_anchor.label(**options).text)
