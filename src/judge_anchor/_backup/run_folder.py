"""What a `run` folder needs besides its ledgers: its stored rows, its settings and its state.

Without the rows, the next run would take the ledgers' outputs for deleted."""

import glob
import re
from pathlib import Path
from typing import Any

import yaml

from judge_anchor._backup import batches, files, merging, other_answers, renames
from judge_anchor._backup.files import FolderCopy
from judge_anchor._engine.folder_build import build_again
from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Warehouse, quoted
from judge_anchor._read.config import PREFIX, entries
from judge_anchor._store import contents, migrations, schema
from judge_anchor._store.contents import Table
from judge_anchor._store.editing import erasure, release_edits
from judge_anchor._store.folder import PROJECT, SOURCES, STATE, Folder
from judge_anchor._store.intake import score_labels
from judge_anchor._store.state import State
from judge_anchor.errors import BadInput

# profiles.yml is left out, since it may hold a password.
OWN_FILES = re.compile(rf"{PROJECT}|{STATE}|(models|macros)(/\w[\w .-]*)+\.(sql|py|yml|yaml|md)")
TABLES = f"select table_name from duckdb_tables() where schema_name = '{schema.SCHEMA}'"
TRUST = "trust_source_from"


def save(path: Path, warehouse: Warehouse, export: Path) -> FolderCopy:
    paths = [path / PROJECT, path / STATE, *path.glob("models/**/*"), *path.glob("macros/**/*")]
    names = {own.relative_to(path).as_posix() for own in paths if own != Folder(path).macros}
    texts = {n: (path / n).read_text("utf-8") for n in sorted(names) if OWN_FILES.fullmatch(n)}
    tables = {}
    for row in warehouse.query(TABLES):
        name = row["table_name"]
        file = _table_file(export, name)
        table = f'{schema.SCHEMA}."{name}"'
        parts = batches.conditions(warehouse, _table(name).name, table)
        rows = " union all ".join(f"from {table} where {part}" for part in parts)
        warehouse.query(
            f"copy ({rows}) to {quoted(file)} "
            f"(compression zstd, row_group_size_bytes {batches.BATCH_BYTES // 2})"
        )
        tables[name] = files.digest(file)
    return FolderCopy(texts, tables)


def take_in(draft: Folder, export: Path, copy: FolderCopy | None) -> None:
    """Adds the rows, settings and files that the folder lacks."""
    with schema.connect(draft.warehouse) as db:
        migrations.upgrade(db)
        is_empty = not release_edits.releases(db) and not schema.first_day(db)
        if is_empty and not draft.state.declares_trust:
            # The days that were lost are no longer ones that the stored rows hold whole.
            draft.state.first_day = None
            draft.write_settings({n: v for n, v in draft.read_settings().items() if n != TRUST})
        if copy:
            _check(export, copy)
            draft.write_settings(draft.state.without_own_entries(draft.read_settings()))
            theirs = State.of(yaml.safe_load(copy.files[STATE]))
            saved = {_table(name): _parquet(export, name) for name in copy.tables}
            saved = renames.agree_on_names(db, saved, draft.state, theirs)
            own = other_answers.own_sets(db)
            theirs.superseded_sets = [e for e in theirs.superseded_sets if e["name"] not in own]
            merging.add(db, saved)
            erasure.list_returned(db)
            _add_files(draft, copy, theirs, is_empty)
    draft.write_macros(score_labels(draft.read_settings()))


def fit_ledgers(
    draft: Folder, tables: dict[str, str], digests: dict[str, str]
) -> tuple[dict[str, str], dict[str, int]]:
    """Fits the export's ledgers, which lie in `tables`, to what the folder holds. Gives its sets'
    digests as they are then named, and the count of rows of the ledgers that may have lost some."""
    with schema.connect(draft.warehouse) as db:
        renames.follow_in_ledgers(db, draft.state, tables)
        digests = other_answers.set_aside(db, draft.state, tables, digests)
        names = contents.ERASURES.name, contents.JUDGE_ANSWERS.name
        return digests, {n: schema.count(db, f"select count(*) from {tables[n]}") for n in names}


def finish(draft: Folder) -> None:
    """Builds the folder. Either side may have brought text that the other had erased."""
    # What another release may have written is checked in full, as in an upgrade.
    draft.state.package = None
    with schema.connect(draft.warehouse) as db:
        migrations.upgrade(db)
        erasure.blank_erased(db, score_labels(draft.read_settings()), draft.state.attributes)
        has_erasures = erasure.has_any(db)
    build_again(draft)
    # The marts' earlier rows may have held it too, so this comes last.
    if has_erasures:
        schema.rewrite(draft.warehouse)


def fill_from_history(draft: Folder, queries: dict[str, str], format_version: int) -> None:
    """For an export of ledgers alone. The rows get the text that the anchors have."""
    with schema.connect(draft.warehouse) as db:
        schema.create_tables(db)
        load_id = schema.next_load_id(db)
        saved = {}
        for name, query in queries.items():
            db.execute(f"""
                create temp table saved_{name} as
                select *, 'an export' as source_file, {load_id} as load_id from ({query})
            """)
            saved[_table(name)] = f"saved_{name}"
        merging.add(db, saved)
        db.execute(f"drop table {other_answers.IDS}")
        if format_version < 3:
            migrations.pair_restored(db, f"load_id = {load_id}")


def declare_sets(draft: Folder, project: Project, digests: dict[str, str]) -> list[str]:
    """For an export of ledgers alone, whose seals say how each set was declared. Gives the names
    that the folder lacked."""
    with project.warehouse() as warehouse:
        seals = warehouse.query(f"""
            select
                anchor_set as name, app, window_from::text as "from", window_before::text as before,
                release, size, min_per_segment, salt, digest
            from {warehouse.relation(contents.SEALS.name)} where series is null order by anchor_set
        """)
    saved = [
        {"size": "all"} | {key: value for key, value in seal.items() if value is not None}
        for seal in seals
        if seal["name"] in digests
    ]
    own = draft.read_settings()
    lacking = _lacking(saved, own.get("anchor_sets"))
    draft.write_settings(own | {"anchor_sets": [*entries(own.get("anchor_sets")), *lacking]})
    return [entry["name"] for entry in lacking]


def _table(name: str) -> Table:
    """A table that a user put beside ours is a list of rows, with no identity but its values."""
    known = {table.name: table for table in contents.STORED}
    return known.get(f"{schema.SCHEMA}.{name}") or Table(f"{schema.SCHEMA}.{name}")


def _parquet(export: Path, name: str) -> str:
    file = quoted(Path(glob.escape(str(_table_file(export, name)))))
    return f"read_parquet({file}, hive_partitioning = false)"


def _table_file(export: Path, name: str) -> Path:
    return export / f"{schema.SCHEMA}.{name}.parquet"


def _check(export: Path, copy: FolderCopy) -> None:
    """Only such names as export writes reach a path or a statement."""
    odd = [name for name in copy.files if not OWN_FILES.fullmatch(name)]
    if odd := odd + [name for name in copy.tables if not re.fullmatch(r"\w+", name)]:
        raise BadInput(f"Nothing was restored: {odd[0]!r} is no part of a folder's export.")
    for name, checksum in copy.tables.items():
        files.verify(_table_file(export, name), checksum)


def _add_files(draft: Folder, copy: FolderCopy, state: State, is_empty: bool) -> None:
    """Settings and files that the folder has are the user's later word, and stay."""
    project = yaml.safe_load(copy.files[PROJECT])
    if is_empty:
        draft.state = state
    else:
        draft.state.add_missing(state)
    if not draft.exists:
        draft.project_file.write_text(copy.files[PROJECT], encoding="utf-8")
    saved = {n.removeprefix(PREFIX): v for n, v in project["vars"].items() if n not in SOURCES}
    own = draft.read_settings()
    for name in ("anchor_sets", "rubrics"):
        if lacking := _lacking(saved.get(name), own.get(name)):
            own[name] = [*entries(own.get(name)), *lacking]
    if attributes := [*own.get("attributes", []), *saved.get("attributes", [])]:
        own["attributes"] = list(dict.fromkeys(attributes))
    draft.write_settings(own)
    for name in copy.files.keys() - {STATE, PROJECT}:
        if not (path := draft.path / name).exists():
            draft.write_file(path, copy.files[name])


def _lacking(saved: Any, own: Any) -> list[dict[str, Any]]:
    known = {entry.get("name") for entry in entries(own)}
    return [entry for entry in entries(saved) if entry.get("name") not in known]
