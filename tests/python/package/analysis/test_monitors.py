"""The monitors on made-up cases with a judge that never wavers, over four runs of one project."""

import hashlib
import json
import math
from types import SimpleNamespace

import pandas as pd
import pytest
from harness.scenario import JAN, Scenario, assert_same_rows, row, rows, verdicts

# Each segment has 150 anchors, and 50 outputs a day.
FROZEN = {"a": verdicts(120, 30), "b": verdicts(90, 60)}
STRICT = {"a": verdicts(75, 75), "b": verdicts(45, 105)}
HEALTHY = {"a": verdicts(40, 10), "b": verdicts(30, 20)}
WORSE = {"a": verdicts(20, 30), "b": verdicts(30, 20)}
UNDER_STRICT = {"a": verdicts(25, 25), "b": verdicts(15, 35)}
MARTS = ["drift_verdicts", "monitor_paths", "sampling_plan", "anchor_race"]
BUILD = [f"+judge_anchor__{name}" for name in MARTS] + ["+int_judge_anchor__monitor_requests"]
ALERTS = [
    "judge_anchor_no_drift_alarm_is_open",
    "judge_anchor_monitors_are_fed",
    "judge_anchor_anchors_win_the_race",
]


def day(number, hour=0):
    return pd.Timestamp("2026-02-01") + pd.Timedelta(days=number, hours=hour)


class Cases(Scenario):
    def __init__(self):
        super().__init__()
        self.anchors = {}

    def case(self, name, frozen=FROZEN, **anchor_set):
        self.app(name, sum(map(len, frozen.values())), **anchor_set)
        self.anchors[name] = {s: self.traffic(JAN, scores, s) for s, scores in frozen.items()}

    def serve(self, days, segments, **columns):
        for number in days:
            for segment, scores in segments.items():
                self.traffic(str(day(number, 12)), scores, segment, **columns)

    def rescore(self, days, segments=FROZEN, **columns):
        for number in days:
            for segment, scores in segments.items():
                ids = self.anchors[self.name][segment]
                self.score(ids, str(day(number, 6)), scores, role="rescore", **columns)


def first_twenty_days():
    c, days = Cases(), range(20)
    c.case("churn")
    c.serve(days, HEALTHY)
    c.rescore(days, FROZEN | {"a": [0] * 6 + verdicts(120, 24)})
    c.case("silent")
    c.serve(range(18), HEALTHY)
    c.rescore([17])
    c.case("mix")
    c.serve(days, {"a": verdicts(4, 1), "b": verdicts(60, 40), "new": verdicts(0, 20)})
    c.rescore([19])
    c.case("stale_anchors")
    c.serve(days, HEALTHY)
    c.rescore([2])
    c.case("outage")
    c.serve(days, HEALTHY | {"a": verdicts(20, 5) + [None] * 25})
    c.rescore([19])
    c.case("unlogged_sample")
    c.serve([19], {"a": verdicts(4, 1)})
    c.serve([19], {"a": verdicts(0, 500)}, role="cheap")
    c.case("not_monitored", monitor=False)
    c.serve(days, WORSE)

    c.case("slipping")
    c.serve(range(19), HEALTHY)
    c.serve([19], HEALTHY | {"a": verdicts(22, 28)})
    c.rescore([19])
    for name, number, answers in (
        ("judge_slipping", 19, FROZEN | {"a": verdicts(100, 50)}),
        ("rescored_today", 20, FROZEN),
        ("moved_today", 20, STRICT),
    ):
        c.case(name)
        c.serve([19], HEALTHY)
        c.rescore([number], answers)
    for name, answers in (("frozen_today", FROZEN), ("frozen_and_moved_today", STRICT)):
        c.case(name, before=str(day(20, 3)))
        c.rescore([20], answers)

    c.case("no_anchors")
    c.serve(days, WORSE)
    c.case("just_now")
    c.serve([19], WORSE | {"a": verdicts(0, 50)})
    c.rescore([19])
    c.case("old_judge")
    c.serve(days, UNDER_STRICT, version="v2")
    c.rescore(days[::4])
    c.case("few_anchors", few := {"a": verdicts(15, 0), "b": FROZEN["b"]})
    c.serve(days, {"a": verdicts(0, 50)})
    c.rescore(days, few)
    c.case("ahead_of_rollout")
    c.serve(range(10), HEALTHY)
    c.serve(range(10, 20), UNDER_STRICT, version="v2")
    c.rescore([5], STRICT, version="v2")
    c.case("both")
    c.serve(days, WORSE)
    c.rescore(days[::2], FROZEN | {"b": verdicts(150, 0)})
    for name in ("fixed", "unfixed", "accepted", "sampled", "tampered"):
        c.case(name)
        c.serve(days, WORSE)
        c.rescore([10, 19])
    for name in ("new_judge", "hidden_regression", "reverted", "wrong_reason", "just_rebased"):
        c.case(name)
        c.serve(days, UNDER_STRICT)
        c.rescore([10, 19], STRICT)
    for name in ("late", "hourly"):
        c.case(name)
        c.serve(days, HEALTHY)
    return c


def add_ten_days(c):
    later = {
        "fixed": (HEALTHY, FROZEN),
        "unfixed": (WORSE, FROZEN),
        "accepted": (WORSE, FROZEN),
        "new_judge": (UNDER_STRICT, STRICT),
        "hidden_regression": (UNDER_STRICT | {"a": verdicts(5, 45)}, STRICT),
        "reverted": (HEALTHY, FROZEN),
    }
    for c.name, (traffic, answers) in later.items():
        c.serve(range(20, 30), traffic)
        c.rescore([25, 29], answers)
    c.name = "late"
    c.serve([3], {"a": verdicts(0, 200)})
    c.serve(range(20, 30), HEALTHY)


def acknowledgement(name, reason, **more):
    return {"anchor_set": name, "reason": reason, "at": str(day(20)), **more}


ACKNOWLEDGEMENTS = [
    acknowledgement("fixed", "product_fixed"),
    acknowledgement("unfixed", "product_fixed"),
    acknowledgement("accepted", "product_accepted", segment="a", **{"from": str(day(10))}),
    acknowledgement("new_judge", "judge_changed", **{"from": str(day(10))}),
    acknowledgement("hidden_regression", "judge_changed", **{"from": str(day(10))}),
    acknowledgement("just_rebased", "judge_changed", **{"from": str(day(10))}),
    acknowledgement("reverted", "judge_fixed"),
    acknowledgement("wrong_reason", "product_fixed"),
    acknowledgement("no_anchors", "product_fixed", segment="b"),
    acknowledgement("old_judge", "judge_changed", **{"from": str(day(10))}),
]
PICKS = "{{ judge_anchor.sample_outputs(target.schema ~ '.fresh', app='app') }}"


def snapshot(project):
    requests = project.sql("select * from int_judge_anchor__monitor_requests")
    return SimpleNamespace(requests=requests, **{name: project.mart(name) for name in MARTS})


@pytest.fixture(scope="module")
def runs(new_project):
    c = first_twenty_days()
    project = new_project(anchor_sets=c.anchor_sets, as_of=str(day(20, 12)), period="day")
    fresh = pd.DataFrame({"output_id": range(6000), "segment": [" a ", "b", None] * 2000})
    project.load(**c.tables(), fresh=fresh.assign(app="sampled"))
    project.write("models/picks.sql", PICKS)
    built = project.dbt("build", "--select", *BUILD, "picks")
    first, picks = snapshot(project), project.sql("select * from picks")

    add_ten_days(c)
    c.name = "sampled"
    for pick in picks[picks.segment.notna()].itertuples():
        c.output(str(pick.output_id), str(day(20, 12)), pick.segment)
        if pick.is_sampled:
            score = [int(pick.segment == "b")]
            probability = {"sample_probability": pick.sample_probability}
            c.score([str(pick.output_id)], str(day(20, 12)), score, **probability)
    c.name = "just_now"
    c.rescore(
        [20], {"a": FROZEN["a"]}, run_id=rows(first.requests, rubric=c.name).run_id.dropna().max()
    )
    project.load(**c.tables())
    project.sql(
        "insert into ledger_judge_anchor__anchor_items (anchor_set, output_id) "
        "values ('tampered', 'forged')"
    )
    project.settings |= {"as_of": str(day(30)), "acknowledgements": ACKNOWLEDGEMENTS}
    project.dbt("run", "--full-refresh", "--select", *BUILD, "+judge_anchor__standardised_rates")
    return SimpleNamespace(
        project=project, built=built, first=first, second=snapshot(project), picks=picks, cases=c
    )


def cell(run, app, segment="a"):
    return row(run.drift_verdicts, app=app, segment=segment)


@pytest.mark.parametrize(
    ("app", "verdict", "guard_verdict", "status"),
    [
        ("churn", "none", "none", "ok"),
        ("silent", "none", "none", "stale"),
        ("mix", "none", "none", "ok"),
        ("stale_anchors", "none", "none", "judge_unverified"),
        ("outage", "unscored", "none", "partial"),
        ("unlogged_sample", "none", "none", "judge_unverified"),
        ("slipping", "none", "none", "ok"),
        ("judge_slipping", "none", "none", "ok"),
        ("rescored_today", "none", "none", "ok"),
        ("moved_today", "none", "none", "judge_suspect"),
        ("no_anchors", "inconclusive", "pending", "judge_unverified"),
        ("just_now", "pending", "pending", "ok"),
        ("old_judge", "inconclusive", "pending", "judge_unverified"),
        ("few_anchors", "inconclusive", "system", "ok"),
        ("ahead_of_rollout", "judge", "judge", "judge_unverified"),
        ("both", "both", "judge", "ok"),
        ("fixed", "system", "system", "ok"),
        ("new_judge", "judge", "system", "ok"),
    ],
)
def test_verdicts(runs, app, verdict, guard_verdict, status):
    found = cell(runs.first, app)
    assert (found.verdict, found.guard_verdict, found.status) == (verdict, guard_verdict, status)


def test_silence_is_never_a_quiet_none(runs):
    silent, stale = cell(runs.first, "silent"), cell(runs.first, "stale_anchors")
    assert silent.is_stale
    assert "no readable live score since 2026-02-18" in silent.summary
    assert (stale.is_stale, stale.is_judge_verified) == (True, False)
    assert "Judge unverified" in stale.summary
    assert cell(runs.first, "churn").summary == "No alarm."


def test_evidence_that_is_building_is_said_where_it_is(runs):
    quiet = rows(runs.first.drift_verdicts, verdict="none")
    building = quiet[quiet.is_evidence_building].groupby("app").segment.agg(sorted).to_dict()
    of_the_judge = ["judge_slipping", "moved_today", "frozen_and_moved_today"]
    assert building == {"slipping": ["a"]} | {app: ["a", "b"] for app in of_the_judge}
    said = "No alarm yet. Evidence is building that "
    assert cell(runs.first, "slipping").summary == f"{said}scores have fallen."
    assert cell(runs.first, "judge_slipping").summary == f"{said}the judge has moved."
    assert not cell(runs.first, "fixed").is_evidence_building


def test_a_full_rescore_verifies_the_judge_at_once_unless_it_moved(runs):
    assert cell(runs.first, "rescored_today").summary == "No alarm."
    assert cell(runs.first, "frozen_today").is_judge_verified
    assert cell(runs.second, "just_rebased").is_judge_verified
    for app in ("moved_today", "frozen_and_moved_today"):
        found = cell(runs.first, app)
        assert not found.is_judge_verified
        assert "too new to raise an alarm" in found.summary
        assert "unverified" not in found.summary
    assert cell(runs.second, "moved_today").judge_alarm_at == day(21)


def test_what_cannot_be_monitored_says_so(runs):
    assert cell(runs.first, "mix", "new").status == "no_baseline"
    assert "15 anchors, too few" in cell(runs.first, "few_anchors").summary
    assert rows(runs.first.drift_verdicts, app="not_monitored").empty


def test_a_tampered_set_gives_no_verdict(runs):
    found = cell(runs.second, "tampered")
    assert found.status == "tampered"
    assert found[["verdict", "guard_verdict", "system_alarm_at", "bar"]].isna().all()
    assert rows(runs.second.monitor_paths, app="tampered").empty
    assert rows(runs.second.requests, anchor_set="tampered").empty


def test_an_answer_given_ahead_counts_once_its_judge_is_live(runs):
    assert cell(runs.first, "ahead_of_rollout").judge_alarm_at == day(11)


def test_late_rows_and_a_rebuild_leave_the_past_alone(runs):
    before, after = runs.first.monitor_paths, runs.second.monitor_paths
    assert_same_rows(before[before.app != "tampered"], after[after.bucket_end <= day(20)])
    assert row(after[after.bucket_end == day(21)], app="late", segment="a").scored_count == 250
    assert cell(runs.second, "late").system_alarm_at == day(21)


@pytest.mark.parametrize(
    ("app", "expected"),
    [
        ("fixed", ["none", "none"]),
        ("unfixed", ["system", "none"]),
        ("accepted", ["none", "none"]),
        ("new_judge", ["none", "none"]),
        ("hidden_regression", ["system", "none"]),
        ("reverted", ["none", "none"]),
        ("wrong_reason", ["judge", "judge"]),
        ("no_anchors", ["inconclusive", "none"]),
    ],
)
def test_verdicts_after_an_acknowledgement(runs, app, expected):
    assert [cell(runs.second, app, segment).verdict for segment in "ab"] == expected


def test_each_reason_sets_its_own_level(runs):
    levels = {"fixed": 0.8, "accepted": 0.4, "new_judge": 0.5, "reverted": 0.8}
    assert {app: cell(runs.second, app).baseline_score for app in levels} == pytest.approx(levels)
    frozen, bridged = cell(runs.first, "new_judge"), cell(runs.second, "new_judge")
    assert bridged.baseline_score - bridged.bar > frozen.baseline_score - frozen.bar
    assert cell(runs.second, "accepted", "b").epoch_start == day(0)
    assert "no baseline under this judge" in cell(runs.second, "old_judge").summary


def test_buckets_are_counted_on_through_an_acknowledgement(runs):
    paths = rows(runs.second.monitor_paths, segment="a").set_index(["app", "bucket_end"])
    cost = paths.log_evidence["fixed"][day(21)] - paths.log_evidence["churn"][day(1)]
    # The same healthy day as the first bucket, with a start weight of 30 / (50 * 51), not 1 / 31.
    assert cost == pytest.approx(math.log(30 / (50 * 51) * 31))


def test_anchors_are_asked_for_in_even_slices(runs):
    asked = rows(runs.first.requests, reason="interleave").groupby("anchor_set").size()
    assert asked["churn"] in (42, 43)
    assert asked["silent"] in (128, 129)
    assert asked["no_anchors"] == 300


def test_a_follow_up_is_asked_for_until_it_clears_the_judge_or_gives_up(runs):
    follow_ups = rows(runs.first.requests, reason="follow_up")
    asked = rows(runs.first.requests, anchor_set="just_now")
    assert set(runs.cases.anchors["just_now"]["a"]) <= set(asked.output_id)
    assert set(rows(asked, reason="follow_up").run_id) == {"follow_up_2026-02-21T00_01"}
    assert not {"fixed", "few_anchors", "churn"} & set(follow_ups.anchor_set)

    assert cell(runs.second, "just_now").verdict == "system"
    assert rows(runs.second.requests, anchor_set="just_now", reason="follow_up").empty
    assert len(rows(runs.second.monitor_paths, app="just_now", monitor="anchor")) == 1


def test_the_sampling_macro_follows_the_plan(runs):
    plan = rows(runs.first.sampling_plan, app="sampled").set_index("segment")
    assert plan.status.to_dict() == {"a": "escalated", "b": "quiet"}
    assert set(rows(runs.first.sampling_plan, app="not_monitored").sample_probability) == {1}
    for pick in runs.picks.itertuples():
        digest = hashlib.sha256(f"judge_anchor sample:{pick.output_id}".encode()).hexdigest()
        assert pick.sample_probability == (0.1 if pick.segment == "b" else 1)
        assert pick.is_sampled == (int(digest[:6], 16) < pick.sample_probability * 16**6)


def test_rates_stay_unbiased_under_the_plan(runs):
    rates = runs.project.mart("standardised_rates")
    found = row(rates, app="sampled", period_start=day(20).date())
    # Half of the outputs pass, and a tenth of those were sampled.
    assert found.scored_count < 2300
    assert found.raw_rate == pytest.approx(0.5, abs=0.04)


def test_the_race_calculator(runs):
    found = row(runs.first.anchor_race, app="fixed")
    bar = cell(runs.first, "fixed").bar

    def growth(mean, variance, scale):
        stakes = (0.05, 0.15, 0.4, 0.9)
        return max(k * mean / scale - k**2 * (variance + mean**2) / 2 / scale**2 for k in stakes)

    # The anchors have had 2 buckets and segment a 20. A fall of 0.2 is the closest race.
    calls = 1.25 * math.log(8 / 0.05 * 32 * 33 / 30) / growth(0.2 - 0.01, 0, 1.01)
    outputs = 2 * math.log(16 / 0.05 * 50 * 51 / 30) / growth(bar - 0.6, 0.16, 1 - bar)
    assert (found.status, found.daily_output_count) == ("ok", 100)
    assert found.anchor_rate == pytest.approx(300 / 7 / 100)
    assert found.needed_anchor_rate == pytest.approx(calls / (outputs / 2 + 300))
    assert row(runs.first.anchor_race, app="new_judge").status == "too_slow"
    assert row(runs.first.anchor_race, app="no_anchors").status == "needs_rescore"


def test_only_alarms_warn_by_default(runs):
    assert [runs.built.statuses[name] for name in ALERTS] == ["warn", "pass", "pass"]
    assert any("both, both, a: both. Scores fell" in line for line in runs.built.log)


class TestOnOneEngine:
    """These change the project, so they come last."""

    def test_status_exits_1_on_an_open_alarm(self, runs):
        done = runs.project.cli("status")
        assert done.returncode == 1, done.stderr
        assert "unfixed, against the anchor set unfixed\n  system: a\n" in done.stdout
        assert "tampered: a, b" in done.stdout
        assert "none (evidence building, stale): a\n" in done.stdout
        assert "guard_verdict" not in done.stdout

    def test_status_knows_when_dbt_has_stopped(self, runs):
        runs.project.sql("delete from judge_anchor__drift_verdicts where app <> 'fixed'")
        assert runs.project.cli("status", "--strict").returncode == 0
        later = ["--vars", "judge_anchor__as_of: 2026-06-01"]
        done = runs.project.cli("status", "--strict", "--json", *later)
        assert done.returncode == 1, done.stderr
        assert [cell["is_stale"] for cell in json.loads(done.stdout)] == [True, True]

    def test_declared_settings_alert_and_new_buckets_count_nothing_twice(self, runs):
        runs.project.settings |= {
            "alert_severity": "error",
            "rescore_every_days": 7,
            "monitor_bucket": "hour",
            "as_of": str(day(30, 14)),
        }
        runs.cases.name = "hourly"
        runs.cases.serve([30], HEALTHY)
        runs.project.load(**runs.cases.tables()).dbt("run", "--select", *BUILD)
        path = rows(runs.project.mart("monitor_paths"), app="hourly", segment="a")
        assert (path.scored_count.sum(), path.bucket_start.max()) == (21 * 50, day(30, 12))

        tested = runs.project.dbt("test", "--select", *ALERTS, check=False)
        assert [tested.statuses[name] for name in ALERTS] == ["fail", "fail", "warn"]


@pytest.mark.ci_only
@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (acknowledgement("typo", "judge_fixed"), "the name of a declared anchor set"),
        (acknowledgement("jan", "judge_fixed", at="2026-01-15"), "after the set's window"),
        (acknowledgement("jan", "judge_changed"), "needs a from earlier than its at"),
        (acknowledgement("jan", "judge_fixed", **{"from": "2026-02-02"}), "Remove its from"),
        (acknowledgement("jan", "judge_fixed", segment="a"), "Remove its segment"),
    ],
)
def test_a_bad_acknowledgement_is_refused(new_project, entry, message):
    c = Cases()
    c.case("jan")
    project = new_project(anchor_sets=c.anchor_sets, acknowledgements=[entry]).load(**c.tables())
    done = project.dbt("run-operation", "judge_anchor._acknowledgements", check=False)
    assert message in "\n".join(done.errors)
