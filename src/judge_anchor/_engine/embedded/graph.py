"""The package's models, with their config and columns, and the choice of some of them."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from judge_anchor._engine.embedded.templates import inline, unknown

Node = dict[str, Any]

DOC = re.compile(r"{%-? docs (\w+) -?%}(.*?){%-? enddocs", re.DOTALL)
# Most descriptions are just this, and compiling each would take longer than building its model.
DOC_CALL = re.compile(r"""{{ doc\(["'](\w+)["']\) }}""")
HOOKS = ("pre_hook", "post_hook")
SETTINGS = {"materialized", "enabled", "contract", "persist_docs", "meta", *HOOKS}
NO_EFFECT = {"access", "cluster_by", "docs", "partition_by", "tags"}


def read_models(package: Path, context: dict[str, Any]) -> dict[str, Node]:
    """The enabled SQL models, shaped as the nodes of dbt's `graph`."""
    project, properties, docs, paths = _files(package)
    context = context | {"doc": docs.__getitem__}
    nodes = {}
    for path, fqn in paths.items():
        declared = properties.get(path.stem, {})
        node: Node = {
            "name": path.stem,
            "alias": path.stem,
            "unique_id": f"model.judge_anchor.{path.stem}",
            "package_name": "judge_anchor",
            "resource_type": "model",
            "database": context["target"].database,
            "schema": context["target"].schema,
            "path": path,
            "fqn": fqn,
            "description": _rendered(declared.get("description", ""), context),
            "columns": {
                column["name"]: {
                    key: _rendered(column.get(key, ""), context)
                    for key in ("name", "data_type", "description")
                }
                for column in declared.get("columns", [])
            },
            "config": {hook: [] for hook in HOOKS},
        }
        level = project["models"]
        for part in fqn:
            level = level.get(part, {})
            configure(node, {k[1:]: v for k, v in level.items() if k.startswith("+")}, context)
        configure(node, declared.get("config", {}), context)
        if node["config"].get("enabled", True):
            nodes[path.stem] = node
    return nodes


def configure(node: Node, config: Mapping[str, Any], context: dict[str, Any]) -> None:
    """A later config overrides an earlier one, but hooks add up."""
    for key, value in config.items():
        key = key.replace("-", "_")
        if key in HOOKS:
            node["config"][key] += [
                {"sql": sql, "transaction": True}
                for sql in ([value] if isinstance(value, str) else value)
            ]
        elif key in SETTINGS:
            node["config"][key] = _rendered(value, context)
        elif key not in NO_EFFECT:
            raise unknown(f"the config {key}: {value}")


class Parents(dict[str, set[str]]):
    """What each model reads. Finding out takes a rendering, so it waits until it is asked."""

    def __init__(self, parse: Callable[[str], set[str]]) -> None:
        self._parse = parse

    def __missing__(self, name: str) -> set[str]:
        return self.setdefault(name, self._parse(name))

    def above(self, names: Iterable[str]) -> set[str]:
        """The models, and all that they read."""
        found = newest = set(names)
        while newest := {parent for name in newest for parent in self[name]} - found:
            found = found | newest
        return found


def selected(nodes: Mapping[str, Node], parents: Parents, select: str) -> set[str]:
    """As dbt's --select, for names, folders, +parents, children+, unions and intersections."""

    def match(term: str) -> set[str]:
        name = term.strip("+").removeprefix("package:")
        found = {
            model
            for model, node in nodes.items()
            if model == name or ".".join([*node["fqn"], ""]).startswith(f"{name}.")
        }
        if not found:
            raise unknown(f"the selection {term}")
        below = (model for model in nodes if term.endswith("+") and parents.above([model]) & found)
        return {*(parents.above(found) if term.startswith("+") else found), *below}

    return set().union(*(set.intersection(*map(match, t.split(","))) for t in select.split()))


def _rendered(value: Any, context: dict[str, Any]) -> Any:
    if not (isinstance(value, str) and "{{" in value):
        return value
    if doc := DOC_CALL.fullmatch(value):
        return context["doc"](doc[1])
    return inline(value)(context)


@functools.cache
def _files(package: Path) -> tuple[Node, dict[str, Node], dict[str, str], dict[Path, list[str]]]:
    def load(path: Path) -> Any:
        return yaml.load(path.read_bytes(), yaml.CSafeLoader)

    project = load(package / "dbt_project.yml")
    properties: dict[str, Node] = {}
    docs: dict[str, str] = {}
    paths = {}
    for folder in (package / name for name in project["model-paths"]):
        for path in sorted(folder.rglob("*.*")):
            if path.suffix == ".yml":
                properties |= {model["name"]: model for model in load(path).get("models", [])}
            elif path.suffix == ".md":
                blocks = DOC.findall(path.read_text(encoding="utf-8"))
                docs |= {name: text.strip() for name, text in blocks}
            elif path.suffix == ".sql":
                paths[path] = [project["name"], *path.relative_to(folder).with_suffix("").parts]
    return project, properties, docs, paths
