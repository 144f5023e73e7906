"""The ledgers before the first run, and in DuckDB files as people keep them."""

import shutil

import duckdb
import pytest
from harness import ledgers
from harness.ledgers import FREEZE, ITEMS, SEALS

pytestmark = pytest.mark.ci_only


def test_compile_and_docs_work_before_the_first_run(new_project, engine):
    project = ledgers.history_project(new_project, engine)
    project.write("models/mine.sql", "{{ judge_anchor.freeze_table() }} select 1 as one")
    project.write(
        "models/mine.yml", "models: [{name: mine, data_tests: [judge_anchor.never_mutated]}]"
    )
    project.dbt("compile")
    project.dbt("docs", "generate", "--no-compile")
    assert (project.dir / "target" / "catalog.json").is_file()
    assert ledgers.table_names(project) == ["outputs", "scores"]


def test_a_copied_duckdb_file_works_and_gains_missing_columns(new_project):
    project = ledgers.history_project(new_project, "duckdb")
    project.sql(f"create table {SEALS} (anchor_set text)")
    project.dbt("run", *FREEZE)
    project.target["path"] = str(shutil.move(project.target["path"], project.dir / "copy.duckdb"))
    project.settings["anchor_sets"].append(ledgers.anchor_set("second"))
    project.dbt("build", *FREEZE, "--indirect-selection", "buildable")
    assert len(ledgers.rows(project, ITEMS)) == 80
    with pytest.raises(duckdb.Error, match="only appends"):
        project.sql(f"delete from {ITEMS}")


def test_an_older_duckdb_file_has_no_triggers_and_the_same_seal(new_project):
    project = new_project("duckdb", anchor_sets=[ledgers.anchor_set()])
    project.target["path"] = str(project.dir / "older.duckdb")
    with duckdb.connect() as connection:
        connection.execute(f"attach '{project.target['path']}' (storage_version 'v1.0.0')")
        connection.execute(f"create schema older.{project.schema}")
    project.load(**ledgers.history()).dbt("run", *FREEZE)
    erasure = ["judge_anchor.erase_output", "--args", "{output_id: J01, reason: asked}"]
    project.dbt("run-operation", *erasure)
    project.sql(f"delete from {ITEMS} where output_id = 'J07'")
    tested = project.dbt("test", "--select", "judge_anchor_anchors_match_seal", check=False)
    assert "item J07: deleted" in ledgers.said(tested)
    assert "J01" not in ledgers.said(tested)
