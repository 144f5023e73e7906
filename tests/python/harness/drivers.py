"""Made-up changes of judge whose true driver is known. Each draw is an app with one anchor set."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.data import JANUARY

FROZEN_AT, RESCORED_AT = pd.Timestamp("2026-01-10"), pd.Timestamp("2026-02-10")
SIZE = 300


class Change(NamedTuple):
    """The new judge flips `noise` of all verdicts at random. It also passes `kinder_to_long` of the
    fails in the longest third, and fails `stricter_in_segment` of the passes in segment 1."""

    kinder_to_long: float = 0
    stricter_in_segment: float = 0
    noise: float = 0.1

    @property
    def driver(self):
        if self.kinder_to_long:
            return "length long"
        return "segment 1" if self.stricter_in_segment else None


def draw(changes, random):
    """Long outputs and segment 0 fail more often to begin with, which makes neither a driver."""
    count = len(changes) * SIZE
    length = random.integers(10, 310, count)
    outputs = pd.DataFrame({"output_id": np.arange(count), "app": np.arange(count) // SIZE})
    outputs = outputs.assign(
        created_at=FROZEN_AT,
        segment=random.integers(0, 4, count),
        model=random.integers(0, 3, count),
        output_text=["x" * characters for characters in length],
    )
    kinder, stricter, noise = np.repeat(changes, SIZE, axis=0).T
    old = random.random(count) < 0.75 - length / 1500 - 0.2 * (outputs.segment == 0)
    new = old ^ (random.random(count) < noise)
    new |= ~old & (length >= 210) & (random.random(count) < kinder)
    new &= ~(old & (outputs.segment == 1) & (random.random(count) < stricter))
    scores = [
        outputs[["output_id"]].assign(scored_at=at, judge_version=version, score=passed.astype(int))
        for at, version, passed in ((FROZEN_AT, "v1", old), (RESCORED_AT, "v2", new))
    ]
    return outputs, pd.concat(scores)


def rates(project, draws, seed=0):
    """For each Change in `draws`, over its number of draws: how often the true driver is `found`,
    and how often any other value is `wrongly_named`."""
    changes = [change for change, count in draws.items() for _ in range(count)]
    outputs, scores = draw(changes, np.random.default_rng(seed))
    project.settings["attributes"] = ["model"]
    project.settings["anchor_sets"] = [
        {"name": f"s{app}", "app": str(app), "size": SIZE, "monitor": False, **JANUARY}
        for app in range(len(changes))
    ]
    project.load(outputs=outputs, scores=scores)
    project.dbt("run", "--select", "+judge_anchor__flip_drivers")
    values = project.mart("flip_drivers")
    assert values.app.nunique() == len(changes)
    is_true = values.attribute + " " + values.value == [changes[int(a)].driver for a in values.app]
    named = {"found": values.is_driver & is_true, "wrongly_named": values.is_driver & ~is_true}
    by_draw = pd.DataFrame(named).groupby(values.app.astype(int)).any()
    return {change: by_draw[[own == change for own in changes]].mean() for change in draws}
