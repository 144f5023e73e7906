"""Later runs read only what changed, equal a rebuild, and outlive the source's retention."""

import numpy as np
import pandas as pd
import pytest
from harness.data import EXAMPLE_SET, worked_example
from harness.scenario import CORE_MARTS, assert_same_rows, row, rows

START = pd.Timestamp("2026-01-01")
BATCHES = 3
SETTINGS = {
    "anchor_sets": [{"name": "first", "from": "2026-01-01", "before": "2026-01-08", "size": 40}],
    "rubrics": [{"name": "tone", "min": 1, "max": 5, "pass_at": 4}],
    "period": "week",
    "stats_engine": "sql",
}


def run(project, *flags):
    marts = [f"+judge_anchor__{name}" for name in CORE_MARTS]
    project.dbt("run", "--select", *marts, "+ledger_judge_anchor__read_days", *flags)


def messy_traffic(seed):
    """Sixty days of rows with the batch in which each arrives. A fifth arrive in any batch, so
    scores come before their outputs, retries before first answers, and twins move an output."""
    random = np.random.default_rng(seed)

    def minutes(highest, count):
        return pd.to_timedelta(random.integers(0, highest, count), unit="min")

    def arrivals(times):
        on_time = np.minimum((times - START).dt.days * BATCHES // 60, BATCHES - 1)
        shuffled = random.integers(0, BATCHES, len(times))
        return np.where(random.random(len(times)) < 0.2, shuffled, on_time)

    outputs = pd.DataFrame({"output_id": [f"o{number}" for number in range(900)]})
    outputs["created_at"] = START + minutes(60 * 1440, 900)
    is_baseline = outputs.created_at < "2026-01-08"
    twins = outputs[~is_baseline].sample(30, random_state=random)
    twins["created_at"] = START + pd.Timedelta(days=7) + minutes(53 * 1440, 30)

    repeats = outputs.sample(600, replace=True, random_state=random)
    scores = pd.concat([outputs, outputs, repeats], ignore_index=True)
    delays = random.choice([0, 0, 600, 3000], len(scores)) * (scores.index >= 1800)
    scores["scored_at"] = scores.created_at + pd.to_timedelta(delays + 5, unit="min")
    scores["rubric"] = ["correct"] * 900 + ["tone"] * 900 + ["tone"] * 600
    tone = random.choice([1, 2, 3, 4, 5, 9, np.nan], len(scores))
    scores["score"] = np.where(scores.rubric == "tone", tone, random.integers(0, 2, len(scores)))
    scores["judge_version"] = "v1"
    scores["batch"] = np.where(scores.created_at < "2026-01-08", 0, arrivals(scores.scored_at))

    anchors = outputs[is_baseline].assign(rubric="correct", judge_version="v1")
    rescores = pd.concat([anchors] * 3, ignore_index=True)
    rescores["scored_at"] = START + pd.to_timedelta(random.choice([25, 45], len(rescores)), "D")
    rescores["score"] = random.integers(0, 2, len(rescores))
    rescores["batch"] = arrivals(rescores.scored_at)

    outputs = pd.concat([outputs, twins], ignore_index=True)
    outputs["segment"] = random.choice(["a", "b", "c"], len(outputs))
    outputs["batch"] = np.where(outputs.created_at < "2026-01-08", 0, arrivals(outputs.created_at))
    scores = pd.concat([scores, rescores]).drop(columns="created_at")
    return {"outputs": outputs, "scores": scores}


def live_pass_rates(outputs, scores, pass_at):
    """The tone rubric's rate by month, from the contract's rules applied row by row."""
    readable = scores[(scores.rubric == "tone") & scores.score.between(1, 5)]
    first = readable.groupby("output_id").scored_at.transform("min")
    live = readable[readable.scored_at <= first + pd.Timedelta(hours=24)]
    live = live.sort_values(["scored_at", "score"], ascending=[False, True])
    live = live.drop_duplicates("output_id").set_index("output_id")
    months = outputs.groupby("output_id").created_at.min().dt.month
    return (live.score >= pass_at).groupby(months).mean()


def test_incremental_runs_equal_a_rebuild(new_project, engine):
    tables = messy_traffic(seed={"duckdb": 1, "postgres": 2}[engine])
    project = new_project(engine, **SETTINGS)
    for batch in range(BATCHES):
        project.load(append=batch > 0, **{n: rows(t, batch=batch) for n, t in tables.items()})
        run(project)
    rebuilt = new_project(engine, **SETTINGS).load(**tables)
    run(rebuilt)
    for mart in CORE_MARTS:
        assert_same_rows(project.mart(mart), rebuilt.mart(mart))

    project.settings |= {"period": "month", "rubrics": [SETTINGS["rubrics"][0] | {"pass_at": 3}]}
    run(project)
    rates = rows(project.mart("standardised_rates"), rubric="tone", metric="pass_rate")
    expected = live_pass_rates(**tables, pass_at=3)
    np.testing.assert_allclose(rates.sort_values("period_start").raw_rate, expected)


@pytest.fixture(scope="module")
def example(new_project):
    """The tests below go on, in order, from the state in which the last one left this project."""
    project = new_project(anchor_sets=[EXAMPLE_SET], stats_engine="sql").load(**worked_example())
    run(project)
    return project


def may(project):
    return row(project.mart("standardised_rates"), period_start="2026-05-01")


def test_only_days_that_changed_are_read_again_however_old(example):
    example.sql(
        """update scores set score = 1 where score = 0 and scored_at >= '2026-05-05'
            and scored_at < '2026-05-06';
        insert into scores select output_id, '2026-05-30', 1, 'v5'
        from outputs where output_id < 'T0301'"""
    )
    run(example)
    read = example.sql("select day_start from int_judge_anchor__source_days where is_stale")
    assert sorted(read.day_start.dt.day) == [5, 28, 29, 30, 31]
    passed = example.sql("select sum(score) from scores where output_id > 'T0300'").iat[0, 0]
    assert may(example).raw_rate == pytest.approx(passed / 1000)


def test_history_survives_retention_even_through_a_full_refresh(example):
    before = {mart: example.mart(mart) for mart in CORE_MARTS}
    example.sql(
        """delete from scores where output_id in
            (select output_id from outputs where created_at < '2026-05-10 14:00');
        delete from outputs where created_at < '2026-05-10 14:00'"""
    )
    run(example, "--full-refresh")
    for mart in CORE_MARTS:
        assert_same_rows(example.mart(mart), before[mart])


def test_rows_deleted_from_an_old_day_are_kept_and_reported_until_the_source_is_trusted(example):
    doomed = """select output_id from outputs
        where cast(created_at as date) = '2026-05-20' or output_id = 'T1300'"""
    deleted = len(example.sql(doomed))
    example.sql(f"delete from scores where output_id in ({doomed})")
    example.sql(f"delete from outputs where output_id in ({doomed})")
    lone = example.sql("select min(output_id) from outputs where created_at > '2026-05-22'").iat[
        0, 0
    ]
    example.sql(f"delete from scores where output_id = '{lone}'")
    run(example)
    assert may(example).scored_count == 999, "only the last days follow the source"
    gone = row(example.mart("input_problems"), problem="rows_gone_from_source")
    assert (gone.row_count, gone.example) == (deleted - 1, "day 2026-05-20")
    assert (
        row(example.mart("input_problems"), problem="scores_gone_from_source").example
        == "day 2026-05-22"
    )

    example.settings["trust_source_from"] = "2026-05-15"
    run(example)
    assert may(example).scored_count == 1000 - deleted - 1
    assert example.mart("input_problems").empty
