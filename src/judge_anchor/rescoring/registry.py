"""The entries of judge_anchor__judges."""

import datetime as dt
import functools
import hashlib
import json
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from judge_anchor.errors import BadInput
from judge_anchor.rescoring.calls import Anchor
from judge_anchor.rescoring.prompts import Prompt


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()


@dataclass
class Judge:
    version: str
    folder: Path
    live_from: dt.datetime | None = None
    rubrics: list[str] = field(default_factory=list)
    model: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    prompt_file: str | None = None
    system_prompt_file: str | None = None
    function: str | None = None
    base_url: str | None = None
    api_key_env: str = "OPENAI_API_KEY"
    score_field: str = "score"
    score_pattern: str | None = None
    input_price: float | None = None
    output_price: float | None = None
    accepted: str | None = None

    def __post_init__(self) -> None:
        if reserved := self.parameters.keys() & {"model", "messages", "stream"}:
            raise BadInput(f"Remove {min(reserved)} from the parameters of {self.version}.")
        try:
            groups = re.compile(self.score_pattern or "()").groups
        except re.error as error:
            raise BadInput(f"The score_pattern of {self.version} is invalid: {error}.") from error
        if groups != 1:
            raise BadInput(
                f"The score_pattern of {self.version} has {groups} groups. "
                r"Give it one, around the score, as in 'Rating: (\d)'."
            )

    @property
    def is_reachable(self) -> bool:
        return bool(self.function or (self.model and self.prompt_file))

    @property
    def how_to_reach(self) -> str:
        return (
            f"Give {self.version} a model and a prompt_file, or a function, "
            "in judge_anchor__judges."
        )

    @functools.cached_property
    def prompt(self) -> Prompt | None:
        if not self.prompt_file:
            return None
        files = {"system": self.system_prompt_file, "user": self.prompt_file}
        return Prompt({role: self.folder / name for role, name in files.items() if name})

    @property
    def prompt_hash(self) -> str | None:
        return self.prompt.hash if self.prompt else None

    @property
    def request_hash(self) -> str:
        """Changes when an answer already paid for would no longer do."""
        return digest(self.prompt_hash, self.model, self.parameters, self.function)

    @property
    def judge_hash(self) -> str:
        """Changes when anything in the entry that can move a score does."""
        return digest(self.request_hash, self.base_url, self.score_field, self.score_pattern)

    def messages(self, anchor: Anchor) -> list[dict[str, str]]:
        return self.prompt.messages(anchor) if self.prompt else []


class Registry(dict[str, Judge]):
    """Judges by version. One that is not listed reads as an entry with only its name."""

    def __init__(self, entries: list[dict[str, Any]], folder: Path) -> None:
        self._folder = folder
        known = {attribute.name for attribute in fields(Judge)}
        for entry in entries:
            given = {key: entry[key] for key in entry.keys() & known}
            self[entry["version"]] = Judge(folder=folder, **given)

    def __missing__(self, version: str) -> Judge:
        return Judge(version, self._folder)
