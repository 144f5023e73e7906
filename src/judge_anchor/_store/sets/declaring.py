"""The setting anchor_sets, from the user's config, the automatic sets and the pins."""

from typing import Any

import duckdb

from judge_anchor._read.config import Config, entries
from judge_anchor._store.sets import automatic_sets
from judge_anchor._store.state import State

Settings = dict[str, Any]


def with_config(before: Settings, config: Config, state: State) -> Settings:
    """A config replaces the settings. Anchor sets outlast one that names none, and keep pins."""
    state.columns = config.renames
    state.declares_trust = "trust_source_from" in config.settings
    known = before.get("anchor_sets") or []
    sets = config.settings.get("anchor_sets") or known
    if config.settings.get("anchor_sets"):
        state.declares_sets = True
    if sets == entries(sets):
        for name in state.frozen_with_text:
            sets = [automatic_sets.with_text(e) if e.get("name") == name else e for e in sets]
        pins = {str(entry.get("name")): entry.get("digest") for entry in entries(known)}
        sets = [pinned(entry, pins) for entry in sets]
    return config.settings | {"anchor_sets": sets}


def freeze_with_text(db: duckdb.DuckDBPyConnection, settings: Settings, state: State) -> list[str]:
    """Keeps the promise to a user who was told that the text columns could still be named."""
    sets = settings["anchor_sets"]
    if sets != entries(sets) or not (names := automatic_sets.lacking_text(db, sets)):
        return []
    settings["anchor_sets"] = [
        automatic_sets.with_text(e) if e.get("name") in names else e for e in sets
    ]
    state.frozen_with_text += names
    return [f"{name} had no text, and was frozen anew as {name}_with_text." for name in names]


def add_automatic(db: duckdb.DuckDBPyConnection, settings: Settings) -> list[Settings]:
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
