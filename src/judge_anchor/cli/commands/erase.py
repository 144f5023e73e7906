from typing import Any

import click

import judge_anchor
from judge_anchor._wording import printable
from judge_anchor.cli.commands import with_location


@click.command()
@click.argument("output_id", nargs=-1, required=True)
@click.option("--release", metavar="NAME", help="Whose output it is, where several have that id.")
@click.option("--reason", required=True, help="Why, for the record, such as a request's number.")
@with_location
def command(**options: Any) -> None:
    """Remove an output's text from all that is stored. Its anchor set still matches its seal.

    In a run folder, OUTPUT_ID may be the id in your own file. Several are erased together.
    """
    click.echo(printable("\n".join(judge_anchor.erase(**options))))
