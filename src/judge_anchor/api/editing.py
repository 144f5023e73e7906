"""The functions that change what is stored."""

from __future__ import annotations

import datetime as dt
from typing import TYPE_CHECKING, Any, Literal

import duckdb

from judge_anchor._backup import export as exporting
from judge_anchor._backup import restore as restoring
from judge_anchor._engine import erasing
from judge_anchor._engine.opening import find_folder, up_to_date
from judge_anchor._findings import acknowledging
from judge_anchor._findings.reading import reading
from judge_anchor._findings.views import stored_releases
from judge_anchor._judges.listener import SILENT, Listener
from judge_anchor._read.delivery import Delivery
from judge_anchor._render import terminal
from judge_anchor._results import Told
from judge_anchor._store.editing import release_edits
from judge_anchor._store.folder import Folder
from judge_anchor._store.intake import Edit
from judge_anchor._store.state import State
from judge_anchor._wording import printable
from judge_anchor.api.arguments import (
    File,
    Names,
    dbt_options,
    opened,
    path_of,
    several,
    turn,
)
from judge_anchor.api.reports import refresh_report, status
from judge_anchor.api.results import answer
from judge_anchor.errors import BadInput

if TYPE_CHECKING:
    from judge_anchor._backup.files import Manifest


OURS = "judge-anchor: "
NAME_COUNTS = {"list": 0, "remove": 1, "rename": 2}


def release(
    action: Literal["list", "remove", "rename"] = "list", *names: str, dir: File = ".", **dbt: Any
) -> Told:
    """Lists a folder's releases, after removing the one named or renaming one to another."""
    names = tuple(str(name).strip() for name in names)
    if NAME_COUNTS.get(action) != len(names) or not all(names):
        raise BadInput("release takes list, or remove and a name, or rename and two names.")
    folder = _own_folder(dir, "A dbt project's releases are the column release of its outputs.")

    def edit(db: duckdb.DuckDBPyConnection, state: State) -> str:
        if action == "remove":
            return release_edits.remove(db, state, *names)
        return release_edits.rename(db, state, *names)

    said = _edit(folder, edit) if names else []
    with opened(folder.path, **dbt) as project, reading(project) as reader:
        rows = stored_releases(reader)
    return Told(rows, printable("\n".join([*said, terminal.releases_text(rows)])))


def acknowledge(
    reason: str,
    *,
    app: str | None = None,
    release: str | None = None,
    anchor_set: str | None = None,
    rubric: str | None = None,
    segment: Names = (),
    at: str | dt.datetime | None = None,
    note: str | None = None,
    dir: File = ".",
    **dbt: Any,
) -> Told:
    """Closes a folder's open alarms that `reason` is about. A later config keeps them closed."""
    if reason not in acknowledging.REASONS:
        raise BadInput(f"The reason is {reason}. Give one of {', '.join(acknowledging.REASONS)}.")
    given = {"app": app, "release": release, "anchor_set": anchor_set, "rubric": rubric}
    wanted = {key: several(name or ()) for key, name in (given | {"segment": segment}).items()}
    found = status(dir, **dbt)
    rows = [
        row
        for row in found.verdicts + found.release_alarms
        if all(row.get(key) in names for key, names in wanted.items() if names)
    ]
    with opened(dir, **dbt) as project:
        now = project.settings()["as_of"] or dt.datetime.now(dt.UTC).replace(tzinfo=None)
    noted = {"note": str(note)} if note else {}
    if not (entries := [entry | noted for entry in acknowledging.dated(rows, reason, at, now)]):
        raise BadInput(
            f"No such alarm is open for {reason} to close. judge-anchor status lists them."
        )
    lines = [f"  {acknowledging.as_yaml(entry)}" for entry in entries]
    folder = _own_folder(dir, "\n".join(["Add these to judge_anchor__acknowledgements:", *lines]))

    def edit(db: duckdb.DuckDBPyConnection, state: State) -> str:
        state.acknowledgements += entries
        return "\n".join(["Recorded:", *lines])

    return Told(list(entries), printable("\n".join(_edit(folder, edit))))


def erase(
    output_id: Names, *, reason: str, release: str | None = None, dir: File = ".", **dbt: Any
) -> list[str]:
    """Removes the text of one output, or of several, from all that the project stores. Gives what
    became of it. In a folder an id may be as the user's file has it, within a `release`."""
    from judge_anchor._judges.workspace import erase_from_journals

    ids = several(output_id)
    if not (ids and all(map(str.strip, (*ids, reason)))):
        raise BadInput("erase needs an id and a reason, and neither may be blank.")
    said = []
    if folder := not dbt.get("target") and find_folder(path_of(dir)):
        with turn(), up_to_date(folder):
            said = erasing.erase(folder, ids, release, reason)
    elif release:
        raise BadInput("In a dbt project an output has one id. Give that, and leave out --release.")
    with opened(dir, **dbt) as project:
        for one in () if folder else ids:
            log = project.operation("erase_output", output_id=one, reason=reason).log
            said += [line.removeprefix(OURS) for line in log if line.startswith(OURS)]
        said += erase_from_journals(project)
    refresh_report(dir)
    return said


def export(
    folder: File, *, skip_tampered: bool = False, dir: File = ".", **dbt: Any
) -> tuple[Manifest, list[str]]:
    """Saves the ledgers to a new folder. Gives its manifest, and why any set was left out."""
    with opened(dir, **dbt) as project:
        return exporting.export(project, path_of(folder), skip_tampered)


def restore(
    folder: File, *, repair: bool = False, dir: File = ".", listener: Listener = SILENT, **dbt: Any
) -> tuple[list[restoring.RestoredSet], int]:
    """Loads an export. Gives what became of each set, and how many rows were added. Where `dir` is
    no dbt project, it becomes a folder of `run`."""
    from judge_anchor._judges.workspace import erase_from_journals

    with turn():
        sets, added_count = restoring.restore_into(
            path_of(folder), path_of(dir), repair, **dbt_options(**dbt)
        )
    with opened(dir, **dbt) as project:
        for warning in erase_from_journals(project):
            listener.say(warning)
    refresh_report(dir)
    if added_count and not find_folder(path_of(dir)):
        listener.say("Run dbt run to rebuild the marts.")
    return sets, added_count


def _own_folder(dir: File, otherwise: str) -> Folder:
    if folder := find_folder(path_of(dir)):
        return folder
    raise BadInput(f"{dir} is no folder that judge-anchor run made. {otherwise}")


def _edit(folder: Folder, edit: Edit) -> list[str]:
    """Gives what was said of it."""
    with turn(), up_to_date(folder):
        notes = answer(folder, Delivery({}), None, marts=(), edit=edit).notes
    return [note for note in notes if not note.startswith("Building ")]
