"""One run: load the files, settle the settings, build the package and pin what it froze."""

import contextlib
import dataclasses
import datetime as dt
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import duckdb

from judge_anchor.errors import BadInput
from judge_anchor.files import anchors, attributes, erasure, freshness, store
from judge_anchor.files.config import Config, entries
from judge_anchor.files.delivery import Delivery
from judge_anchor.files.folder import FORMAT_VERSION, Folder
from judge_anchor.files.inputs import RESULTS, SCORES
from judge_anchor.files.layouts import Memory
from judge_anchor.files.loading import Loaded, Say, load
from judge_anchor.project import Project

SMALL_ROWS = 200_000

Settings = dict[str, Any]
# Gets how many models are built, and of how many.
Progress = Callable[[int, int], None]


@contextlib.contextmanager
def built(
    folder: Folder, delivery: Delivery, config: Config | None, say: Say, progress: Progress
) -> Iterator[tuple[Project, list[str]]]:
    """The folder's project, up to date, and what had to be assumed. A file that is refused leaves
    the folder as it was, and a build that fails leaves the settings as they were."""
    before = folder.read_settings()
    state = dict(folder.state)
    settings = _with_config(before, config, state) if config else dict(before)
    settings["anchor_sets"] = settings.get("anchor_sets") or []
    is_choosing = not (state.get("declares_sets") and settings["anchor_sets"])
    is_untouched = freshness.is_untouched(folder)

    with folder.on_trial(), store.connect(folder.warehouse) as db:
        loaded = _load(db, folder, delivery, settings, state, say)
        # The store forgets nothing by itself, so a day that shrank or vanished was corrected.
        first_days = filter(None, [state.get("first_day"), store.first_day(db)])
        if first_day := min(first_days, default=None):
            state["first_day"] = folder.state["first_day"] = first_day
            if not state.get("declares_trust"):
                settings["trust_source_from"] = str(first_day)
        if state.get("lacks_text"):
            loaded.notes += _freeze_with_text(db, settings, state)
        if loaded.lacks_text:
            state["lacks_text"] = folder.state["lacks_text"] = True
        guess = _choose(db, settings) if is_choosing else []
        rows = freshness.stored_rows(db)
        db.commit()
    folder.create()
    folder.write_macros(_labels(settings))
    folder.install_package()
    now = dt.datetime.now(dt.UTC)

    with Project(folder.path, folder.path, is_own=True) as project:
        if is_untouched and freshness.is_built(folder, rows, settings, now):
            say(f"Nothing has changed since the marts in {folder.path} were built this hour.")
        else:
            say(f"Building the marts in {folder.path}.")
            try:
                _build_and_pin(project, folder, settings, guess, _threads(rows), progress)
            except BaseException as error:
                folder.write_settings(before)
                if not isinstance(error, BadInput):
                    raise
                lines = [*loaded.warnings, error.message, *loaded.notes]
                raise BadInput("\n".join(lines)) from None
        folder.state = state | {"format_version": FORMAT_VERSION}
        folder.save_state()
        yield project, loaded.warnings + loaded.notes
    freshness.remember(folder, rows, settings, now)


def upgrade(folder: Folder) -> None:
    """Brings the folder of an earlier release up to this one, with its settings as they are. Each
    step can be repeated, and the format changes last."""
    labels = _labels(folder.read_settings())
    if has_warehouse := folder.warehouse.exists():
        with store.connect(folder.warehouse) as db:
            store.create_tables(db)
    folder.create()
    folder.write_macros(labels)
    folder.install_package()
    if has_warehouse:
        # Where the last run was refused this one is too, and the ledgers can still be exported.
        with (
            contextlib.suppress(BadInput),
            Project(folder.path, folder.path, is_own=True) as project,
        ):
            project.build()
    folder.state["format_version"] = FORMAT_VERSION
    folder.save_state()


def _load(
    db: duckdb.DuckDBPyConnection,
    folder: Folder,
    delivery: Delivery,
    settings: Settings,
    state: Settings,
    say: Say,
) -> Loaded:
    """What is learnt of the stored rows goes to the folder's own state too, which is saved with
    them even if the build fails."""
    overall_column = state.get("overall_column")
    if "overall_column" not in state and "first_day" in state:
        overall_column = folder.state.get("columns", {}).get(SCORES.name, {}).get("score", "score")
    declared = [str(entry.get("name")) for entry in entries(settings.get("rubrics"))]
    named = attributes.declared(settings)
    memory = Memory(declared, state.get("result_columns", {}), overall_column, named)
    loaded = load(db, dataclasses.replace(delivery, renames=state.get("columns", {})), say, memory)
    if named:
        kept = sorted({*state.get("attributes", []), *named})
        state["attributes"] = folder.state["attributes"] = kept
    erasure.blank_erased(db, _labels(settings), state.get("attributes", []))
    state["overall_column"] = folder.state["overall_column"] = memory.overall_column
    if delivery.files.get(RESULTS.name):
        chosen = {column: list(names) for column, names in delivery.columns.items()}
        state["result_columns"] = {**memory.columns, **chosen}
    return loaded


def _labels(settings: Settings) -> list[str]:
    scales = [entry.get("labels") for entry in entries(settings.get("rubrics"))]
    return [str(label) for labels in scales if isinstance(labels, dict) for label in labels]


def _with_config(before: Settings, config: Config, state: Settings) -> Settings:
    """A config replaces the settings. Anchor sets outlast one that names none, and keep pins."""
    state["columns"] = config.renames
    state["declares_trust"] = "trust_source_from" in config.settings
    known = before.get("anchor_sets") or []
    sets = config.settings.get("anchor_sets") or known
    if config.settings.get("anchor_sets"):
        state["declares_sets"] = True
    if sets == entries(sets):
        for name in state.get("frozen_with_text", []):
            sets = [anchors.with_text(e) if e.get("name") == name else e for e in sets]
        pins = {str(entry.get("name")): entry.get("digest") for entry in entries(known)}
        sets = [_pinned(entry, pins) for entry in sets]
    return config.settings | {"anchor_sets": sets}


def _freeze_with_text(
    db: duckdb.DuckDBPyConnection, settings: Settings, state: Settings
) -> list[str]:
    """Keeps the promise to a user who was told that the text columns could still be named."""
    sets = settings["anchor_sets"]
    if sets != entries(sets) or not (names := anchors.lacking_text(db, sets)):
        return []
    settings["anchor_sets"] = [anchors.with_text(e) if e.get("name") in names else e for e in sets]
    state["frozen_with_text"] = state.get("frozen_with_text", []) + names
    return [f"{name} had no text, and was frozen anew as {name}_with_text." for name in names]


def _choose(db: duckdb.DuckDBPyConnection, settings: Settings) -> list[Settings]:
    """Adds the automatic sets that are missing. Gives those of periods, which are a guess."""
    kept = entries(settings["anchor_sets"])
    query = anchors.first_periods(anchors.ANSWERED_OUTPUTS, settings.get("period"))
    guess = anchors.choose(db.execute(query).fetchall(), kept)
    if added := anchors.for_releases(db, kept) + guess:
        settings["anchor_sets"] = kept + added
    return guess


def _pinned(entry: Settings, digests: dict[str, Any]) -> Settings:
    digest = entry.get("digest") or digests.get(str(entry.get("name")))
    return entry | {"digest": digest} if digest else entry


def _threads(rows: list[Any]) -> list[str]:
    """On small data, one model's SQL runs while the next is rendered. Large data keeps every core
    busy as it is, and two models at once would need more memory."""
    return ["--threads", "2"] if sum(count for count, _ in rows) < SMALL_ROWS else []


def _build_and_pin(
    project: Project,
    folder: Folder,
    settings: Settings,
    guess: list[Settings],
    options: list[str],
    progress: Progress,
) -> None:
    digests = _build(project, folder, settings, options, progress)
    if unfrozen := [entry for entry in guess if entry["name"] not in digests]:
        kept = [entry for entry in settings["anchor_sets"] if entry not in unfrozen]
        if (better := _choose_again(project, settings, kept)) != unfrozen:
            settings["anchor_sets"] = kept + better
            digests = _build(project, folder, settings, options, progress)
    settings["anchor_sets"] = [_pinned(e, digests) for e in entries(settings["anchor_sets"])]
    folder.write_settings(settings)


def _build(
    project: Project, folder: Folder, settings: Settings, options: list[str], progress: Progress
) -> Settings:
    """Runs the package, and gives the digests of the intact sets."""
    project.close()
    folder.write_settings(settings)
    done = itertools.count(1)

    def advance(event: Any) -> None:
        if event.info.name == "LogModelResult":
            progress(next(done), event.data.total)

    project.invoke("run", "--select", "package:judge_anchor", *options, on_event=advance).check()
    with project.warehouse() as warehouse:
        intact = warehouse.mart("anchor_sets", "where status = 'intact'")
    return {row["anchor_set"]: row["digest"] for row in intact}


def _choose_again(project: Project, settings: Settings, kept: list[Settings]) -> list[Settings]:
    with project.warehouse() as warehouse:
        scored = anchors.SCORED_OUTPUTS.format(
            traffic=warehouse.relation("fct_judge_anchor__score_counts")
        )
        periods = warehouse.query(anchors.first_periods(scored, settings.get("period")))
    return anchors.choose((row.values() for row in periods), kept)
