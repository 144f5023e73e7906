"""An unfinished run on disk: the calls that it needs, and each reply as it arrived."""

import datetime as dt
import json
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from dataclasses import astuple
from pathlib import Path

from judge_anchor._judges.calls import Call, Reply, anchor_of
from judge_anchor.errors import BadInput, Unfinished

# Format 2 may hold a reply's reasoning.
FORMAT_VERSION = 2
IS_CALL = "run_id = ? and rubric = ? and output_id = ?"
TABLES = f"""
    create table if not exists facts (name text primary key, value text);
    create table if not exists calls (
        run_id text, rubric text, output_id text, scored_at text, reply text,
        primary key (run_id, rubric, output_id)
    );
    create table if not exists asked (output_id text primary key, text_hash text);
    pragma user_version = {FORMAT_VERSION};
"""


class Journal:
    """A SQLite file that only this process can open until it is closed. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        (path.parent / ".gitignore").write_text("*\n")
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
        try:
            self._db.executescript(
                "pragma locking_mode = exclusive; pragma journal_mode = wal;"
                "pragma synchronous = normal; pragma secure_delete = on;"
            )
            if self._db.execute("pragma user_version").fetchone()[0] > FORMAT_VERSION:
                self._db.close()
                raise BadInput(f"A newer judge-anchor wrote {path}. Upgrade to resume that run.")
            self._db.executescript(TABLES)
        except sqlite3.DatabaseError as error:
            self._db.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise Unfinished("Another judge-anchor is running this judge now.") from error
            raise BadInput(f"{path} is damaged ({error}). Remove it to start afresh.") from error
        self._is_open = True

    def fact(self, name: str) -> str | None:
        row = self._db.execute("select value from facts where name = ?", [name]).fetchone()
        return row[0] if row else None

    def set_fact(self, name: str, value: str | None) -> None:
        self._write("insert or replace into facts values (?, ?)", [(name, value)])

    def calls(self) -> list[Call]:
        rows = self._db.execute("select run_id, rubric, output_id from calls order by rowid")
        return [Call(*row) for row in rows]

    def replies(self) -> dict[Call, tuple[dt.datetime, Reply]]:
        rows = self._db.execute("select * from calls where reply is not null order by rowid")
        return {
            Call(*key): (dt.datetime.fromisoformat(time), Reply(**json.loads(reply)))
            for *key, time, reply in rows
        }

    def plan(self, calls: Iterable[Call]) -> None:
        self._write("insert or ignore into calls values (?, ?, ?, null, null)", map(astuple, calls))

    def note_texts(self, hashes: Mapping[str, str]) -> None:
        self._write("insert or replace into asked values (?, ?)", hashes.items())

    def texts(self) -> dict[str, str]:
        """The hash of what each output said when its calls were planned, where that was noted."""
        return dict(self._db.execute("select * from asked"))

    def record(self, call: Call, scored_at: dt.datetime, reply: Reply) -> None:
        row = (scored_at.isoformat(), json.dumps(vars(reply)), *astuple(call))
        self._write(f"update calls set scored_at = ?, reply = ? where {IS_CALL}", [row])

    def forget(self, calls: Iterable[Call]) -> None:
        """Leaves these calls to be asked again."""
        self._write(f"update calls set reply = null where {IS_CALL}", map(astuple, calls))

    def erase(self, output_ids: set[str]) -> None:
        """Removes these outputs' calls. The file is rewritten, as its free pages may hold text."""
        ids = {call.output_id for call in self.calls()}
        if found := {one for one in ids if {one, anchor_of(one)} & output_ids}:
            self._write("delete from calls where output_id = ?", [(each,) for each in found])
            self._db.executescript(
                "pragma temp_store = memory; vacuum; pragma wal_checkpoint(truncate);"
            )

    def close(self) -> None:
        """Keeps the file only if it holds something to resume."""
        if self._is_open and not (self.fact("batch_file") or self.replies()):
            self.delete()
        self._db.close()
        self._is_open = False

    def delete(self) -> None:
        self._db.close()
        self._is_open = False
        self.path.unlink(missing_ok=True)

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._lock, self._db:
            self._db.executemany(statement, rows)
