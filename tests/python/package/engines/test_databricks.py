"""The real dbt-databricks with four threads, on the stand-in of harness/databricks.py."""

import re

import pytest
from harness import ledgers
from harness.databricks import sql_warehouse
from harness.ledgers import DIGEST, ITEMS, command
from harness.spark_project import SparkProject

from judge_anchor._backup.files import ledger_path, read_rows

pytestmark = pytest.mark.ci_only
SUMS = "fct_judge_anchor__daily_sums"
OPTIONS = {"+location_root": "s3://made-up/evals", "+tblproperties": {"owner.team": "evals"}}


def live_counts(project):
    sums = project.sql(f"select * from {SUMS} where role = 'live' and problem is null")
    return sums.groupby(sums.day_start.dt.day_of_year).row_count.sum().to_dict()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Built on all but the last day, and then again with it."""
    tables = ledgers.history()
    is_last = {name: rows.iloc[:, 1] > "2026-02-13" for name, rows in tables.items()}
    with sql_warehouse() as target:
        folder = tmp_path_factory.mktemp("databricks")
        project = SparkProject(folder, target, anchor_sets=[ledgers.anchor_set()])
        project.config = {"models": {"judge_anchor": OPTIONS}}
        project.load(**{name: rows[~is_last[name]] for name, rows in tables.items()})
        project.dbt("run", "--select", f"+{SUMS}")
        project.load(append=True, **{name: rows[is_last[name]] for name, rows in tables.items()})
        project.dbt("run", "--select", "+judge_anchor__anchor_sets", f"+{SUMS}")
        yield project


def test_the_second_run_replaces_only_its_own_days(project):
    assert live_counts(project) == dict.fromkeys([10, 11, 12, 13, 41, 42, 43, 44], 10)
    assert sum("replace where" in sql for sql in project.statements) == 2
    sets = project.mart("anchor_sets")
    assert sets[["digest", "status"]].values.tolist() == [[DIGEST, "intact"]]


def test_every_table_has_the_projects_properties_and_a_location_of_its_own(project):
    creation = re.compile(r"create (or replace )?table (?:if not exists )?\S+\.`(\w+)`")
    created = {found: sql for sql in project.statements if (found := creation.search(sql))}
    assert {ITEMS, f"scratch_items__{ITEMS}"} <= {found[2] for found in created}
    for found, sql in created.items():
        assert f"location 's3://made-up/evals/{found[2]}'" in sql
        assert "'owner.team' = 'evals'" in sql
        assert not (found[1] and found[2].startswith("ledger_")), "a ledger is never replaced"


def test_the_commands_read_and_write_rows(project, tmp_path):
    project.dbt(
        "run-operation", "judge_anchor.erase_output", "--args", "{output_id: J01, reason: x}"
    )
    exported = command(project, "export", tmp_path / "export")
    assert f"jan: digest {DIGEST}" in exported.output
    items = {row["output_id"]: row for row in read_rows(ledger_path(tmp_path / "export", ITEMS))}
    assert (items["J01"]["output_text"], items["J04"]["judge_context"]) == (
        None,
        ledgers.AWKWARD[4],
    )

    row = {"alarm_id": ledgers.AWKWARD[0], "posted_at": items["J00"]["created_at"]}
    with project.open() as opened, opened.warehouse() as warehouse:
        notices = warehouse.relation("ledger_judge_anchor__notices")
        warehouse.insert(notices, {"alarm_id": "text", "posted_at": "timestamp"}, [row])
        [stored] = warehouse.query(f"select * from {notices}")
    assert (stored["alarm_id"], stored["posted_at"].isoformat()) == tuple(row.values())
