"""The columns that judge_anchor__attributes names, as columns of the stored outputs."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import duckdb

from judge_anchor._read.formats.queries import json_pointer
from judge_anchor._read.inputs import OUTPUTS
from judge_anchor._store import schema
from judge_anchor.errors import BadInput


def declared(settings: dict[str, Any]) -> list[str]:
    """Those that the store does not hold anyway. The package refuses a setting that is no list."""
    setting = settings.get("attributes")
    names = [str(name).strip().lower() for name in setting] if isinstance(setting, list) else []
    for name in names:
        if name in (*OUTPUTS.derived, "source_file", "load_id") or not re.fullmatch(
            r"[\w .-]+", name
        ):
            raise BadInput(
                f"judge_anchor__attributes names {name!r}, which a run folder cannot keep. Rename "
                "the column in your file, with letters, digits and _."
            )
    return [name for name in dict.fromkeys(names) if name not in OUTPUTS.columns]


def add_columns(db: duckdb.DuckDBPyConnection, names: Sequence[str]) -> None:
    for name in names:
        db.execute(f'alter table {schema.table(OUTPUTS)} add column if not exists "{name}" text')


def fill(db: duckdb.DuckDBPyConnection, names: Sequence[str], load_id: int) -> Iterator[str]:
    """Yields a warning for each that no output has."""
    outputs = schema.table(OUTPUTS)
    for name in names:
        db.execute(f"""
            update {outputs} set "{name}" = attribute_values ->> {json_pointer([name])}
            where load_id = {load_id} and attribute_values is not null
        """)
        if not schema.count(db, f'select count("{name}") from {outputs}'):
            yield (
                f"Warning: no stored output has the attribute {name}. Give the outputs' files "
                "again, with a column of that name."
            )
