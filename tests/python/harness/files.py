"""Loads files as judge-anchor run does, without dbt."""

import datetime as dt

from judge_anchor._read.delivery import Delivery
from judge_anchor._read.layout import Memory
from judge_anchor._store import schema
from judge_anchor._store.editing import erasure
from judge_anchor._store.loading import files as loading


class Loader:
    def __init__(self, folder):
        self.dir = folder
        self.messages = []
        self.memory = Memory()

    def write(self, name, content):
        path = self.dir / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, files, **options):
        """`files` has a path, or a list of them, by input name."""
        self.messages, self.memory.entries = [], ()
        files = {name: p if isinstance(p, list) else [p] for name, p in files.items()}
        with schema.connect(self.dir / "store.duckdb") as db:
            db.begin()
            schema.create_tables(db)
            self.loaded = loading.load(
                db, Delivery(files, **options), self.messages.append, self.memory
            )
            erasure.blank_erased(db, [])
            db.commit()
        return self

    def compare(self, *frames, **options):
        """Loads DataFrames as the CSV files of a comparison, with the releases a, b and c."""
        sides = {
            self.write(f"{name}.csv", frame.to_csv(index=False)): name
            for name, frame in zip("abc", frames, strict=False)
        }
        return self.load({"results": list(sides)}, sides=sides, is_compared=True, **options)

    def rows(self, name, columns="* exclude (source_file, load_id)"):
        grouping = "group by all" if "count(" in columns else ""
        with schema.connect(self.dir / "store.duckdb") as db:
            rows = db.sql(f"select {columns} from files.{name} {grouping} order by all").fetchall()
        return [tuple(str(v) if isinstance(v, dt.datetime) else v for v in row) for row in rows]

    def rates(self, rubric, role="live"):
        """The weighted mean of the stored scores by release, in the releases' order."""
        query = """
            select release, weighted_avg(
                case score when 'pass' then 1 when 'fail' then 0 else score::double end,
                1 / coalesce(sample_probability::double, 1)
            )
            from files.scores inner join files.outputs using (output_id)
            where coalesce(rubric, 'overall') = ? and coalesce(role, 'live') = ?
            group by release order by min(created_at), release
        """
        with schema.connect(self.dir / "store.duckdb") as db:
            return dict(db.execute(query, [rubric, role]).fetchall())
