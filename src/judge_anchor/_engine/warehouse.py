"""Rows in and out of the target, on any engine."""

import contextlib
import datetime as dt
import functools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from judge_anchor._package import package_dir
from judge_anchor.errors import BadInput

Row = dict[str, Any]

# Trino, Snowflake and BigQuery take about a million.
STATEMENT_CHARACTERS = 400_000
STREAM_ROWS = 2_000
PLAIN_TEXT = re.compile(r"[\w .,:()/-]*", re.ASCII)
# Any other text travels as hex, so that nothing in it can be read as SQL, Jinja or a placeholder.
TEXT_FROM_HEX = {
    "duckdb": "decode(from_hex('{}'))",
    "postgres": "convert_from(decode('{}', 'hex'), 'UTF8')",
    "spark": "cast(x'{}' as string)",
    "databricks": "cast(x'{}' as string)",
    "trino": "from_utf8(x'{}')",
    "snowflake": "hex_decode_string('{}')",
    "bigquery": "safe_convert_bytes_to_string(from_hex('{}'))",
}
TIMESTAMP_TYPES = {"bigquery": "datetime", "trino": "timestamp(6)"} | dict.fromkeys(
    ("spark", "databricks", "snowflake"), "timestamp_ntz"
)
# The name of the type of text, the rows of a JSON array of arrays, and the cell at a place from 0.
JSON_CELLS = {
    "trino": (
        "varchar",
        "unnest(cast(json_parse({}) as array(array(varchar)))) as parsed (cells)",
        "cells[{} + 1]",
    ),
    "bigquery": ("string", "unnest(json_query_array({})) as cells", "json_value(cells, '$[{}]')"),
}
WITH_TRANSACTIONS = ("duckdb", "postgres")
VERSIONS = "ledger_judge_anchor__versions"


def batched(texts: Iterable[str], characters: int) -> Iterator[str]:
    """The texts joined by commas, in pieces of about that many characters."""
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size > characters:
            yield ", ".join(batch)
            batch, size = [], 0
    if batch:
        yield ", ".join(batch)


def _as_text(value: Any, kind: str) -> str | None:
    if value is None:
        return None
    return str(dt.datetime.fromisoformat(str(value)) if kind == "timestamp" else value)


def quoted(path: Path) -> str:
    """A file's name for DuckDB, which takes no expression in its place."""
    return "'" + str(path).replace("'", "''") + "'"


@dataclass(frozen=True)
class Model:
    """One of the package's models: its SQL name, and its declared columns with their types."""

    relation: str
    columns: dict[str, str]


def _format_1_ledgers(models: Mapping[str, Model]) -> dict[str, Model]:
    """No model builds them. Where they exist they lie beside the ledger of versions."""
    if VERSIONS not in models:
        return {}
    beside = models[VERSIONS].relation
    return {
        name: Model(beside.replace(VERSIONS, name), columns)
        for name, columns in _format_1_columns().items()
        if VERSIONS in beside
    }


@functools.cache
def _format_1_columns() -> dict[str, dict[str, str]]:
    properties = (package_dir() / "models" / "ledger" / "_versions.yml").read_bytes()
    [versions] = yaml.load(properties, yaml.CSafeLoader)["models"]
    return dict(versions["config"]["meta"]["format_1_ledgers"])


class Warehouse:
    """`cursor` gives a DB-API cursor, and `exists` says whether a model has been built."""

    def __init__(
        self,
        engine: str,
        cursor: Callable[..., Any],
        models: Mapping[str, Model],
        exists: Callable[[str], bool],
    ) -> None:
        if engine not in TEXT_FROM_HEX:
            raise BadInput(f"The commands read {', '.join(TEXT_FROM_HEX)}, and not {engine}.")
        self.engine = engine
        self.exists = exists
        self._cursor = cursor
        self._models = {**models, **_format_1_ledgers(models)}

    @property
    def ledgers(self) -> list[str]:
        return sorted(name for name in self._models if name.startswith("ledger_"))

    def relation(self, model: str) -> str:
        return self._models[model].relation

    def columns(self, model: str) -> dict[str, str]:
        return self._models[model].columns

    def has(self, model: str) -> bool:
        """Whether it is built, which one that a setting switches off is not."""
        return model in self._models and self.exists(model)

    def require(self, model: str) -> None:
        if not self.exists(model):
            raise BadInput(f"{self.relation(model)} does not exist yet. Run dbt run first.")

    def query(self, sql: str) -> list[Row]:
        """Runs a statement and gives its rows. dbt's log never sees it, as it may hold text."""
        cursor = self._cursor()
        cursor.execute(sql)
        names = [column[0].lower() for column in cursor.description or []]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

    def stream(self, sql: str) -> Iterator[Row]:
        """A query's rows, a few at a time. On Postgres it needs a transaction; Spark sends all."""
        if self.engine == "spark":
            yield from self.query(sql)
            return
        # Only a cursor with a name stays on a Postgres server.
        cursor = self._cursor("judge_anchor") if self.engine == "postgres" else self._cursor()
        cursor.execute(sql)
        while rows := cursor.fetchmany(STREAM_ROWS):
            names = [column[0].lower() for column in cursor.description]
            yield from (dict(zip(names, row, strict=True)) for row in rows)
        if self.engine == "postgres":
            cursor.close()

    def mart(self, name: str, clauses: str = "") -> list[Row]:
        """The rows of judge_anchor__<name>, after any where, order by and limit `clauses`."""
        model = f"judge_anchor__{name}"
        self.require(model)
        return self.query(f"select * from {self.relation(model)} {clauses}")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, on the engines where the package uses transactions."""
        if self.engine not in WITH_TRANSACTIONS:
            yield
            return
        self.query("begin")
        try:
            yield
        except BaseException:
            self.query("rollback")
            raise
        self.query("commit")

    def insert(
        self, relation: str, columns: Mapping[str, str], rows: Iterable[Mapping[str, Any]]
    ) -> None:
        """Appends rows. `columns` gives each one's kind, as a ledger's properties do."""
        if self.engine in JSON_CELLS:
            self._insert_as_json(relation, columns, rows)
            return
        if self.engine == "snowflake":
            self._insert_as_text(relation, columns, rows)
            return
        tuples = (
            f"({', '.join(self.literal(row.get(name), kind) for name, kind in columns.items())})"
            for row in rows
        )
        for batch in batched(tuples, STATEMENT_CHARACTERS):
            self.query(f"insert into {relation} ({', '.join(columns)}) values {batch}")

    def _insert_as_text(
        self, relation: str, columns: Mapping[str, str], rows: Iterable[Mapping[str, Any]]
    ) -> None:
        """Snowflake's `values` takes only constants, and gives a column's numbers one exact type
        that may not hold them all. So every cell is hex text there, and the select reads it."""
        types = {"text": "varchar", "timestamp": TIMESTAMP_TYPES["snowflake"]}
        casts = ", ".join(
            f"cast(hex_decode_string(cast({name} as varchar)) as {types.get(kind, kind)})"
            for name, kind in columns.items()
        )

        def cell(value: Any, kind: str) -> str:
            text = _as_text(value, kind)
            return "null" if text is None else f"'{text.encode().hex()}'"

        tuples = (
            f"({', '.join(cell(row.get(name), kind) for name, kind in columns.items())})"
            for row in rows
        )
        names = ", ".join(columns)
        for batch in batched(tuples, STATEMENT_CHARACTERS):
            self.query(
                f"insert into {relation} ({names}) "
                f"select {casts} from (values {batch}) as cells ({names})"
            )

    def _insert_as_json(
        self, relation: str, columns: Mapping[str, str], rows: Iterable[Mapping[str, Any]]
    ) -> None:
        """These engines plan each constant of a `values` list, which takes milliseconds apiece."""
        text, source, cell = JSON_CELLS[self.engine]
        types = {"text": text, "timestamp": TIMESTAMP_TYPES[self.engine]}
        types |= {"double": "float64"} if self.engine == "bigquery" else {}
        casts = ", ".join(
            f"cast({cell.format(place)} as {types.get(kind, kind)})"
            for place, kind in enumerate(columns.values())
        )
        arrays = (
            json.dumps([_as_text(row.get(name), kind) for name, kind in columns.items()])
            for row in rows
        )
        for batch in batched(arrays, STATEMENT_CHARACTERS):
            parsed = source.format(self.literal(f"[{batch}]"))
            self.query(
                f"insert into {relation} ({', '.join(columns)}) select {casts} from {parsed}"
            )

    def literal(self, value: Any, kind: str = "text") -> str:
        """A value as SQL. The kinds are text, bigint, double, boolean and timestamp (UTC)."""
        if value is None:
            return "null"
        if kind == "text":
            if PLAIN_TEXT.fullmatch(text := str(value)):
                return f"'{text}'"
            return TEXT_FROM_HEX[self.engine].format(text.encode().hex())
        if kind == "timestamp":
            time = dt.datetime.fromisoformat(str(value))
            return f"cast('{time}' as {TIMESTAMP_TYPES.get(self.engine, 'timestamp')})"
        if kind == "double":
            return f"{float(value):.17e}"
        return str(bool(value) if kind == "boolean" else int(value))
