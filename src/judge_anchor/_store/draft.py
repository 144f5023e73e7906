"""A change to a folder is made on copies of its files, which replace them once it is whole."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock

from judge_anchor._store import schema
from judge_anchor._store.folder import LOCK, PROJECT, STATE, UNDO, WAREHOUSE, Folder
from judge_anchor.errors import BadInput, Unfinished

DRAFT = "target/draft"
# A draft that is whole. A command that finds one finishes putting it in place.
READY = "target/ready"
# The warehouse comes first: older settings do it no harm, but a newer pin would lack its set.
CHANGING = (WAREHOUSE, PROJECT, STATE)


@contextlib.contextmanager
def held(folder: Folder) -> Iterator[None]:
    """Keeps other commands out of the folder. If the block fails in a new one, none is left."""
    if folder.is_read_only:
        folder.read_state()
        yield
        return
    made = [path for path in (folder.path, *folder.path.parents) if not path.exists()]
    found = set(folder.path.glob("*"))
    (folder.path / LOCK).parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock((folder.path / LOCK).resolve(), blocking=False, is_singleton=True)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise Unfinished(
            f"Another judge-anchor command is using {folder.path}, so this one changed nothing. "
            "Run it again when the other has finished."
        ) from None
    try:
        if lock.lock_counter == 1:
            _put_in_place(folder.path)
            _discard(folder.path)
        folder.read_state()
        yield
    except BaseException:
        if not (folder.state_file.exists() or (folder.path / READY).exists()):
            _remove(set(folder.path.glob("*")) - found, made)
        raise
    finally:
        lock.release()


@contextlib.contextmanager
def drafted(folder: Folder) -> Iterator[Folder]:
    """The folder's draft, which takes its place if the block ends well. Hold the folder first."""
    check_writable(folder)
    folder.create()
    home = folder.path / DRAFT
    home.mkdir()
    try:
        # Opening it takes in its log of recent writes, and fails if another program has it.
        before = _stamp(folder.warehouse)
        for name in CHANGING:
            if (folder.path / name).exists():
                shutil.copy(folder.path / name, home)
        draft = Folder(folder.path, home)
        yield draft
        draft.save_state()
        if _stamp(folder.warehouse) != before:
            raise Unfinished(
                f"Another program wrote to {folder.warehouse} meanwhile, so this command changed "
                "nothing. Run it again."
            )
        home.rename(folder.path / READY)
    finally:
        _discard(folder.path)
    _put_in_place(folder.path)
    folder.read_state()


def check_writable(folder: Folder) -> None:
    if folder.is_read_only:
        raise BadInput(f"{folder.path} is read-only, so nothing was changed. Work on a copy of it.")


def check_warehouse(folder: Folder) -> None:
    """Refuses a folder that has had rows and has lost them, as git leaves one."""
    if not folder.has_rows:
        return
    if folder.warehouse.exists():
        with schema.connect(folder.warehouse) as db:
            if schema.has_table(db, "outputs"):
                return
    raise BadInput(
        f"{folder.path} has lost its {WAREHOUSE}, which holds the results and the anchors. Git "
        f"ignores that file. Put it back, or run judge-anchor restore EXPORT --dir {folder.path}. "
        "To start afresh, name a new folder with --dir."
    )


def _stamp(warehouse: Path) -> tuple[int, int] | None:
    if not warehouse.exists():
        return None
    with schema.connect(warehouse):
        pass
    return warehouse.stat().st_size, warehouse.stat().st_mtime_ns


def _put_in_place(path: Path) -> None:
    ready = path / READY
    if (ready / WAREHOUSE).exists():
        (path / f"{WAREHOUSE}.wal").unlink(missing_ok=True)
    for name in CHANGING:
        if (ready / name).exists():
            (ready / name).replace(path / name)
    shutil.rmtree(ready, ignore_errors=True)


def _discard(path: Path) -> None:
    undo = path / DRAFT / UNDO
    for name, text in json.loads(undo.read_text()).items() if undo.exists() else ():
        if text is None:
            (path / name).unlink(missing_ok=True)
        else:
            (path / name).write_text(text, encoding="utf-8")
    shutil.rmtree(path / DRAFT, ignore_errors=True)


def _remove(entries: set[Path], made: list[Path]) -> None:
    for entry in entries:
        if entry.is_dir():
            shutil.rmtree(entry, ignore_errors=True)
        else:
            entry.unlink()
    for path in made:
        with contextlib.suppress(OSError):
            path.rmdir()
