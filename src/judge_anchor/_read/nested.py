"""The values inside a column of objects or lists, as columns of their own, named by their path."""

import dataclasses
import itertools
import json
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import duckdb

from judge_anchor._read import embedded
from judge_anchor._read.formats.queries import Table, json_pointer
from judge_anchor._read.inputs import IGNORE, Field, folded
from judge_anchor._read.samples import Contents, Sample
from judge_anchor.errors import Question, Unsettled

CELLS_SEEN = 1_000
CELLS_TRIED = 100
MOST_PATHS = 1_000
MOST_NAMES = 50
DEEPEST = 8
# A longer list without names is data, such as an embedding or a conversation.
LONGEST_LIST = 20
ITEM_NAMES = ("name", "key", "metric", "metric_name", "criterion", "rubric", "evaluator", "scorer")

Path = tuple[str, ...]


def holds_any(sample: Sample, position: int, may_be_pairs: bool) -> bool:
    contents = sample.contents(position)
    if contents.share(filter(embedded.OBJECT.search, contents.counts)) > 0.5:
        return True
    some = list(itertools.islice(filter(None, sample.cells([Field(position)])), CELLS_TRIED))
    return may_be_pairs and sum(bool(embedded.pairs(cell)) for cell in some) * 2 > len(some)


def expanded(db: duckdb.DuckDBPyConnection, table: Table, wanted: Mapping[int, str]) -> Table:
    """The table with a column for each value inside the columns at the positions `wanted`. Each has
    a pattern, which the last key of a value must hold."""
    header, expressions, parents = list(table.header), list(table.expressions), {}
    taken = set(map(folded, header))
    for position, pattern in wanted.items():
        cell, name = table.expressions[position], table.header[position].strip()
        paths, read = _opened(list(_some_cells(db, cell, table.source)))
        paths = {path for path in paths if re.search(pattern, path[-1])}
        if len(paths) > MOST_PATHS:
            text = (
                f"The column {name} holds over {MOST_PATHS:,} different values by name, which are "
                "too many to read. Can it be left out? Save any score in it as a column."
            )
            raise Unsettled(Question(text, {"columns": {IGNORE: [name]}}))
        if paths and read:
            function = f"plain_json_{uuid.uuid4().hex}"
            db.create_function(function, _as_json(read), ["text"], "text")  # type: ignore[list-item,arg-type,unused-ignore]
            cell = f"{function}({cell})"
        for path in sorted(paths):
            if folded(whole := ".".join([name, *path])) not in taken:
                taken.add(folded(whole))
                parents[len(header)] = position
                header.append(whole)
                is_json_text = cell if read else f"if(json_valid({cell}), {cell}, null)"
                expressions.append(f"json_extract_string({is_json_text}, {json_pointer(path)})")
    return dataclasses.replace(table, header=header, expressions=expressions, parents=parents)


def _opened(texts: Sequence[str]) -> tuple[set[Path], Callable[[str], Any] | None]:
    """The paths in a column's cells, and what reads a cell unless SQL can as it stands."""
    cells = [embedded.parsed(text) for text in texts]
    keys = _naming_keys([value for value, _ in cells])
    paths: set[Path] = set()
    is_plain = True
    for value, is_json in cells:
        named = _with_named_items(value, keys)
        is_plain &= value is None or (is_json and named == value)
        paths.update(_paths(named))
    if not paths:
        # A name that few cells have is a chance phrase.
        counts = Counter(name for text in texts for name in embedded.pairs(text))
        return {(name,) for name, n in counts.items() if n * 4 > len(texts)}, embedded.pairs
    if is_plain:
        return paths, None
    return paths, lambda text: _with_named_items(embedded.parsed(text)[0], keys)


def _some_cells(db: duckdb.DuckDBPyConnection, cell: str, source: str) -> Iterator[str]:
    """Chosen by their hashes, which spares sorting long texts."""
    db.execute(f"""
        select distinct {cell} from {source}
        where hash({cell}) in (
            select distinct hash({cell}) from {source} order by 1 limit {CELLS_SEEN}
        )
    """)
    while row := db.fetchone():
        yield row[0] or ""


def _lists(value: Any, depth: int = DEEPEST) -> Iterator[list[dict[str, Any]]]:
    """Those of objects, at any depth."""
    if depth and isinstance(value, dict | list):
        if value and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from _lists(item, depth - 1)


def _names(items: list[dict[str, Any]], key: str) -> list[str]:
    """Empty unless each item has its own under that key."""
    kinds = (str, int) if key.lower().endswith("id") else (str,)
    names = [str(item[key]) for item in items if type(item.get(key)) in kinds]
    return names if len(set(names)) == len(items) else []


def _naming_keys(values: Sequence[Any]) -> list[str]:
    """The usual ones, and then any key that tells scored items apart by a few words throughout."""
    seen: dict[str, list[list[str]]] = defaultdict(list)
    for items in (items for value in values for items in _lists(value)):
        for key in items[0]:
            if any(_may_be_score(item[other]) for item in items for other in item.keys() - {key}):
                seen[key].append(_names(items, key))
    names = {
        key: {name.lower() for own in found for name in own}
        for key, found in seen.items()
        if all(found) and max(map(len, found)) > 1
    }
    fit = [
        key
        for key, own in names.items()
        if len(own) <= MOST_NAMES and (key.lower().endswith("id") or not Contents(own).may_be_score)
    ]
    return [*ITEM_NAMES, *sorted(fit, key=lambda key: (len(names[key]), key))]


def _may_be_score(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) <= 20 and Contents([value]).may_be_score
    return isinstance(value, int | float | dict)


def _with_named_items(value: Any, keys: Sequence[str], depth: int = DEEPEST) -> Any:
    """A list of objects that each have a name of their own goes by those names."""
    if not depth or not isinstance(value, dict | list):
        return value
    if isinstance(value, dict):
        return {key: _with_named_items(item, keys, depth - 1) for key, item in value.items()}
    items = [_with_named_items(item, keys, depth - 1) for item in value]
    for key in keys if items and all(isinstance(item, dict) for item in items) else ():
        if names := _names(items, key):
            return dict(zip(names, items, strict=True))
    return items


def _paths(value: Any, path: Path = ()) -> Iterator[Path]:
    if isinstance(value, list) and len(value) <= LONGEST_LIST:
        # Of a list's items only the short values can be scores, and not its messages or passages.
        inner = {str(n): _without_prose(item) for n, item in enumerate(value)}
        yield from _paths(inner, path)
    elif isinstance(value, dict):
        for key, item in value.items() if len(path) < DEEPEST else ():
            yield from _paths(item, (*path, key))
    elif path and value is not None and not isinstance(value, list):
        yield path


def _without_prose(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_prose(item) for key, item in value.items()}
    return None if isinstance(value, str) and len(value) > 20 else value


def _as_json(read: Callable[[str], Any]) -> Callable[[str], str]:
    return lambda text: json.dumps(read(text), default=str)
