"""The monitors on seeded streams: the SQL against numpy, and a small run of the benchmark."""

import numpy as np
import pandas as pd
import pytest
from harness.scenario import assert_same_rows, row, rows

from benchmarks.monitors import build, measures
from benchmarks.monitors.reference import clearing_pass
from benchmarks.monitors.streams import END, Setup, Streams
from benchmarks.monitors.worlds import ONE_CELL, ONE_SEGMENT, MadeUp

pytestmark = pytest.mark.ci_only

# Every output of the baseline is an anchor, so the package draws the ones that numpy used.
SETUP = Setup(2, 2, 100, 100, 20, rescore_every_days=10, min_sample_probability=0.25)
WORLDS = {
    "quiet": MadeUp(),
    "lenient": MadeUp(0.1),
    "strict": MadeUp(-0.2),
    "strict_segment": MadeUp(-0.2, where=ONE_SEGMENT),
    "regressed": MadeUp(product_shift=-0.24, where=ONE_CELL),
}
DAYS = 30


def day_at(day):
    return END + pd.to_timedelta(day, unit="D")


def inputs(streams):
    """The outputs and scores that a user would hold."""

    def named(frame, day):
        places = zip(frame.assign(day=day).day, frame.segment, frame["item"], strict=True)
        return frame.assign(
            output_id=[f"{streams.name}/{place}" for place in places],
            segment="s" + frame.segment.astype(str),
            rubric="r" + frame.rubric.astype(str),
            scored_at=day_at(frame.day),
        )

    items = named(streams.items.reset_index(), streams.items.day.to_numpy())
    answers = named(streams.answers.reset_index(), streams.first_day - 2)
    is_follow_up = (answers.run > 0) & (answers.day >= streams.first_day)
    answers["scored_at"] += pd.to_timedelta(answers.run + 1, unit="min")
    answers["run_id"] = np.where(is_follow_up, "follow_up_", "") + answers.scored_at.astype(str)
    live = items.assign(role="live", score=items.live, sample_probability=items.probability)
    cheap = items.assign(role="cheap", score=items.cheap)
    scores = pd.concat([live, cheap, answers.assign(role="rescore")]).dropna(subset="score")
    outputs = items[items.rubric == "r0"].assign(app=streams.name, created_at=items.scored_at)
    columns = ["output_id", "scored_at", "rubric", "role", "score", "sample_probability", "run_id"]
    return outputs[["output_id", "created_at", "app", "segment"]], scores[columns]


def project_for(new_project, *batches):
    """A project with an anchor set for each batch, and the tables to load into it."""
    window = {"from": str(day_at(-DAYS - 2)), "before": str(day_at(-DAYS - 1)), "size": 200}
    anchor_sets = [{"name": batch.name, "app": batch.name, **window} for batch in batches]
    outputs, scores = map(pd.concat, zip(*map(inputs, batches), strict=True))
    return new_project(anchor_sets=anchor_sets, **SETUP.settings()), outputs, scores


def run(project):
    project.dbt("run", "--select", "+judge_anchor__drift_verdicts", "+judge_anchor__monitor_paths")


@pytest.fixture(scope="module")
def streams():
    return {name: Streams(name, world, SETUP, 1, 5, DAYS - 5) for name, world in WORLDS.items()}


@pytest.fixture(scope="module")
def built(new_project, streams):
    project, outputs, scores = project_for(new_project, *streams.values())
    run(project.load(outputs=outputs, scores=scores.sample(frac=1, random_state=0)))
    return project, project.mart("monitor_paths"), project.mart("drift_verdicts")


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("monitor", ["system", "anchor"])
def test_evidence_and_alarm_times_match_numpy(built, streams, name, monitor):
    _, paths, verdicts = built
    expected = getattr(streams[name], monitor)
    path = rows(paths, app=name, monitor=monitor).sort_values(["bucket_start", "rubric", "segment"])
    np.testing.assert_allclose(path.log_evidence, np.ravel(expected.path), atol=1e-5)
    np.testing.assert_allclose(path.log_threshold, expected.threshold)

    cells = rows(verdicts, app=name).sort_values(["rubric", "segment"])
    found = pd.to_datetime(cells.system_alarm_at if monitor == "system" else cells.judge_alarm_at)
    buckets = np.repeat(expected.alarm_buckets().ravel(), 1 if monitor == "system" else 2)
    assert list(found) == [pd.NaT if b < 0 else day_at(b + 1 - DAYS) for b in buckets]


def test_each_change_gets_its_verdict(built):
    cells = built[2].sort_values(["rubric", "segment"])
    found = cells.groupby("app").verdict.agg(list).to_dict()
    assert found.pop("strict_segment")[::2] == ["judge", "judge"]
    assert found == {
        "quiet": ["none"] * 4,
        "lenient": ["judge"] * 4,
        "strict": ["judge"] * 4,
        "regressed": ["system", "none", "none", "none"],
    }


def test_the_follow_up_clears_the_judge_on_the_pass_that_numpy_does(built, streams):
    regressed = streams["regressed"]
    found = row(built[2], app="regressed", verdict="system")
    day = (found.system_alarm_at - END).days
    answers = regressed.answers.query(f"rubric == 0 and segment == 0 and day == {day} and run > 0")
    passes = answers.pivot(index="run", columns="item", values="score").to_numpy()
    expected = clearing_pass(
        passes - regressed.anchor.levels[0, 0, 0], regressed.anchor.baseline_variance()[0, 0]
    )
    # The day's routine slice comes first, and can save a pass or cost one.
    minutes = (found.judge_cleared_at - found.system_alarm_at).seconds // 60
    assert abs(minutes - (expected + 2)) <= 1


def test_ten_years_of_a_million_outputs_a_day_do_not_overflow(new_project, postgres):
    project = new_project("postgres", as_of="2036-01-01")
    project.settings["anchor_sets"] = [
        {"name": "old", "from": "2025-12-31", "before": "2026-01-01", "size": 100}
    ]
    days = pd.date_range("2026-01-01", "2035-12-31")
    table = pd.DataFrame(
        {
            "created_at": [pd.Timestamp("2025-12-31")] * 200 + [*days, *days],
            "segment": ["worse", "better"] * 100 + ["worse"] * len(days) + ["better"] * len(days),
            "score": [1] * 160 + [0] * (40 + len(days)) + [1] * len(days),
        }
    )
    table = table.assign(output_id=table.index, scored_at=table.created_at)
    project.load(outputs=table, scores=table)
    project.dbt("run", "--select", "+int_judge_anchor__monitor_bars")
    project.sql("update fct_judge_anchor__score_counts set row_count = row_count * 1000000")
    later = ["--exclude", "judge_anchor__drift_verdicts"]
    project.dbt("run", "--select", "fct_judge_anchor__pairs", *build.MODELS, *later)

    paths = rows(project.mart("monitor_paths"), monitor="system")
    worse, better = rows(paths, segment="worse"), rows(paths, segment="better")
    bar = worse.bar.iloc[0]
    assert len(worse) == len(better) == len(days)
    assert worse.log_evidence.max() == pytest.approx(
        len(days) * 1e6 * np.log1p(0.9 * bar / (1 - bar))
    )
    assert worse.is_alarmed.all()
    assert not better.is_alarmed.any()


def test_a_small_benchmark(tmp_path):
    project = build.new_project(tmp_path)
    rates = measures.false_alarms(project, 0.04)
    assert rates["system monitor"] <= 0.05
    assert rates["anchor monitor"] <= 0.05
    assert rates["rolling z-test"] > 0.5
    assert rates["live calls an output"] <= 0.21

    warnings = measures.warnings(project, 0.05)
    assert warnings["quiet days with a warning"] <= 0.02
    assert warnings["median days of warning"] >= 2

    table = measures.attribution(project, 0.03)
    judges = table[table.index.str.startswith("judge")]
    assert list(judges["judge"]) == list(judges.streams)
    assert list(judges["product blamed"]) == [0, 0, 0]
    assert list(table.loc["product -0.2, one cell", ["streams", "product blamed"]]) == [6, 6]


def test_runs_on_many_days_equal_one(new_project, streams):
    daily, outputs, scores = project_for(new_project, streams["strict"])
    once = project_for(new_project, streams["strict"])[0]
    run(once.load(outputs=outputs, scores=scores))
    for day in (-29, -28, -25, -24, -20, -19, -9, 0):
        daily.load(
            outputs=outputs[outputs.created_at < day_at(day)],
            scores=scores[scores.scored_at < day_at(day)],
        )
        daily.dbt("run", "--select", "+int_judge_anchor__monitor_bets")
    run(daily)
    for mart in ("monitor_paths", "drift_verdicts"):
        assert_same_rows(daily.mart(mart), once.mart(mart))
