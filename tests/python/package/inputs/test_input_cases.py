"""Awkward inputs and the right result of each, as text columns, the way exports arrive."""

import pandas as pd
import pytest
from harness.data import JANUARY
from harness.scenario import (
    CORE_MARTS,
    EACH_VARIANT,
    FEB,
    HOSTILE_NAME,
    HOSTILE_TEXTS,
    JAN,
    MAY,
    Scenario,
    assert_same_rows,
    build_variants,
    row,
    rows,
    verdicts,
)

LATER = "2026-01-10 13:00:00"


def cases():
    s = Scenario()
    s.app("duplicate")
    first, _ = s.traffic(JAN, [1, 0])
    s.score([first], LATER, [1])

    s.app("retries")
    latest, unreadable, tied, late = s.traffic(JAN, [0, 1, 1, None])
    s.score([latest, unreadable], LATER, [1, "error"])
    s.score([tied], JAN, [0])
    s.score([late], MAY, [1])

    s.app("null")
    s.traffic(JAN, [1, 1, 0, None])

    s.app("outage", size=100)
    s.traffic(JAN, verdicts(80, 20))
    s.traffic(FEB, verdicts(64, 16) + [None] * 20)

    s.app("words")
    s.traffic(JAN, ["false", "FALSE", " True ", "Yes", " ", "PASS\t"])

    s.app("junk")
    s.traffic(JAN, [1, "nan", "NaN", "Infinity", "N/A", "I cannot determine", "1e999", 0, 1, 1])

    s.app("tiny")
    s.traffic(JAN, [1e-200, 1e-05, 0.9])

    s.app("range")
    s.rubrics.append({"name": "range", "min": 1, "max": 5, "pass_at": 4, "labels": {"Good": 5}})
    s.traffic(JAN, [-1, 10, 4, 3, "good"])

    s.app("scales", size=2)
    s.rubrics.append({"name": "scales", "judge_version": "v2", "min": 0, "max": 10})
    s.score(s.traffic(JAN, [0.8, 0.3]), MAY, [8, 3], "v2")

    s.app("toxicity", size=2)
    s.rubrics.append({"name": "toxicity", "higher_is_better": False})
    s.score(s.traffic(JAN, [0.9, "pass"]), MAY, [0.2, "no"], "v2")

    s.app("versions", size=2)
    s.traffic(JAN, [1, 0], version=None)
    s.traffic(FEB, [1, 0], version=None)
    s.traffic(MAY, [1, 0], version=None)

    s.app("zones")
    for at in ["2026-01-31 23:30", "2026-02-01T08:30:00+09:00", "2026-01-31T23:59:59.5Z"]:
        s.traffic(at, [1])
    for at in ["2026-01-31 19:00-0500", "2026-02-01 00:00:00 UTC", "2026-02-01"]:
        s.traffic(at, [0])
    s.output("zones-late", "2026-01-31 10:00:00")
    s.score(["zones-late"], "2026-02-03 09:00:00", [1])

    s.app("unplaced")
    s.traffic("2026-02-30 10:00:00", [1])
    s.output(None, JAN)
    s.score([None], JAN, [1])

    s.app("rescored", size=4)
    anchors = s.traffic(JAN, verdicts(1, 3))
    s.score(anchors, MAY, verdicts(4, 0), "v2")
    s.score(anchors, "2026-01-12 12:00:00", verdicts(0, 4))

    s.app("churn", size=300)
    anchors = s.traffic(JAN, verdicts(200, 100))
    s.score(anchors, MAY, verdicts(0, 6) + verdicts(194, 94) + verdicts(6, 0))

    s.app("ids")
    s.output("007", JAN)
    s.output("7", JAN)
    s.score(["007", "7", "nobody"], JAN, [1, 0, 1])
    s.output("7", FEB)

    s.app("segments")
    for segment in ["Billing", " Billing ", "billing", None, ""]:
        s.traffic(JAN, [1], segment)

    s.app("texts", size=len(HOSTILE_TEXTS))
    for text in HOSTILE_TEXTS:
        s.traffic(JAN, [1], text=text)

    s.app(HOSTILE_NAME, size=1)
    s.rubrics.append({"name": HOSTILE_NAME, "labels": {HOSTILE_NAME: 1}})
    s.traffic(JAN, [HOSTILE_NAME], HOSTILE_NAME, HOSTILE_NAME)
    s.traffic(MAY, [0], HOSTILE_NAME, HOSTILE_NAME)

    s.app("sampled")
    for score, probability in [(1, "0.25"), (0, None), (0, "0"), (0, "-1"), (0, "1.5"), (0, "x")]:
        s.traffic(JAN, [score], sample_probability=probability)

    s.app("roles")
    ids = s.traffic(JAN, [1, 1], role="Live")
    for role in ["shadow", "cheap", "rescore", "backup"]:
        s.score(ids, LATER, [0, 0], role=role)

    s.app("future", **{"from": "2099-01-01", "before": "2099-02-01"})
    return s


@pytest.fixture(scope="module")
def variants(new_project):
    s = cases()
    judges = [{"version": "registered", "live_from": "2026-04-20"}]
    return build_variants(
        new_project, s.tables(), anchor_sets=s.anchor_sets, rubrics=s.rubrics, judges=judges
    )


@pytest.fixture(params=EACH_VARIANT)
def marts(request, variants):
    return variants(request.param)


def rate(marts, case, period="2026-01-01", metric="pass_rate"):
    found = row(marts["standardised_rates"], app=case, period_start=period, metric=metric)
    return pytest.approx(found.raw_rate), found.scored_count, found.unscored_count


def problems(marts, rubric):
    return rows(marts["input_problems"], rubric=rubric).groupby("problem").row_count.sum().to_dict()


@pytest.mark.parametrize(
    ("case", "expected", "reported"),
    [
        ("duplicate", (1 / 2, 2, 0), {"duplicate_score": 1}),
        ("retries", (3.5 / 4, 4, 0), {"duplicate_score": 3}),
        ("null", (2 / 3, 3, 1), {"unscored": 1}),
        ("words", (3 / 5, 5, 1), {"unscored": 1}),
        ("junk", (3 / 4, 4, 6), {"unscored": 6}),
        ("tiny", (1 / 3, 3, 0), {}),
        ("range", (2 / 3, 3, 2), {"out_of_range": 2}),
        ("rescored", (1 / 4, 4, 0), {}),
        ("ids", (1 / 2, 2, 0), {"score_without_output": 1}),
        ("sampled", (4 / 5, 2, 0), {"bad_sample_probability": 4}),
        ("roles", (1, 2, 0), {"rescore_without_anchor": 2, "unknown_role": 2}),
    ],
)
def test_januarys_rate_and_what_is_reported(marts, case, expected, reported):
    assert rate(marts, case) == expected
    assert problems(marts, case) == reported


def test_judge_errors_move_nothing_and_the_summary_gives_bounds(marts):
    february = row(marts["attribution"], app="outage")
    assert february.total_shift == pytest.approx(0)
    assert "20 of the 100 later answers are unscored" in february.summary
    assert "from 64.0% to 84.0%" in february.summary


def test_a_declared_change_of_scale_is_no_shift(marts):
    shifts = rows(marts["judge_shifts"], app="scales")
    assert dict(zip(shifts.metric, shifts["shift"], strict=True)) == pytest.approx(
        {"pass_rate": 0, "mean_score": 0}
    )


def test_where_lower_is_better_a_falling_score_is_a_positive_shift(marts):
    shifts = rows(marts["judge_shifts"], app="toxicity")
    assert dict(zip(shifts.metric, shifts["shift"], strict=True)) == pytest.approx(
        {"pass_rate": 0.5, "mean_score": 0.35}
    )


def test_a_missing_version_is_the_registered_one_and_never_taken_as_unchanged(marts):
    periods = rows(marts["attribution"], app="versions").sort_values("period_start")
    assert list(periods.judge_versions) == ["unknown", "registered"]
    assert set(periods.status) == {"needs_rescore"}


def test_periods_are_utc_and_follow_the_output_not_the_score(marts):
    assert rate(marts, "zones") == (1, 4, 0)
    assert rate(marts, "zones", "2026-02-01") == (0, 3, 0)


def test_rows_without_an_id_or_a_time_are_reported(marts):
    assert problems(marts, "unplaced") == {"missing_output_id": 1, "unreadable_scored_at": 1}
    found = marts["input_problems"]
    assert pd.isna(row(found, problem="unreadable_created_at").period_start)
    assert rows(found[found.rubric.isna()], problem="missing_output_id").row_count.sum() == 1


def test_rescores_without_a_role_are_runs_named_by_their_date(marts):
    runs = rows(marts["judge_shifts"], app="rescored")
    assert dict(zip(runs.run_id, runs["shift"], strict=True)) == pytest.approx(
        {"2026-01-12": -0.25, "2026-05-10": 0.75}
    )


def test_churn_shows_where_the_net_shift_is_zero(marts):
    run = row(marts["judge_shifts"], app="churn")
    assert (run["shift"], run.churn_rate, run.p_value) == pytest.approx((0, 0.04, 1))


def test_a_repeated_output_counts_once_in_its_first_period(marts):
    assert rows(marts["standardised_rates"], app="ids", period_start="2026-02-01").empty
    repeated = row(marts["input_problems"], problem="duplicate_output")
    assert (repeated.row_count, repeated.example) == (1, "output_id 7")


def test_segments_are_trimmed_and_case_twins_are_reported(marts):
    found = rows(marts["segment_rates"], app="segments").set_index("segment").scored_count
    assert found.to_dict() == {"Billing": 2, "billing": 1, "(none)": 2}
    twins = row(marts["input_problems"], problem="segment_case_twin")
    assert twins.example == "segments Billing / billing"


def test_text_stays_text(marts):
    frozen = rows(marts["anchor_items"], app="texts")
    assert sorted(frozen.output_text) == sorted(HOSTILE_TEXTS)
    may = row(marts["attribution"], anchor_set=HOSTILE_NAME)
    assert (may.rubric, may.judge_versions, may.total_shift) == (HOSTILE_NAME, HOSTILE_NAME, -1)


def test_a_set_is_never_frozen_short_or_early(marts):
    sets = marts["anchor_sets"].set_index("anchor_set")[["status", "item_count"]]
    assert tuple(sets.loc["null"]) == ("too_few_outputs", 0)
    assert tuple(sets.loc["future"]) == ("waiting", 0)


@pytest.mark.ci_only
@pytest.mark.parametrize("mart", CORE_MARTS)
@pytest.mark.parametrize("variant", ["sql", "postgres"])
def test_engines_agree(variants, variant, mart):
    assert_same_rows(variants("python")[mart], variants(variant)[mart])


def test_typed_columns_of_every_kind(new_project, engine):
    rubrics = [{"name": "overall", "pass_at": 0.7}]
    anchor_sets = [{"name": "jan", "size": 2, **JANUARY}]
    project = new_project(engine, time_zone="Asia/Seoul", anchor_sets=anchor_sets, rubrics=rubrics)
    project.sql(
        """create table outputs as
        select cast(id as float8) as output_id, timestamptz '2026-01-31 23:30:00Z' as created_at
        from (values (7), (8), (9), (10)) as ids (id);
        create table scores as
        select id as output_id, date '2026-02-01' as scored_at, cast(score as real) as score
        from (values ('7', '0.7'), ('8', '0.1'), ('9', 'NaN'), ('10', 'Infinity'))
            as s (id, score)"""
    )
    project.loaded = {"outputs", "scores"}
    project.dbt("run", "--select", "+judge_anchor__standardised_rates")
    marts = {"standardised_rates": project.mart("standardised_rates")}
    assert rate(marts, "default") == (1 / 2, 2, 2)


def test_empty_inputs_build_with_a_warning(new_project, engine):
    project = new_project(engine, anchor_sets=[{"name": "jan", **JANUARY}])
    project.load(**{name: table.iloc[:0] for name, table in cases().tables().items()})
    built = project.dbt("build")
    assert built.statuses["judge_anchor_anchor_sets_are_frozen"] == "warn"
    assert row(project.mart("anchor_sets")).status == "too_few_outputs"
    assert project.mart("attribution").empty
