"""The generated folder: an ordinary dbt project, with its own copy of the package."""

import json
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from judge_anchor._package import FORMAT_VERSION, PARTS, fingerprint, own_fingerprint, package_dir
from judge_anchor._read.config import PREFIX, read_yaml
from judge_anchor._read.inputs import INPUTS
from judge_anchor._store import schema
from judge_anchor._store.editing import erasure
from judge_anchor._store.state import State
from judge_anchor.errors import BadInput

NAME = "judge_anchor_files"
STATE = "judge_anchor_files.yml"
PROJECT = "dbt_project.yml"
WAREHOUSE = "warehouse.duckdb"
VENDORED = "vendor/judge_anchor"
LOCK = "target/judge_anchor.lock"
# In a draft: what each file that it wrote in the folder itself held before.
UNDO = "undo.json"
TARGET = {"type": "duckdb", "path": WAREHOUSE, "settings": {"memory_limit": schema.MEMORY_LIMIT}}
SOURCES = {PREFIX + name: f"{{{{ source('files', '{name}') }}}}" for name in INPUTS}
SKELETON: dict[str, Any] = {
    PROJECT: {"name": NAME, "profile": NAME, "vars": SOURCES},
    "profiles.yml": {NAME: {"target": "duckdb", "outputs": {"duckdb": TARGET}}},
    "packages.yml": {"packages": [{"local": VENDORED}]},
    "models/sources.yml": {
        "sources": [
            {"name": "files", "schema": schema.SCHEMA, "tables": [{"name": n} for n in INPUTS]}
        ]
    },
}
HEADING = "{# judge-anchor run writes this file anew. Put macros of your own in another. #}\n\n"
SCRUBBING = """
{# erase_output calls this last. The file's unused blocks would still hold the text. #}
{% macro default__after_erasure() %}
    {% do judge_anchor._rewrite_duckdb_file('warehouse.duckdb', 'target/draft') %}
{% endmacro %}
"""
IGNORED = f"{WAREHOUSE}*\n.user.yml\ndbt_packages/\nlogs/\ntarget/\n"


@dataclass
class Plain:
    """All that a folder without additions asks of dbt: vars, and DuckDB's `settings`."""

    vars: dict[str, Any]
    settings: dict[str, Any]


class Folder:
    """`state` is what the command remembers between runs, apart from the project's vars. The three
    files that a run changes lie in `home`, which is the folder itself unless this is a draft."""

    def __init__(self, path: Path, home: Path | None = None) -> None:
        self.path = path
        self.home = home or path
        self.warehouse = self.home / WAREHOUSE
        self.state_file = self.home / STATE
        self.project_file = self.home / PROJECT
        self.report = path / "report.html"
        self.macros = path / "macros" / "judge_anchor_files.sql"
        self._load_mark = path / "target" / "unfinished_load.txt"
        self.read_state()
        if path.is_file():
            raise BadInput(f"{path} is a file. Name a new or empty folder with --dir.")
        if not (self.exists or (path / LOCK).exists()) and any(path.glob("*")):
            raise BadInput(
                f"{path} holds files that judge-anchor did not make. Name a new or empty folder "
                "with --dir."
            )

    def read_state(self) -> None:
        self.exists = self.state_file.is_file()
        self.state = State.of(read_yaml(self.state_file)) if self.exists else State()
        if self.state.format_version > FORMAT_VERSION:
            raise BadInput(f"{self.path} was made by a later release. Upgrade dbt-judge-anchor.")

    @property
    def has_rows(self) -> bool:
        return self.state.has_rows

    @property
    def is_read_only(self) -> bool:
        return any(map(schema.is_read_only, (self.path, self.warehouse)))

    @property
    def is_outdated(self) -> bool:
        """Whether another release built it."""
        return self.exists and self.state.package != own_fingerprint()

    @property
    def unfinished_load(self) -> str | None:
        """The files of the last load, if that was refused or cut off."""
        return self._load_mark.read_text(encoding="utf-8") if self._load_mark.exists() else None

    @unfinished_load.setter
    def unfinished_load(self, files: str | None) -> None:
        if files is None:
            self._load_mark.unlink(missing_ok=True)
        elif self.exists and not self.is_read_only:
            self._load_mark.parent.mkdir(exist_ok=True)
            self._load_mark.write_text(files, encoding="utf-8", errors="replace")

    def create(self) -> None:
        """Writes the files that are missing. Those that exist are the user's to edit."""
        for name, content in SKELETON.items():
            if not (self.path / name).exists():
                _write(self.path / name, content)
        if not (self.path / ".gitignore").exists():
            (self.path / ".gitignore").write_text(IGNORED)

    def install_package(self) -> None:
        """Copies this release of the package to where packages.yml points, and installs it as
        dbt deps would, so that nothing in the folder leads into a virtual environment."""
        for copy in (self.path / VENDORED, self.path / "dbt_packages" / "judge_anchor"):
            if copy.is_symlink():
                copy.unlink()
            elif fingerprint(copy) == own_fingerprint():
                continue
            elif copy.exists():
                shutil.rmtree(copy)
            for part in PARTS:
                shutil.copytree(package_dir() / part, copy / part, copy_function=shutil.copyfile)
            shutil.copyfile(package_dir() / PROJECT, copy / PROJECT)

    def as_generated(self, overrides: Mapping[str, Any]) -> Plain | None:
        """None where the folder has what only dbt can run: models, macros, packages, config or a
        target of the user's own, Jinja in a var, or the Python models by name."""
        project = read_yaml(self.project_file)
        dbt_vars = {**(project.pop("vars", None) or {}), **overrides}
        found = {n: read_yaml(self.path / n) for n in SKELETON if (self.path / n).exists()}
        found[PROJECT] = project | {"vars": {name: dbt_vars.pop(name, None) for name in SOURCES}}
        target = found.get("profiles.yml", {}).get(NAME, {}).get("outputs", {}).get("duckdb", {})
        settings, target["settings"] = target.get("settings") or {}, TARGET["settings"]
        files = {p for part in ("models", "macros") for p in (self.path / part).rglob("[!.]*.*")}
        if (
            found != SKELETON
            or files - {self.path / "models" / "sources.yml", self.macros}
            or dbt_vars.keys() & {"judge_anchor", NAME}
            or any(isinstance(value, str) and "{" in value for value in dbt_vars.values())
            or "{" in str(list(settings.values()))
            or str(dbt_vars.get(f"{PREFIX}stats_engine")).lower() == "python"
        ):
            return None
        tables = {PREFIX + n: f'"{self.warehouse.stem}"."{schema.SCHEMA}"."{n}"' for n in INPUTS}
        return Plain(dbt_vars | tables, settings)

    def dbt_options(self) -> tuple[Path, dict[str, Any]]:
        """A profiles folder and vars that point dbt, started in the folder, at this draft."""
        profiles = read_yaml(self.path / "profiles.yml")
        for profile in profiles.values():
            for target in profile.get("outputs", {}).values():
                if Path(str(target.get("path"))).name == WAREHOUSE:
                    target["path"] = str(self.warehouse.resolve())
        _write(self.home / "profiles.yml", profiles)
        settings = dict.fromkeys(Folder(self.path).read_settings()) | self.read_settings()
        return self.home.resolve(), {PREFIX + name: value for name, value in settings.items()}

    def write_macros(self, labels: Iterable[str]) -> None:
        """`labels` are the scores that are words, which erasure must leave."""
        erasing = erasure.macro(labels, self.state.attributes, self.report.name)
        self.write_file(self.macros, HEADING + erasing + SCRUBBING)

    def write_file(self, path: Path, text: str) -> None:
        """dbt needs a draft's models and macros in the folder, so it notes how to undo them."""
        before = path.read_text(encoding="utf-8") if path.exists() else None
        if before == text:
            return
        if self.home != self.path:
            undo = self.home / UNDO
            earlier = json.loads(undo.read_text()) if undo.exists() else {}
            _write_text(undo, json.dumps({str(path.relative_to(self.path)): before} | earlier))
        _write_text(path, text)

    def read_settings(self) -> dict[str, Any]:
        """The project's settings by short name, without the inputs."""
        if not self.project_file.exists():
            return {}
        declared = read_yaml(self.project_file).get("vars") or {}
        return {name.removeprefix(PREFIX): v for name, v in declared.items() if _is_setting(name)}

    def write_settings(self, settings: dict[str, Any]) -> None:
        if settings != self.read_settings():
            project = read_yaml(self.project_file)
            others = {n: v for n, v in (project.get("vars") or {}).items() if not _is_setting(n)}
            project["vars"] = others | {PREFIX + name: value for name, value in settings.items()}
            _write(self.project_file, project)

    def save_state(self) -> None:
        self.state.format_version, self.state.package = FORMAT_VERSION, own_fingerprint()
        _write(self.state_file, self.state.saved())


def _write(path: Path, content: Any) -> None:
    _write_text(path, yaml.safe_dump(content, sort_keys=False, width=100))


def _write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _is_setting(name: str) -> bool:
    return name.startswith(PREFIX) and name.removeprefix(PREFIX) not in INPUTS
