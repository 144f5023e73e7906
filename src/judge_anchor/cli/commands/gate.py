from pathlib import Path
from typing import Any

import click

import judge_anchor
from judge_anchor.cli.commands import with_location
from judge_anchor.cli.commands.rescore import calls_a_judge

SHARE = click.FloatRange(0, 1)


@click.command()
@click.option(
    "--judge",
    multiple=True,
    metavar="VERSION",
    help="The candidate; repeatable. By default, each version that is new or has changed.",
)
@click.option("--against", metavar="VERSION", help="By default, the version that is live now.")
@click.option(
    "--fail-undecided",
    is_flag=True,
    help="Also fail when the anchors are too few to decide.",
)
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
@with_location
@calls_a_judge
def command(**flags: Any) -> None:
    """Fail a change of judge that has not been re-scored or that moves the number.

    Prints a Markdown summary for the pull request. Exits 1 on failure, and 3 when too few anchors
    leave undecided an estimate that is over 5 points beyond the tolerance.
    """
    gated = judge_anchor.gate(**flags)
    # Markdown is UTF-8, whatever the pipe's own encoding.
    click.echo(gated.markdown.encode(), nl=False)
    raise click.exceptions.Exit(gated.exit_code)
