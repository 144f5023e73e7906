"""The queries of docs/methods.md give the tables that stand below them."""

import re

import duckdb
from harness.user_project import ROOT

import judge_anchor

EXAMPLE = re.compile(r"```sql\n(.*?)```\n\n((?:\|[^\n]*\n)+)", re.DOTALL)


def table(db, query):
    found = db.sql(query)
    rows = [found.columns, ["---"] * len(found.columns)]
    rows += [
        [f"{round(v, 4):g}" if isinstance(v, float) else v for v in r] for r in found.fetchall()
    ]
    return "".join(f"| {' | '.join('' if v is None else str(v) for v in row)} |\n" for row in rows)


def test_one_row_of_changes_is_followed_from_the_facts_to_its_decision(tmp_path):
    results = judge_anchor.demo(dir=tmp_path)
    examples = EXAMPLE.findall((ROOT / "docs/methods.md").read_text())
    [file] = tmp_path.glob("*.duckdb")
    with duckdb.connect(file, read_only=True) as db:
        assert [table(db, query) for query, _ in examples] == [shown for _, shown in examples]
        [(relations,)] = db.sql("""
            select count(*) from information_schema.tables where table_name like '%judge_anchor__%'
        """).fetchall()
    assert len(examples) == 7
    assert results.changes.headline.iloc[-1] in examples[-1][1]
    assert relations <= 90
