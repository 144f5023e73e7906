"""What one run brings: its files or DataFrames, and how to read them."""

import codecs
import dataclasses
import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from judge_anchor._read.inputs import ERROR, IGNORE, PREFERENCES, RESULTS, SAME_AS
from judge_anchor._read.scales import entries_of
from judge_anchor.errors import BadInput, merged

TOOLS = ("inspect", "promptfoo", "ragas", "deepeval", "langfuse", "lm-eval")


@dataclass(frozen=True, eq=False)
class Frame:
    """A pandas DataFrame, with what messages call it."""

    data: Any
    name: str

    def __str__(self) -> str:
        return self.name


Source = Path | Frame


@dataclass
class Delivery:
    """`files` are by input name, or under `results` where they hold outputs and scores together.
    `renames` come from the config and go by input; `columns` come with this run and fit any."""

    files: Mapping[str, Sequence[Source]]
    encoding: str = "utf-8"
    date_formats: Sequence[str] = ()
    replace: bool = False
    renames: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    release: str | None = None
    judge_version: str | None = None
    tool: str | None = None
    overwrite: bool = False
    lower_is_better: Sequence[str] = ()
    higher_is_better: Sequence[str] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    scales: Mapping[str, Sequence[str]] = field(default_factory=dict)
    pass_at: Mapping[str, float] = field(default_factory=dict)
    decimal_mark: str | None = None
    is_dry_run: bool = False
    is_randomised: bool = False
    # For a comparison of files: the release that each one is, or else the name of the release in
    # them that is the base, unless the user has yet to say.
    is_compared: bool = False
    sides: Mapping[Source, str] = field(default_factory=dict)
    base: str | None = None
    lacks_base: bool = False

    def __post_init__(self) -> None:
        self.encoding = _checked_encoding(self.encoding)
        for spelling in self.date_formats:
            _check_date_format(spelling)
        for column, theirs in self.columns.items():
            _check_column(column, theirs)
        self.release = _checked_name("--release", self.release)
        self.judge_version = _checked_name("--judge-version", self.judge_version)
        lower = {name.lower() for name in self.lower_is_better}
        for name in self.higher_is_better:
            if name.lower() in lower:
                raise BadInput(f"{name} is under both --lower-is-better and --higher-is-better.")
        entries_of(self.scales, self.pass_at)
        if self.decimal_mark not in (None, ".", ","):
            raise BadInput(f"--decimal-mark is {self.decimal_mark!r}. Give . or , instead.")
        if self.tool not in (None, *TOOLS):
            raise BadInput(
                f"There is no reader for {self.tool}. --from takes {', '.join(TOOLS)}. Save "
                "another tool's results as a table, and name its columns with --column."
            )

    def answered(self, arguments: Mapping[str, Any]) -> "Delivery":
        """As if the library had also been given these arguments."""
        names = {"date_format": "date_formats", "against": "base"}
        given = {names.get(name, name): value for name, value in arguments.items()}
        changes = {name: merged(getattr(self, name), value) for name, value in given.items()}
        changes["lacks_base"] = self.lacks_base and "base" not in given
        return dataclasses.replace(self, **changes)


def find_files(patterns: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files that paths and globs name, each once."""
    found: dict[Path, Path] = {}
    for pattern in (os.path.expanduser(given) for given in patterns):
        names = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
        if not (paths := sorted(Path(name) for name in names if os.path.isfile(name))):
            raise BadInput(
                f"{pattern} matches no file. Give a file's path, or a glob in quotes such as "
                "'exports/*.csv'."
            )
        found |= {path.resolve(): path for path in paths}
    return list(found.values())


def _checked_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise BadInput(f"--encoding {name} is unknown. Try utf-8, cp1252 or utf-16.") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _check_date_format(spelling: str) -> None:
    refusal = BadInput(
        f"--date-format {spelling} is no date format. Write it as %d/%m/%Y, with %H:%M:%S for a "
        "time."
    )
    if "%y" not in spelling.lower():
        raise refusal
    try:
        duckdb.connect().execute("select try_strptime('', ?)", [spelling])
    except duckdb.Error:
        raise refusal from None


def _check_column(column: str, theirs: Sequence[str]) -> None:
    if column.startswith(SAME_AS) and column != SAME_AS and all(theirs):
        return
    known = (*RESULTS.columns, *PREFERENCES.required[1:], "labeller", ERROR, IGNORE)
    if column not in known:
        raise BadInput(
            f"--column names {column}. Put one of {', '.join(known)} on the left, and your own "
            "name on the right."
        )
    if not theirs or not all(name.strip() for name in theirs):
        raise BadInput(f"--column {column} needs your column's name, as in {column}=<your column>.")
    if len(theirs) > 1 and column not in ("score", "release", ERROR, IGNORE):
        raise BadInput(
            f"--column {column} is given {len(theirs)} times. Only score, release, {ERROR} and "
            f"{IGNORE} may be."
        )


def _checked_name(option: str, name: str | None) -> str | None:
    """An unset variable in a script must not pass for a name."""
    if name is not None and not str(name).strip():
        raise BadInput(f"{option} is blank. Give a name, or leave it out.")
    return None if name is None else str(name).strip()
