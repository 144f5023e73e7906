"""The registry, the queue, shadow shifts and human agreement. Each rubric is a made-up case."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from harness.data import JANUARY
from statsmodels.stats.inter_rater import cohens_kappa

SIZE = 60
ANCHORS = [f"jan-{n:02}" for n in range(SIZE)]
MARCH = [f"mar-{n:02}" for n in range(50)]
RANDOM = np.random.default_rng(5)
FROZEN, SECOND, THIRD = RANDOM.integers(1, 6, (3, SIZE))
HUMANS = np.clip(THIRD + RANDOM.integers(-2, 3, (2, SIZE)), 1, 5)
SAMPLE = "{{ judge_anchor.in_sample('id') }} as a, {{ judge_anchor.in_sample('id', 0.5) }} as b"


def answers(ids, rubric, version, day, score=1, role="live", model=None):
    return pd.DataFrame(
        {
            "output_id": ids,
            "rubric": rubric,
            "judge_version": version,
            "scored_at": pd.Timestamp(f"2026-{day} 06:00"),
            "score": np.broadcast_to(score, len(ids)).astype(float),
            "role": role,
            "served_model": model,
        }
    )


def scores():
    return pd.concat(
        [
            answers(ANCHORS, "swapped", "a1", "01-10", [np.nan] + [1] * (SIZE - 1)),
            answers(MARCH[:20], "swapped", "a2", "03-10", model="model-0301"),
            answers(MARCH[20:], "swapped", "a2", "03-11", model="model-0311"),
            answers(ANCHORS, "steady", "b1", "01-10"),
            answers(MARCH, "steady", "b1", "03-10"),
            answers(ANCHORS[:25], "steady", "b1", "03-13", role="rescore"),
            answers(ANCHORS[25:], "steady", "b1", "03-14", role="rescore"),
            answers(ANCHORS, "half_done", "c1", "01-10"),
            answers(MARCH, "half_done", "c2", "03-10"),
            answers(ANCHORS[:45], "half_done", "c2", "03-18", role="rescore"),
            answers(ANCHORS, "registered", None, "01-10"),
            answers(ANCHORS, "registered", None, "03-18", role="rescore"),
            answers(ANCHORS, "nameless", None, "01-10"),
            answers(MARCH, "nameless", None, "03-10"),
            answers(ANCHORS, "graded", "d1", "01-10", FROZEN),
            answers(ANCHORS, "graded", "d2", "02-01", 1, "rescore"),
            answers(ANCHORS, "graded", "d2", "03-01", SECOND, "rescore"),
            answers(ANCHORS, "graded", "d3", "03-18", THIRD, "rescore"),
            answers(MARCH, "graded", "d3", "03-10", [5] * 40 + [1] * 10),
            answers(MARCH[30:], "graded", "d2", "03-10", [1] * 7 + [5] * 5 + [1] * 8, "shadow"),
            answers(MARCH[:5], "graded", "d0", "03-10", 5, "shadow"),
        ]
    )


@pytest.fixture(scope="module")
def project(new_project):
    only = {"rubrics": ["registered"]}
    project = new_project(
        as_of="2026-03-20 05:00",
        stats_engine="sql",
        anchor_sets=[{"name": "jan", **JANUARY, "size": SIZE, "monitor": False}],
        rubrics=[{"name": "graded", "min": 1, "max": 5, "pass_at": 3}],
        judges=[
            {"version": "e1", "live_from": "2026-01-01", **only},
            {"version": "e2", "live_from": "2026-03-19", "parameters": {"stop": "'{{"}, **only},
            {"version": "e3", "live_from": "2026-04-01", **only},
        ],
    )
    created = [pd.Timestamp("2026-01-10")] * SIZE + [pd.Timestamp("2026-03-10")] * len(MARCH)
    labels = [
        pd.DataFrame({"output_id": ANCHORS, "rubric": "graded", "score": human}) for human in HUMANS
    ]
    labels.append(pd.DataFrame({"output_id": ANCHORS[:9], "rubric": "steady", "score": 1}))
    project.load(
        outputs=pd.DataFrame({"output_id": ANCHORS + MARCH, "created_at": created}),
        scores=scores(),
        human_labels=pd.concat(labels),
    )
    project.write("models/sampled.sql", f"select id, {SAMPLE} from generate_series(1, 5000) t (id)")
    marts = ["judge_versions", "rescore_queue", "shadow_shifts", "human_agreement"]
    selected = [f"+judge_anchor__{mart}" for mart in marts]
    project.built = project.dbt("build", "--select", "sampled", *selected)
    return project


def queued(project, rubric):
    rows = project.mart("rescore_queue").query("rubric == @rubric")
    return {key: sorted(ids) for key, ids in rows.groupby(["judge_version", "reason"]).output_id}


def test_a_new_version_is_queued_for_every_anchor_with_a_frozen_verdict(project):
    assert queued(project, "swapped") == {("a2", "new_version"): ANCHORS[1:]}


def test_the_cadence_counts_whole_days(project):
    assert queued(project, "steady") == {("b1", "cadence"): ANCHORS[:25]}


def test_the_rest_of_a_half_done_run_stays_queued(project):
    assert queued(project, "half_done") == {("c2", "new_version"): ANCHORS[45:]}


def test_a_registered_version_is_queued_once_live_and_for_its_rubrics_only(project):
    assert queued(project, "registered") == {("e2", "new_version"): ANCHORS}
    assert queued(project, "nameless") == {("unknown", "new_version"): ANCHORS}
    assert queued(project, "graded") == {}


def test_one_version_served_by_two_models_has_two_rows_and_a_warning(project):
    rows = project.mart("judge_versions").query("judge_version == 'a2'")
    assert dict(zip(rows.served_model, rows.live_count, strict=True)) == {
        "model-0301": 20,
        "model-0311": 30,
    }
    assert project.built.statuses["judge_anchor_each_version_has_one_model"] == "warn"
    assert "a2 was served by model-0301 and model-0311" in "\n".join(project.built.log)


def test_live_versions_that_have_not_rescored_are_named_in_a_warning(project):
    versions = project.mart("judge_versions")
    assert set(versions.query("missing_sets == 'jan'").judge_version) == {"a2", "unknown"}
    assert set(versions.query("is_rescored").judge_version) == {"b1", "c2", "d2", "d3", "e1"}
    assert project.built.statuses["judge_anchor_live_judges_have_rescored"] == "warn"
    assert "a2 scored live traffic but has not re-scored jan" in "\n".join(project.built.log)


def test_a_registered_version_is_listed_before_it_is_seen(project):
    row = project.mart("judge_versions").set_index("judge_version").loc["e2"]
    assert (row.is_registered, row.is_live, row.live_count) == (True, False, 0)
    assert json.loads(row.parameters) == {"stop": "'{{"}


def test_the_shadow_shift_stands_beside_the_anchors_shift_for_the_same_versions(project):
    rows = project.mart("shadow_shifts").set_index(["shadow_version", "metric"])
    row = rows.loc["d2", "pass_rate"]
    assert (row.live_version, row.fail_to_pass_count, row.pass_to_fail_count) == ("d3", 7, 2)
    assert row["shift"] == pytest.approx(5 / 20)
    flips = (THIRD >= 3).astype(int) - (SECOND >= 3)
    assert (row.anchor_set, row.anchor_pair_count) == ("jan", SIZE)
    assert row.anchor_shift == pytest.approx(flips.mean())
    assert (row.anchor_shift_lower, row.anchor_shift_upper) == pytest.approx(bonett_price(flips))
    graded, differences = rows.loc["d2", "mean_score"], (THIRD - SECOND) / 4
    assert graded.anchor_shift == pytest.approx(differences.mean())
    assert graded.anchor_shift_se == pytest.approx(differences.std(ddof=1) / SIZE**0.5)
    assert pd.isna(rows.loc["d0", "pass_rate"].anchor_shift)


def bonett_price(flips):
    n = len(flips) + 2
    p, q = ((flips == 1).sum() + 1) / n, ((flips == -1).sum() + 1) / n
    margin = 1.959964 * ((p + q - (p - q) ** 2) / n) ** 0.5
    return p - q - margin, p - q + margin


def test_agreement_with_averaged_labels_matches_statsmodels(project):
    rows = project.mart("human_agreement").query("rubric == 'graded'").set_index("run_id")
    human, judge = HUMANS.mean(axis=0) >= 3, THIRD >= 3
    row, frozen = rows.loc["2026-03-18"], rows.loc["(frozen)"]
    assert row.label_count == SIZE
    assert row.kappa == pytest.approx(cohens_kappa(pd.crosstab(judge, human)).kappa)
    assert row.true_positive_rate == pytest.approx(judge[human].mean())
    assert row.true_negative_rate == pytest.approx(1 - judge[~human].mean())
    assert row.gap == pytest.approx(judge.mean() - human.mean())
    assert (row.gap_lower, row.gap_upper) == pytest.approx(bonett_price(1 * judge - human))
    assert frozen.kappa == pytest.approx(cohens_kappa(pd.crosstab(FROZEN >= 3, human)).kappa)
    assert (row.original_kappa, row.original_gap) == pytest.approx((frozen.kappa, frozen.gap))


def test_labels_that_all_pass_give_no_kappa(project):
    rows = project.mart("human_agreement").query("rubric == 'steady'")
    assert set(rows.status) == {"one_sided_labels"}
    assert rows[["kappa", "true_negative_rate"]].isna().all(axis=None)


def test_the_sample_is_the_documented_hash(project):
    rows = project.sql("select * from sampled order by id")
    digests = (hashlib.sha256(f"sample:shadow:{n}".encode()).hexdigest() for n in rows.id)
    positions = np.array([int(digest[:8], 16) / 2**32 for digest in digests])
    assert list(rows.a) == list(positions < 0.1)
    assert list(rows.b) == list(positions < 0.5)
    assert rows.a.mean() == pytest.approx(0.1, abs=0.015)


def test_the_monitors_requests_go_to_the_live_version_under_their_run_id(project):
    project.sql(
        "create or replace table int_judge_anchor__monitor_requests as from (values "
        "('jan', 'half_done', 'jan-00', 'interleave', null), "
        "('jan', 'half_done', 'jan-59', 'follow_up', 'second look')"
        ") as requests (anchor_set, rubric, output_id, reason, run_id)"
    )
    project.build("judge_anchor__rescore_queue")
    assert queued(project, "half_done") == {
        ("c2", "interleave"): ["jan-00"],
        ("c2", "follow_up"): ["jan-59"],
        ("c2", "new_version"): ANCHORS[45:59],
    }
    assert list(project.mart("rescore_queue").run_id.dropna()) == ["second look"]
