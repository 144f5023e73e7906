"""A dbt project that has the package installed, and the choice of how to run it."""

import contextlib
import os
import shlex
from pathlib import Path
from typing import Any, Self

import yaml

from judge_anchor._engine.embedded.runner import Embedded
from judge_anchor._engine.engine import Engine, Invocation, Progress
from judge_anchor._engine.stock_dbt import Dbt
from judge_anchor._engine.warehouse import Warehouse
from judge_anchor._store.folder import Folder
from judge_anchor.errors import BadInput


class Project:
    """Use it in a `with` block: DuckDB admits no other process until the project is closed."""

    def __init__(
        self,
        project_dir: Path,
        profiles_dir: Path | None = None,
        target: str | None = None,
        dbt_vars: str | None = None,
        is_own: bool = False,
        shown_as: Path | None = None,
    ) -> None:
        """`is_own` marks a folder that `run` made. It needs no dbt until the user adds to it.
        `shown_as` is the folder that the user named, where this is a copy of it."""
        self.is_own = is_own
        self.dir = project_dir.resolve()
        if not (self.dir / "dbt_project.yml").is_file():
            raise BadInput(
                f"{self.dir} has no dbt_project.yml. Run this inside a dbt project, or in the "
                "folder that judge-anchor run made, or name one with --project-dir."
            )
        self._profiles_dir = profiles_dir and profiles_dir.resolve()
        self._target = target
        self._vars = dbt_vars
        self.shown_as = shown_as or project_dir
        self._named = self.shown_as, None if is_own else profiles_dir, target
        self._folder = Folder(self.dir) if is_own else None
        self._running: Engine | None = None
        self._settings: dict[str, Any] | None = None

    @classmethod
    def of(cls, folder: Folder) -> Self:
        """The project of a folder that `run` made, or of its draft."""
        project = cls(folder.path, folder.path, is_own=True)
        project._folder = folder
        return project

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def flags(self, dir_flag: str = "--project-dir") -> str:
        """What leads a command in a shell to this project, from where the user stands."""
        pairs = zip((dir_flag, "--profiles-dir", "--target"), self._named, strict=True)
        return " ".join(f"{flag} {shlex.quote(str(value))}" for flag, value in pairs if value)

    def dbt_command(self, arguments: str) -> str:
        """dbt finds a relative DuckDB path from where it is started."""
        folder, profiles_dir, target = self._named
        profiles = os.path.relpath(profiles_dir, folder) if profiles_dir else None
        for flag, value in {"--profiles-dir": profiles, "--target": target}.items():
            arguments += f" {flag} {shlex.quote(value)}" if value else ""
        is_here = str(folder) == "."
        return (
            f"dbt {arguments}" if is_here else f"(cd {shlex.quote(str(folder))} && dbt {arguments})"
        )

    def close(self) -> None:
        """Releases the database, and forgets what was read of the project's files."""
        if self._running:
            self._running.close()
        self._running = self._settings = None

    def build(
        self, select: str = "package:judge_anchor", progress: Progress = lambda done, total: None
    ) -> Invocation:
        """Runs the package's models, or a selection, and raises if any fails."""
        return self.engine().build(select, progress)

    def operation(self, macro: str, **arguments: Any) -> Invocation:
        """Runs one of the package's macros, and raises if it fails."""
        return self.engine().operation(macro, arguments)

    def settings(self) -> dict[str, Any]:
        """The checked settings by short name, with their defaults. Times are datetimes in UTC."""
        self._settings = self._settings or self.engine().settings()
        return dict(self._settings)

    def marts(self) -> list[str]:
        """The package's marts, by their names after judge_anchor__."""
        prefix = "judge_anchor__"
        return sorted(
            n.removeprefix(prefix) for n in self.engine().models() if n.startswith(prefix)
        )

    def warehouse(self) -> contextlib.AbstractContextManager[Warehouse]:
        """A connection to the target. Build nothing while it is open."""
        return self.engine().warehouse()

    def engine(self) -> Engine:
        self._running = self._running or self._embedded() or self._dbt()
        return self._running

    def _embedded(self) -> Embedded | None:
        folder = self._folder
        if not folder or self._target or self._profiles_dir not in (None, self.dir):
            return None
        if not (plain := folder.as_generated(_read_vars(self._vars))):
            return None
        macros = [folder.macros.resolve()] if folder.macros.exists() else []
        return Embedded(folder.warehouse.resolve(), plain.vars, "main", macros, plain.settings)

    def _dbt(self) -> Dbt:
        profiles_dir, dbt_vars = self._profiles_dir, self._vars
        if self._folder and self._folder.home != self._folder.path:
            profiles_dir, settings = self._folder.dbt_options()
            dbt_vars = yaml.safe_dump(settings)
        given = {"--profiles-dir": profiles_dir, "--target": self._target, "--vars": dbt_vars}
        return Dbt(self.dir, [str(word) for pair in given.items() if pair[1] for word in pair])


def _read_vars(text: str | None) -> dict[str, Any]:
    with contextlib.suppress(yaml.YAMLError):
        if isinstance(found := yaml.safe_load(text or "{}"), dict):
            return found
    raise BadInput(f"--vars is {text!r}. Give YAML of the form '{{name: value}}'.")
