"""Loads an export into a target: first into tables beside the ledgers, where it is verified."""

import glob
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from judge_anchor._backup import files, run_folder
from judge_anchor._backup.files import Manifest
from judge_anchor._engine.opening import DEFAULT_DIR, find_folder
from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Warehouse, quoted
from judge_anchor._store.draft import drafted, held
from judge_anchor._store.folder import PROJECT, Folder
from judge_anchor.errors import BadInput

# DuckDB's own limit for a line of JSON, whose buffers are twice that size.
USUAL_LINE = 2**24


@dataclass(frozen=True)
class RestoredSet:
    name: str
    digest: str
    action: Literal["added", "present", "repaired", "moved_aside"]
    kept_as: str | None
    is_declared: bool
    has_diverged: bool


def restore_into(
    export: Path, path: Path, repair: bool = False, **dbt: Any
) -> tuple[list[RestoredSet], int]:
    """Gives what became of each set, and the number of rows added to the ledgers. Where `path` is
    no dbt project, it becomes a folder of `run`. Such a folder is also built again."""
    export = export.resolve()
    manifest = files.read_manifest(export)
    folder = find_folder(path)
    if not folder and (path / PROJECT).exists():
        with Project(path, **dbt) as project:
            return restore(project, export, repair)
    folder = folder or Folder(path / DEFAULT_DIR if path == Path() else path)
    with held(folder), drafted(folder) as draft:
        draft.install_package()
        run_folder.take_in(draft, export, manifest.folder)
        with Project.of(draft) as project:
            sets, added_count = restore(project, export, repair, draft)
            if not manifest.folder:
                queries = json.loads(project.operation("_print_recorded_inputs").printed[-1])
                names = run_folder.declare_sets(draft, project, manifest.anchor_sets)
                sets = [replace(s, is_declared=s.is_declared or s.name in names) for s in sets]
        if not manifest.folder:
            run_folder.fill_from_history(draft, queries, manifest.format_version)
        run_folder.finish(draft)
    return sets, added_count


def restore(
    project: Project, folder: Path, repair: bool, draft: Folder | None = None
) -> tuple[list[RestoredSet], int]:
    """`draft` is the project's, where that is a folder of `run`."""
    manifest = files.read_manifest(folder)
    digests = manifest.anchor_sets
    row_counts = {name: ledger.row_count for name, ledger in manifest.ledgers.items()}
    with project.warehouse() as warehouse:
        _refuse_unknown(manifest, warehouse)
    for name, ledger in manifest.ledgers.items():
        files.verify(files.ledger_path(folder, name), ledger)

    tables = json.loads(project.operation("_begin_restore").printed[-1])
    try:
        with project.warehouse() as warehouse, warehouse.transaction():
            for name, ledger in manifest.ledgers.items():
                _load(warehouse, tables[name], ledger.columns, files.ledger_path(folder, name))
        if draft:
            project.close()
            digests, counts = run_folder.fit_ledgers(draft, tables, digests)
            row_counts |= counts
        finished = project.operation(
            "_finish_restore", digests=digests, row_counts=row_counts, repair=repair
        )
    finally:
        with project.warehouse() as warehouse, warehouse.transaction():
            for table in tables.values():
                warehouse.query(f"drop table if exists {table}")

    done = json.loads(finished.printed[-1])
    sets = [RestoredSet(name, digest, **done["sets"][name]) for name, digest in digests.items()]
    return sets, done["added_count"]


def _load(warehouse: Warehouse, table: str, columns: dict[str, str], path: Path) -> None:
    if warehouse.engine != "duckdb":
        warehouse.insert(table, columns, files.read_rows(path))
        return
    warehouse.query(
        f"insert into {table} by name from read_json({quoted(Path(glob.escape(str(path))))}, "
        f"columns = {columns}, format = 'newline_delimited', hive_partitioning = false, "
        f"maximum_object_size = {max(USUAL_LINE, files.longest_line(path))})"
    )


def _refuse_unknown(manifest: Manifest, warehouse: Warehouse) -> None:
    """Only names that the package declares reach a path or a statement."""
    for name, ledger in manifest.ledgers.items():
        known = warehouse.columns(name) if name in warehouse.ledgers else {}
        unknown = [column for column, kind in ledger.columns.items() if known.get(column) != kind]
        if unknown or not known:
            what = f"the column {unknown[0]} of {name}" if known else f"the ledger {name}"
            raise BadInput(
                f"Nothing was restored: the export has {what}, which the installed package lacks. "
                "Upgrade the judge_anchor package, and run dbt deps."
            )
