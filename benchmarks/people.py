"""People's shift of a release beside PPI++, and the contenders among 20 judges, on the public data.

Needs `pip install ppi-python`."""

import argparse
import tempfile

import numpy as np
import pandas as pd
from harness import labelled
from harness import labelled_releases as releases
from harness.user_project import UserProject
from ppi_py import ppi_mean_pointestimate

LABELS = 120


def through_package(measure, *arguments, **settings):
    with tempfile.TemporaryDirectory() as folder:
        return measure(UserProject(folder, as_of="2027-06-01", **settings), *arguments)


def ppi_errors(answers, truth, random, draws=20):
    """By app, the squared error of PPI++ with half the labels drawn at random from each release."""

    def estimates(side):
        human, judged = side.human.to_numpy(float), side.score.to_numpy(float)
        picks = (random.choice(len(side), LABELS // 2, replace=False) for _ in range(draws))
        return np.ravel(
            [ppi_mean_pointestimate(human[p], judged[p], np.delete(judged, p)) for p in picks]
        )

    found = {key: estimates(side) for key, side in answers.groupby(["app", "release"])}
    return pd.Series(
        {app: np.mean((found[app, "b"] - found[app, "a"] - truth[app]) ** 2) for app in truth.index}
    )


def covered(found, truth):
    shares = releases.coverage(found, truth)
    return "{} draws: covers {:.1%}, the favour {:.1%}".format(len(found), *shares.values())


def on_nq301(seeds):
    for judge, own in releases.nq301_answers().groupby("judge"):
        draws = (releases.pairs_of_systems(own, seed=seed) for seed in range(seeds))
        answers = pd.concat(frame.assign(app=f"s{n}" + frame.app) for n, frame in enumerate(draws))
        truth = releases.true_shifts(answers)
        found = through_package(releases.follow_the_queue, answers, LABELS)
        ours = ((found.human_shift - truth) ** 2).mean()
        theirs = ppi_errors(answers, truth, np.random.default_rng(0)).mean()
        errors = f"root mean squared error {100 * ours**0.5:.2f}, PPI++ {100 * theirs**0.5:.2f}"
        print(
            f"nq301, {judge}, {covered(found, truth)}; {errors}; "
            f"ratio of squares {ours / theirs:.2f}"
        )
        found = through_package(releases.follow_the_queue, answers, LABELS, False)
        print(f"nq301, {judge}, without shared cases, {covered(found, truth)}", flush=True)


def on_hanna():
    judges = ["ChatGPT/prompt1", "Beluga-13B/prompt1", "Mistral-7B/prompt1"]
    answers = releases.pairs_of_systems(releases.hanna_answers(judges))
    for has_cases in (True, False):
        arguments = answers, 80, has_cases, "mean_score"
        found = through_package(
            releases.follow_the_queue, *arguments, rubrics=[labelled.HANNA_SCALE]
        )
        name = "in pairs" if has_cases else "without shared cases"
        print(
            f"hanna, mean score, 80 labels {name}, "
            f"{covered(found, releases.true_shifts(answers) / 4)}",
            flush=True,
        )


def with_an_unbiased_judge(draws):
    """A true finding is a real gain that the judge's own interval shows."""
    for shift, error in ((0.08, 0.02), (0.08, 0.1), (0.15, 0.1)):
        answers = releases.unbiased(draws, shift, error)
        for count in (LABELS, 600):
            found = through_package(releases.follow_the_queue, answers, count)
            shown = found[found.product_shift_lower > 0]
            print(
                f"a gain of {shift:.0%}, a judge that errs on {error:.0%}, {count} labels: "
                f"{(shown.finding == 'disputed').mean():.1%} of {len(shown)} findings disputed",
                flush=True,
            )


def among_judges(draws):
    found = through_package(labelled.hanna_contenders, draws, 300)
    print(
        f"hanna, 20 judges, 100 labels, {len(found)} draws: the contenders hold the best in "
        f"{found.holds_best.mean():.1%}, are {found.contender_count.mean():.1f} on average, and "
        f"the agreement's interval covers {found.coverage.mean():.1%}"
    )


def main():
    parts = {
        "nq301": lambda: on_nq301(seeds=2),
        "hanna": on_hanna,
        "unbiased": lambda: with_an_unbiased_judge(draws=200),
        "judges": lambda: among_judges(draws=10),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=parts, action="append")
    for name in parser.parse_args().part or parts:
        parts[name]()


if __name__ == "__main__":
    main()
