"""Two runs at once on Postgres both succeed, and leave what one run would."""

import pytest
from harness import ledgers
from harness.ledgers import SEALS
from harness.overlap import run_twice_at_once
from harness.scenario import assert_same_rows

pytestmark = pytest.mark.ci_only

SUMS = "fct_judge_anchor__daily_sums"
COUNTS = "fct_judge_anchor__score_counts"
NEW_TABLES = ["fct_judge_anchor__metrics", "judge_anchor__attribution"]
# Holds up the first run to delete from a cache, after it has chosen the rows to delete.
ONE_BY_ONE = ["--threads=1", *ledgers.ATTRIBUTE, "+judge_anchor__standardised_rates"]
LOCKED_ROWS = "select 1 from {} for update"


def with_hook_outside_transaction(project):
    project.config = {"models": {"+pre-hook": {"sql": "select 1", "transaction": False}}}


def with_autocommit(project):
    project.target["autocommit"] = True


@pytest.fixture(scope="module")
def built(new_project):
    project = ledgers.history_project(new_project, "postgres")
    project.dbt("run")
    return project


@pytest.fixture
def project(built):
    """Each test has February's verdicts to record anew."""
    built.config = {}
    built.target["autocommit"] = False
    built.sql("""
        update scores set score = case score when 'pass' then 'fail' else 'pass' end
        where output_id like 'F%'""")
    return built


@pytest.fixture(params=[with_hook_outside_transaction, with_autocommit])
def untransact(request):
    """Gives a project a setting under which dbt begins no transaction."""
    return request.param


def assert_february_is_counted_once(project):
    passed = "select count(*) from scores where output_id like 'F%' and score = 'pass'"
    rates = project.mart("standardised_rates").sort_values("period_start")
    assert list(rates.scored_count) == [40, 40]
    assert rates.raw_rate.iloc[-1] == project.sql(passed).iloc[0, 0] / 40


def test_runs_that_meet_at_the_staging_views_leave_nothing_for_a_third(project):
    views = [f"stg_judge_anchor__{name}" for name in ["human_labels", "outputs", "scores"]]
    run_twice_at_once(project, f"select 1 from {', '.join(views)} limit 0", *ONE_BY_ONE)
    assert_february_is_counted_once(project)
    recorded, attribution = ledgers.ledger_rows(project), project.mart("attribution")
    project.dbt("run", *ledgers.ATTRIBUTE)
    assert ledgers.ledger_rows(project) == recorded
    assert_same_rows(project.mart("attribution"), attribution)


@pytest.mark.parametrize("table", NEW_TABLES)
def test_both_runs_may_find_a_table_missing(built, table):
    before = ledgers.rows(built, table)
    built.sql(f"drop table {table}")
    run_twice_at_once(built, f"create table {table} ()", "--select", table)
    assert ledgers.rows(built, table) == before


@pytest.mark.parametrize("cache", [COUNTS, SUMS])
def test_no_day_counts_twice_where_dbt_begins_no_transaction(project, cache, untransact):
    untransact(project)
    project.dbt("run", "--select", f"+{cache}", "--exclude", cache)
    run_twice_at_once(project, LOCKED_ROWS.format(cache), "--select", cache)
    project.dbt("run", "--select", "+judge_anchor__standardised_rates")
    assert_february_is_counted_once(project)


def test_a_set_is_whole_or_absent_where_dbt_begins_no_transaction(new_project, untransact):
    project = ledgers.history_project(new_project, "postgres")
    untransact(project)
    project.sql(f"create table {SEALS} (size bigint constraint fails check (size < 0))")
    assert not project.dbt("run", *ledgers.FREEZE, check=False).success
    assert not ledgers.rows(project, ledgers.VERDICTS)
    project.sql(f"alter table {SEALS} drop constraint fails")
    project.dbt("run", *ledgers.FREEZE)
    assert list(project.sql(f"select digest from {SEALS}").digest) == [ledgers.DIGEST]


def test_a_restore_and_an_erasure_are_committed_under_autocommit(new_project):
    project = ledgers.history_project(new_project, "postgres")
    with_autocommit(project)
    restored = ledgers.command(project, "restore", ledgers.FORMAT_1)
    assert restored.exit_code == 0, restored.output
    project.dbt("run-operation", "erase_output", "--args", "{output_id: J01, reason: asked}")
    erased = project.sql(f"select output_text from {ledgers.ITEMS} where output_id = 'J01'")
    assert list(erased.output_text) == [None]
