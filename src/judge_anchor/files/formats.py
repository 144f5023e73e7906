"""Each kind of file as a query of text columns, read by DuckDB."""

import csv
import glob
import gzip
import itertools
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import duckdb

from judge_anchor.errors import BadInput

ROW_LIMIT_MB = 32
HEADER_LINES = 100
SEPARATORS = ",;\t|"
DELIMITED = (".csv", ".tsv", ".txt")
JSON = (".jsonl", ".ndjson", ".json")
CSV_FAULTS = {
    "MISSING COLUMNS": "has fewer fields than the header. Add the missing separators, or put "
    "double quotes around a text that has a line break",
    "TOO MANY COLUMNS": "has more fields than the header. Put double quotes around a value that "
    "holds the separator",
    "UNQUOTED VALUE": 'has a quote that is not closed. Write a quote inside a text as ""',
    "LINE SIZE OVER MAXIMUM": f"is over the limit of {ROW_LIMIT_MB} MB. Shorten its text, or "
    "close a quote that was left open",
}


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


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_table(
    db: duckdb.DuckDBPyConnection,
    path: Path,
    encoding: str,
    scratch: Path,
    header_fit: Callable[[list[str]], int],
) -> Table:
    """`header_fit` rates a line as the header. An empty file has no columns."""
    if suffix_of(path) == ".parquet":
        if _is_gzipped(path):
            with gzip.open(path) as packed, open(scratch / "plain", "wb") as plain:
                shutil.copyfileobj(packed, plain)
            path = scratch / "plain"
        return _parquet(db, path)
    if suffix_of(path) not in DELIMITED + JSON:
        raise BadInput(
            f"Its name must end in {', '.join(DELIMITED + JSON)} or .parquet, with or without .gz. "
            "Save a spreadsheet as CSV UTF-8."
        )
    # DuckDB knows few encodings and only one kind of line end a file, so it reads a plain copy.
    copy = scratch / "plain"
    with _open_text(path, encoding) as text, open(copy, "w", encoding="utf-8", newline="") as plain:
        if suffix_of(path) in JSON:
            shutil.copyfileobj(text, plain)
        else:
            header, separator, skipped = _copy_rows(text, plain, header_fit)
    if suffix_of(path) in JSON:
        return _json(db, copy)
    return _delimited(db, copy, header, separator, skipped)


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open_text(path: Path, encoding: str) -> IO[str]:
    opener: Any = gzip.open if _is_gzipped(path) else open
    text: IO[str] = opener(path, "rt", encoding=encoding, newline="")
    return text


def _copy_rows(
    text: IO[str], plain: IO[str], header_fit: Callable[[list[str]], int]
) -> tuple[list[str], str, int]:
    """Copies the rows, all ending alike. Gives the header, its separator and its line number."""
    lines = list(itertools.islice(text, HEADER_LINES))
    readings = [
        (
            next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)),
            separator,
            n,
        )
        for n, line in enumerate(lines, start=1)
        for separator in SEPARATORS
        if line.strip()
    ]
    if not readings:
        return [], ",", 0
    best = max(readings, key=lambda reading: header_fit(reading[0]))
    if not header_fit(best[0]):
        best = max(readings[: len(SEPARATORS)], key=lambda reading: len(reading[0]))
    _, _, line_number = best
    first = lines[line_number - 1]
    line_end = first[len(first.rstrip("\r\n")) :] or "\n"
    is_quoted = False
    for line in itertools.chain(lines[line_number:], text):
        is_quoted ^= line.count('"') % 2 == 1
        plain.write(line if is_quoted else line.rstrip("\r\n") + line_end)
    return best


def _delimited(
    db: duckdb.DuckDBPyConnection, path: Path, header: list[str], separator: str, skipped: int
) -> Table:
    names = [f"column_{index}" for index in range(len(header))]
    source = f"""read_csv(
        {quote(glob.escape(str(path)))}, auto_detect = false, header = false,
        delim = {quote(separator)}, quote = '"', escape = '"', hive_partitioning = false,
        columns = {dict.fromkeys(names, "text")}, store_rejects = true,
        max_line_size = {ROW_LIMIT_MB * 10**6}, buffer_size = {2 * ROW_LIMIT_MB * 10**6}
    )"""
    db.execute("drop table if exists reject_errors; drop table if exists reject_scans")
    db.execute(f"set variable header_line = {skipped}")
    return Table(header, names, source)


def refuse_broken_rows(db: duckdb.DuckDBPyConnection) -> None:
    """Stops on the first row that the CSV reader set aside, unless it is blank."""
    broken = db.execute(r"""
        select line + getvariable('header_line'), error_type::text, left(csv_line, 60)
        from reject_errors
        where regexp_matches(csv_line, '[^\s,;|]')
        order by line limit 1
    """).fetchone()
    if broken:
        row, fault, start = broken
        advice = CSV_FAULTS.get(fault, f"cannot be read ({fault.lower()})")
        raise BadInput(f"Row {row} {advice}. It starts: {start.strip()!r}")


def _json(db: duckdb.DuckDBPyConnection, path: Path) -> Table:
    source = f"""read_json_objects(
        {quote(glob.escape(str(path)))}, format = 'auto', hive_partitioning = false,
        maximum_object_size = {ROW_LIMIT_MB * 10**6}
    )"""
    keys = db.execute(f"select distinct unnest(json_keys(json)) from {source} order by 1")
    header = [key for (key,) in keys.fetchall()]
    values = ", ".join(json_pointer([key]) for key in header)
    return Table(
        header,
        [f"fields[{index + 1}]" for index in range(len(header))],
        f"(select json_extract_string(json, [{values}]) as fields from {source})",
    )


def _parquet(db: duckdb.DuckDBPyConnection, path: Path) -> Table:
    source = f"read_parquet({quote(glob.escape(str(path)))}, binary_as_string = true)"
    relation = db.sql(f"from {source}")
    expressions = []
    for name, column_type in zip(relation.columns, relation.types, strict=True):
        column = '"' + name.replace('"', '""') + '"'
        if column_type.id in ("struct", "map", "list", "array"):
            column = f"to_json({column})"
        elif column_type.id in ("float", "double", "decimal"):
            # pandas keeps whole numbers as floats once one is missing, and the id 7.0 is 7.
            column = rf"regexp_replace({column}::text, '\.0+$', '')"
        expressions.append(f"{column}::text")
    return Table(relation.columns, expressions, source)
