"""What the package does to the project that it is installed in."""

import json
import shutil

import psycopg2
import pytest
import yaml
from harness import ledgers, packed
from harness.ledgers import DIGEST, FREEZE, SEALS, said
from harness.user_project import ROOT

pytestmark = pytest.mark.ci_only
CI = ["--target", "ci", "--target-path", "target_ci"]
INPUT = "select * from {{ source('raw', 'outputs') }}"
WRONG_HASH = (
    "{% macro duckdb__sha256_hex(expression) %}sha256({{ expression }} || ' '){% endmacro %}"
)


def test_a_wrong_primitive_is_named_and_stops_the_freeze(new_project):
    project = ledgers.history_project(new_project, "duckdb")
    assert "known answers" in said(project.dbt("run-operation", "judge_anchor.self_check"))
    project.write("macros/wrong.sql", WRONG_HASH)
    order = {"macro_namespace": "judge_anchor", "search_order": ["my_project", "judge_anchor"]}
    project.config = {"dispatch": [order]}
    for command in (["run", *FREEZE], ["run-operation", "judge_anchor.self_check"]):
        done = project.dbt(*command, check=False)
        assert (done.success, "sha256_hex gives" in said(done)) == (False, True)
    assert ledgers.rows(project, SEALS) == []


def test_an_empty_build_works_and_freezes_nothing(new_project):
    project = ledgers.history_project(new_project, "postgres")
    project.dbt("build", "--empty")
    assert ledgers.rows(project, SEALS) == []
    project.dbt("run", *FREEZE, "+fct_judge_anchor__daily_sums")
    project.dbt("run", "--empty")
    for command in ("status", "compare"):
        done = project.command(command)
        assert (done.returncode, "as after dbt run --empty" in done.stderr) == (3, True)


def test_slim_ci_reads_productions_anchors_and_freezes_nothing(new_project):
    sets = [ledgers.anchor_set(digest=DIGEST), ledgers.anchor_set("unpinned", salt="jan")]
    project = ledgers.history_project(new_project, "duckdb", sets)
    project.settings["outputs"] = "{{ ref('my_project', 'my_outputs') }}"
    project.settings |= {"enable_monitors": False, "enable_labels": False}
    project.write("models/my_outputs.sql", INPUT)
    project.targets["ci"] = {**project.target, "schema": f"{project.schema}_ci"}
    project.dbt("run")
    shutil.copytree(project.dir / "target", project.dir / "state")
    before = ledgers.ledger_rows(project)

    project.write("models/my_outputs.sql", INPUT + " where output_id <> 'J07'")
    project.dbt("build", "--select", "state:modified+", "--defer", "--state", "state", *CI)
    sets = project.sql(f"select digest, status from {project.schema}_ci.judge_anchor__anchor_sets")
    assert sets.values.tolist() == [[DIGEST, "intact"]] * 2
    assert ledgers.rows(project, f"{project.schema}_ci.{SEALS}") == before[SEALS]
    assert ledgers.ledger_rows(project) == before

    built = " ".join(ledgers.table_names(project))
    assert not {"drift_verdicts", "monitor_paths", "human_rates", "label_queue"} & set(
        built.replace("judge_anchor__", "").split()
    )
    assert project.mart("attribution").status.tolist() == ["ok"] * 2


def test_a_reader_of_all_but_the_tagged_tables_sees_no_text(new_project, postgres):
    tables, settings = packed.scenario()
    project = new_project("postgres", **settings).load(**tables)
    login = {key: postgres[key] for key in ("host", "port", "dbname")}
    with psycopg2.connect(**login, user="postgres") as admin:
        admin.cursor().execute("create role bi login")
        admin.cursor().execute(f"grant usage on schema {project.schema} to bi")
    project.config = recipe()
    project.dbt("run")

    nodes = json.loads((project.dir / "target/manifest.json").read_text())["nodes"].values()
    models = {node["alias"]: node for node in nodes if node["resource_type"] == "model"}
    reader = psycopg2.connect(**login, user="bi")
    reader.autocommit = True
    readable = set()
    for name in models.keys() & set(ledgers.table_names(project)):
        node = models[name]
        is_mart, is_tagged = name.startswith("judge_anchor__"), "judge_anchor_text" in node["tags"]
        assert ("judge_anchor" in node["tags"], node["docs"]["show"]) == (True, is_mart), name
        text = str(ledgers.rows(project, name))
        assert is_tagged or not any(word in text for word in ("A private", "kinder", "xxxx")), name
        try:
            reader.cursor().execute(f"select * from {project.schema}.{name}")
            readable.add(name)
        except psycopg2.errors.InsufficientPrivilege:
            assert is_tagged or not is_mart, name
    reader.close()
    assert "judge_anchor__attribution" in readable
    described = project.sql(
        "select col_description(to_regclass('judge_anchor__changes'), 1) as text"
    )
    assert described.text[0]
    assert [name for name in readable if "judge_anchor_text" in models[name]["tags"]] == []


def recipe():
    """The grants that the manual shows."""
    blocks = (ROOT / "docs/marts.md").read_text().split("```")
    return yaml.safe_load(next(b for b in blocks if "+grants" in b).removeprefix("yaml"))
