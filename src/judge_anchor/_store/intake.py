"""What a run does before it builds: load the files, and settle the settings and anchor sets."""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any

import duckdb

from judge_anchor._read.config import Config, entries
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.inputs import IGNORE, LABELS, OUTPUTS, RESULTS
from judge_anchor._read.layout import Memory
from judge_anchor._store import migrations, schema
from judge_anchor._store.editing import erasure
from judge_anchor._store.folder import Folder
from judge_anchor._store.loading import attributes, preferences, randomised, rubrics
from judge_anchor._store.loading.files import Loaded, Say, load
from judge_anchor._store.sets import declaring, superseding
from judge_anchor._store.state import State

Settings = dict[str, Any]
Edit = Callable[[duckdb.DuckDBPyConnection, State], str]


@dataclasses.dataclass
class Intake:
    """`state` is the folder's once the build has succeeded. `guess` holds the automatic sets of
    periods, which the build may find too small."""

    settings: Settings
    state: State
    guess: list[Settings]
    loaded: Loaded


def take_in(
    folder: Folder, delivery: Delivery, config: Config | None, say: Say, edit: Edit | None = None
) -> Intake:
    """`edit` changes the stored rows or the state before any file is loaded, and says how."""
    state = dataclasses.replace(copy.deepcopy(folder.state), refusal=None)
    settings = state.without_own_entries(folder.read_settings())
    if config:
        settings = declaring.with_config(settings, config, state)
    settings["anchor_sets"] = settings.get("anchor_sets") or []
    is_choosing = not (state.declares_sets and settings["anchor_sets"])

    with schema.connect(folder.warehouse) as db:
        db.begin()
        if folder.is_outdated:
            migrations.upgrade(db)
        schema.create_tables(db)
        first_load_id = 0 if folder.is_outdated else schema.next_load_id(db)
        superseding.note_anchors(db)
        if edit:
            say(edit(db, state))
        loaded = _load(db, delivery, settings, state, say)
        erasure.list_returned(db)
        has_erased_text = erasure.blank_erased(db, score_labels(settings), state.attributes)
        for name in superseding.supersede(state, superseding.stale_sets(db, first_load_id)):
            say(f"The anchor set {name} is retired: it holds outputs as they were before.")
        superseding.follow(settings, state)
        _settle_rubrics(db, delivery, loaded, settings, state)
        _settle_rows(db, loaded, settings, state)
        randomised.settle(delivery, config, loaded.releases, settings, state)
        if state.lacks_text:
            loaded.notes += declaring.freeze_with_text(db, settings, state)
        state.lacks_text |= loaded.lacks_text
        guess = declaring.add_automatic(db, settings) if is_choosing else []
        db.commit()
    if has_erased_text:
        schema.rewrite(folder.warehouse)
    return Intake(settings, state, guess, loaded)


def _load(
    db: duckdb.DuckDBPyConnection, delivery: Delivery, settings: Settings, state: State, say: Say
) -> Loaded:
    named = attributes.declared(settings)
    declared = rubrics.remembered(state) + entries(settings.get("rubrics"))
    memory = Memory(declared, state.result_columns, state.overall_column, named)
    loaded = load(db, dataclasses.replace(delivery, renames=state.columns), say, memory)
    state.attributes = sorted({*state.attributes, *named})
    state.overall_column = memory.overall_column
    # A label sheet's columns say nothing of the results'.
    if not delivery.files.get(LABELS.name) or delivery.files.get(RESULTS.name):
        chosen = {column: list(names) for column, names in delivery.columns.items()}
        if ignored := {*memory.columns.get(IGNORE, []), *chosen.get(IGNORE, [])}:
            chosen[IGNORE] = sorted(ignored)
        state.result_columns = {**memory.columns, **chosen}
    return loaded


def _settle_rows(
    db: duckdb.DuckDBPyConnection, loaded: Loaded, settings: Settings, state: State
) -> None:
    """The settings and the state that follow from what is now stored."""
    if acknowledged := state.acknowledgements:
        own = [e for e in entries(settings.get("acknowledgements")) if e not in acknowledged]
        settings["acknowledgements"] = own + [dict(entry) for entry in acknowledged]
    if schema.count(db, f"select count(*) from {preferences.TABLE}"):
        settings["preferences"], state.has_preferences = preferences.TABLE, True
    state.loaded_releases = _by_loading(db, state.loaded_releases, loaded.releases)
    if loaded.releases:
        state.last_loaded = loaded.releases[-1]
    if "case_id" in state.result_columns:
        settings.setdefault("trust_case_ids", True)
    # The store forgets nothing by itself, so a day that shrank or vanished was corrected.
    state.first_day = min(filter(None, [state.first_day, schema.first_day(db)]), default=None)
    if state.first_day and not state.declares_trust:
        settings["trust_source_from"] = str(state.first_day)


def _settle_rubrics(
    db: duckdb.DuckDBPyConnection,
    delivery: Delivery,
    loaded: Loaded,
    settings: Settings,
    state: State,
) -> None:
    stored = schema.rubrics(db)
    stated = rubrics.directions(delivery, stored)
    from_tools = loaded.rubrics | rubrics.measures(delivery, stored)
    setting = rubrics.with_scales(settings.get("rubrics"), state.scales, delivery, stored)
    setting = rubrics.settle(setting, state, from_tools, stated, stored)
    if setting or "rubrics" in settings:
        settings["rubrics"] = setting


def _by_loading(db: duckdb.DuckDBPyConnection, earlier: list[str], new: list[str]) -> list[str]:
    """The stored releases, in the order in which they were first loaded. Those from before the
    folder kept that order go by their times."""
    rows = db.execute(f"""
        select release from {schema.table(OUTPUTS)} where release is not null and replay_of is null
        group by release order by min(created_at), release
    """).fetchall()
    places = {name: place for place, name in enumerate(dict.fromkeys(earlier + new))}
    return sorted((name for (name,) in rows), key=lambda name: places.get(name, -1))


def score_labels(settings: Settings) -> list[str]:
    scales = [entry.get("labels") for entry in entries(settings.get("rubrics"))]
    return [str(label) for labels in scales if isinstance(labels, dict) for label in labels]
