"""Candidates, repeats, pairwise verdicts and plans, against counts made here and in simulation."""

import itertools

import numpy as np
import pandas as pd
import pytest
from harness import paired
from harness.data import public_data, shared_path
from harness.paired import answers
from harness.simulated import covers
from harness.user_project import run_command

import judge_anchor
from judge_anchor._findings import comparing

IN_CI = pytest.mark.ci_only


def test_twelve_real_systems_give_their_exact_paired_differences():
    outputs, scores, _ = public_data("nq301")
    rows = outputs.merge(scores[scores.judge == "gpt-4"])
    table = rows.pivot_table("score", "input_text", "system")
    columns = ["input_text", "output_text", "score"]
    systems = {name: own[columns] for name, own in rows.groupby("system")}
    base = systems.pop("DPR")
    found = judge_anchor.compare(systems, against=base).to_pandas().set_index("release")
    expected = table.drop(columns="DPR").sub(table.DPR, axis=0).mean()
    assert dict(found.product_shift) == pytest.approx(dict(expected))
    assert (len(found), found.is_contender[expected.idxmax()]) == (11, True)
    assert not found.is_contender[expected.idxmin()]


def test_a_candidate_that_lacks_cases_beats_no_other():
    def scored(passes, count=200):
        return pd.DataFrame({"id": range(count), "score": [int(n >= passes) for n in range(count)]})

    candidates = {"good": scored(50), "partial": scored(5, 150), "poor": scored(80)}
    found = judge_anchor.compare(candidates, against=scored(80)).to_pandas()
    assert set(found.release[found.is_contender]) == {"good", "partial"}


@IN_CI
def test_the_contenders_hold_the_best_and_equal_candidates_are_seldom_told_apart(new_project):
    """The best is only a hair above the other seven, which is the hardest case for keeping it."""
    random, draws, frames = np.random.default_rng(3), 200, []
    names = [f"r{n}" for n in range(1, 9)]
    for app in range(draws):
        chances = random.beta(1, 0.6, 100)
        frames += [answers(app, name, random.random(100) < chances) for name in ["r0", *names]]
    project = new_project().load(**paired.tables(frames))
    project.build("+judge_anchor__changes +judge_anchor__release_flips")
    with project.open() as opened:
        held = pd.DataFrame(comparing.compare(opened, names, "r0").steps).is_contender
        each = [comparing.compare(opened, names, "r0", app=str(app)).steps for app in range(20)]
    assert (len(held), held.mean() >= 0.95) == (8 * draws, True)
    assert sum(any(s["finding"] in ("better", "worse") for s in steps) for steps in each) <= 3


@pytest.fixture(scope="module")
def llmbar():
    return pd.read_csv(shared_path("data/llmbar/preferences.csv.gz"))


def test_real_pairwise_verdicts_give_the_published_rates(llmbar, new_project):
    fixed = llmbar[llmbar.first_release == "output_1"].assign(app="one order")
    project = new_project().load(preferences=pd.concat([llmbar.assign(app="both"), fixed]))
    project.build("+judge_anchor__win_rates")
    rates = project.mart("win_rates").set_index(["app", "release", "judge_version"]).sort_index()
    for judge, (first, second, disagreeing) in {
        "GPT-4": (54.5, 52.2, 9),
        "ChatGPT": (59.0, 35.1, 38),
        "Falcon": (79.9, 25.4, 77),
    }.items():
        row = rates.loc["both", "output_1", judge]
        found = 100 * row.win_rate, 100 * row.position_bias, 134 * row.order_disagreement_rate
        expected = (first + second) / 2, (first - second) / 2, disagreeing
        assert found == pytest.approx(expected, abs=0.06)
        assert rates.win_rate["both", "output_2", judge] == pytest.approx(1 - row.win_rate)
    one_order = rates.loc["one order", "output_1"]
    assert one_order.win_rate["Falcon"] == pytest.approx(0.799, abs=0.001)
    assert set(one_order.finding) == {"one_order"}


def test_compare_gates_on_pairwise_verdicts(tmp_path):
    rows = [
        (case, *order, "old" if case % 4 else "tie")
        for case in range(60)
        for order in itertools.permutations(["old", "new"])
    ]
    table = pd.DataFrame(rows, columns=["case_id", "first_release", "second_release", "winner"])
    table.to_csv(tmp_path / "pairs.csv", index=False)
    done = run_command("run", "--preferences", "pairs.csv", cwd=tmp_path)
    assert (done.returncode, "new against old: fail. It wins 12.5%" in done.stdout) == (0, True), (
        done.stderr
    )
    statuses = [
        run_command("compare", one, "--against", other, cwd=tmp_path).returncode
        for one, other in [("new", "old"), ("old", "new")]
    ]
    assert statuses == [1, 0]
    one_order = judge_anchor.compare("old", against="new", preferences=table[::2])
    assert (one_order.exit_code, one_order.gate) == (3, "unknown")


def trials(app, release, chances, repeats, random):
    scores = random.random(len(chances) * repeats) < np.repeat(chances, repeats)
    return answers(app, release, scores, np.repeat(np.arange(len(chances)), repeats))


def test_pass_k_equals_a_count_over_every_choice_of_trials(new_project):
    random = np.random.default_rng(4)
    rows = trials("a", "r0", random.beta(0.6, 0.4, 40), 5, random).sample(frac=0.8, random_state=0)
    project = new_project().load(**paired.tables([rows]))
    project.build("+judge_anchor__reliability +judge_anchor__case_results")
    by_case = rows.groupby("case_id").score.agg(list)
    for row in project.mart("reliability").itertuples():
        choices = [list(itertools.combinations(s, row.k)) for s in by_case if len(s) >= row.k]
        counted = [np.mean([np.mean([*map(f, c)]) for c in choices]) for f in (all, any)]
        assert [row.all_pass_rate, row.any_pass_rate] == pytest.approx(counted)
    expected = by_case.map(lambda s: "passes" if all(s) else "flaky" if any(s) else "fails")
    assert dict(project.mart("case_results").set_index("case_id").stability) == dict(expected)
    assert sorted(project.mart("reliability").k) == [1, 2, 3, 4, 5]


@IN_CI
def test_the_interval_of_pass_k_covers(new_project):
    random = np.random.default_rng(5)
    frames = [trials(app, "r0", random.beta(2, 1, 50), 4, random) for app in range(800)]
    project = new_project().load(**paired.tables(frames))
    project.build("+judge_anchor__reliability")
    for k, found in project.mart("reliability").groupby("k"):
        truths = {"all_pass_rate": 2 / (2 + k), "any_pass_rate": 1 - 2 / (k + 1) / (k + 2)}
        coverage = {name: covers(found, name, truth).mean() for name, truth in truths.items()}
        print(k, coverage)
        assert min(coverage.values()) >= 0.93, k


@IN_CI
def test_a_plan_reaches_its_power_from_one_repeat_to_sixteen(new_project):
    """The loss falls on whole cases, which is what a plan from one release assumes."""
    random, loss, draws = np.random.default_rng(6), 0.1, 250

    def chances(count):
        return random.beta(1.4, 0.6, count)

    pilot = trials("a", "r0", chances(1500), 4, random)
    pilot = pilot.assign(output_text=pilot.output_id)[["case_id", "output_text", "score"]]
    plan = {
        row["repeats"]: row["cases_needed"] for row in judge_anchor.plan(pilot, detect=loss).rows
    }
    frames = []
    for repeats, draw in itertools.product([1, 4, 16], range(draws)):
        before = chances(plan[repeats])
        after = before * (random.random(len(before)) >= loss / 0.7)
        frames += [
            trials(f"{repeats} {draw}", f"r{n}", c, repeats, random)
            for n, c in enumerate([before, after])
        ]
    project = new_project().load(**paired.tables(frames))
    project.build("+judge_anchor__changes")
    found = paired.steps(project)
    power = (found.finding == "worse").groupby(found.index.str.split().str[0]).mean()
    print(plan, dict(power))
    assert (len(power), power.between(0.75, 0.9).all()) == (3, True)


def test_a_plan_with_no_data_asks_for_the_rate_and_says_what_it_assumed(tmp_path):
    refused = run_command("plan", "--detect", "0.05", cwd=tmp_path)
    assert (refused.returncode, "--rate 0.8" in refused.stderr) == (2, True)
    done = run_command("plan", "--detect", "0.05", "--rate", "0.8", cwd=tmp_path)
    assert "It assumes that the loss falls on whole cases" in " ".join(done.stdout.split())


def test_latency_is_shown_in_its_unit_and_fails_no_gate_unless_asked():
    base = pd.DataFrame({"id": range(50), "score": 1, "latency_ms": 800 + np.arange(50) % 2})
    slow = base.assign(latency_ms=2400 + np.arange(50) % 3)
    found = judge_anchor.compare(slow, against=base)
    assert (found.exit_code, "2,401 ms" in found.text, "+1,600 ms" in found.text) == (0, True, True)
    assert judge_anchor.compare(slow, against=base, limits={"latency_ms": 500}).exit_code == 1
