"""Made-up results for a `run` folder, and all that such a folder holds."""

import datetime as dt
import random

import duckdb
import pandas as pd

from harness.scenario import assert_same_rows

# A user's own model, which makes a folder go through dbt.
OWN_MODEL = "select count(*) as periods from {{ ref('judge_anchor', 'judge_anchor__changes') }}"
SECRET = "Mrs Quill of Elm Row"


def results(release, month, rate, judge="v1", cases=120):
    """One release's results on two rubrics. The first case's text is someone's private data."""
    chance = random.Random(f"{release} {rate}")
    rows = [
        {
            "id": f"c{n}",
            "created_at": f"2026-{month:02}-{1 + n % 9:02} 10:00:00",
            "release": release,
            "segment": "abc"[n % 3],
            "input": f"Question {n}",
            "output": f"To {SECRET}"
            if (release, n) == ("r1", 0)
            else f"{release} {n}" * (n % 7 + 1),
            "rubric": rubric,
            "score": int(chance.random() < rate)
            if rubric == "correct"
            else round(chance.random(), 2),
            "judge_version": judge,
        }
        for n in range(cases)
        for rubric in ("correct", "helpful")
    ]
    return pd.DataFrame(rows)


def rescores(release, judge, at, cases=120):
    ids = [f"{release}:c{n}" for n in range(cases)]
    scores = [int(n % 5 > 0) for n in range(cases)]
    fixed = {"rubric": "correct", "judge_version": judge, "scored_at": at, "role": "rescore"}
    return pd.DataFrame({"output_id": ids, "score": scores, **fixed})


def add_own_model(folder):
    (folder / "models" / "mine.sql").write_text(OWN_MODEL)


def tables(folder, prefixes=("judge_anchor__", "ledger_")):
    """The marts and ledgers by name. A time of the last day is the clock's, and reads as null."""
    lately = dt.datetime.now(dt.UTC).replace(tzinfo=None) - dt.timedelta(days=1)
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        names = [name for (name,) in db.sql("show tables").fetchall() if name.startswith(prefixes)]
        found = {name: db.table(name).df() for name in names}
    for frame in found.values():
        for column in frame.select_dtypes("datetime"):
            frame[column] = frame[column].mask(frame[column] > lately)
    return found


def assert_same_tables(found, expected, ignore=()):
    assert set(expected) <= set(found)
    for name, frame in expected.items():
        try:
            assert_same_rows(found[name][frame.columns], frame, ignore)
        except AssertionError as error:
            raise AssertionError(f"{name}: {error}") from None


def contents(folder):
    """Each file's bytes, but for dbt's scratch folder."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {p: p.read_bytes() for p in files if p.relative_to(folder).parts[0] != "target"}


def holding(folder, texts):
    """The files that hold any of the texts: in their bytes, or compressed in a table's rows."""
    found = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file() and texts):
        content = path.read_bytes()
        if path.suffix in (".duckdb", ".parquet"):
            with duckdb.connect(path if path.suffix == ".duckdb" else ":memory:") as db:
                names = db.sql("select schema_name || '.' || table_name from duckdb_tables()")
                for table in [name for (name,) in names.fetchall()] or [f"'{path}'"]:
                    content += str(
                        db.sql(f"select columns(*)::text from {table}").fetchall()
                    ).encode()
        found += [(path.name, text) for text in texts if text.encode() in content]
    return found
