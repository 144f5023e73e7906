from pathlib import Path
from typing import Any

import click

import judge_anchor
from judge_anchor.cli.commands import with_location
from judge_anchor.cli.commands.rescore import calls_a_judge


@click.command()
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the inputs to fill in, as .csv, .tsv, .xlsx or .jsonl, and make no call.",
)
@click.option("--call", metavar="MODULE:FUNCTION", help="The product: takes an input's text.")
@click.option("--command", help="The product: reads an input, and prints its answer.")
@click.option("--judge", metavar="VERSION", help="By default, the live one.")
@click.option(
    "--release", metavar="NAME", help="The release that answers. By default, the live one."
)
@click.option("--again", is_flag=True, help="Replay even where the product is measured already.")
@click.option("--dry-run", is_flag=True, help="Say how many calls it would make, and make none.")
@with_location
@calls_a_judge
def command(**options: Any) -> None:
    """Have today's product answer the anchors' inputs, to tell it from its traffic.

    The registered judge scores the new answers and the frozen ones. A run that stops early keeps
    its answers, and the same command resumes it.
    """
    click.echo(judge_anchor.replay(**options).text)
