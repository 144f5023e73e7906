"""The functions that say what the marts hold."""

from __future__ import annotations

import contextlib
import datetime as dt
from pathlib import Path
from typing import Any

from judge_anchor._engine.opening import find_folder
from judge_anchor._engine.running import check_storing
from judge_anchor._findings.alarms import read_drift
from judge_anchor._findings.reading import Selection, reading
from judge_anchor._render.report import DEFAULT_FILES, render_report, write_report
from judge_anchor._render.status import status_text
from judge_anchor._results import Status
from judge_anchor.api.arguments import (
    File,
    Names,
    opened,
    path_of,
    several,
)
from judge_anchor.errors import BadInput


def report(output: File | None = None, *, format: str = "html", **options: Any) -> Path:
    """Writes what `report_text` gives, and gives its path: by default report.html or report.md."""
    text = report_text(format=format, **options)
    path = path_of(output or DEFAULT_FILES[format])
    write_report(path, text)
    return path


def report_text(
    *,
    format: str = "html",
    include_text: bool = False,
    period: str | dt.date | None = None,
    since: str | dt.date | None = None,
    app: Names = (),
    anchor_set: Names = (),
    rubric: Names = (),
    dir: File = ".",
    **dbt: Any,
) -> str:
    """The results as one page of HTML, or their gist as markdown. With `since`, it is a review of
    what has happened from that day on."""
    days = _day("period", period), _day("since", since)
    names = {"app": several(app), "anchor_set": several(anchor_set), "rubric": several(rubric)}
    with opened(dir, **dbt) as project, reading(project, Selection(names, *days)) as reader:
        return render_report(reader, format, include_text)


def _day(name: str, given: str | dt.date | None) -> dt.date | None:
    try:
        return dt.datetime.fromisoformat(str(given)).date() if given else None
    except ValueError:
        raise BadInput(f"{name} is {given!r}. Give its first day, as 2026-05-01.") from None


def status(dir: File = ".", *, strict: bool = False, notify: bool = False, **dbt: Any) -> Status:
    """Who drifted, and whether a live release has lost, as of the last build.
    With `notify`, each new alarm is posted once to the
    webhook in JUDGE_ANCHOR_WEBHOOK."""
    from judge_anchor import _notify

    address = _notify.webhook() if notify else None
    with opened(dir, **dbt) as project, reading(project) as reader:
        if address:
            check_storing(project)
        drift = read_drift(reader)
        text = status_text(drift)
        if address:
            text += f"\n\nPosted {_notify.notify(reader, drift, address)} new alarm(s)."
    return Status(drift.verdicts, drift.is_tripped(strict), text, drift.release_rows)


def refresh_report(dir: File) -> None:
    """A folder of `run` keeps its report current. If it cannot, the next run says why."""
    if folder := find_folder(path_of(dir)):
        with contextlib.suppress(BadInput):
            report(folder.report, dir=folder.path)
