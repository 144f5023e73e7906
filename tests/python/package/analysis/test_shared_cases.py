"""The product's shift on shared test cases, and what a verdict may claim."""

import numpy as np
import pandas as pd
import pytest
from harness import paired
from harness.paired import answers
from harness.simulated import covers
from scipy import stats

import judge_anchor

CLAIMS = {"better": 1, "rose": 1, "worse": -1, "fell": -1}
CASES = np.arange(200)
BASE = (CASES < 150) * 1.0
ROUTED = np.where(CASES % 2, "maths", "prose")
# By app: the candidate's answers to BASE's cases, and what its step must hold.
CANDIDATES = {
    "added": (
        {"scores": [*BASE, *[0] * 30]},
        {"product_shift": 0, "mix_shift": 150 / 230 - 0.75, "new_case_count": 30},
    ),
    "dropped": ({"scores": BASE[:160]}, {"product_shift": 0, "missing_case_count": 40}),
    "timed_out": (
        {"scores": np.where(CASES < 160, BASE, np.nan)},
        {"product_shift": 0, "mix_shift": 150 / 160 - 0.75, "finding": "no_change"},
    ),
    "moved": (
        {"scores": CASES < 70, "segment": np.where(CASES < 70, "answered", "refused")},
        {"product_shift": -0.4, "mix_shift": 0, "finding": "worse", "evidence": "same_cases"},
    ),
    "truncated": ({"scores": BASE[:3]}, {"evidence": "segments", "shared_case_count": 3}),
    "other_cases": (
        {"scores": np.ones(200), "cases": CASES + 1000},
        {"evidence": "segments", "finding": "missing_cases"},
    ),
    "erasable_gain": (
        {"scores": np.where(CASES < 50, np.nan, CASES < 180)},
        {"product_shift": 0.2, "finding": "missing_cases"},
    ),
    "gain": ({"scores": CASES < 180}, {"product_shift": 0.15, "finding": "better"}),
    "routed": (
        {"scores": CASES < 120, "judge_version": ROUTED},
        {"product_shift": -0.15, "judge_shift": 0, "finding": "worse"},
    ),
}


@pytest.fixture(scope="module")
def known(new_project):
    frames = []
    for app, (candidate, _) in CANDIDATES.items():
        judges = candidate.get("judge_version", "v1")
        frames += [answers(app, "r0", BASE, judge_version=judges), answers(app, "r1", **candidate)]
    for number in range(10):
        # Alone, the first rubric's 6 fixes against none would be a gain.
        later = (156 if number == 0 else 150) > CASES
        frames += [
            answers("ten", f"r{n}", s, rubric=f"q{number}") for n, s in enumerate([BASE, later])
        ]
    project = new_project().load(**paired.tables(frames))
    project.dbt("run", "--select", "+judge_anchor__changes")
    return paired.steps(project)


@pytest.mark.parametrize("app", CANDIDATES)
def test_only_the_shared_cases_speak_for_the_product(known, app):
    step, expected = known.loc[app], CANDIDATES[app][1]
    assert dict(step[list(expected)]) == pytest.approx(expected)
    assert step.total_shift == pytest.approx(step.judge_shift + step.mix_shift + step.product_shift)
    is_claimed = "product got" in step.summary
    assert is_claimed == (step.finding in ("better", "worse"))


def test_the_rubrics_of_one_answer_share_alpha(known):
    assert known.loc["ten"].product_shift_lower.max() > 0
    assert set(known.loc["ten"].finding) == {"no_change"}


def disturbed(app, random):
    """Two releases with a known truth, and then all that is no change of the product."""
    count = random.integers(30, 200)
    before = random.random(count) < random.uniform(0.4, 0.9)
    broken, fixed = random.choice([0, 0, 0.05, 0.4], 2) * [1, 2]
    after = np.where(before, random.random(count) >= broken, random.random(count) < fixed)
    sides = []
    for name, scores in (("r0", before), ("r1", after)):
        added = random.random(random.choice([0, 0, count // 2, count])) < random.random()
        cases = [*range(count), *(f"{name}-{n}" for n in range(len(added)))]
        side = answers(app, name, [*scores, *added], cases)
        moved = np.where(side.score > 0, "answered", "refused")
        side["segment"] = moved if random.random() < 0.3 else random.choice(["a", "b"], len(side))
        # Passes or fails may be the likelier to go missing.
        chances = random.choice([0, 0, 0.1, 0.5, 0.95], 2)
        is_lost = random.random(len(side)) < np.where(side.score > 0, *chances)
        is_lost[:2] = False
        sides.append(
            side[~is_lost] if random.random() < 0.5 else side.assign(score=side.score.mask(is_lost))
        )
    return sides


def on_shared_cases(base, candidate):
    differences = (candidate.set_index("case_id").score - base.set_index("case_id").score).dropna()
    flips = differences[differences != 0]
    p_value = stats.binomtest(int((flips > 0).sum()), len(flips)).pvalue if len(flips) else 1
    return differences.mean(), p_value


def test_no_disturbance_makes_a_claim_or_hides_a_loss(new_project):
    random = np.random.default_rng(21)
    draws = {str(n): disturbed(n, random) for n in range(150)}
    for number, (base, candidate) in enumerate(draws.values()):
        if number % 2:
            base["created_at"], candidate["created_at"] = (
                candidate.created_at.iloc[0],
                paired.FIRST_DAY,
            )
    project = new_project().load(**paired.tables([side for d in draws.values() for side in d]))
    project.build("+judge_anchor__changes +judge_anchor__release_flips +judge_anchor__win_rates")
    with project.embedded():
        found = judge_anchor.compare("r1", against="r0", dir=project.dir, profiles_dir=project.dir)
    for step in found.steps:
        shift, p_value = on_shared_cases(*draws[step["app"]])
        if step["evidence"] == "same_cases":
            assert step["product_shift"] == pytest.approx(shift), step["app"]
        if step["finding"] in CLAIMS:
            assert (np.sign(shift), p_value < 0.1) == (CLAIMS[step["finding"]], True), step["app"]
        if shift < 0 and p_value < 0.05 / len(draws) / 10:
            assert step["gate"] != "pass", step["app"]
    findings = pd.Series([step["finding"] for step in found.steps]).value_counts()
    assert (len(found.steps), findings[["better", "worse", "missing_cases"]].min() > 1) == (
        150,
        True,
    )


@pytest.mark.ci_only
def test_the_interval_covers_the_truth_on_the_shared_cases_with_up_to_half_missing(new_project):
    random, frames, truths = np.random.default_rng(1), [], []
    for app in range(800):
        before = random.beta(2, 1, 200)
        after = before * random.choice([1, 0.8])
        # The hardest cases go missing.
        kept = np.sort(
            np.argsort(-before + random.normal(0, 0.2, 200))[: random.integers(100, 201)]
        )
        truths.append((after - before)[kept].mean())
        frames.append(answers(app, "r0", random.random(200) < before))
        frames.append(answers(app, "r1", (random.random(200) < after)[kept], kept))
    project = new_project().load(**paired.tables(frames))
    project.build("+judge_anchor__changes")
    found = paired.steps(project).loc[map(str, range(800))]
    print("coverage", coverage := covers(found, "product_shift", np.array(truths)).mean())
    assert (set(found.evidence), coverage >= 0.93) == ({"same_cases"}, True)


@pytest.mark.ci_only
def test_an_unchanged_product_with_ten_rubrics_seldom_gets_a_finding(new_project):
    """A rate near 5% takes many draws. scipy makes those, and the package claims no more."""
    random = np.random.default_rng(2)
    chances = random.beta(2, 1, (20_000, 10, 100))
    before, after = (1.0 * (random.random(chances.shape) < chances) for _ in range(2))
    is_claimed = stats.ttest_rel(before, after, axis=2).pvalue < 0.05 / 10**1.1
    print("findings", rate := is_claimed.any(axis=1).mean())
    assert rate <= 0.05

    frames = [
        answers(app, release, scores[app, rubric], rubric=f"q{rubric}")
        for app in range(200)
        for rubric in range(10)
        for release, scores in {"r0": before, "r1": after}.items()
    ]
    project = new_project().load(**paired.tables(frames))
    project.build("+judge_anchor__changes")
    steps = paired.steps(project).reset_index().astype({"app": int}).sort_values(["app", "rubric"])
    claims = set(np.flatnonzero(steps.finding.isin(CLAIMS)))
    assert claims
    assert claims <= set(np.flatnonzero(is_claimed[:200]))
