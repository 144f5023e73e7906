"""People's rate, the label queue, kappa, the drivers and explanations, against references."""

import numpy as np
import pandas as pd
import pytest
from harness import labelled
from harness.scenario import FEB, JAN, Scenario, assert_same_rows, row, rows, verdicts
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.multitest import multipletests

MARTS = ["human_rates", "label_queue", "human_agreement", "closer_judges", "flip_drivers"]
MARTS += ["anchor_flips", "anchor_sets", "input_problems"]
Z = stats.norm.ppf(0.975)


def story():
    made, labels = Scenario(), []

    def label(ids, scores, labeller="a"):
        labels.extend(
            {"output_id": i, "rubric": made.name, "score": s, "labeller": labeller}
            for i, s in zip(ids, scores, strict=True)
        )

    # Reviewers look mostly at the fails. People pass 9 of 10 passes and 10 of 40 fails.
    for name in ("fails", "thrice", "clustered"):
        made.app(name)
        ids = made.traffic(JAN, verdicts(300, 100))
        chosen, scores = ids[:10] + ids[300:340], verdicts(9, 1) + verdicts(10, 30)
        label(chosen, scores)
        if name == "thrice":
            label(chosen, scores, "b")
            label(chosen, [1 - score for score in scores], "c")
    for number, output in enumerate(made.outputs[-400:]):
        output["cluster_id"] = f"c{number // 10}"
    made.app("sampled")
    ids = made.traffic(JAN, verdicts(20, 0), sample_probability=0.1)
    ids += made.traffic(JAN, verdicts(20, 40), sample_probability=1.0)
    label(ids[:10] + ids[20:30] + ids[40:50], verdicts(10, 0) + verdicts(5, 5) + verdicts(0, 10))
    for name, chosen in {"few": slice(25, 35), "no_passes": slice(30, 55)}.items():
        made.app(name)
        ids = made.traffic(JAN, verdicts(30, 30))[chosen]
        label(ids, [0] * len(ids))
    made.app("unlabelled")
    made.traffic(JAN, verdicts(800, 200))
    made.traffic(FEB, verdicts(10, 10))
    label(["nowhere"], [1])
    # The large release has a quarter of the labels. People agree in it, and fail all the small one.
    made.app("releases")
    for release, count, labelled_count in (("big", 450, 10), ("small", 50, 30)):
        ids = made.traffic(JAN, verdicts(count, count))
        for output in made.outputs[-2 * count :]:
            output["release"] = release
        agreed = verdicts(labelled_count, labelled_count)
        label(
            ids[:labelled_count] + ids[-labelled_count:], [s * (release == "big") for s in agreed]
        )

    # The new judge passes every long output, and so do people.
    made.app("kinder", size=120)
    for text, model in (("short", "a"), ("middling " * 5, "b"), ("very long " * 20, "a")):
        ids = made.traffic(JAN, verdicts(20, 20), text=text, explanation="as it was")
        new = verdicts(40, 0) if len(text) > 100 else verdicts(19, 21)
        made.score(ids, FEB, new, "v2", explanation="it's {{ long }}")
        label(ids, verdicts(36, 4) if len(text) > 100 else verdicts(20, 20))
        for number, output in enumerate(made.outputs[-40:]):
            output["model"] = model if number % 2 else "c"
    made.app("flat", size=60)
    ids = made.traffic(JAN, verdicts(30, 30), text="same")
    made.score(ids, FEB, verdicts(33, 27), "v2")
    label(ids, verdicts(31, 29))
    made.app("apart", size=60)
    ids = made.traffic(JAN, verdicts(30, 0), segment="x")
    ids += made.traffic(JAN, verdicts(0, 30), segment="y")
    made.score(ids, FEB, verdicts(40, 20), "v2")
    # The new judge passes all of x, whose outputs are mostly the long ones.
    made.app("proxy", size=200)
    for segment, long in (("x", 40), ("y", 10)):
        for text, half in (("short", 50 - long), ("very long " * 20, long)):
            ids = made.traffic(JAN, verdicts(half, half), text=text, segment=segment)
            made.score(ids, FEB, [1] * len(ids) if segment == "x" else verdicts(half, half), "v2")
    return made, made.tables() | {"human_labels": pd.DataFrame(labels)}


@pytest.fixture(scope="module")
def built(new_project):
    """The project, and its marts before and after an attribute is added."""
    made, tables = story()
    project = new_project(anchor_sets=made.anchor_sets).load(**tables)
    project.build()
    first = {name: project.mart(name) for name in MARTS}
    project.settings["attributes"] = ["model"]
    project.build()
    return project, first, {name: project.mart(name) for name in MARTS}


@pytest.fixture(scope="module")
def marts(built):
    return built[2]


def rate(marts, app, **keys):
    return row(marts["human_rates"], app=app, **{"label": "2026-01-01", **keys})


def test_the_rate_is_post_stratified_on_the_verdict(marts):
    found, (passed, failed) = rate(marts, "fails"), (10 / 12, 11 / 42)
    variance = 0.75**2 * passed * (1 - passed) / 12 + 0.25**2 * failed * (1 - failed) / 42
    se = np.sqrt(variance + (passed - failed) ** 2 * 0.75 * 0.25 / 400)
    assert found.human_rate == pytest.approx(0.75 * 0.9 + 0.25 * 0.25)
    assert (found.label_count, found.judge_rate, found.status) == (50, 0.75, "ok")
    assert found.gap == pytest.approx(0.75 - found.human_rate)
    assert found.human_rate_se == pytest.approx(se)
    assert found.human_rate_lower == pytest.approx(0.75 * passed + 0.25 * failed - Z * se)


def test_three_labellers_are_one_label_and_clusters_widen_the_interval(marts):
    plain, thrice, clustered = (rate(marts, app) for app in ("fails", "thrice", "clustered"))
    columns = ["label_count", "human_rate", "human_rate_se"]
    assert thrice[columns].tolist() == pytest.approx(plain[columns].tolist())
    assert clustered.human_rate == pytest.approx(plain.human_rate)
    assert clustered.human_rate_se > 1.5 * plain.human_rate_se


def test_sampling_and_unevenly_labelled_releases_are_weighted(marts):
    assert rate(marts, "sampled").human_rate == pytest.approx(220 / 260 * 105 / 110)
    assert rate(marts, "releases").human_rate == pytest.approx(0.45)
    assert rate(marts, "releases", label="big").human_rate == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("app", "status", "advice"),
    [
        ("few", "needs_labels", "at least 10 more"),
        ("no_passes", "needs_pass_labels", "Label some of its passes"),
        ("unlabelled", "needs_labels", "at least 20 more"),
    ],
)
def test_without_enough_labels_the_status_says_what_to_label(marts, app, status, advice):
    found = rate(marts, app)
    assert (found.status, pd.isna(found.human_rate)) == (status, True)
    assert advice in found.summary


def test_the_queue_is_stable_newest_first_and_skips_what_is_labelled(built):
    project, first, marts = built
    assert_same_rows(first["label_queue"], marts["label_queue"])
    queue = marts["label_queue"].merge(project.sql("from scores"), on=["output_id", "rubric"])
    assert not set(queue.output_id) & set(project.sql("from human_labels").output_id)
    fresh = rows(queue, app="unlabelled").sort_values("queue_position")
    assert fresh.label.tolist() == ["2026-02-01"] * 20 + ["2026-01-01"] * 100
    assert (fresh.score[20:] == "0").sum() in range(19, 22)
    assert set(rows(queue, app="fails").score) == {"1"}
    assert set(rows(queue, app="releases").basis) == {"release"}


def test_kappa_and_its_error_equal_statsmodels(marts):
    found = row(marts["human_agreement"], anchor_set="kinder", judge_version="v2")
    reference = cohens_kappa(np.array([[74, 4], [2, 40]]))
    assert (found.kappa, found.kappa_se) == pytest.approx(
        (reference.kappa, reference.std_kappa), rel=0.01
    )
    assert found.kappa_lower < reference.kappa_low < reference.kappa_upp <= found.kappa_upper


def test_the_closer_judge_is_named_only_where_the_labels_can_tell(marts):
    kinder, flat = (row(marts["closer_judges"], app=app) for app in ("kinder", "flat"))
    assert kinder.agreement_shift == pytest.approx((16 - 4 - 2) / 120)
    assert (kinder.closer_version, kinder.status) == ("v2", "ok")
    assert flat.status == "cannot_tell"
    assert flat.summary.startswith("The labels cannot tell")


def test_length_is_the_driver_and_the_frozen_score_never_is(marts):
    drivers = rows(marts["flip_drivers"], anchor_set="kinder")
    first = row(drivers, driver_rank=1.0)
    assert (first.attribute, first.value, first.pair_count) == ("length", "long", 40)
    assert (first["shift"], first.difference) == pytest.approx((0.5, 0.5 + 2 / 80))
    tested = drivers.dropna(subset="p_value")
    assert tested.p_value_holm.tolist() == pytest.approx(
        multipletests(tested.p_value, 0.05, "holm")[1]
    )
    assert set(rows(drivers, attribute="frozen_score").status) == {"not_tested"}
    flat = rows(marts["flip_drivers"], anchor_set="flat")
    assert not flat.is_driver.any()
    assert row(flat, attribute="segment").status == "too_few_pairs"


def test_a_segment_that_has_a_frozen_score_to_itself_is_not_called_chance(marts):
    found = row(marts["flip_drivers"], anchor_set="apart", value="y")
    assert (found.status, found.is_driver) == ("nothing_to_compare", False)
    assert "It cannot be tested" in found.summary


def test_a_length_that_stands_in_for_a_segment_is_no_driver(marts):
    found = rows(marts["flip_drivers"], anchor_set="proxy")
    assert set(found.attribute[found.is_driver]) == {"segment"}
    lengths = rows(found, attribute="length")
    assert lengths.p_value_holm.min() < 0.05
    assert lengths.summary.str.contains("It goes with the segment").any()


def test_an_attribute_added_later_is_compared_and_breaks_no_seal(built):
    _, first, marts = built
    assert_same_rows(first["anchor_sets"], marts["anchor_sets"])
    values = rows(marts["flip_drivers"], anchor_set="kinder", attribute="model")
    assert dict(zip(values.value, values.pair_count, strict=True)) == {"a": 40, "b": 20, "c": 60}


def test_a_label_without_an_output_is_an_input_problem(marts):
    assert "output_id nowhere" in set(marts["input_problems"].example)


def test_explanations_show_before_and_after_until_erased(built):
    project, _, marts = built
    flips = rows(marts["anchor_flips"], anchor_set="kinder")
    assert set(flips.original_explanation) == {"as it was"}
    assert set(flips.new_explanation) == {"it's {{ long }}"}
    erased = flips.output_id.iloc[0]
    request = f"{{output_id: {erased}, reason: asked}}"
    erase = ["run-operation", "judge_anchor.erase_output", "--args", request]
    for command in (erase, ["run", "--select", "+judge_anchor__anchor_flips"]):
        project.dbt(*command)
        for table, column in {
            "judge_anchor__anchor_flips": "coalesce(original_explanation, new_explanation)",
            "ledger_judge_anchor__anchor_explanations": "explanation",
            "ledger_judge_anchor__anchor_attributes": "attribute_value",
        }.items():
            kept = project.sql(f"select output_id from {table} where {column} is not null")
            assert len(kept) > 0
            assert erased not in set(kept.output_id)


def test_an_attribute_that_is_no_column_is_named(built):
    project = built[0]
    project.settings["attributes"] = ["modle"]
    done = project.dbt("run", "--select", "stg_judge_anchor__outputs", check=False)
    assert "names modle" in "".join(done.errors)
    project.settings["attributes"] = [f"a{n}" for n in range(21)]
    done = project.dbt("run", "--select", "stg_judge_anchor__outputs", check=False)
    assert "the limit is 20" in "".join(done.errors)


@pytest.mark.ci_only
def test_the_interval_covers_peoples_rate_on_nq301(new_project):
    outputs, random = labelled.nq301(), np.random.default_rng(1)
    draws = [labelled.picks(outputs, 100, random, share) for share in [None, 0.7] * 100]
    found = labelled.human_rates(new_project(), outputs, draws)
    truth = outputs.labels.map(np.mean).mean()
    at_random, fails = (labelled.figures(found[start::2], truth) for start in (0, 1))
    assert min(at_random["coverage"], fails["coverage"]) >= 0.92
    assert at_random["margin"] <= 0.8 * Z * np.sqrt(truth * (1 - truth) / 100)
