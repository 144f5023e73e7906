"""The three inputs, and how a file's columns are matched to theirs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from judge_anchor.errors import BadInput

TIMES = ("created_at", "scored_at", "loaded_at")
NUMBERS = ("score", "sample_probability")
TEXTS = ("input_text", "output_text", "judge_context")


@dataclass(frozen=True)
class Input:
    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    # With output_id, these columns say which rows of two files are the same row.
    key: tuple[str, ...] = ()
    time: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional


OUTPUTS = Input(
    "outputs", ("output_id", "created_at"), ("segment", "app", *TEXTS), time="created_at"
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
    ),
    key=("rubric", "scored_at", "judge_version", "role", "run_id"),
    time="scored_at",
)
LABELS = Input(
    "human_labels", ("output_id", "score"), ("rubric", "labeller"), key=("rubric", "labeller")
)
INPUTS = {kind.name: kind for kind in (OUTPUTS, SCORES, LABELS)}


@dataclass(frozen=True)
class Field:
    """A file's column by position, and the keys that lead into it where it holds JSON."""

    position: int
    keys: tuple[str, ...] = ()


def folded(name: str) -> str:
    """Output ID, outputId and output_id are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_fields(header: Sequence[str], name: str) -> list[Field]:
    """The columns that a name stands for. `metadata.topic` is a key of `metadata`, unless a
    column has that whole name."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        wanted = folded(".".join(parts[:length]))
        if found := [index for index, column in enumerate(header) if folded(column) == wanted]:
            return [Field(index, tuple(parts[length:])) for index in found]
    return []


def match_columns(
    kind: Input, header: Sequence[str], renames: Mapping[str, str]
) -> dict[str, list[Field]]:
    """The fields behind each of the input's columns that the header has."""
    matches = {
        column: find_fields(header, renames.get(column, column)) or find_fields(header, column)
        for column in kind.columns
    }
    return {column: fields for column, fields in matches.items() if fields}


def missing_column(
    kind: Input, column: str, header: Sequence[str], renames: Mapping[str, str]
) -> BadInput:
    found = ", ".join(name[:60] for name in header[:60] if name.strip())
    return BadInput(
        f"There is no column {renames.get(column, column)}. The columns are {found}.\n"
        f"Name the one that holds {column} in a --config file:\n"
        f"  columns:\n    {kind.name}:\n      {column}: <your column>"
    )
