from pathlib import Path
from typing import Any

import click

import judge_anchor
from judge_anchor.cli.commands import with_location
from judge_anchor.cli.reading import reads_files


@click.command()
@click.argument("release", required=False)
@click.option("--against", metavar="BASE", help="The answers that settle RELEASE against BASE.")
@click.option("--anchors", is_flag=True, help="The anchors that tell which judge is closer.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write: a page to label in (.html), or a table (.csv, .tsv or .xlsx).",
)
@click.option("--count", type=int, help="How many rows.  [default: the whole queue]")
@click.option("--app", help="Compare only this app's releases.")
@click.option("--labels", multiple=True, metavar="FILE", help="With files: the labels so far.")
@reads_files
@with_location
def command(labels: tuple[str, ...], **options: Any) -> None:
    """Write the outputs that people should label next, without the judge's verdicts.

    By default they are a sample for the rate that people would give. RELEASE and BASE are releases
    or files of results, as for compare.
    """
    click.echo(judge_anchor.label(labels=labels or None, **options).text)
