"""Loads files as judge-anchor run does, without dbt."""

import datetime as dt

from judge_anchor.files import loading, store


class Loader:
    def __init__(self, folder):
        self.dir = folder
        self.messages = []

    def write(self, name, content):
        path = self.dir / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, files, **options):
        """`files` has a path, or a list of them, by input name."""
        self.messages = []
        files = {name: p if isinstance(p, list) else [p] for name, p in files.items()}
        with store.connect(self.dir / "store.duckdb") as db:
            loading.load(db, loading.Delivery(files, **options), self.messages.append)
        return self

    def rows(self, name, columns="* exclude (source_file, load_id)"):
        with store.connect(self.dir / "store.duckdb") as db:
            rows = db.execute(f"select {columns} from files.{name} order by all").fetchall()
        return [tuple(str(v) if isinstance(v, dt.datetime) else v for v in row) for row in rows]
