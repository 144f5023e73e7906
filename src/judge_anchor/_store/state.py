"""What a folder remembers between runs, apart from its rows and its settings."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from judge_anchor._package import FORMAT_VERSION

# An entry of one of the package's list settings. The package checks its keys.
Entry = dict[str, Any]


@dataclass
class State:
    """Saved as YAML under these names, so a name never changes."""

    format_version: int = FORMAT_VERSION
    # The fingerprint of the release that last built the folder.
    package: str | None = None
    is_demo: bool = False
    # Why the marts could not be built after an upgrade, a restore or an erasure.
    refusal: str | None = None

    # The earliest day that the stored rows have ever held.
    first_day: dt.date | None = None
    has_preferences: bool = False
    # In the order of their first loading.
    loaded_releases: list[str] = field(default_factory=list)
    last_loaded: str | None = None
    # Today's name for each former one.
    renamed_releases: dict[str, str] = field(default_factory=dict)

    # The user's names for our columns: those of the config by input, and those of --column.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    result_columns: dict[str, Sequence[str]] = field(default_factory=dict)
    # The column of scores that was stored as the rubric `overall`.
    overall_column: str | None = None
    # The columns that the stored outputs have gained for judge_anchor__attributes.
    attributes: list[str] = field(default_factory=list)

    # The entries that we added to the rubrics, and what tools and options said of each rubric.
    added_rubrics: list[Entry] = field(default_factory=list)
    tool_rubrics: dict[str, Entry] = field(default_factory=dict)
    # What --scale and --pass-at said.
    scales: list[Entry] = field(default_factory=list)
    directions: dict[str, bool] = field(default_factory=dict)

    # Whether the user's config has anchor_sets, and trust_source_from. If not, we choose them.
    declares_sets: bool = False
    declares_trust: bool = False
    # Whether a file had text that was not read, and the sets that were frozen anew once it was.
    lacks_text: bool = False
    frozen_with_text: list[str] = field(default_factory=list)
    # Entries of the settings of these names, which outlast a new config.
    superseded_sets: list[Entry] = field(default_factory=list)
    acknowledgements: list[Entry] = field(default_factory=list)
    randomised_releases: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, saved: dict[str, Any]) -> Self:
        """From what any release saved."""
        state = cls(**{one.name: saved[one.name] for one in fields(cls) if one.name in saved})
        if state.first_day and "overall_column" not in saved:
            # Format 1 read one column of scores.
            state.overall_column = state.columns.get("scores", {}).get("score", "score")
        return state

    def saved(self) -> dict[str, Any]:
        kept = {name: value for name, value in asdict(self).items() if value}
        return kept | {"overall_column": self.overall_column}

    @property
    def has_rows(self) -> bool:
        return bool(self.first_day or self.has_preferences)

    def rename_releases(self, names: Mapping[str, str]) -> None:
        """`names` has the new name of each old one."""

        def renamed(name: str) -> str:
            return names.get(name, name)

        self.loaded_releases = list(map(renamed, self.loaded_releases))
        self.randomised_releases = list(map(renamed, self.randomised_releases))
        self.last_loaded = self.last_loaded and renamed(self.last_loaded)
        self.acknowledgements = [
            entry | {"release": renamed(entry["release"])} if "release" in entry else entry
            for entry in self.acknowledgements
        ]
        earlier = {was: renamed(now) for was, now in self.renamed_releases.items()}
        self.renamed_releases = earlier | dict(names)

    def forget_release(self, name: str) -> None:
        self.randomised_releases = [one for one in self.randomised_releases if one != name]
        self.acknowledgements = [e for e in self.acknowledgements if e.get("release") != name]

    def without_own_entries(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings less what each run adds to them from here, which may name a release."""
        return settings | {
            name: [entry for entry in settings[name] if entry not in getattr(self, name)]
            for name in ("acknowledgements", "randomised_releases")
            if isinstance(settings.get(name), list)
        }

    def add_missing(self, other: Self) -> None:
        """Takes what only `other` remembers, as when an export joins a folder."""
        # A release that only `other` has takes its place among the rest.
        order = list(dict.fromkeys(other.loaded_releases + self.loaded_releases))
        if order and order[-1] not in self.loaded_releases:
            self.last_loaded = None
        self.loaded_releases = order
        for name in (one.name for one in fields(self)):
            own, theirs = getattr(self, name), getattr(other, name)
            if isinstance(own, dict):
                setattr(self, name, theirs | own)
            elif isinstance(own, list):
                setattr(self, name, own + [entry for entry in theirs if entry not in own])
            else:
                setattr(self, name, own or theirs)
