"""One run: load the files, settle the settings, build the package and pin what it froze."""

import contextlib
from collections.abc import Iterator
from typing import Any

from judge_anchor._engine.engine import Progress
from judge_anchor._engine.project import Project
from judge_anchor._read.config import Config, entries
from judge_anchor._read.delivery import Delivery
from judge_anchor._store.draft import check_warehouse, drafted, held
from judge_anchor._store.folder import Folder
from judge_anchor._store.intake import Edit, Intake, score_labels, take_in
from judge_anchor._store.loading.files import Say
from judge_anchor._store.sets import automatic_sets
from judge_anchor._store.sets.declaring import pinned
from judge_anchor.errors import BadInput

Settings = dict[str, Any]


@contextlib.contextmanager
def built(
    folder: Folder,
    delivery: Delivery,
    config: Config | None,
    say: Say,
    progress: Progress,
    edit: Edit | None = None,
) -> Iterator[tuple[Project, list[str]]]:
    """The folder's project, up to date, and what had to be assumed. Whatever stops a run leaves the
    folder as it was, but for a mark that its files were not loaded."""
    with held(folder):
        check_warehouse(folder)
        if sources := [str(source) for given in delivery.files.values() for source in given]:
            folder.unfinished_load = ", ".join(dict.fromkeys(sources))
        with drafted(folder) as draft:
            intake = take_in(draft, delivery, config, say, edit)
            draft.install_package()
            say(f"Building {folder.path}.")
            try:
                _build_and_pin(draft, intake, progress)
            except BadInput as error:
                lines = [*intake.loaded.warnings, error.message, *intake.loaded.notes]
                raise BadInput("\n".join(lines)) from None
        if sources:
            folder.unfinished_load = None
        with Project.of(folder) as project:
            yield project, intake.loaded.warnings + intake.loaded.notes


def build_again(draft: Folder) -> None:
    """A run with no files. Where it is refused, the ledgers can still be exported, and whatever
    reads the marts says why."""
    intake = take_in(draft, Delivery({}), None, lambda message: None)
    try:
        _build_and_pin(draft, intake, lambda done, total: None)
    except BadInput as error:
        draft.state.refusal = error.message


def upgrade(folder: Folder) -> None:
    """Brings the folder of another release up to this one."""
    with held(folder), drafted(folder) as draft:
        draft.install_package()
        if draft.warehouse.exists():
            build_again(draft)


def _build_and_pin(folder: Folder, intake: Intake, progress: Progress) -> None:
    folder.state, settings = intake.state, intake.settings
    folder.write_macros(score_labels(settings))
    folder.write_settings(settings)
    with Project.of(folder) as project:
        digests = _build(project, progress)
        if unfrozen := [entry for entry in intake.guess if entry["name"] not in digests]:
            kept = [entry for entry in settings["anchor_sets"] if entry not in unfrozen]
            if (better := _choose_again(project, settings, kept)) != unfrozen:
                settings["anchor_sets"] = kept + better
                folder.write_settings(settings)
                project.close()
                digests = _build(project, progress)
        declared = entries(settings["anchor_sets"])
        settings["anchor_sets"] = [pinned(entry, digests) for entry in declared]
        folder.write_settings(settings)
        if settings["anchor_sets"] != declared:
            project.close()
            project.build("judge_anchor__anchor_sets")


def _build(project: Project, progress: Progress) -> Settings:
    """Runs the package, and gives the digests of the intact sets."""
    project.build(progress=progress)
    with project.warehouse() as warehouse:
        intact = warehouse.mart("anchor_sets", "where status = 'intact'")
    return {row["anchor_set"]: row["digest"] for row in intact}


def _choose_again(project: Project, settings: Settings, kept: list[Settings]) -> list[Settings]:
    with project.warehouse() as warehouse:
        scored = automatic_sets.SCORED_OUTPUTS.format(
            traffic=warehouse.relation("fct_judge_anchor__score_counts")
        )
        periods = warehouse.query(automatic_sets.first_periods(scored, settings.get("period")))
    return automatic_sets.choose((row.values() for row in periods), kept)
