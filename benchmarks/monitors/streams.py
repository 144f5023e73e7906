"""Streams of daily buckets. The numpy monitors steer their sampling and their follow-ups, so that
the SQL can read a whole history in one build; the benchmark checks that it would steer the same."""

import datetime as dt
import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.monitors.reference import AnchorMonitor, SystemMonitor

END = dt.datetime(2026, 1, 1)
FOLLOW_UP_PASSES = 15


@dataclass(frozen=True)
class Setup:
    """Sizes are per segment."""

    rubrics: int = 4
    segments: int = 5
    baseline_size: int = 300
    anchor_count: int = 60
    bucket_size: int = 10
    baseline_passes: int = 3
    rescore_every_days: int = 30
    min_sample_probability: float = 0.1

    def settings(self):
        names = ["baseline_passes", "rescore_every_days", "min_sample_probability"]
        return {"as_of": str(END), **{name: getattr(self, name) for name in names}}


def rows(keep, constants, **arrays):
    """One row per kept place of arrays with the axes stream, rubric, segment, output."""
    places = np.nonzero(keep)
    columns = dict(zip(["stream", "rubric", "segment", "item"], places, strict=True))
    columns |= {name: np.broadcast_to(array, keep.shape)[places] for name, array in arrays.items()}
    return pd.DataFrame(columns | constants)


class Streams:
    """`items` are the outputs and `answers` the re-scores. Their `day` counts back from END. The
    baseline and its extra passes lie on the two days before the first bucket."""

    def __init__(self, name, world, setup, count, healthy_days, changed_days=0):
        self.name, self.world, self.setup, self.count = name, world, setup, count
        self.first_day, self.change_day = -healthy_days - changed_days, -changed_days
        self._rng = rng = np.random.default_rng(zlib.crc32(name.encode()))
        self._cells = (count, setup.rubrics, setup.segments)
        self._items, self._answers, self.anchor_differences = [], [], []

        outputs = world.draw(rng, (*self._cells, setup.baseline_size))
        live, cheap = world.live(rng, outputs), world.cheap(rng, outputs)
        self._add_items(self.first_day - 2, live, cheap, 1.0)
        self.system = SystemMonitor(live, cheap)
        self._anchors = outputs[..., : setup.anchor_count]
        passes = [live[..., : setup.anchor_count]]
        for run in range(1, setup.baseline_passes):
            passes.append(self._rescore(self.first_day - 1, run, True))
        self.anchor = AnchorMonitor(passes)

        is_escalated = np.zeros((count, setup.segments), bool)
        has_alarm = is_new_alarm = np.zeros(self._cells, bool)
        escalations = []
        for day in range(self.first_day, 0):
            self._serve(day, np.where(is_escalated, 1, setup.min_sample_probability))
            self._interleave(day)
            for run in range(1, FOLLOW_UP_PASSES + 1) if is_new_alarm.any() else []:
                self._rescore(day, run, is_new_alarm[..., None])
            is_new_alarm = (self.system.path[-1] >= self.system.threshold) & ~has_alarm
            has_alarm = has_alarm | is_new_alarm
            is_escalated = self.system.is_escalated()
            escalations.append(rows(is_escalated[:, None, :, None], {"day": day}))
        self.escalations = pd.concat(escalations)
        self.items, self.answers = pd.concat(self._items), pd.concat(self._answers)
        del self._items, self._answers

    def _add_items(self, day, live, cheap, probability):
        everything = np.ones(live.shape, bool)
        frame = rows(everything, {"day": day}, live=live, cheap=cheap, probability=probability)
        self._items.append(frame)

    def _serve(self, day, plan):
        rng, probability = self._rng, plan[:, None, :, None].astype(float)
        outputs = self.world.draw(rng, (*self._cells, self.setup.bucket_size))
        is_changed = day >= self.change_day
        sampled = rng.random(outputs[:, :1].shape) < probability
        # A bucket with no sampled output never closes, which the numpy monitors do not model.
        for stream in np.flatnonzero(~sampled.any(axis=(1, 2, 3))):
            while not sampled[stream].any():
                sampled[stream] = rng.random(sampled.shape[1:]) < probability[stream]
        live = np.where(sampled, self.world.live(rng, outputs, is_changed, is_changed), np.nan)
        cheap = self.world.cheap(rng, outputs)
        self.system.observe(live, cheap, probability)
        self._add_items(day, live, cheap, probability)

    def _interleave(self, day):
        turns = np.arange(self._anchors[0, 0].size).reshape(self._anchors.shape[2:])
        is_due = (turns + day) % self.setup.rescore_every_days == 0
        scores = self._rescore(day, 0, is_due)
        self.anchor.observe(scores)
        self.anchor_differences.append((scores - self.anchor.levels)[:, :, is_due])

    def _rescore(self, day, run, is_asked):
        """Run 0 is a day's routine slice."""
        scores = self.world.live(self._rng, self._anchors, day >= self.change_day)
        is_asked = np.broadcast_to(is_asked, scores.shape)
        self._answers.append(rows(is_asked, {"day": day, "run": run}, score=scores))
        return np.where(is_asked, scores, np.nan)
