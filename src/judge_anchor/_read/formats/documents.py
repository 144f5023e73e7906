"""A file that is one JSON object, and the rows that such an object holds."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from judge_anchor._read.formats import archives, queries
from judge_anchor.errors import BadInput

CHUNK = 2**24

Row = dict[str, Any]


def read_document(path: Path, encoding: str) -> Row | None:
    """None for any other file, such as one with an object on each line."""
    first, is_alone = first_object(path, encoding)
    return first if is_alone else None


def first_object(path: Path, encoding: str) -> tuple[Row | None, bool]:
    """The object that a JSON file starts with, and whether nothing follows it."""
    if queries.suffix_of(path) not in queries.JSON:
        return None, False
    with queries.open_file(path, "rt", encoding=encoding) as file:
        start = file.read(CHUNK).lstrip()
    if not start.startswith("{"):
        return None, False
    try:
        first, end = json.JSONDecoder().raw_decode(start)
    except json.JSONDecodeError:
        if path.name.lower().removesuffix(".gz").endswith(("jsonl", "ndjson")):
            return None, False
        start = whole_text(path, encoding).lstrip()
        try:
            first, end = json.JSONDecoder().raw_decode(start)
        except json.JSONDecodeError as error:
            raise cut_off(error) from None
    return first, not start[end:].strip()


def cut_off(error: json.JSONDecodeError) -> BadInput:
    return BadInput(
        f"It is cut off, or is not JSON: {error.msg} at line {error.lineno}, column "
        f"{error.colno}. Write or copy it again."
    )


def whole_text(path: Path, encoding: str) -> str:
    """Measures the file before it holds any of it in memory."""
    archives.check_size(path.stat().st_size)
    with queries.open_file(path, "rb") as file:
        while file.read(CHUNK):
            archives.check_size(file.tell())
    with queries.open_file(path, "rt", encoding=encoding) as file:
        return str(file.read())


def rows_of(document: Row, describes_rows: Callable[[str], bool]) -> list[Row] | None:
    """The rows of a DataFrame in any of pandas' forms, of an object keyed by id, or of the one list
    of objects in the document. Those gain the values beside that list whose keys `describes_rows`
    picks. None where the document holds no table, and so is one row."""
    if (rows := _frame(document)) is not None:
        return rows
    members = dict(_members(document))
    lists = {key: value for key, value in members.items() if _holds_objects(value)}
    # An object with an id of its own and a list of messages is one row.
    if not lists or ({"output_id", "score"} & document.keys() and not _are_scored(lists)):
        return None
    tables = [key for key in lists if _are_scored({key: lists[key]})] or list(lists)
    if len(tables) > 1:
        raise BadInput(
            f"It is one JSON document with several lists of rows: {', '.join(tables)[:200]}. "
            "Save the list of results as a file of its own."
        )
    shared = {k: value for k, value in members.items() if k not in lists and describes_rows(k)}
    return [shared | row for row in lists[tables[0]]]


def _frame(document: Row) -> list[Row] | None:
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and not _holds_objects(data):
        if any(not isinstance(row, list) or len(row) != len(names) for row in data):
            raise BadInput(f"Each row under data must be a list of {len(names)} values.")
        return [dict(zip(map(str, names), row, strict=True)) for row in data]
    if "schema" in document and _holds_objects(data):
        return list(document["data"])
    values = list(document.values())
    if len(values) < 2:
        return None
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        if not all(map(_holds_objects, values)):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    elif all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if all(key.isdigit() for key in document):
            return values
        if all(key.isdigit() for key in values[0]):
            return [{name: column[key] for name, column in document.items()} for key in values[0]]
    if all(_is_case(value, values) for value in values):
        return [{"id": key} | row for key, row in document.items()]
    return None


def _is_case(value: Any, values: list[Any]) -> bool:
    """In an object that is keyed by id, there are more test cases than things to say of each."""
    is_row = isinstance(value, dict) and len(value) < len(values) - 1
    return is_row and bool(value.keys() & values[0].keys())


def _members(document: Row, depth: int = 3) -> Iterator[tuple[str, Any]]:
    """A nested value goes by its keys together, as judge_model for {"judge": {"model": …}}."""
    for key, value in document.items():
        if isinstance(value, dict) and depth:
            yield from ((f"{key}_{inner}", one) for inner, one in _members(value, depth - 1))
        else:
            yield key, value


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _are_scored(lists: dict[str, list[Row]]) -> bool:
    """Whether the rows hold a number or a truth value, as messages and settings seldom do."""
    cells = (cell for rows in lists.values() for row in rows[:100] for cell in row.values())
    return any(isinstance(cell, int | float) for cell in cells)
