"""What a folder needs of a run, and what it remembers of earlier ones."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Warehouse
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.opening import is_replay_sheet
from judge_anchor._store.draft import check_writable
from judge_anchor._store.folder import Folder
from judge_anchor.errors import BadInput, Unfinished

SUMS = "fct_judge_anchor__daily_sums"
SLICES = "int_judge_anchor__slices"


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


def check_not_emptied(project: Project, warehouse: Warehouse) -> None:
    """dbt's --empty keeps the counts, and empties all that is made of them."""

    def has_rows(model: str, where: str) -> bool:
        return bool(warehouse.query(f"select 1 as one from {warehouse.relation(model)} {where}"))

    if project.is_own or not (warehouse.exists(SUMS) and warehouse.exists(SLICES)):
        return
    is_counted = "where role = 'live' and problem is null limit 1"
    if not has_rows(SLICES, "limit 1") and has_rows(SUMS, is_counted):
        raise Unfinished(
            "The marts are empty, though scores are recorded, as after dbt run --empty. "
            f"Build them again: {project.dbt_command('run')}"
        )
