"""People's rate on the public data beside ppi_py.

Needs `pip install ppi-python`."""

import argparse
import gc
import tempfile

import numpy as np
from dbt_common.tests import enable_test_caching
from harness import labelled
from harness.user_project import UserProject
from ppi_py import ppi_mean_ci
from statsmodels.stats.proportion import proportion_confint


def through_package(measure, *arguments, **settings):
    with tempfile.TemporaryDirectory() as folder:
        return measure(UserProject(folder, as_of="2027-06-01", **settings), *arguments)


def described(intervals, truth):
    lower, upper = np.array(intervals, dtype=float).reshape(-1, 2).T
    return (
        f"{np.mean((lower <= truth) & (truth <= upper)):6.1%} ±{50 * np.mean(upper - lower):4.1f}"
    )


def compared(name, outputs, human, judged, draws, metric="pass_rate", **settings):
    found = through_package(labelled.human_rates, outputs, draws, metric, **settings)
    assert found.human_rate.notna().all()
    ours = found[["human_rate_lower", "human_rate_upper"]]
    ppi = [ppi_mean_ci(human[d], judged[d], np.delete(judged, d), alpha=0.05) for d in draws]
    columns = {"judge-anchor": ours, "PPI++": ppi}
    if metric == "pass_rate":
        alone = [proportion_confint(human[d].sum(), len(d), method="wilson") for d in draws]
        columns["labels alone"] = alone
    shown = (f"{key} {described(value, human.mean())}" for key, value in columns.items())
    print(f"{name:32}", *shown, sep="   ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=500)
    count = parser.parse_args().draws
    enable_test_caching()
    gc.set_threshold(200_000)
    random = np.random.default_rng(0)

    outputs = labelled.nq301()
    human, judged = outputs.labels.map(np.mean).to_numpy(), outputs.score.to_numpy()
    for size in (30, 100, 300):
        for name, share in {"at random": None, "70% fails": 0.7}.items():
            draws = [labelled.picks(outputs, size, random, share) for _ in range(count)]
            compared(f"nq301, {size} labels, {name}", outputs, human, judged, draws)
    for rounds in ([100], [30, 70]):
        draws = through_package(labelled.queued, outputs, count, rounds)
        compared(f"nq301, the queue, {rounds}", outputs, human, judged, draws)

    outputs = labelled.hanna()
    human = (outputs.labels.map(np.mean).to_numpy() - 1) / 4
    judged, scale = (outputs.score.to_numpy() - 1) / 4, [labelled.HANNA_SCALE]
    for size in (100, 300):
        draws = [labelled.picks(outputs, size, random) for _ in range(count)]
        compared(
            f"hanna, {size} stories", outputs, human, judged, draws, "mean_score", rubrics=scale
        )


if __name__ == "__main__":
    main()
