"""Writes a target's ledgers to a new folder."""

import datetime as dt
import json
import shutil
import tempfile
from pathlib import Path

from judge_anchor._backup import batches, files, run_folder
from judge_anchor._backup.files import LedgerFile, Manifest
from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Warehouse, quoted
from judge_anchor.errors import BadInput


def export(
    project: Project, folder: Path, skip_tampered: bool = False
) -> tuple[Manifest, list[str]]:
    """Gives the manifest, and what is wrong with each set that was left out.

    The folder appears whole or not at all."""
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is not empty, and export overwrites nothing. Name a new folder.")
    checked = project.operation("_check_for_export", skip_tampered=skip_tampered)
    found = json.loads(checked.printed[-1])

    with project.warehouse() as warehouse, warehouse.transaction():
        if warehouse.engine == "postgres":
            warehouse.query("set transaction isolation level repeatable read")
        names = [name for name in warehouse.ledgers if warehouse.exists(name)]
        if not names:
            raise BadInput("This target has no ledgers. Check --target, or run dbt run first.")
        # A set that was frozen since the check is unverified, so the whole sets are named.
        whole = ", ".join(map(warehouse.literal, found["digests"])) or "null"

        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
            draft = Path(scratch) / folder.name
            draft.mkdir()
            ledgers = {name: _save(warehouse, draft, name, whole) for name in names}
            now = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")
            copy = run_folder.save(project.dir, warehouse, draft) if project.is_own else None
            manifest = Manifest(now, warehouse.engine, found["digests"], ledgers, copy)
            files.write_manifest(draft, manifest)
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
    return manifest, list(found["faults"].values())


def _save(warehouse: Warehouse, folder: Path, name: str, sets: str) -> LedgerFile:
    """A column that the package gained since the last run is not in the table yet, and is null."""
    columns = warehouse.columns(name)
    is_kept = f"anchor_set in ({sets})" if "anchor_set" in columns else "1 = 1"
    relation, path = warehouse.relation(name), files.ledger_path(folder, name)
    stored = f"{relation} where {is_kept}"
    if warehouse.engine == "duckdb":
        nulls = ", ".join(f"null as {column}" for column in columns)
        for number, batch in enumerate(batches.conditions(warehouse, name, relation)):
            part = path.with_suffix(".part") if number else path
            warehouse.query(
                f"copy (from {stored} and {batch} union all by name (select {nulls} where false)) "
                f"to {quoted(part)} (format json, timestampformat '%Y-%m-%dT%H:%M:%S.%f')"
            )
            if number:
                with path.open("ab") as whole, part.open("rb") as rows_of_part:
                    shutil.copyfileobj(rows_of_part, whole)
                part.unlink()
    else:
        rows = warehouse.stream(f"select * from {stored}")
        files.write_rows(path, ({column: row.get(column) for column in columns} for row in rows))
    return files.describe(path, columns)
