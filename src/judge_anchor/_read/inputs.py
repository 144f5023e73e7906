"""The three inputs, and how a name finds a file's column."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

TIMES = ("created_at", "scored_at", "loaded_at")
TEXTS = ("input_text", "output_text", "judge_context")
# The column by which a row of a label sheet finds its output and rubric.
SHEET_KEY = "sheet_key"
# What --column also takes on its left: the mark of a failed call, and a column to leave unread.
ERROR = "error"
IGNORE = "ignore"
# --column score:correct=is_correct reads the column is_correct as if it were called correct.
SAME_AS = "score:"


@dataclass(frozen=True)
class Input:
    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    # With output_id, these columns say which rows of two files are the same row.
    key: tuple[str, ...] = ()
    time: str | None = None
    # Columns of the store that no file has.
    derived: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def stored(self) -> tuple[str, ...]:
        return self.columns + self.derived


OUTPUTS = Input(
    "outputs",
    ("output_id", "created_at"),
    ("segment", "app", *TEXTS, "release", "cluster_id", "case_id", "replay_of"),
    time="created_at",
    # An id or a text that may be a test case, where no column says which is.
    derived=("attribute_values", "case_hint"),
)
SCORES = Input(
    "scores",
    ("output_id", "scored_at", "score"),
    (
        "rubric",
        "judge_version",
        "role",
        "run_id",
        "served_model",
        "sample_probability",
        "loaded_at",
        "score_id",
        "explanation",
        "epoch",
    ),
    key=("rubric", "scored_at", "judge_version", "role", "run_id", "epoch"),
    time="scored_at",
)
LABELS = Input(
    "human_labels",
    ("output_id", "score"),
    ("rubric", "labeller", "picked_as"),
    key=("rubric", "labeller", "picked_as"),
    derived=("file_row",),
)
INPUTS = {kind.name: kind for kind in (OUTPUTS, SCORES, LABELS)}
# Pairwise verdicts, which refer to no output.
PREFERENCES = Input(
    "preferences",
    ("case_id", "first_release", "second_release", "winner"),
    ("rubric", "judge_version", "app", "scored_at"),
    key=("app", "rubric", "judge_version", "case_id", "first_release", "second_release"),
)
# A file that holds outputs and scores together.
RESULTS = Input(
    "results", (), tuple(dict.fromkeys(OUTPUTS.columns + SCORES.columns)), derived=OUTPUTS.derived
)


@dataclass(frozen=True)
class Field:
    """A file's column by position, and the keys that lead into it where it holds JSON."""

    position: int
    keys: tuple[str, ...] = ()


@functools.lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """Output ID, outputId and output_id are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


def words_of(name: str) -> str:
    """judgePrompt, Judge-Prompt and judge_prompt are `judge prompt`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().casefold()


def find_fields(header: Sequence[str], name: str) -> list[Field]:
    """The columns that a name stands for. `metadata.topic` is a key of `metadata`, unless a
    column has that whole name."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        wanted = folded(".".join(parts[:length]))
        if found := _positions(tuple(header)).get(wanted):
            return [Field(index, tuple(parts[length:])) for index in found]
    return []


@functools.lru_cache(maxsize=16)
def _positions(header: tuple[str, ...]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index, column in enumerate(header):
        found.setdefault(folded(column), []).append(index)
    return found


def entries_named(entries: Iterable[Mapping[str, Any]], rubric: str) -> list[Mapping[str, Any]]:
    """The entries of the setting `rubrics` that are about one, however its name is spelt."""
    return [entry for entry in entries if folded(str(entry.get("name"))) == folded(rubric)]
