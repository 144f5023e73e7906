from pathlib import Path

import click

from judge_anchor.errors import BadInput
from judge_anchor.files.config import Config, read_config
from judge_anchor.files.folder import Folder
from judge_anchor.files.loading import Delivery
from judge_anchor.files.running import run_and_show
from judge_anchor.project import package_dir
from judge_anchor.scenarios import write_drift_scenario


@click.command()
@click.option(
    "--dir",
    "path",
    type=click.Path(file_okay=False, path_type=Path),
    default="judge-anchor-demo",
    show_default=True,
    help="The folder to build in. Each demo starts it afresh.",
)
@click.option(
    "--scenario",
    type=click.Choice(["split", "drift"]),
    default="split",
    show_default=True,
    help="split is the worked example; drift is six months that set off the monitors.",
)
def command(path: Path, scenario: str) -> None:
    """Build a made-up example on DuckDB and print the answer."""
    folder = Folder(path)
    if folder.exists and not folder.state.get("is_demo"):
        raise BadInput(f"{path} holds your own data. Name another folder with --dir.")
    folder.start_demo()
    # The example ends with May and re-scores monthly; by the real clock it would read as stale.
    config = Config({"as_of": "2026-06-01", "rescore_every_days": 30}, {})
    source, prefix = package_dir() / "seeds", "judge_anchor__example_"
    if scenario == "drift":
        source, prefix = path / "drift", ""
        write_drift_scenario(source)
        config = read_config(source / "config.yml", path)
    files = {name: [source / f"{prefix}{name}.csv"] for name in ("outputs", "scores")}
    run_and_show(folder, Delivery(files), config)
