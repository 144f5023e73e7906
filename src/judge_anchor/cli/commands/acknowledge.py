from typing import Any

import click

import judge_anchor
from judge_anchor.api import REASONS
from judge_anchor.cli.commands import with_location


@click.command()
@click.argument("reason", type=click.Choice(REASONS))
@click.option("--app", metavar="NAME", help="Only this app's alarms.")
@click.option("--release", metavar="NAME", help="Only the alarms of this live release.")
@click.option("--anchor-set", metavar="NAME", help="Only this set's alarms.")
@click.option("--rubric", metavar="NAME", help="Only this rubric's.")
@click.option("--segment", multiple=True, metavar="NAME", help="Only this segment's. Repeatable.")
@click.option("--at", metavar="TIME", help="When it was fixed.  [default: after the newest score]")
@click.option("--note", help="Why, for the record.")
@with_location
def command(**options: Any) -> None:
    """Close the open alarms that REASON is about, in a run folder."""
    click.echo(judge_anchor.acknowledge(**options).text)
