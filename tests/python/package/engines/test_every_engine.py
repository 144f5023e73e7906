"""One packed scenario on each engine with four threads, held against DuckDB. An engine's tests run
in this order."""

import re
from unittest import mock

import pandas as pd
import pytest
from harness import engines, packed
from harness.ledgers import ITEMS, command
from harness.scenario import JAN, MAY, assert_same_rows, row, rows

from judge_anchor._engine.warehouse import Warehouse

pytestmark = pytest.mark.ci_only
TABLES, SETTINGS = packed.scenario()
SUMS = "fct_judge_anchor__daily_sums"
# On these a whole run takes minutes, so the second builds only what has a memory or reads an input.
SLOW_ENGINES = ["spark", "trino", "snowflake", "bigquery"]
SECOND_RUN = [SUMS, "fct_judge_anchor__labels", "fct_judge_anchor__preferences"]
MOST_REFERENCES = 80


def table(project, name):
    return project.sql(f"select * from {project.schema}.{name}")


def change_the_source(project):
    """Corrections, a purge, and new rows in every input."""
    correct_and_purge(project)
    project.load(append=True, **packed.next_day())


def correct_and_purge(project):
    """A correction of many scores and of one time, and a purge of a baseline."""
    outputs, scores = (f"{project.schema}.{name}" for name in ("outputs", "scores"))
    if project.engine == "spark":
        new = {name: TABLES[name].copy() for name in ("outputs", "scores")}
        is_may = (new["scores"].rubric == "regression") & (new["scores"].scored_at == MAY)
        new["scores"].loc[is_may, "score"] = "1"
        new["outputs"].loc[new["outputs"].output_id == "T1300", "created_at"] = "2026-04-10"
        is_gone = (new["outputs"].app == "strict") & (new["outputs"].created_at == JAN)
        project.load(outputs=new["outputs"][~is_gone.fillna(False)], scores=new["scores"])
        return
    may = f"rubric = 'regression' and scored_at = '{MAY}'"
    project.sql(f"update {scores} set score = '1' where {may}")
    project.sql(f"update {outputs} set created_at = '2026-04-10' where output_id = 'T1300'")
    project.sql(f"delete from {outputs} where app = 'strict' and created_at = '{JAN}'")


@pytest.fixture(scope="module")
def expected(new_project, tmp_path_factory):
    """DuckDB's marts and export, and its facts once the source has changed."""
    project = new_project(**SETTINGS).load(**TABLES)
    project.target["threads"] = 4
    names = [name for name in project.dbt("run").statuses if name.startswith("judge_anchor__")]
    found = {name: table(project, name) for name in names}
    export = tmp_path_factory.mktemp("duckdb") / "export"
    assert command(project, "export", export).exit_code == 0
    change_the_source(project)
    project.operation("erase_output", output_id="T0001", reason="asked")
    project.build(*(f"+{name}" for name in SECOND_RUN))
    return found, export, {name: table(project, name) for name in SECOND_RUN}


@pytest.fixture(scope="module", params=engines.ENGINES)
def server(request):
    with engines.running(request.param) as make:
        yield make


@pytest.fixture(scope="module")
def project(server, tmp_path_factory):
    project = server(tmp_path_factory.mktemp("packed"), **SETTINGS).load(**TABLES)
    project.dbt("build")
    return project


def test_duckdb_gives_what_the_scenario_holds(expected):
    marts = {name.removeprefix("judge_anchor__"): mart for name, mart in expected[0].items()}
    example = row(marts["attribution"], app="default")
    shifts = example[["judge_shift", "mix_shift", "product_shift"]].astype(float)
    assert shifts.tolist() == pytest.approx([0.08, 0.023, 0.01], abs=0.0005)
    assert row(marts["drift_verdicts"], app="regression").verdict == "system"
    assert row(marts["drift_verdicts"], app="strict").verdict == "judge"
    assert set(rows(marts["attribution"], app="replayed").evidence) == {"replay"}
    assert set(rows(marts["changes"], app="releases").evidence.dropna()) == {"same_cases"}
    canary = row(marts["changes"], app="rollout", label="b", metric="pass_rate")
    assert (canary.evidence, canary.product_shift) == ("same_days", pytest.approx(-0.5))
    assert row(marts["human_rates"], app="releases", label="r1").human_rate > 0.5
    assert "kinder" in set(marts["anchor_flips"].new_explanation)


def test_every_mart_and_digest_equals_duckdbs(project, expected):
    differing = {}
    for name, mart in expected[0].items():
        try:
            if len(found := table(project, name)) or len(mart):
                assert_same_rows(found, mart)
        except AssertionError as error:
            differing[name] = str(error)[:60] + str(error)[-200:]
    assert not differing, "\n".join(f"{name}: {how!r}" for name, how in differing.items())


def test_the_commands_read_it(project, tmp_path):
    compared = command(project, "compare", "r1", "--against", "r0", "--app", "releases")
    assert (compared.exit_code, "r1" in compared.stdout) == (0, True), compared.output
    apart = command(project, "compare", "b", "--against", "c", "--app", "rollout")
    assert (apart.exit_code, "50.0" in apart.stdout) == (1, True), apart.output
    page = tmp_path / "report.html"
    assert command(project, "report", "--include-text", "--output", page).exit_code == 0
    assert re.search(r"A private <mark[^>]*>replay</mark>", page.read_text())


def test_its_export_restores_on_duckdb(project, expected, new_project, tmp_path):
    assert command(project, "export", tmp_path / "export").exit_code == 0
    other = new_project(**SETTINGS).load(**{name: t[:0] for name, t in TABLES.items()})
    assert command(other, "restore", tmp_path / "export").exit_code == 0
    other.build("+judge_anchor__anchor_items")
    assert_same_rows(other.mart("anchor_items"), expected[0]["judge_anchor__anchor_items"])


def test_a_later_run_takes_corrections_a_purge_an_erasure_and_shows_tampering(project, expected):
    change_the_source(project)
    erasure = "{output_id: T0001, reason: asked}"
    project.dbt("run-operation", "judge_anchor.erase_output", "--args", erasure)
    items = f"{project.schema}.{ITEMS}"
    project.sql(f"insert into {items} select * from {items} where anchor_set = 'strict' limit 1")
    select = [f"+{name}" for name in [*SECOND_RUN, "judge_anchor__anchor_sets"]]
    project.dbt("run", *(["--select", *select] if project.engine in SLOW_ENGINES else []))

    for name in SECOND_RUN:
        assert_same_rows(table(project, name), expected[2][name], ignore=["counted_at"])
    live = rows(table(project, SUMS), role="live")
    assert rows(live, app="regression").pass_sum.sum() == 160 + 300
    assert rows(live, app="strict").row_count.sum() == 200 + 300
    sets = table(project, "judge_anchor__anchor_sets").set_index("anchor_set")
    before = expected[0]["judge_anchor__anchor_sets"].set_index("anchor_set")
    assert sets.digest.dropna().to_dict() == before.digest.dropna().to_dict()
    assert sets.status.to_dict() == before.status.to_dict() | {"strict": "tampered"}
    assert pd.isna(rows(table(project, ITEMS), output_id="T0001").output_text).all()

    # An emulator takes more than its service does, so both runs' statements are checked as well.
    if check := {"bigquery": check_for_bigquery, "snowflake": check_for_snowflake}.get(
        project.engine
    ):
        check(project)


def test_duckdbs_export_restores_on_it(server, expected, tmp_path):
    project = server(tmp_path, **SETTINGS)
    project.load(**{name: frame[:0] for name, frame in TABLES.items()})
    restored = command(project, "restore", expected[1])
    assert restored.exit_code == 0, restored.output
    for digest in expected[0]["judge_anchor__anchor_sets"].digest.dropna():
        assert f"restored; digest {digest}" in restored.output


def check_for_bigquery(project):
    """BigQuery refuses to plan a statement with too many joins, and does not say how many."""
    from harness.references import table_references
    from harness.zetasql_check import refusals

    twice = "with a as (select 1 from t, u) select 1 from a, (select 1 from a) as b"
    assert table_references(twice, "bigquery") == 4
    assert any("merge into" in sql for sql in project.statements), "the second run is among them"
    counts = {sql: table_references(sql, "bigquery") for sql in set(project.statements)}
    heavy = {" ".join(sql.split())[:110]: n for sql, n in counts.items() if n > MOST_REFERENCES}
    assert len(refusals(["select 1 where true", "select 'it''s'"], {})) == 2
    assert (heavy, refusals(project.statements, TABLES)) == ({}, [])


def check_for_snowflake(project):
    """The emulator reads 1e0 as a double, and takes any expression in `values`."""
    import sqlglot
    from sqlglot import exp

    sent = []
    cursor = mock.Mock(execute=sent.append, description=None)
    columns = {"answer": "text", "score": "double"}
    Warehouse("snowflake", lambda: cursor, {}, bool).insert("t", columns, [{"answer": "it's"}])
    faults = set()
    for sql in {*sent, *(sql for sql in project.statements if "judge_anchor__" in sql)}:
        for tree in filter(None, sqlglot.parse(sql, "snowflake")):
            for values in tree.find_all(exp.Values):
                faults |= {
                    f.sql() for f in values.find_all(exp.Func) if not isinstance(f, exp.Cast)
                }
        faults |= set(re.findall(r".{0,40}(?:\de0 [*/]|/ [\d.]+e0\b).{0,20}", sql))
    assert faults == set()
