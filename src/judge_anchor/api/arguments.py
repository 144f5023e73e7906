"""What the functions take, and the project that they work on."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from judge_anchor._engine.opening import open_project
from judge_anchor._engine.project import Project
from judge_anchor._read.config import Config, read_config
from judge_anchor._read.delivery import Delivery, Frame, Source, find_files
from judge_anchor.errors import BadInput, JudgeAnchorError, Unfinished

if TYPE_CHECKING:
    import pandas as pd


File: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "File | pd.DataFrame | Sequence[File | pd.DataFrame]"
Names: TypeAlias = str | Iterable[str]

# dbt keeps its state in the process, so calls from several threads take turns.
_TURN = threading.RLock()


@contextlib.contextmanager
def turn() -> Iterator[None]:
    """A TypeError is the caller's: an argument that does not exist."""
    with _TURN:
        try:
            yield
        except (JudgeAnchorError, TypeError):
            raise
        except Exception as error:
            raise Unfinished(f"{type(error).__name__}: {error}") from error


@contextlib.contextmanager
def opened(dir: File, **dbt: Any) -> Iterator[Project]:
    with turn(), open_project(path_of(dir), **dbt_options(**dbt)) as project:
        yield project


def dbt_options(
    profiles_dir: File | None = None,
    target: str | None = None,
    vars: str | Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    return {
        "profiles_dir": path_of(profiles_dir) if profiles_dir else None,
        "target": target,
        "dbt_vars": json.dumps(dict(vars), default=str) if isinstance(vars, Mapping) else vars,
    }


def take_dbt_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name, None) for name in ("profiles_dir", "target", "vars")}


def path_of(file: File) -> Path:
    return Path(file).expanduser()


def several(names: Names) -> tuple[str, ...]:
    return (
        tuple(map(str, names))
        if isinstance(names, Iterable) and not isinstance(names, str)
        else (str(names),)
    )


def named(data: Any) -> str:
    if isinstance(data, list | tuple):
        return ", ".join(filter(None, dict.fromkeys(map(named, data))))
    if data is None:
        return ""
    return str(data) if isinstance(data, str | os.PathLike) else "a DataFrame"


def sources(data: Any, name: str) -> list[Source]:
    """Anything with a to_pandas serves as a DataFrame, such as Ragas's results."""
    if data is None:
        return []
    if isinstance(data, str | os.PathLike):
        return [*find_files([data])]
    if isinstance(data, list | tuple):
        return list(dict.fromkeys(source for one in data for source in sources(one, name)))
    import pandas as pd

    frame = data.to_pandas() if hasattr(data, "to_pandas") else data
    if not isinstance(frame, pd.DataFrame):
        raise BadInput(
            f"The {name} must be DataFrames or paths, and one is a {type(data).__name__}."
        )
    return [Frame(frame, f"the DataFrame of {name}")]


def delivery_of(
    files: Mapping[str, Sequence[Source]],
    *,
    release: str | None = None,
    judge_version: str | None = None,
    columns: Mapping[str, Names] | None = None,
    tool: str | None = None,
    encoding: str = "utf-8",
    date_format: Names = (),
    replace: bool = False,
    overwrite: bool = False,
    lower_is_better: Names = (),
    higher_is_better: Names = (),
    units: Mapping[str, str] | None = None,
    scales: Mapping[str, Names] | None = None,
    pass_at: Mapping[str, float] | None = None,
    decimal_mark: str | None = None,
) -> Delivery:
    return Delivery(
        files,
        encoding,
        several(date_format),
        replace,
        columns={ours: several(theirs) for ours, theirs in (columns or {}).items()},
        release=release,
        judge_version=judge_version,
        tool=tool and tool.lower(),
        overwrite=overwrite,
        lower_is_better=several(lower_is_better),
        higher_is_better=several(higher_is_better),
        units=units or {},
        scales={name: several(spelt) for name, spelt in (scales or {}).items()},
        pass_at=pass_at or {},
        decimal_mark=decimal_mark,
    )


def config_for(config: File | Mapping[str, Any] | None, folder: Path) -> Config | None:
    if config is None:
        return None
    return read_config(config if isinstance(config, Mapping) else path_of(config), folder)


def paths_among(labels: Data | None) -> list[Path]:
    """Those that a command which we advise can name again."""
    return [source for source in sources(labels, "labels") if isinstance(source, Path)]
