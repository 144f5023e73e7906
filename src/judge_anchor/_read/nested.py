"""The values inside a column of objects or lists, as columns of their own, named by their path."""

import ast
import dataclasses
import json
import re
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

import duckdb

from judge_anchor._read.formats.queries import Table, json_pointer
from judge_anchor._read.inputs import IGNORE, folded
from judge_anchor._read.samples import Sample
from judge_anchor.errors import Question, Unsettled

CELLS_SEEN = 1_000
MOST_PATHS = 1_000
DEEPEST = 8
# A longer list without names is data, such as an embedding or a conversation.
LONGEST_LIST = 20
ITEM_NAMES = ("name", "key", "metric", "metric_name", "criterion", "rubric", "evaluator", "scorer")

Path = tuple[str, ...]


def holds_any(sample: Sample, position: int) -> bool:
    contents = sample.contents(position)
    return contents.share(cell for cell in contents.counts if cell[0] in "{[") > 0.5


def expanded(db: duckdb.DuckDBPyConnection, table: Table, wanted: Mapping[int, str]) -> Table:
    """The table with a column for each value inside the columns at the positions `wanted`. Each has
    a pattern, which the last key of a value must hold."""
    header, expressions, parents = list(table.header), list(table.expressions), {}
    taken = set(map(folded, header))
    for position, pattern in wanted.items():
        cell, name = table.expressions[position], table.header[position].strip()
        paths: set[Path] = set()
        is_plain = True
        for text in _some_cells(db, cell, table.source):
            value, is_json = _parsed(text)
            named = _with_named_items(value)
            is_plain &= value is None or (is_json and named == value)
            paths.update(path for path in _paths(named) if re.search(pattern, path[-1]))
        if len(paths) > MOST_PATHS:
            text = (
                f"The column {name} holds over {MOST_PATHS:,} different values by name, which are "
                "too many to read. Can it be left out? Save any score in it as a column."
            )
            raise Unsettled(Question(text, {"columns": {IGNORE: [name]}}))
        if paths and not is_plain:
            function = f"plain_json_{uuid.uuid4().hex}"
            db.create_function(function, _plain_json, ["text"], "text")  # type: ignore[list-item,arg-type,unused-ignore]
            cell = f"{function}({cell})"
        for path in sorted(paths):
            if folded(whole := ".".join([name, *path])) not in taken:
                taken.add(folded(whole))
                parents[len(header)] = position
                header.append(whole)
                is_json_text = f"if(json_valid({cell}), {cell}, null)" if is_plain else cell
                expressions.append(f"json_extract_string({is_json_text}, {json_pointer(path)})")
    return dataclasses.replace(table, header=header, expressions=expressions, parents=parents)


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


def _parsed(text: str) -> tuple[Any, bool]:
    """A cell's value, and whether it is JSON. pandas writes a dict into CSV as Python spells it."""
    try:
        return json.loads(text), True
    except (ValueError, RecursionError):
        try:
            return _literal(ast.parse(text.strip(), mode="eval").body), False
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            return None, False


def _literal(node: ast.expr | None) -> Any:
    """As ast.literal_eval, but np.float64(0.5) is 0.5, and what is no literal, as nan, is None."""
    if isinstance(node, ast.Dict):
        return {str(_literal(k)): _literal(v) for k, v in zip(node.keys, node.values, strict=True)}
    if isinstance(node, ast.List | ast.Tuple):
        return [_literal(item) for item in node.elts]
    if isinstance(node, ast.Call) and len(node.args) == 1:
        return _literal(node.args[0])
    if isinstance(node, ast.Attribute):
        return {"True_": True, "False_": False}.get(node.attr)
    return ast.literal_eval(node) if isinstance(node, ast.Constant | ast.UnaryOp) else None


def _with_named_items(value: Any, depth: int = DEEPEST) -> Any:
    """A list of objects that each have a name of their own goes by those names."""
    if not depth or not isinstance(value, dict | list):
        return value
    if isinstance(value, dict):
        return {key: _with_named_items(item, depth - 1) for key, item in value.items()}
    items = [_with_named_items(item, depth - 1) for item in value]
    for key in ITEM_NAMES if items and all(isinstance(item, dict) for item in items) else ():
        names = [item.get(key) for item in items]
        if all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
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


def _plain_json(text: str) -> str:
    return json.dumps(_with_named_items(_parsed(text)[0]), default=str)
