"""Opens the project that a command names."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from judge_anchor._engine.folder_build import upgrade
from judge_anchor._engine.project import Project
from judge_anchor._store.draft import READY, check_warehouse, held
from judge_anchor._store.folder import LOCK, PROJECT, STATE, Folder
from judge_anchor.errors import BadInput

DEFAULT_DIR = "judge-anchor-project"


def find_folder(path: Path) -> Folder | None:
    """The folder of `run` that `path` is or, where `path` is no dbt project, that it holds. Its
    lock shows one whose first command was cut off."""
    if not (path / PROJECT).exists() and _is_folder(path / DEFAULT_DIR):
        path /= DEFAULT_DIR
    return Folder(path) if _is_folder(path) else None


@contextlib.contextmanager
def open_project(
    path: Path,
    profiles_dir: Path | None = None,
    target: str | None = None,
    dbt_vars: str | None = None,
) -> Iterator[Project]:
    """Any dbt project with the package. A folder of `run` is held, and upgraded if need be."""
    if not (folder := find_folder(path)):
        with Project(path, profiles_dir, target, dbt_vars) as project:
            yield project
        return
    with _readable(folder) as readable:
        profiles_dir = profiles_dir or readable.path
        with Project(
            readable.path, profiles_dir, target, dbt_vars, is_own=True, shown_as=folder.path
        ) as project:
            yield project


@contextlib.contextmanager
def up_to_date(folder: Folder) -> Iterator[None]:
    """Holds a folder that has rows, as this release would have built it."""
    with held(folder):
        if not folder.exists:
            raise BadInput(
                f"{folder.path} holds nothing: the command that began it was cut off. Run that "
                "command again."
            )
        check_warehouse(folder)
        if folder.is_outdated:
            upgrade(folder)
        yield


@contextlib.contextmanager
def _readable(folder: Folder) -> Iterator[Folder]:
    """The folder itself, unless it is read-only and must be written to before it can be read."""
    with contextlib.ExitStack() as stack:
        if folder.is_read_only and (
            folder.is_outdated or (folder.path / READY).exists() or not folder.as_generated({})
        ):
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="judge-anchor-"))
            folder = _copy(folder, Path(scratch))
        stack.enter_context(up_to_date(folder))
        yield folder


def _copy(folder: Folder, place: Path) -> Folder:
    """With none of the modes that make it read-only."""
    for path in (path for path in folder.path.rglob("*") if path.is_file()):
        copy = place / path.relative_to(folder.path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return Folder(place)


def _is_folder(path: Path) -> bool:
    return (path / STATE).is_file() or (path / LOCK).exists()
