"""Each kind of file as a query of text columns, read by DuckDB."""

import glob
import gzip
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from judge_anchor.errors import BadInput
from judge_anchor.files.delimited import ROW_LIMIT, Header, HeaderFit, copy_rows

DELIMITED = (".csv", ".tsv", ".txt")
JSON = (".jsonl", ".ndjson", ".json")


@dataclass
class Table:
    """A file's column names, with a text expression for each that selects from `source`."""

    header: list[str]
    expressions: list[str]
    source: str


def quote(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def json_pointer(keys: Sequence[str]) -> str:
    return quote("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def open_table(
    db: duckdb.DuckDBPyConnection, path: Path, encoding: str, copy: Path, header_fit: HeaderFit
) -> Table:
    """`copy` is where a plain UTF-8 copy may be written. An empty file has no columns."""
    name = path.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    opener: Any = gzip.open if name.endswith(".gz") else open
    if name.endswith(".parquet"):
        return _parquet(db, path)
    if suffix == ".parquet":
        with opener(path, "rb") as packed, open(copy, "wb") as plain:
            shutil.copyfileobj(packed, plain)
        return _parquet(db, copy)
    if suffix in JSON:
        with (
            opener(path, "rt", encoding=encoding) as text,
            open(copy, "w", encoding="utf-8") as utf8,
        ):
            shutil.copyfileobj(text, utf8)
        return _json(db, copy)
    if suffix in DELIMITED:
        with opener(path, "rt", encoding=encoding, newline="") as text, open(copy, "wb") as plain:
            return _delimited(copy, copy_rows(text, plain, header_fit))
    raise BadInput(
        f"Its name must end in {', '.join(DELIMITED + JSON)} or .parquet, with or without .gz. "
        "Save a spreadsheet as CSV UTF-8."
    )


def _delimited(path: Path, header: Header) -> Table:
    names = [f"column_{index}" for index in range(len(header.names))]
    source = rf"""read_csv(
        {quote(glob.escape(str(path)))}, auto_detect = false, header = false, new_line = '\n',
        delim = {quote(header.separator)}, quote = '"', escape = '"', hive_partitioning = false,
        columns = {dict.fromkeys(names, "text")},
        max_line_size = {ROW_LIMIT + 2}, buffer_size = {2 * ROW_LIMIT}
    )"""
    return Table(header.names, names, source)


def _json(db: duckdb.DuckDBPyConnection, path: Path) -> Table:
    source = f"""read_json_objects(
        {quote(glob.escape(str(path)))}, format = 'auto', hive_partitioning = false,
        maximum_object_size = {ROW_LIMIT}
    )"""
    keys = "if(json_type(json) = 'OBJECT', json_keys(json), error('A row is not a JSON object.'))"
    found = db.execute(f"select distinct unnest({keys}) from {source} order by 1").fetchall()
    header = [key for (key,) in found]
    paths = f"[{', '.join(json_pointer([key]) for key in header)}]"
    fields = f"json_extract_string(json, {paths}) as texts, json_type(json, {paths}) as types"
    expressions = [
        f"if(types[{n}] = 'DOUBLE', {_without_point(f'texts[{n}]')}, texts[{n}])"
        for n in range(1, len(header) + 1)
    ]
    return Table(header, expressions, f"(select {fields} from {source})")


def _parquet(db: duckdb.DuckDBPyConnection, path: Path) -> Table:
    source = f"read_parquet({quote(glob.escape(str(path)))}, binary_as_string = true)"
    relation = db.sql(f"from {source}")
    expressions = []
    for name, column_type in zip(relation.columns, relation.types, strict=True):
        column = '"' + name.replace('"', '""') + '"'
        if column_type.id in ("struct", "map", "list", "array"):
            column = f"to_json({column})"
        elif column_type.id in ("float", "double", "decimal"):
            column = _without_point(column)
        expressions.append(f"{column}::text")
    return Table(relation.columns, expressions, source)


def _without_point(number: str) -> str:
    """pandas keeps whole numbers as floats once one is missing, and the id 7.0 is 7."""
    return rf"regexp_replace({number}::text, '\.0+$', '')"
