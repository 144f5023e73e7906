"""The values that a cell of text holds: JSON, Python's spelling of it, or names with scores."""

import ast
import json
import re
from typing import Any

from judge_anchor._read import numbers, verdicts

OBJECT = re.compile(r"""^[{\[]|```json|\{\s*["']|\}\s*(```)?$""")
FENCED = re.compile(r"```\w*\s*([{\[].*?)```", re.DOTALL)
# As in accuracy=5; tone=4, **Score:** 4/5, Rating: [[4]] and <score>4</score>.
PAIR = re.compile(
    r"(?:^|[;,|.\n<(])[ *#-]*([^\W\d]\w{0,30}(?: [^\W\d]\w{0,30}){0,2})\**\s?[=:>][ *\[]*"
    r"(-?\d+(?:[.,]\d+)?(?:%|/\d+)?|[^\W\d]+)(?=[ *\]]*(?:$|[;,|\r\n<()]|\.(?!\d)|- ))"
)
# A judge gives its score at the start or the end of a long reply.
EDGE = 500


def parsed(text: str) -> tuple[Any, bool]:
    """A cell's value, and whether the cell is that value's JSON and nothing else."""
    try:
        return json.loads(text), True
    except (ValueError, RecursionError):
        braced = text[text.find("{") : text.rfind("}") + 1]
        parts = (text.strip(), *FENCED.findall(text)[-1:], braced)
        found = (_object(part) for part in parts if part.startswith(("{", "[")))
        return next((value for value in found if value is not None), None), False


def pairs(text: str) -> dict[str, str]:
    """The names in a text that are followed by a number or a verdict."""
    edges = text if len(text) <= 2 * EDGE else f"{text[:EDGE]} ~ {text[-EDGE:]}"
    return {
        name.lower(): value
        for name, value in PAIR.findall(edges)
        if numbers.as_score(value) is not None or verdicts.values_of([value.lower()])
    }


def _object(text: str) -> Any:
    """pandas writes a dict into CSV as Python spells it."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        try:
            return _literal(ast.parse(text.strip(), mode="eval").body)
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            return None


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
