from pathlib import Path

import click

from judge_anchor.errors import BadInput
from judge_anchor.files.folder import Folder
from judge_anchor.files.loading import Delivery
from judge_anchor.files.running import run_and_show
from judge_anchor.project import package_dir


@click.command()
@click.option(
    "--dir",
    "path",
    type=click.Path(file_okay=False, path_type=Path),
    default="judge-anchor-demo",
    show_default=True,
    help="The folder to build in. Each demo starts it afresh.",
)
def command(path: Path) -> None:
    """Build the worked example on DuckDB and print the answer."""
    folder = Folder(path)
    if folder.exists and not folder.state.get("is_demo"):
        raise BadInput(f"{path} holds your own data. Name another folder with --dir.")
    folder.start_demo()
    seeds = package_dir() / "seeds"
    files = {name: [seeds / f"judge_anchor__example_{name}.csv"] for name in ("outputs", "scores")}
    run_and_show(folder, Delivery(files), None)
