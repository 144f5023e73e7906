"""Whatever happens to the source and to the runs, the marts are those of every row ever seen."""

import pandas as pd
import pytest
from harness import histories, ledgers
from harness.scenario import CORE_MARTS, assert_same_rows

SETTINGS = {
    "rubrics": [{"name": "tone", "min": 1, "max": 5, "pass_at": 4}],
    "period": "week",
    "lookback_days": 0,
    "keep_purged_rows": True,
    "stats_engine": "sql",
    "as_of": "2026-06-01",
}
# The monitors' marts are left out: a closed bucket never changes, so they depend on when runs were.
MARTS = [*CORE_MARTS, "human_agreement", "shadow_shifts", "judge_versions"]
FACTS = ["--select", "+fct_judge_anchor__daily_sums", "+fct_judge_anchor__labels"]
# Empties half the source after a run has taken its checksums, and before it copies the rows.
RELOAD = """
{% macro default__create_scratch(name, sql) %}
    {% if name.endswith('held') and adapter.get_relation(this.database, this.schema, 'reloading') %}
        {% set table = this.schema ~ '.' ~ model.name.split('__')[1] %}
        {% do run_query('delete from ' ~ table ~ " where right(output_id, 1) < '5'") %}
    {% endif %}
    {{ return(judge_anchor.default__create_scratch(name, sql)) }}
{% endmacro %}
"""


def refill(project, apps):
    for name in histories.COLUMNS:
        project.sql(f"delete from {name}")
    project.load(append=True, **histories.source_tables(apps))


def whole_run(project, apps, seen):
    project.build(*FACTS[1:])
    seen.record(apps)


def run_stopped_after_the_outputs(project, apps, seen):
    project.build("+ledger_judge_anchor__outputs")
    seen.record(apps, ["outputs"])


def run_stopped_before_the_sums(project, apps, seen):
    project.build("+fct_judge_anchor__score_counts")
    seen.record(apps, ["outputs", "scores"])


def run_during_a_reload(project, apps, seen):
    project.sql("create table reloading (one int)")
    before = ledgers.rows(project, "scores")
    project.dbt("run", *FACTS)
    assert len(ledgers.rows(project, "scores")) < len(before)
    project.sql("drop table reloading")
    refill(project, apps)
    whole_run(project, apps, seen)


RUNS = [
    whole_run,
    run_stopped_after_the_outputs,
    run_during_a_reload,
    run_stopped_before_the_sums,
    whole_run,
    whole_run,
]


@pytest.fixture(scope="module")
def lived(new_project):
    apps = [histories.History(f"app{n}", n) for n in range(40)]
    settings = SETTINGS | {"anchor_sets": [app.anchor_set() for app in apps]}
    project = new_project(**settings).load(**histories.source_tables(apps))
    project.write("macros/reload.sql", RELOAD)
    seen = histories.Seen()
    whole_run(project, apps, seen)
    for run in RUNS:
        for app in apps:
            app.change()
        refill(project, apps)
        run(project, apps, seen)
    project.build()
    return project, seen.tables(), settings


def test_the_marts_equal_a_rebuild_on_every_row_ever_seen(lived, new_project):
    project, tables, settings = lived
    assert len(tables["scores"]) > 1.5 * len(ledgers.rows(project, "scores"))
    rebuilt = new_project(**settings).load(**tables)
    rebuilt.build()
    for mart in MARTS:
        ours = project.mart(mart)
        if mart == "input_problems":
            ours = ours[~ours.problem.str.endswith("gone_from_source")]
        assert_same_rows(ours, rebuilt.mart(mart))


def test_the_rates_equal_the_rules_applied_row_by_row(lived):
    project, tables, settings = lived
    apps = [entry["app"] for entry in settings["anchor_sets"]]
    expected = histories.live_pass_rates(tables["outputs"], tables["scores"], apps)
    rates = project.mart("standardised_rates").query("metric == 'pass_rate' and scored_count > 0")
    found = rates.set_index(["app", "period_start"]).raw_rate
    assert len(expected) > 200
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_the_caches_can_be_rebuilt_from_the_history_alone(lived):
    project, *_ = lived
    before = ledgers.attribution(project)
    for name in ["daily_sums", "score_counts"]:
        project.sql(f"drop table fct_judge_anchor__{name}")
    for name in histories.COLUMNS:
        project.sql(f"delete from {name}")
    project.build("+judge_anchor__attribution")
    pd.testing.assert_frame_equal(ledgers.attribution(project), before)
