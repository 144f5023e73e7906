"""The functions that give all of a project's marts."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from judge_anchor._demo.folders import DEMO_DIR, prepare
from judge_anchor._engine import scratch
from judge_anchor._engine.folder_build import built
from judge_anchor._engine.opening import DEFAULT_DIR
from judge_anchor._engine.running import counting_as_load, folder_for
from judge_anchor._findings import notes
from judge_anchor._findings.answer import read_answer
from judge_anchor._findings.reading import reading
from judge_anchor._judges.listener import SILENT, Listener
from judge_anchor._read.config import Config
from judge_anchor._read.delivery import Delivery
from judge_anchor._render.columns import columns_text
from judge_anchor._render.report import write_answer
from judge_anchor._render.sheets import LabelSheet
from judge_anchor._results import Comparison, Marts, Printout, Status, Told
from judge_anchor._store.folder import Folder
from judge_anchor._store.intake import Edit
from judge_anchor._wording import paragraph, printable
from judge_anchor.api.arguments import (
    Data,
    File,
    Names,
    config_for,
    delivery_of,
    named,
    opened,
    path_of,
    several,
    sources,
    turn,
)
from judge_anchor.api.choosing import compare
from judge_anchor.api.labelling import label
from judge_anchor.api.reports import report, status


class Results(Marts):
    """The marts as they were, and the answer that they gave. The methods work on the project as it
    is when they are called."""

    def __init__(self, location: Mapping[str, Any], *marts: Any) -> None:
        super().__init__(*marts)
        self.dir: Path = location["dir"]
        self._location = location

    def report(self, output: File | None = None, **options: Any) -> Path:
        return report(output, **self._location, **options)

    def compare(self, release: Any = None, **options: Any) -> Comparison:
        return compare(release, **self._location, **options)

    def label(self, output: File, count: int | None = None, **options: Any) -> LabelSheet:
        return label(output, count=count, **options, **self._location)

    def status(self, strict: bool = False) -> Status:
        return status(strict=strict, **self._location)


def run(
    *results: Data,
    outputs: Data | None = None,
    scores: Data | None = None,
    labels: Data | None = None,
    preferences: Data | None = None,
    release: str | None = None,
    judge_version: str | None = None,
    columns: Mapping[str, Names] | None = None,
    config: File | Mapping[str, Any] | None = None,
    dir: File = DEFAULT_DIR,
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
    randomised: bool = False,
    dry_run: bool = False,
    **watching: Any,
) -> Any:
    """Adds DataFrames or files to the folder `dir`, builds its marts and writes its report.

    `results` hold outputs and scores together. `columns` gives your name for each of ours, and for
    `score` may give several, each of which is a rubric. `tool` is the command's --from.
    It gives Results. A `dry_run` stores nothing, and gives a Told: what each column is taken as.

    As `demo` does, it also takes a `listener`; `on_answer`, which is called with a Printout before
    the report is drawn; and `marts`, the names of those to keep in the Results, by default all."""
    given = {"results": results, "outputs": outputs, "scores": scores, "human_labels": labels}
    given["preferences"] = preferences
    files = "" if dry_run else named(list(given.values()))
    with turn(), counting_as_load(path_of(dir), files):
        delivery = delivery_of(
            {name: sources(data, name.replace("_", " ")) for name, data in given.items()},
            release=release,
            judge_version=judge_version,
            columns=columns,
            tool=tool,
            encoding=encoding,
            date_format=date_format,
            replace=replace,
            overwrite=overwrite,
            lower_is_better=lower_is_better,
            higher_is_better=higher_is_better,
            units=units,
            scales=scales,
            pass_at=pass_at,
            decimal_mark=decimal_mark,
        )
        delivery.is_randomised = randomised
        folder = folder_for(path_of(dir), delivery)
        if dry_run:
            return _dry_run(folder, delivery, config)
        settings = config_for(config, folder.path)
    return answer(folder, delivery, settings, **watching)


def _dry_run(folder: Folder, delivery: Delivery, config: File | Mapping[str, Any] | None) -> Told:
    delivery.is_dry_run = True
    start = folder if folder.warehouse.exists() else None
    with scratch.loaded(delivery, lambda path: config_for(config, path), start) as (_, intake):
        found = intake.loaded
    remarks = [*map(paragraph, found.warnings + found.notes), "Nothing was stored."]
    text = "\n\n".join([columns_text(found.columns), "\n".join(remarks)])
    return Told([account._asdict() for account in found.columns], printable(text))


def demo(
    scenario: str = "split", *, dir: File = DEMO_DIR, dbt: bool = False, **watching: Any
) -> Results:
    """Builds a made-up example in `dir`, which each demo starts afresh. With `dbt`, it is built
    through dbt and the Python models."""
    with turn():
        return answer(*prepare(path_of(dir), scenario, dbt), **watching)


def open(dir: File = ".", **dbt: Any) -> Results:
    """The marts of a `run` folder, or of any dbt project with the package, as last built.

    Here and below, `profiles_dir`, `target` and `vars` are as for dbt."""
    if dbt.get("profiles_dir"):
        dbt["profiles_dir"] = path_of(dbt["profiles_dir"]).resolve()
    with opened(dir, **dbt) as project, reading(project) as reader:
        found = read_answer(reader)
        location = dbt | {"dir": project.shown_as.resolve()}
        return Results(location, reader.warehouse, project.marts(), found, Printout.of(found))


def answer(
    folder: Folder,
    delivery: Delivery,
    config: Config | None,
    listener: Listener = SILENT,
    on_answer: Callable[[Printout], None] = lambda printout: None,
    marts: Names | None = None,
    edit: Edit | None = None,
) -> Results:
    """Loads the files, builds the marts and writes the report."""
    said: list[str] = []

    def say(message: str) -> None:
        said.append(message)
        listener.say(message)

    def progress(done: int, total: int) -> None:
        listener.progress("Building", done, total)

    with (
        turn(),
        built(folder, delivery, config, say, progress, edit) as (project, assumed),
        reading(project) as reader,
    ):
        found = read_answer(reader)
        found = dataclasses.replace(
            found,
            notes=[*assumed, *notes.warnings(reader.warehouse)],
            next_step=notes.next_step(found, reader.advice, folder.state.is_demo),
        )
        printout = Printout.of(found, folder.report)
        on_answer(printout)
        write_answer(folder.report, reader, found)
        kept = [name for name in project.marts() if marts is None or name in several(marts)]
        return Results({"dir": project.dir}, reader.warehouse, kept, found, printout, said)
