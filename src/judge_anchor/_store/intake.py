"""What a run does before it builds: load the files, and settle the settings and anchor sets."""

import dataclasses
from collections.abc import Callable
from typing import Any

import duckdb

from judge_anchor._read.config import Config, entries
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.inputs import IGNORE, LABELS, OUTPUTS, RESULTS, SCORES
from judge_anchor._read.layout import Memory
from judge_anchor._store import schema
from judge_anchor._store.editing import erasure
from judge_anchor._store.folder import Folder
from judge_anchor._store.loading import attributes, preferences, rubrics
from judge_anchor._store.loading.files import Loaded, Say, load
from judge_anchor._store.sets import automatic_sets, superseding

Settings = dict[str, Any]
Edit = Callable[[duckdb.DuckDBPyConnection, Settings], str]


@dataclasses.dataclass
class Intake:
    """`state` is the folder's once the build has succeeded. `guess` holds the automatic sets of
    periods, which the build may find too small."""

    settings: Settings
    state: Settings
    guess: list[Settings]
    loaded: Loaded


def take_in(
    folder: Folder, delivery: Delivery, config: Config | None, say: Say, edit: Edit | None = None
) -> Intake:
    """`edit` changes the stored rows or the state before any file is loaded, and says how."""
    state = {name: value for name, value in folder.state.items() if name != "refusal"}
    settings = (
        _with_config(folder.read_settings(), config, state) if config else folder.read_settings()
    )
    settings["anchor_sets"] = settings.get("anchor_sets") or []
    is_choosing = not (state.get("declares_sets") and settings["anchor_sets"])

    with schema.connect(folder.warehouse) as db:
        db.begin()
        schema.create_tables(db)
        superseding.note_anchors(db)
        if edit:
            say(edit(db, state))
        loaded = _load(db, folder, delivery, settings, state, say)
        for name in superseding.supersede(state, superseding.stale_sets(db)):
            say(f"The anchor set {name} is retired: it holds outputs as they were before.")
        superseding.follow(settings, state)
        if acknowledged := state.get("acknowledgements"):
            own = [e for e in entries(settings.get("acknowledgements")) if e not in acknowledged]
            settings["acknowledgements"] = own + [dict(entry) for entry in acknowledged]
        if schema.count(db, f"select count(*) from {preferences.TABLE}"):
            settings["preferences"], state["has_preferences"] = preferences.TABLE, True
        _settle_rubrics(db, delivery, loaded, settings, state)
        state["loaded_releases"] = _by_loading(
            db, state.get("loaded_releases", []), loaded.releases
        )
        if loaded.releases:
            state["last_loaded"] = loaded.releases[-1]
        if "case_id" in state.get("result_columns", {}):
            settings.setdefault("trust_case_ids", True)
        # The store forgets nothing by itself, so a day that shrank or vanished was corrected.
        first_days = filter(None, [state.get("first_day"), schema.first_day(db)])
        if first_day := min(first_days, default=None):
            state["first_day"] = first_day
            if not state.get("declares_trust"):
                settings["trust_source_from"] = str(first_day)
        if state.get("lacks_text"):
            loaded.notes += _freeze_with_text(db, settings, state)
        if loaded.lacks_text:
            state["lacks_text"] = True
        guess = _choose(db, settings) if is_choosing else []
        db.commit()
    return Intake(settings, state, guess, loaded)


def _load(
    db: duckdb.DuckDBPyConnection,
    folder: Folder,
    delivery: Delivery,
    settings: Settings,
    state: Settings,
    say: Say,
) -> Loaded:
    overall_column = state.get("overall_column")
    if "overall_column" not in state and "first_day" in state:
        overall_column = folder.state.get("columns", {}).get(SCORES.name, {}).get("score", "score")
    named = attributes.declared(settings)
    memory = Memory(
        entries(settings.get("rubrics")), state.get("result_columns", {}), overall_column, named
    )
    loaded = load(db, dataclasses.replace(delivery, renames=state.get("columns", {})), say, memory)
    if named:
        kept = sorted({*state.get("attributes", []), *named})
        state["attributes"] = folder.state["attributes"] = kept
    erasure.blank_erased(db, score_labels(settings), state.get("attributes", []))
    state["overall_column"] = memory.overall_column
    # A label sheet's columns say nothing of the results'.
    if not delivery.files.get(LABELS.name) or delivery.files.get(RESULTS.name):
        chosen = {column: list(names) for column, names in delivery.columns.items()}
        if ignored := {*memory.columns.get(IGNORE, []), *chosen.get(IGNORE, [])}:
            chosen[IGNORE] = sorted(ignored)
        state["result_columns"] = {**memory.columns, **chosen}
    return loaded


def _settle_rubrics(
    db: duckdb.DuckDBPyConnection,
    delivery: Delivery,
    loaded: Loaded,
    settings: Settings,
    state: Settings,
) -> None:
    stored = schema.rubrics(db)
    stated = rubrics.directions(delivery, stored)
    from_tools = loaded.rubrics | rubrics.measures(delivery, stored)
    setting = rubrics.with_scales(
        settings.get("rubrics"), state.setdefault("scales", []), delivery, stored
    )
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
            sets = [automatic_sets.with_text(e) if e.get("name") == name else e for e in sets]
        pins = {str(entry.get("name")): entry.get("digest") for entry in entries(known)}
        sets = [pinned(entry, pins) for entry in sets]
    return config.settings | {"anchor_sets": sets}


def _freeze_with_text(
    db: duckdb.DuckDBPyConnection, settings: Settings, state: Settings
) -> list[str]:
    """Keeps the promise to a user who was told that the text columns could still be named."""
    sets = settings["anchor_sets"]
    if sets != entries(sets) or not (names := automatic_sets.lacking_text(db, sets)):
        return []
    settings["anchor_sets"] = [
        automatic_sets.with_text(e) if e.get("name") in names else e for e in sets
    ]
    state["frozen_with_text"] = state.get("frozen_with_text", []) + names
    return [f"{name} had no text, and was frozen anew as {name}_with_text." for name in names]


def _choose(db: duckdb.DuckDBPyConnection, settings: Settings) -> list[Settings]:
    """Adds the automatic sets that are missing. Gives those of periods, which are a guess."""
    kept = entries(settings["anchor_sets"])
    query = automatic_sets.first_periods(automatic_sets.ANSWERED_OUTPUTS, settings.get("period"))
    guess = automatic_sets.choose(db.execute(query).fetchall(), kept)
    if added := automatic_sets.for_releases(db, kept) + guess:
        settings["anchor_sets"] = kept + added
    return guess


def pinned(entry: Settings, digests: dict[str, Any]) -> Settings:
    digest = entry.get("digest") or digests.get(str(entry.get("name")))
    return entry | {"digest": digest} if digest else entry
