import codecs
from pathlib import Path

import click
import duckdb

from judge_anchor.errors import BadInput
from judge_anchor.files.config import read_config
from judge_anchor.files.folder import Folder
from judge_anchor.files.loading import Delivery, find_files
from judge_anchor.files.running import run_and_show


def _encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name} is unknown. Try utf-8, cp1252 or utf-16.") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _date_formats(
    context: click.Context, parameter: click.Parameter, formats: tuple[str, ...]
) -> tuple[str, ...]:
    for spelling in formats:
        advice = f"{spelling} is no date format. Write it as %d/%m/%Y, with %H:%M:%S for a time."
        if "%y" not in spelling.lower():
            raise click.BadParameter(advice)
        try:
            duckdb.connect().execute("select try_strptime('', ?)", [spelling])
        except duckdb.Error:
            raise click.BadParameter(advice) from None
    return formats


@click.command()
@click.option("--outputs", multiple=True, metavar="FILE", help="Needs output_id and created_at.")
@click.option("--scores", multiple=True, metavar="FILE", help="Needs output_id, scored_at, score.")
@click.option("--labels", multiple=True, metavar="FILE", help="Human labels: output_id and score.")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="YAML with the package's vars, and under `columns` your own column names.",
)
@click.option(
    "--dir",
    "path",
    type=click.Path(file_okay=False, path_type=Path),
    default="judge-anchor-project",
    show_default=True,
    help="The folder that keeps the anchors and the history.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the attribution rows as one array.")
@click.option("--encoding", default="utf-8", callback=_encoding, help="Of text files, as cp1252.")
@click.option(
    "--date-format", multiple=True, callback=_date_formats, help="How dates are spelt, as %d/%m/%Y."
)
@click.option(
    "--replace",
    is_flag=True,
    help="Forget the rows of earlier runs, for each input given now. Anchors stay frozen.",
)
def command(
    outputs: tuple[str, ...],
    scores: tuple[str, ...],
    labels: tuple[str, ...],
    config: Path | None,
    path: Path,
    as_json: bool,
    encoding: str,
    date_format: tuple[str, ...],
    replace: bool,
) -> None:
    """Split the change in your own files. Needs no dbt project.

    A FILE is CSV, TSV, JSON Lines or Parquet, gzipped or not. Repeat an option, or give a glob in
    quotes, for several. A later run in the same --dir needs only what is new.
    """
    folder = Folder(path)
    if not (outputs and scores) and "first_day" not in folder.state:
        raise BadInput(f"The first run in {path} needs both --outputs and --scores.")
    patterns = {"outputs": outputs, "scores": scores, "human_labels": labels}
    files = {name: find_files(given) for name, given in patterns.items()}
    delivery = Delivery(files, encoding, date_format, replace)
    settings = read_config(config, path) if config else None
    if folder.state.get("is_demo"):
        raise BadInput(f"{path} holds the demo's made-up data. Name another folder with --dir.")
    run_and_show(folder, delivery, settings, as_json)
