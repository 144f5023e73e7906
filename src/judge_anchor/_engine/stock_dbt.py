"""The package in a dbt project, run by the user's own dbt in this process."""

import contextlib
import functools
import importlib.util
import io
import itertools
import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from judge_anchor._engine.cursors import cursors_on
from judge_anchor._engine.engine import Invocation, Progress
from judge_anchor._engine.warehouse import VERSIONS, Model, Warehouse
from judge_anchor._package import package_dir, version
from judge_anchor._read.config import read_yaml
from judge_anchor.errors import BadInput, JudgeAnchorError, Unfinished

OUR_ERROR = re.compile(r"judge-anchor: (.*?)(?:\n\s*\n\s*> in |\Z)", re.DOTALL)
QUIET = ["--log-level", "none", "--no-use-colors", "--no-send-anonymous-usage-stats"]
INSTALL = (
    "Install one beside judge-anchor with the extra for your warehouse: in judge-anchor's clone, "
    "pip install '.[duckdb]', '.[postgres]' or '.[spark]'. For another, install its adapter."
)


class Dbt:
    """`options` go to every command, as --target does."""

    def __init__(self, project_dir: Path, options: Sequence[str] = ()) -> None:
        if not all(map(importlib.util.find_spec, ("dbt", "dbt.cli"))):
            raise BadInput(f"{project_dir} needs dbt, and this Python has none. {INSTALL}")
        self._dir = project_dir
        self._options = ["--project-dir", str(project_dir), *options]
        self._manifest: Any = None
        self._is_compiled = False
        self._adapter_type: str | None = None

    def invoke(self, *args: str, on_event: Callable[[Any], None] | None = None) -> Invocation:
        """Runs a dbt command silently, and does not raise when it fails."""
        from dbt.cli.main import dbtRunner

        done = Invocation()

        def record(event: Any) -> None:
            if event.info.name == "PrintEvent":
                done.printed.append(event.info.msg)
            elif event.info.name == "AdapterRegistered":
                self._adapter_type = event.data.adapter_name
            elif event.info.name.startswith("RunningOperation"):
                done.errors.append(event.data.exc)
            elif event.info.level != "debug":
                done.log.append(event.info.msg)
            if on_event:
                on_event(event)

        # A run changes the nodes that it compiles, so a parse serves no command after one.
        is_parsed = args[0] in ("run", "run-operation") and not self._is_compiled
        with (
            # Relative paths in a profile, such as a DuckDB file's, are from the project's folder.
            contextlib.chdir(self._dir),
            contextlib.redirect_stdout(io.StringIO()),
            _command_line(args),
        ):
            runner = dbtRunner(self._manifest if is_parsed else None, [record])
            result: Any = runner.invoke([*args, *self._options, *QUIET])
        if isinstance(result.exception, KeyboardInterrupt):
            raise result.exception
        done.success = result.success
        done.errors += [str(result.exception)] if result.exception else []
        for node in getattr(result.result, "results", []):
            done.statuses[node.node.name if hasattr(node, "node") else args[0]] = str(node.status)
            if str(node.status) in ("error", "fail") and node.message:
                done.errors.append(node.message)
        if args[0] == "parse":
            self._manifest, self._is_compiled = result.result, False
        elif args[0] == "run":
            self._is_compiled = True
        return done

    def build(self, select: str, progress: Progress) -> Invocation:
        done = itertools.count(1)

        def advance(event: Any) -> None:
            if event.info.name == "LogModelResult":
                progress(next(done), event.data.total)

        self._parsed()
        return _checked(self.invoke("run", "--select", select, on_event=advance))

    def operation(self, macro: str, arguments: Mapping[str, Any]) -> Invocation:
        if self._is_compiled:
            self._manifest = None
        self._parsed()
        args = yaml.safe_dump(dict(arguments))
        return _checked(self.invoke("run-operation", f"judge_anchor.{macro}", "--args", args))

    def settings(self) -> dict[str, Any]:
        return dict(yaml.safe_load(self.operation("_print_settings", {}).printed[-1]))

    def models(self) -> dict[str, Model]:
        return {
            node.name: Model(
                str(node.relation_name), {c.name: c.data_type for c in node.columns.values()}
            )
            for node in self._parsed().nodes.values()
            if node.unique_id.startswith("model.judge_anchor.")
        }

    @contextlib.contextmanager
    def warehouse(self) -> Iterator[Warehouse]:
        """Through the adapter's connection, so that every way of logging in works as for dbt."""
        nodes, adapter = self._parsed().nodes, self._adapter()

        @functools.cache
        def tables_in(database: str, schema: str) -> set[str]:
            place = adapter.Relation.create(database, schema, quote_policy=adapter.config.quoting)
            return {one.identifier.lower() for one in adapter.list_relations_without_caching(place)}

        def exists(model: str) -> bool:
            versions = nodes[f"model.judge_anchor.{VERSIONS}"]
            node = nodes.get(f"model.judge_anchor.{model}", versions)
            return node.alias.replace(node.name, model).lower() in tables_in(
                node.database, node.schema
            )

        with adapter.connection_named("judge_anchor"):
            with contextlib.chdir(self._dir):
                cursor = cursors_on(adapter.connections.get_thread_connection())
            yield Warehouse(adapter.type(), cursor, self.models(), exists)

    def close(self) -> None:
        """dbt-duckdb keeps its file open, and locked, until it is told otherwise."""
        if self._adapter_type == "duckdb":
            from dbt.adapters.duckdb.connections import DuckDBConnectionManager

            DuckDBConnectionManager.close_all_connections()
        self._manifest, self._is_compiled = None, False

    def _adapter(self) -> Any:
        from dbt.adapters.factory import get_adapter_by_type

        return get_adapter_by_type(self._parsed().metadata.adapter_type)

    def _parsed(self) -> Any:
        if self._manifest is not None:
            return self._manifest
        self._check_version()
        if not (parsed := self.invoke("parse")).success:
            problem = "\n".join(parsed.errors)
            advice = f"\n{INSTALL}" if "Could not find adapter type" in problem else ""
            raise BadInput(f"dbt cannot read the project.\n{problem}{advice}")
        manifest: Any = self._manifest
        if "model.judge_anchor.judge_anchor__attribution" not in manifest.nodes:
            raise BadInput(
                f"The judge_anchor package is not installed in {self._dir}. "
                "Add it to packages.yml and run dbt deps."
            )
        return self._manifest

    def _check_version(self) -> None:
        """The commands read private tables and macros, which only a patch release keeps."""
        packages = read_yaml(self._dir / "dbt_project.yml").get("packages-install-path")
        installed = self._dir / (packages or "dbt_packages") / "judge_anchor"
        if not installed.is_dir():
            return
        theirs, ours = version(installed), version(package_dir())
        if theirs.split(".")[:2] != ours.split(".")[:2]:
            raise BadInput(
                f"{self._dir} has judge_anchor {theirs}, and this command is {ours}. Install the "
                "same release of both: after changing packages.yml, run dbt deps and dbt run."
            )


def failure(done: Invocation) -> JudgeAnchorError:
    """The package's own errors are the user's to fix."""
    for error in done.errors:
        if ours := OUR_ERROR.search(error):
            first, _, rest = ours[1].partition("\n")
            return BadInput(f"{first}\n{textwrap.dedent(rest)}".strip())
    return Unfinished("dbt could not finish.\n" + "\n".join(dict.fromkeys(done.errors)))


def _checked(done: Invocation) -> Invocation:
    if not done.success:
        raise failure(done)
    return done


@contextlib.contextmanager
def _command_line(args: Sequence[str]) -> Iterator[None]:
    """dbt looks for its own deprecated flags among those of the program that it runs in."""
    own, sys.argv = sys.argv, ["dbt", *args]
    try:
        yield
    finally:
        sys.argv = own
