"""dbt's context on one DuckDB connection, in which a model or a macro runs."""

import datetime as dt
import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import duckdb

from judge_anchor._engine.embedded import graph, templates, values
from judge_anchor._engine.embedded.graph import Node
from judge_anchor._engine.embedded.templates import Known, Macros, unknown
from judge_anchor._engine.embedded.values import Relation
from judge_anchor._engine.engine import Invocation
from judge_anchor._package import package_dir
from judge_anchor.errors import BadInput, Unfinished

BUILTINS = Path(__file__).with_name("builtins.sql")


@dataclass
class Shared:
    """What the sessions on one database have in common. `own_macros` are the project's files, which
    may override dispatched macros, and `kinds` says whether each relation is a table or a view.
    `moved` gives the database of each model that is not in the usual one."""

    database: str
    schema: str
    vars: Mapping[str, Any]
    own_macros: Sequence[Path]
    nodes: dict[str, Node] = field(default_factory=dict)
    graph: dict[str, Any] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    moved: dict[str, str] = field(default_factory=dict)
    done: Invocation = field(default_factory=Invocation)

    def relation(self, name: str) -> Relation:
        return Relation(self.moved.get(name, self.database), self.schema, name)


class Session:
    def __init__(self, db: duckdb.DuckDBPyConnection, shared: Shared) -> None:
        self.db = db
        self.context: dict[str, Any] = {}
        # The runner chooses what one transaction holds.
        self.commit: Callable[[], object] = lambda: None
        self._shared = shared
        self._package = Macros(sorted(package_dir().glob("macros/**/*.sql")), self.context)
        self._own = Macros(shared.own_macros, self.context)
        self.builtins = Macros([BUILTINS], self.context)
        self.context |= self._members() | {n: getattr(self.builtins, n) for n in self.builtins}

    def parse(self, node: Node) -> set[str]:
        """Renders a model and its hooks without running a query, to learn its config and refs."""
        parents = set()

        def ref(package: str, name: str) -> Relation:
            parents.add(name)
            return self._ref(package, name)

        self._enter(node, "run", execute=False, ref=ref)
        templates.template(node["path"]).render(self.context)
        for hook in node["config"]["pre_hook"] + node["config"]["post_hook"]:
            templates.inline(hook["sql"])(self.context)
        self.context["execute"] = True
        return parents

    def build(self, node: Node) -> None:
        name, kind = node["name"], node["config"]["materialized"]
        self._enter(node, "run")
        try:
            self.context["sql"] = templates.template(node["path"]).render(self.context)
            made = self._dispatch(f"materialize_{kind}")()
        except duckdb.Error as error:
            raise Unfinished(f"The model {name} could not be built.\n{error}") from error
        if made != {"relations": []}:
            self._shared.kinds[name] = "view" if kind == "view" else "table"

    def call(self, macro: str, **arguments: Any) -> Any:
        self._enter({"name": macro, "config": {}}, "run-operation")
        return getattr(self._package, macro)(**arguments)

    def _enter(self, node: Node, command: str, **members: Any) -> None:
        def config(**settings: Any) -> str:
            if not self.context["execute"]:
                graph.configure(node, settings, self.context)
            return ""

        vars(config)["get"] = node["config"].get
        self.context |= {
            "execute": True,
            "ref": self._ref,
            "model": node,
            "this": self._shared.relation(node["name"]),
            "config": config,
            "pre_hooks": node["config"].get("pre_hook"),
            "post_hooks": node["config"].get("post_hook"),
            "flags": Known("flags", WHICH=command, EMPTY=False, FULL_REFRESH=False),
            "invocation_args_dict": {"which": command},
            **members,
        }

    def _ref(self, package: str, name: str) -> Relation:
        if name not in self._shared.nodes:
            raise unknown(f"the model {name} of {package}")
        return self._shared.relation(name)

    def _dispatch(self, name: str, namespace: str | None = None) -> Any:
        for macros in (self._own, self._package, self.builtins):
            for prefix in ("duckdb", "default"):
                if f"{prefix}__{name}" in macros:
                    return getattr(macros, f"{prefix}__{name}")
        raise unknown(f"the macro {name}")

    def _run_query(self, sql: str) -> Known | None:
        if not self.context["execute"]:
            return None
        found = self.db.execute(sql)
        return values.table([column[0] for column in found.description or []], found.fetchall())

    def _load(self, relation: Relation) -> Relation | None:
        kind = self._shared.kinds.get(relation.identifier)
        return relation.incorporate(type=kind) if kind else None

    def _drop(self, relation: Relation) -> None:
        self.builtins.drop_relation(relation)
        self._shared.kinds.pop(relation.identifier, None)

    def _members(self) -> dict[str, Any]:
        """The part of dbt's context that is the same for every model."""
        shared, dbt_vars = self._shared, self._shared.vars
        settings = Known("config", vars=Known("vars", to_dict=lambda: dbt_vars), cli_vars={})
        return templates.GLOBALS | {
            "judge_anchor": self._package,
            "project_name": "",
            "dbt_version": "1.11",
            "execute": True,
            "var": lambda name, default=None: shared.vars.get(name, default),
            "target": Known(
                "target",
                name="duckdb",
                type="duckdb",
                database=shared.database,
                schema=shared.schema,
            ),
            "graph": shared.graph,
            "dbt": self.builtins,
            "adapter": Known(
                "adapter",
                dispatch=self._dispatch,
                quote=values.quote,
                config=settings,
                drop_relation=self._drop,
                check_schema_exists=lambda database, schema: bool(shared.kinds),
                create_schema=self.builtins.create_schema,
                commit=lambda: self.commit(),
            ),
            "api": Known(
                "api",
                Relation=Known("Relation", create=Relation),
                Column=Known("Column", translate_type=lambda kind: kind),
            ),
            "modules": Known("modules", re=re, datetime=dt, pytz=Known("pytz", utc=dt.UTC)),
            "exceptions": Known("exceptions", raise_compiler_error=_stop),
            "run_query": self._run_query,
            "store_raw_result": lambda name, **result: "",
            "load_relation": self._load,
            "load_cached_relation": self._load,
            "render": lambda text: templates.inline(text)(self.context) or "",
            "log": lambda message, info=False: _keep(shared.done.log, message) if info else "",
            "print": lambda message: _keep(shared.done.printed, message),
            "tojson": json.dumps,
            "fromjson": json.loads,
            "local_md5": lambda text: hashlib.md5(text.encode()).hexdigest(),
            "zip": zip,
            "set": set,
        }


def _stop(message: str) -> NoReturn:
    raise BadInput(message.removeprefix("judge-anchor: "))


def _keep(lines: list[str], message: str) -> str:
    lines.append(message)
    return ""
