"""What a folder needs of a run, and what it remembers of earlier ones."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from judge_anchor._engine.project import Project
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.opening import is_replay_sheet
from judge_anchor._store.draft import check_writable
from judge_anchor._store.folder import Folder
from judge_anchor.errors import BadInput


def folder_for(path: Path, delivery: Delivery) -> Folder:
    """The folder for a user's own files."""
    folder, files = Folder(path), delivery.files
    is_enough = any(map(files.get, ("results", "preferences")))
    if not (is_enough or (files.get("outputs") and files.get("scores")) or folder.has_rows):
        raise BadInput(
            f"The first run in {path} needs both --outputs and --scores, or a FILE that holds both."
        )
    if folder.state.is_demo and not _are_sheets(delivery):
        raise BadInput(f"{path} holds the demo's made-up data. Name another folder with --dir.")
    return folder


def _are_sheets(delivery: Delivery) -> bool:
    """Whether it brings only what `label` and `replay` write out to be filled in."""
    return all(
        kind == "human_labels" or (kind == "results" and is_replay_sheet(source, delivery.encoding))
        for kind, sources in delivery.files.items()
        for source in sources
    )


@contextlib.contextmanager
def counting_as_load(path: Path, files: str) -> Iterator[None]:
    """A run that is refused before it reads its `files` has not loaded them either."""
    try:
        yield
    except BadInput:
        with contextlib.suppress(BadInput):
            if files and not (folder := Folder(path)).state.is_demo:
                folder.unfinished_load = files
        raise


def load_order(project: Project) -> list[str]:
    """A folder's releases, in the order of their loading. A dbt project has no such order."""
    return Folder(project.dir).state.loaded_releases if project.is_own else []


def unfinished_load(project: Project) -> str | None:
    return Folder(project.dir).unfinished_load if project.is_own else None


def last_loaded(project: Project) -> str | None:
    return Folder(project.dir).state.last_loaded if project.is_own else None


def check_storing(project: Project) -> None:
    """Call it before paying for, or posting, what must then be recorded."""
    if project.is_own:
        check_writable(Folder(project.shown_as))


def check_built(project: Project) -> None:
    """Refuses a folder whose marts could not be brought up to this release."""
    if project.is_own and (refusal := Folder(project.dir).state.refusal):
        raise BadInput(f"{refusal}\nSettle that with judge-anchor run {project.flags('--dir')}.")
