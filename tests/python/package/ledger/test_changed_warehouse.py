"""What ordinary changes to a project may not do to its history and its anchors."""

import pandas as pd
import pytest
from harness import ledgers
from harness.scenario import assert_same_rows
from harness.user_project import run_command

pytestmark = pytest.mark.ci_only
# February has 40 outputs, of which these four fail: without them it is 32 of 36.
GONE = "output_id in ('F04', 'F09', 'F14', 'F19')"


def february(project, *flags):
    marts = "+judge_anchor__attribution", "+judge_anchor__changes"
    project.dbt("run", "--select", *marts, *flags) if flags else project.build(*marts)
    return project.mart("attribution")


@pytest.mark.parametrize(
    ("lookback_days", "tables"),
    [(0, ["outputs", "scores"]), (3, ["scores"])],
    ids=["old", "recent"],
)
def test_rows_that_leave_give_no_verdict_until_a_setting_says_why(
    new_project, lookback_days, tables
):
    project = ledgers.history_project(new_project, "duckdb")
    project.settings["lookback_days"] = lookback_days
    first = february(project)
    for table in tables:
        project.sql(f"delete from {table} where {GONE}")
    for flags in ([], ["--full-refresh"]) if not lookback_days else [[]]:
        [row] = february(project, *flags).itertuples()
        assert (row.status, pd.isna(row.product_shift)) == ("source_differs", True)
        assert (row.observed_rate, row.source_rate) == pytest.approx((0.8, 32 / 36))
        assert "keep_purged_rows" in row.summary
        assert "trust_source_from" in row.summary
    assert "source_differs" in set(project.mart("changes").status)

    project.settings["keep_purged_rows"] = True
    assert_same_rows(february(project, "--full-refresh"), first)
    project.settings |= {"keep_purged_rows": False, "trust_source_from": "2026-02-01"}
    [row] = february(project).itertuples()
    assert (row.status, row.observed_rate) == ("ok", pytest.approx(32 / 36))


def test_a_changed_schema_stops_and_the_ledgers_move_as_it_says(new_project, tmp_path):
    project = ledgers.history_project(new_project, "postgres")
    project.build(ledgers.TO_ATTRIBUTE)
    first = project.mart("attribution")
    assert project.command("export", tmp_path / "export").returncode == 0
    project.sql("delete from outputs where output_id like 'J0%'")
    project.config = {"models": {"judge_anchor": {"+schema": "moved"}}}
    refused = ledgers.said(project.dbt("run", *ledgers.FREEZE, check=False))
    assert f"The schema {project.schema} holds the anchor set jan" in refused

    done = run_command("restore", tmp_path / "export", cwd=project.dir)
    assert done.returncode == 0, done.stderr
    project.settings["keep_purged_rows"] = True
    project.dbt("run", *ledgers.ATTRIBUTE)
    moved = project.sql(f"select * from {project.schema}_moved.judge_anchor__attribution")
    assert_same_rows(moved, first, ["source_rate"])


def test_another_target_in_the_same_database_freezes_its_own(new_project, engine):
    project = ledgers.history_project(new_project, engine)
    project.targets["prod"] = project.target | {"schema": f"{project.schema}_prod"}
    for target in ("prod", "dev"):
        project.dbt("run", *ledgers.FREEZE, "--target", target)
    assert list(project.sql(f"select digest from {ledgers.SEALS}").digest) == [ledgers.DIGEST]
