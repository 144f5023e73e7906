"""Each kind of file as a query of text columns, read by DuckDB."""

import dataclasses
import glob
import gzip
import hashlib
import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from judge_anchor._read.delivery import Frame, Source
from judge_anchor._read.formats.delimited import ROW_LIMIT, Header, HeaderFit, cell_text, copy_rows
from judge_anchor._read.inputs import Field
from judge_anchor.errors import BadInput

DELIMITED = (".csv", ".tsv", ".txt")
JSON = (".jsonl", ".ndjson", ".json")
WORKBOOKS = (".xlsx", ".xlsm")
LONG_ROW = 2_000_000


@dataclass
class Table:
    """A file's column names, with a text expression for each that selects from `source`."""

    header: list[str]
    expressions: list[str]
    source: str
    notes: list[str] = field(default_factory=list)
    # What a spreadsheet shows above the first row: the header, and any title.
    rows_above: int = 0
    separator: str | None = None
    # For a value inside another column, by position: that column's.
    parents: dict[int, int] = field(default_factory=dict)

    def text(self, field: Field) -> str:
        """A column, or what its keys lead to, as SQL."""
        text = self.expressions[field.position]
        return (
            f"try(json_extract_string({text}, {json_pointer(field.keys)}))" if field.keys else text
        )


def quote(text: object) -> str:
    if text is None:
        return "null::text"
    return "'" + str(text).replace("'", "''") + "'"


def json_pointer(keys: Sequence[str]) -> str:
    return quote("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_file(path: Path, mode: str, **options: Any) -> Any:
    opener: Any = gzip.open if path.name.lower().endswith(".gz") else open
    return opener(path, mode, **options)


def open_table(
    db: duckdb.DuckDBPyConnection, source: Source, encoding: str, copy: Path, header_fit: HeaderFit
) -> Table:
    """`copy` is where a plain UTF-8 copy may be written. An empty file has no columns."""
    if isinstance(source, Frame):
        return _frame(db, source.data, f"frame_{copy.name}")
    suffix = suffix_of(source)
    if source.suffix.lower() == ".parquet":
        return _parquet(db, source)
    if suffix == ".parquet":
        with open_file(source, "rb") as packed, open(copy, "wb") as plain:
            shutil.copyfileobj(packed, plain)
        return _parquet(db, copy)
    if suffix in JSON:
        with (
            open_file(source, "rt", encoding=encoding) as text,
            open(copy, "w", encoding="utf-8") as utf8,
        ):
            shutil.copyfileobj(text, utf8)
        return _json(db, copy)
    if suffix in DELIMITED:
        with (
            open_file(source, "rt", encoding=encoding, newline="") as text,
            open(copy, "wb") as plain,
        ):
            return _delimited(copy, copy_rows(text, plain, header_fit))
    if source.suffix.lower() in WORKBOOKS:
        from judge_anchor._read.formats.workbooks import copy_sheet

        with open(copy, "wb") as plain:
            header, notes = copy_sheet(source, plain, header_fit)
        return dataclasses.replace(_delimited(copy, header), notes=notes)
    raise BadInput(
        f"Its name must end in {', '.join(DELIMITED + JSON)} or .parquet, with or without .gz, or "
        "in .xlsx, or in .eval for Inspect's log as a FILE. Save another kind of spreadsheet as "
        ".xlsx or as CSV UTF-8."
    )


def table_of(db: duckdb.DuckDBPyConnection, rows: Iterable[dict[str, Any]], copy: Path) -> Table:
    with open(copy, "w", encoding="utf-8", errors="replace") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return _json(db, copy)


def _delimited(path: Path, header: Header) -> Table:
    names = [f"column_{index}" for index in range(len(header.names))]
    source = rf"""read_csv(
        {quote(glob.escape(str(path)))}, auto_detect = false, header = false, new_line = '\n',
        delim = {quote(header.separator)}, quote = '"', escape = '"', hive_partitioning = false,
        columns = {dict.fromkeys(names, "text")},
        max_line_size = {ROW_LIMIT + 2}, buffer_size = {2 * ROW_LIMIT}
    )"""
    return Table(
        header.names, names, source, rows_above=header.line_number, separator=header.separator
    )


def _json(db: duckdb.DuckDBPyConnection, path: Path) -> Table:
    source = f"""read_json_objects(
        {quote(glob.escape(str(path)))}, format = 'auto', hive_partitioning = false,
        maximum_object_size = {ROW_LIMIT}
    )"""
    keys = "if(json_type(json) = 'OBJECT', json_keys(json), error('A row is not a JSON object.'))"
    found = db.execute(f"""
        select key, max(size)
        from (select unnest({keys}) as key, strlen(json) as size from {source})
        group by key order by key
    """).fetchall()
    header = [key for key, _ in found]
    paths = f"[{', '.join(json_pointer([key]) for key in header)}]"
    fields = f"json_extract_string(json, {paths}) as texts, json_type(json, {paths}) as types"
    expressions = [
        f"if(types[{n}] = 'DOUBLE', {_without_point(f'texts[{n}]')}, texts[{n}])"
        for n in range(1, len(header) + 1)
    ]
    rows = f"(select {fields} from {source})"
    if any(size > LONG_ROW for _, size in found):
        # Each parse reserves many times a row's size, and a query may repeat it. This parses once.
        copy = f"json_{hashlib.md5(bytes(path)).hexdigest()}"
        db.execute(f"""
            set preserve_insertion_order = true;
            create or replace temp table {copy} as from {rows};
            set preserve_insertion_order = false
        """)
        rows = copy
    return Table(header, expressions, rows)


def _parquet(db: duckdb.DuckDBPyConnection, path: Path) -> Table:
    return _typed(db, f"read_parquet({quote(glob.escape(str(path)))}, binary_as_string = true)")


def _frame(db: duckdb.DuckDBPyConnection, frame: Any, view: str) -> Table:
    named_levels = [name for name in frame.index.names if name is not None]
    frame = frame.reset_index(named_levels or None, drop=not named_levels, allow_duplicates=True)
    header = [str(name) for name in frame.columns]
    if not header:
        return Table([], [], "")
    frame.columns = [f"column_{index}" for index in range(len(header))]
    for name, column in list(frame.items()):
        if column.dtype.kind not in "biufM":
            cells = column.astype(object).map(cell_text, na_action="ignore")
            frame[name] = cells.astype("string")
    db.register(view, frame)
    return dataclasses.replace(_typed(db, view), header=header)


def _typed(db: duckdb.DuckDBPyConnection, source: str) -> Table:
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
