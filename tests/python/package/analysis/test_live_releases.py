"""Releases as they ship on live traffic. The made-up scores have no noise."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness.data import public_data
from harness.user_project import run_command
from scipy import optimize, stats

from judge_anchor import BadInput
from judge_anchor._judges.replay import _refuse_several_apps

START = pd.Timestamp("2026-01-01 12:00")
AS_OF = "2026-02-20"
OUTPUTS = ["output_id", "created_at", "app", "segment", "release", "cluster_id", "replay_of"]
OUTPUTS += ["case_id"]
SCORES = ["output_id", "scored_at", "score", "judge_version", "role"]


def served(release, days, rate, count=100, segment="all", version="v1", **columns):
    """Each day's outputs have evenly spread `luck`, and pass where that is below the rate."""
    day, place = (grid.ravel() for grid in np.meshgrid(days, np.arange(count), indexing="ij"))
    rows = pd.DataFrame({"day": day, "luck": (place + 0.5) / count})
    rows = rows.assign(release=release, segment=segment, judge_version=version, **columns)
    at = START + pd.to_timedelta(day, "D")
    return rows.assign(created_at=at, scored_at=at, score=(rows.luck < rate).astype(float))


def rescored(rows, day, rate, version="v1"):
    score, at = (rows.luck < rate).astype(float), START + pd.Timedelta(days=day, hours=1)
    return rows.assign(score=score, scored_at=at, judge_version=version, role="rescore")


def replayed(rows, day, rate, **columns):
    at, score = START + pd.Timedelta(days=day, hours=2), (rows.luck < rate).astype(float)
    rows = rows.assign(replay_of=rows.output_id, output_id="again " + rows.output_id)
    return rows.assign(created_at=at, scored_at=at, score=score, **({"release": None} | columns))


def story(app, *parts):
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(app=app, output_id=f"{app}/" + rows.index.astype(str))


def stories():
    january, later = range(20), range(20, 50)
    for app in ("ab", "declared"):
        split = served("r1", later, 0.6), served(f"{app} r2", later, 0.7)
        yield story(app, served("r1", january, 0.8), *split)
    ramp = [
        served(release, [day], rate + (day - 20) / 100 + gain, count)
        for day in later
        for release, rate, gain, count in [
            ("r1", 0.5, 0, 500),
            ("r2", 0.5, -0.1, 100 * (day // 10)),
        ]
    ]
    yield story("ramp", served("r1", january, 0.4), *ramp)
    uneven = [
        served(release, later, rate, count, segment)
        for release, counts in {"r1": (100, 100), "uneven r2": (20, 100)}.items()
        for segment, rate, count in zip(["hard", "easy"], [0.4, 0.8], counts, strict=True)
    ]
    yield story("uneven", served("r1", january, 0.4, segment="hard"), *uneven)
    users = [served(name, later, 0.6) for name in ("r1", "crossed r2")]
    yield story("crossed", *users).assign(cluster_id=lambda rows: rows.luck.astype(str))
    morning = served("r1", range(21), 0.8), served("r2", later, 0.6)
    yield story("handover", *morning)
    stragglers = served("r1", range(20, 24), 0.5, 2), served("r2", later, 0.6)
    yield story("stragglers", served("r1", january, 0.8), *stragglers)

    bad = served("r1", january, 0.8), served("r2", range(20, 27), 0.55)
    rows = story("rollback", *bad, served("r1", range(27, 50), 0.8))
    yield from (rows, replayed(rows[rows.release == "r1"], 49, 0.8))
    yield story("third", *bad, served("r1", [27, 28], 0.8), served("r3", range(29, 50), 0.9))

    halves = served("r1", range(10), 0.6), served("r1", range(10, 20), 0.8, version="v2")
    rows = story("switch", *halves, served("r2", later, 0.8, version="v2"))
    yield from (rows, rescored(rows[rows.judge_version == "v1"], 49, 0.8, "v2"))

    # The judge turns stricter on day 35, and the set of the first week shows it.
    for app in ("stale", "renewed"):
        new = served("r2", range(20, 35), 0.6, version="v2")
        new = new, served("r2", range(35, 50), 0.4, version="v2")
        rows = story(app, served("r0", range(7), 0.6), served("r1", range(7, 20), 0.6), *new)
        week, base = rows[rows.release == "r0"], rows[rows.release == "r1"]
        yield from (rows, rescored(base, 21, 0.6, "v2"))
        yield from (rescored(week, day, rate, "v2") for day, rate in [(34, 0.6), (35, 0.4)])
        if app == "renewed":
            yield rescored(base, 49, 0.4, "v2")

    hidden = [
        served(release, days, rate, 40, segment)
        for release, days, rates in [("r1", january, (0.7, 0.7)), ("r2", later, (0.45, 0.95))]
        for segment, rate in zip(["shipping", "billing"], rates, strict=True)
    ]
    rows = story("segments", *hidden)
    base = rows[rows.release == "r1"]
    yield from (rows, replayed(base, 49, base.segment.map({"shipping": 0.45, "billing": 0.95})))
    # Each replay loses 22 answers and gains 12, which is too little to tell. Two replays can tell.
    for app, days in {"leaning": [48], "settled": [48, 49]}.items():
        rows = story(app, served("r1", [0, 1, 2], 0.7), served("r2", later, 0.6))
        yield rows
        for turn, day in enumerate(days):
            again = replayed(rows[rows.release == "r1"], day, 0.7)
            lost, won = (again.index[again.score == score] for score in (1, 0))
            flipped = [*lost[22 * turn :][:22], *won[12 * turn :][:12]]
            again.loc[flipped, "score"] = 1 - again.score
            yield again.assign(output_id=f"{day} " + again.output_id)
    yield story("accepted", served("r1", january, 0.8), served("accepted r2", later, 0.5))
    # The judge turns stricter on the last three days, which its one re-score cannot say.
    worse = served("r2", range(20, 47), 0.6), served("r2", range(47, 50), 0.35)
    rows = story("late", served("r1", january, 0.8), *worse)
    yield from (rows, rescored(rows[rows.release == "r1"], 49, 0.55))
    taken = [served("r1", january, 0.8, segment=name) for name in "ab"]
    taken += [served(name, later, 0.8, segment="a") for name in ("r1", "r2")]
    yield story("takeover", *taken, served("r2", later, 0.2, 50, "b"))
    yield story("holiday", *bad, served("r1", [27, 28], 0.8), served("r3", range(40, 50), 0.8))
    smoke = served("r3", [5], 1, 3), served("r3", range(40, 50), 0.8)
    yield story("smoke", served("r1", january, 0.5), served("r2", range(20, 40), 0.8), *smoke)
    for app, rate in {"fixed": 0.8, "unfixed": 0.3}.items():
        new = served(f"{app} r2", range(20, 40), 0.3), served(f"{app} r2", range(40, 50), rate)
        yield story(app, served("r1", january, 0.8), *new)
    # A bad r2, and then releases of ten days each at these rates.
    for app, rates in {"hotfix": [0.5], "mended": [0.5, 0.8], "relapse": [0.8, 0.76, 0.72]}.items():
        days = [range(50 - 10 * n, 60 - 10 * n) for n in range(len(rates) + 1, 0, -1)]
        new = [
            served(f"r{n}", *one) for n, one in enumerate(zip(days, [0.5, *rates], strict=True), 2)
        ]
        yield story(app, served("r1", range(days[0].start), 0.8), *new)
    alone = served("r1", range(40), 0.8), served("r2", range(20, 40), 0.8)
    yield story("alone", *alone, served("r2", range(40, 50), 0.4))
    canary = served("r1", range(40), 0.8), served("collapse r2", range(20, 40), 0.8)
    rows = story("collapse", *canary, served("collapse r2", range(40, 50), 0.4))
    yield from (rows, replayed(rows[rows.day < 20], 49, 0.4))
    # r2 is as good as r1 when it is replayed, and then breaks.
    breaking = (
        served("r1", [18, 19], 0.8),
        served("r2", [20, 21], 0.8),
        served("r2", later[2:], 0.5),
    )
    for app, replays in {"outlived": {21: 0.8}, "replayed anew": {21: 0.8, 55: 0.5}}.items():
        yield (rows := story(app, *breaking))
        for day, rate in replays.items():
            again = replayed(rows[rows.release == "r1"], day, rate)
            yield again.assign(output_id=f"{day} " + again.output_id)
    europe = [("r1", range(10), 0.65), ("r2", range(10, 35), 0.9), ("r3", range(35, 50), 0.65)]
    regions = [served(*one, segment="eu") for one in europe]
    yield story("regions", *regions, served("r1", range(50), 0.7, 200, "us"))
    old = [served("r1", january, 0.8, segment=name) for name in ("faq", "billing")]
    new = [served("r2", later, rate, segment=s) for s, rate in {"faq": 0.8, "pay": 0.4}.items()]
    yield story("renamed", *old, *new)
    arms = [served(name, later, rate) for name, rate in {"r2": 0.5, "r3": 0.85}.items()]
    yield story("arms", served("r1", range(50), 0.8), *arms)
    few = served("r1", range(30, 50), 0.8, 300), served("r2", range(30, 50), 0.5, 12)
    yield story("cut back", served("r1", january, 0.8), served("r2", range(20, 30), 0.5), *few)
    worse = served("worsened r2", range(20, 40), 0.6), served("worsened r2", range(40, 50), 0.2)
    yield story("worsened", served("r1", range(50), 0.8), *worse)

    random = np.random.default_rng(1)
    talks = story("talks", *(served(name, range(6), 0, 40) for name in ("r1", "r2")))
    talk = talks.index // 4
    is_good = random.random(len(talks)) < random.beta(1, 1, len(talks))[talk]
    yield talks.assign(cluster_id=talk.astype(str), score=is_good.astype(float))

    # A test set. The new judge passes 40 of r1's failed answers, and r2 answers those badly.
    cases = served("r1", [0], 0.5, 200), served("r2", [1], 0.5, 200, version="v2")
    rows = story("flips", *cases).assign(case_id=lambda rows: rows.luck.astype(str))
    yield from (rows, rescored(rows[rows.release == "r1"], 1, 0.7, "v2"))

    # Only December is frozen, so the step from January to February, with another judge, is unknown.
    months = [(-20, 0.6, "v1"), (5, 0.7, "v1"), (35, 0.8, "v2")]
    rows = story("resumed", *(served(None, [d], rate, version=v) for d, rate, v in months))
    yield from (rows, rescored(rows[rows.day < 0], 35, 0.75, "v2"))
    yield from nq301()


def nq301():
    """Two real systems split at random, while the questions get easier and the judge is swapped."""
    scores = real_scores()
    ease = scores.mean(axis=1).rank(pct=True).to_numpy()
    random = np.random.default_rng(0)
    for draw in range(10):
        days = []
        for day in range(20):
            chances = np.exp(ease * day / 10)
            questions = random.choice(len(scores), 120, p=chances / chances.sum())
            judge, is_new = ("bem", "gpt-4")[day >= 12], random.random(120) < 0.5 * (day >= 5)
            old, new = (scores[judge, name].to_numpy() for name in ("DPR", "FiD-KD"))
            rows = served(None, [day], 0, 120, version=judge).assign(
                release=np.where(is_new, "FiD-KD", "DPR"),
                score=np.where(is_new, new[questions], old[questions]),
                truth=np.average(new - old, weights=chances) if day >= 5 else None,
            )
            days.append(rows)
        yield story(f"nq301 {draw}", *days)


def real_scores():
    outputs, scores, _ = public_data("nq301")
    rows = outputs.merge(scores).query("system in ('DPR', 'FiD-KD') and judge in ('bem', 'gpt-4')")
    table = rows.pivot_table("score", "input_text", ["judge", "system"]).dropna()
    return (table >= 0.5).astype(float)


@pytest.fixture(scope="module")
def rows():
    return pd.concat(stories(), ignore_index=True)


@pytest.fixture(scope="module")
def project(new_project, rows):
    project = new_project(
        as_of=AS_OF,
        anchor_sets=[
            {"name": "auto", "every": "release", "size": "all"},
            {
                "name": "dec",
                "app": "resumed",
                "from": "2025-12-01",
                "before": "2026-01-01",
                "size": "all",
            },
        ],
        randomised_releases=["declared r2", "uneven r2", "crossed r2", "collapse r2", "FiD-KD"],
        acknowledgements=[
            {"release": "accepted r2", "reason": "product_accepted", "at": AS_OF},
            {"release": "worsened r2", "reason": "product_accepted", "at": "2026-02-10"},
            *(
                {"release": f"{app} r2", "reason": "product_fixed", "at": "2026-02-10"}
                for app in ("fixed", "unfixed")
            ),
        ],
    )
    project.load(outputs=rows[rows.role.isna()][OUTPUTS], scores=rows[SCORES]).build()
    return project


@pytest.fixture(scope="module")
def steps(project):
    found = project.mart("changes").query("basis == 'release'")
    return found.sort_values("step_number").groupby("app").tail(1).set_index("app")


@pytest.mark.parametrize(
    ("app", "evidence", "judge", "product", "finding", "decision"),
    [
        ("ab", "same_days", 0, 0.1, "rose", "pass"),
        ("declared", "randomised", 0, 0.1, "better", "pass"),
        ("ramp", "same_days", 0, -0.1, "fell", "fail"),
        ("uneven", "same_days", 0, 0, "no_change", "pass"),
        ("crossed", "same_days", 0, 0, "no_change", "pass"),
        ("handover", "segments", 0, -0.2, "fell", "fail"),
        ("stragglers", "segments", 0, -0.2, "fell", "fail"),
        ("rollback", "segments", 0, -0.25, "fell", "fail"),
        ("third", "segments", 0, 0.1, "rose", "pass"),
        ("switch", "segments", 0.1, 0, "no_change", "pass"),
        ("renewed", "segments", -0.1, 0, "no_change", "pass"),
        ("late", "segments", -0.025, -0.2, "fell", "fail"),
        ("takeover", "same_days", 0, 0, "no_change", "fail"),
        ("holiday", "segments", 0, 0, "no_change", "pass"),
        ("smoke", "segments", 0, 0, "no_change", "pass"),
        ("segments", "replay", 0, 0, "no_change", "fail"),
        ("alone", "same_days", 0, 0, "no_change", "undecided"),
        ("collapse", "replay", 0, -0.4, "worse", "fail"),
        ("outlived", "segments", 0, -0.28, "fell", "fail"),
        ("replayed anew", "replay", 0, -0.3, "worse", "fail"),
        ("regions", "segments", 0, -0.25, "fell", "fail"),
        ("renamed", "segments", 0, 0, "no_change", "undecided"),
        ("leaning", "replay", 0, -1 / 30, "no_change", "pass"),
        ("settled", "replay", 0, -1 / 30, "worse", "fail"),
    ],
)
def test_each_story_has_its_true_split(steps, app, evidence, judge, product, finding, decision):
    step = steps.loc[app]
    assert (step.evidence, step.finding, step.decision) == (evidence, finding, decision)
    assert (step.judge_shift, step.product_shift) == pytest.approx((judge, product), abs=0.008)
    assert step.total_shift == pytest.approx(step.judge_shift + step.mix_shift + step.product_shift)
    assert step.is_open == (evidence != "replay")


def test_side_by_side_the_rates_are_those_of_the_shared_days(steps):
    step = steps.loc["ab"]
    assert (step.previous_rate, step.observed_rate) == pytest.approx((0.6, 0.7))
    assert (step.previous_scored_count, step.scored_count) == (3000, 3000)
    assert step.product_shift_se == pytest.approx(np.sqrt((0.24 + 0.21) / 3000), rel=0.002)


@pytest.mark.parametrize(("app", "cause"), [("uneven", "segments"), ("crossed", "clusters")])
def test_a_split_that_was_not_random_is_said_not_to_be(steps, app, cause):
    assert "The split was not random" in steps.caveats[app]
    assert cause in steps.caveats[app]


def test_after_a_rollback_the_next_release_and_the_trend_go_from_the_old_one(steps):
    step = steps.loc["third"]
    assert (step.previous_label, step.previous_scored_count, step.trend_start) == ("r1", 2200, "r1")
    assert step.trend_rate == pytest.approx(0.9)


def test_a_re_score_from_before_the_judge_moved_is_asked_for_again(project, steps):
    assert (steps.status["stale"], steps.decision["stale"]) == ("needs_rescore", "undecided")
    asked = project.mart("rescore_queue").groupby(["anchor_set", "judge_version"]).size()
    assert asked["auto_stale_r1", "v2"] == 1300
    assert "auto_renewed_r1" not in asked


def test_a_replay_that_leans_with_the_traffic_is_asked_for_once_more(project):
    queue = project.mart("replay_queue").query("app in ('leaning', 'settled', 'segments')")
    assert set(zip(queue.app, queue.release, queue.reason, strict=True)) == {
        ("leaning", "r2", "suspected")
    }


def test_the_headline_says_what_the_shared_days_do_not_speak_for(steps):
    assert "Since the shared days its own scores have fallen by 40.0" in steps.headline["alone"]


def test_a_segment_that_lost_is_in_the_headline(project, steps):
    assert steps.headline["segments"].startswith('In the segment "shipping" the product got worse')
    found = project.mart("segment_changes").query("app == 'segments' and basis == 'release'")
    found = found.set_index("segment")
    assert dict(found.product_shift) == pytest.approx({"shipping": -0.25, "billing": 0.25})
    assert dict(found.finding) == {"shipping": "worse", "billing": "better"}
    compare = "compare", "--app", "segments"
    assert project.command(*compare).returncode == 1
    assert project.command(*compare, "--segment-tolerance", "0.3").returncode == 0


def test_only_a_live_release_that_lost_and_is_not_acknowledged_has_an_alarm(project):
    alarms = project.mart("release_alarms").set_index("app").segment.fillna("all")
    assert dict(alarms) == {
        **dict.fromkeys(["ramp", "handover", "stragglers", "late", "unfixed", "hotfix"], "all"),
        **dict.fromkeys(["collapse", "outlived", "replayed anew", "regions", "arms"], "all"),
        **dict.fromkeys(["cut back", "worsened"], "all"),
        "takeover": "b",
        "segments": "shipping",
    }
    said = project.command("status")
    assert (said.returncode, said.stdout.count("the live release has lost")) == (1, 14)
    assert "the live release r3 has not won back what r2 lost" in said.stdout


def test_compare_holds_a_live_release_against_its_base_and_can_be_told_of_a_split(project):
    assert project.command("compare", "--app", "third").stdout.startswith("r3 against r1: pass")
    said = project.command("compare", "--app", "ramp", "--randomised")
    assert (said.returncode, "The product got worse" in said.stdout) == (1, True)


def test_plain_compare_takes_every_arm_and_the_beaten_one_is_no_contender(project):
    done = project.command("compare", "--app", "arms", "--format", "json")
    found = {s["release"]: s["is_contender"] for s in json.loads(done.stdout)["steps"]}
    assert (done.returncode, found) == (1, {"r2": False, "r3": True})


def test_a_fall_that_the_evidence_cannot_see_asks_for_a_replay(project):
    asked = set(project.mart("replay_queue").app)
    assert asked >= {"alone", "outlived", "renamed"}
    assert not asked & {"collapse", "replayed anew"}
    assert "judge-anchor replay" in project.command("compare", "--app", "alone").stdout


def test_an_acknowledgement_can_name_one_app_or_one_release(project):
    for flag, name, app in (("--app", "arms", "arms"), ("--release", "unfixed r2", "unfixed")):
        said = project.command("acknowledge", "product_accepted", flag, name).stderr
        assert set(re.findall(r'app: "(.*?)"', said)) == {app}


def test_one_product_is_not_replayed_for_several_apps():
    rows = [{"anchor_set": f"auto_{app}", "app": app} for app in ("chat", "search")]
    with pytest.raises(BadInput, match="auto_chat for chat, auto_search for search"):
        _refuse_several_apps(rows, sets=[])


def test_an_open_interval_is_where_the_mixtures_likelihood_ratio_reaches_one_over_alpha(steps):
    step = steps.loc["ab"]
    mixed, null = (stats.norm(0, np.hypot(step.product_shift_se, tau)) for tau in (0.05, 0))
    reach = optimize.brentq(lambda x: mixed.logpdf(x) - null.logpdf(x) + np.log(0.05), 0, 1)
    quantile = stats.t.ppf(0.975, 2999) / stats.norm.ppf(0.975)
    assert step.product_shift_upper - step.product_shift == pytest.approx(
        reach * quantile, rel=1e-4
    )


def test_real_systems_split_at_random_give_their_true_difference(rows, steps):
    truth = rows.dropna(subset="truth").groupby("app").truth.mean().astype(float)
    found = steps.loc[truth.index]
    assert set(found.evidence) == {"randomised"}
    assert truth.between(found.product_shift_lower, found.product_shift_upper).all()
    assert found.product_shift.mean() == pytest.approx(truth.mean(), abs=0.02)


def test_side_by_side_conversations_take_the_jackknife(rows, steps):
    def shift(rows):
        cells = rows.pivot_table("score", "day", "release", ["mean", "count"])
        w = cells["count"].prod(axis=1) / cells["count"].sum(axis=1)
        return np.average(cells["mean"].r2 - cells["mean"].r1, weights=w)

    talks = rows[rows.app == "talks"]
    group = talks.cluster_id.map(
        lambda name: int(hashlib.sha256(f"cluster:{name}".encode()).hexdigest()[:3], 16) % 1024
    )
    left_out = [shift(talks[group != one]) for one in group.unique()]
    expected = shift(talks), np.std(left_out) * np.sqrt(len(left_out) - 1)
    step = steps.loc["talks"]
    assert (step.product_shift, step.product_shift_se) == pytest.approx(expected)


def test_flips_go_by_the_same_judge_on_both_sides(project, steps):
    flips = project.mart("release_flips").query("app == 'flips'")
    assert dict(flips.value_counts(["flip", "cause"])) == {("pass_to_fail", "product"): 40}
    assert (steps.product_shift["flips"], steps.is_open["flips"]) == (pytest.approx(-0.2), False)


def test_after_an_unknown_step_a_periods_trend_goes_on_from_its_adjusted_rate(project):
    months = project.mart("changes").query("app == 'resumed'").sort_values("step_number")
    assert list(months.status)[-1] == "needs_anchors"
    assert list(months.trend_rate) == pytest.approx([0.6, 0.7, 0.65])
    assert set(months.trend_start) == {"2025-12-01"}


def test_compare_writes_nothing_and_gives_the_same_through_dbt(project):
    def stored():
        return hashlib.sha256(Path(project.target["path"]).read_bytes()).digest()

    before = stored()
    compare = "compare", "r3", "--against", "r2", "--app", "third", "--format", "json"
    embedded, through_dbt = project.command(*compare), run_command(*compare, cwd=project.dir)
    assert json.loads(embedded.stdout)["steps"][0]["product_shift"] == pytest.approx(0.35)
    assert (through_dbt.stdout, stored()) == (embedded.stdout, before)


@pytest.mark.parametrize(
    "entry",
    [{}, {"release": "r2", "reason": "judge_fixed"}, {"release": "r2", "anchor_set": "dec"}],
)
def test_an_acknowledgement_names_an_anchor_set_or_a_release(project, entry, monkeypatch):
    entries = [{"reason": "product_fixed", "at": AS_OF} | entry]
    monkeypatch.setitem(project.settings, "acknowledgements", entries)
    with pytest.raises(BadInput, match=r"name the release that lost|names a release, so"):
        project.operation("_acknowledgements")
