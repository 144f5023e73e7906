from pathlib import Path

import click

import judge_anchor
from judge_anchor.api import DEMO_DIR, SCENARIOS
from judge_anchor.cli.commands.run import run_and_show


@click.command()
@click.option(
    "--dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEMO_DIR,
    show_default=True,
    help="The folder to build in. Each demo starts it afresh.",
)
@click.option(
    "--scenario",
    type=click.Choice(SCENARIOS),
    default="split",
    show_default=True,
    help="split is the worked example; drift is six months that set off the monitors; releases "
    "has a real gain, a judge swap that looks like one, and a loss that a judge hides; in "
    "replay, easier questions hide a worse product; in rollout, a canary looks fine before and "
    "after, and is worse side by side.",
)
@click.option("--dbt", is_flag=True, help="Build through dbt and the Python models.")
def command(scenario: str, dir: Path, dbt: bool) -> None:
    """Build a made-up example on DuckDB and print the answer."""
    run_and_show(judge_anchor.demo, scenario, dir=dir, dbt=dbt)
