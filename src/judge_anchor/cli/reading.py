"""The options of every command that reads a user's files."""

import functools
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from judge_anchor._findings.options import as_options
from judge_anchor._render.columns import columns_text
from judge_anchor._wording import printable
from judge_anchor.api import TOOLS
from judge_anchor.errors import BadInput, Unsettled


def pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    split = [pair.rpartition("=") for pair in given]
    if not all(name.strip() and value.strip() for name, _, value in split):
        raise click.BadParameter(f"Give it as {option.metavar}.")
    return {name.strip(): value.strip() for name, _, value in split}


def _columns(
    context: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for ours, _, theirs in (pair.partition("=") for pair in dict.fromkeys(given)):
        columns.setdefault(ours.strip(), []).append(theirs)
    return columns


def amounts(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float | None]:
    named = pairs(context, option, given)
    return {name: click.FLOAT(amount, option, context) for name, amount in named.items()}


def _scales(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, list[str]]:
    scales: dict[str, list[str]] = {}
    for one in given:
        [(name, scale)] = pairs(context, option, (one,)).items()
        scales.setdefault(name, []).append(scale)
    return scales


OPTIONS = [
    click.option("--judge-version", metavar="NAME", help="The judge, for files that do not say."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME=YOURS",
        callback=_columns,
        help="Maps one of your columns. Repeatable; each score column is a rubric.",
    ),
    click.option(
        "--from",
        "tool",
        type=click.Choice(TOOLS, case_sensitive=False),
        help="The tool that wrote the files, where their name and shape do not show it.",
    ),
    click.option(
        "--lower-is-better",
        multiple=True,
        metavar="NAME",
        help="A rubric whose low scores are the good ones. Repeatable, and remembered.",
    ),
    click.option(
        "--higher-is-better",
        multiple=True,
        metavar="NAME",
        help="A rubric whose high scores are the good ones. Repeatable, and remembered.",
    ),
    click.option(
        "--scale",
        "scales",
        multiple=True,
        metavar="NAME=SCALE",
        callback=_scales,
        help="A rubric's scale: 1..5 or wrong:0,right:1, and @JUDGE for one judge's. Remembered.",
    ),
    click.option(
        "--pass-at",
        multiple=True,
        metavar="NAME=SCORE",
        callback=amounts,
        help="The score that passes. By default, the middle of the scale. Remembered.",
    ),
    click.option(
        "--decimal-mark", type=click.Choice([".", ","]), help="Where 1,234 or 1.234 is unclear."
    ),
    click.option(
        "--config",
        type=click.Path(path_type=Path),
        help="YAML with the package's vars, and under `columns` your own column names.",
    ),
    click.option("--encoding", default="utf-8", help="Of text files, as cp1252."),
    click.option("--date-format", multiple=True, help="How dates are spelt, as %d/%m/%Y."),
    click.option(
        "--unit",
        "units",
        multiple=True,
        metavar="NAME=UNIT",
        callback=pairs,
        help="A measure, as latency_ms=ms, to show in its unit. Repeatable, and remembered.",
    ),
]


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options. A stop ends with the command as it was typed, and the likely answers."""

    @functools.wraps(command)
    def asking(**options: Any) -> None:
        try:
            command(**options)
        except Unsettled as stop:
            if stop.reading:
                click.echo(printable(columns_text(stop.reading)) + "\n")
            lines = [printable(stop.findings)]
            if stop.arguments:
                typed, answers = (
                    click.get_current_context().meta["words"],
                    as_options(stop.arguments),
                )
                end = typed.index("--") if "--" in typed else len(typed)
                whole = shlex.join(["judge-anchor", *typed[:end], *answers, *typed[end:]])
                lines += ["If that is right, run:", f"  {printable(whole)}"]
            raise BadInput("\n".join(lines)) from None

    decorated: Callable[..., None] = asking
    for option in reversed(OPTIONS):
        decorated = option(decorated)
    return decorated
