"""The benchmark's tables. `scale` shrinks the number of streams."""

import dataclasses

import numpy as np
import pandas as pd

from benchmarks.monitors.build import verdicts
from benchmarks.monitors.reference import page_hinkley, rolling_z
from benchmarks.monitors.streams import Setup, Streams
from benchmarks.monitors.worlds import ONE_CELL, ONE_SEGMENT, MadeUp, Replayed

SETUP = Setup()
BUCKET_OUTPUTS = SETUP.segments * SETUP.bucket_size
REGRESSION = MadeUp(product_shift=-0.2, where=ONE_CELL)
REAL_SETUP = Setup(1, 3, 1000, 100, 150, 1, rescore_every_days=7, min_sample_probability=1)
# Each is a data set, a rubric, the old and the new judge, and the score that passes, if any.
REAL_CHANGES = [
    ("nq301", "correct", "bem", "gpt-4"),
    ("nq301", "correct", "gpt-4", "bem"),
    ("nq301", "correct", "text-davinci-003", "gpt-4"),
    ("hanna", "coherence", "ChatGPT/prompt1", "ChatGPT/prompt3", 3),
    ("hanna", "coherence", "Beluga-13B/prompt1", "Beluga-13B/prompt3", 3),
    ("hanna", "coherence", "ChatGPT/prompt1", "ChatGPT/prompt3"),
    ("hanna", "coherence", "Llama-13B/prompt1", "Llama-13B/prompt3"),
    ("hanna", "coherence", "Mistral-7B/prompt1", "Mistral-7B/prompt4"),
    ("hanna", "coherence", "Beluga-13B/prompt1", "ChatGPT/prompt1"),
]


def scaled(count, scale):
    return max(2, round(count * scale))


def streams_with(found, condition):
    return found[condition].groupby("name").stream.nunique().reindex(found.name.unique()).fillna(0)


def calls(found):
    """In how many streams of each name some cell got each verdict. Verdicts latch, so the last
    bucket's tell of every earlier one."""
    blamed = found.verdict.isin(["system", "both"])
    columns = {
        "streams": found.stream.notna(),
        "system alarm": found.system_alarm_at.notna(),
        "judge": found.verdict == "judge",
        "product blamed": blamed,
        "guard: judge": found.guard_verdict == "judge",
        "guard: system": found.guard_verdict == "system",
    }
    table = pd.DataFrame({name: streams_with(found, it) for name, it in columns.items()})
    return table.astype(int).sort_index()


def false_alarms(project, scale):
    days, count = 50, scaled(1000, scale)
    quiet = Streams("no change", MadeUp(), SETUP, count, days)
    found = verdicts(project, quiet)
    differences = np.array(quiet.anchor_differences)
    apart = Streams("calibration", MadeUp(), SETUP, scaled(500, max(scale, 0.2)), days)
    limit = np.quantile(page_hinkley(np.array(apart.anchor_differences)), 0.95)
    served = quiet.items[quiet.items.day >= quiet.first_day]
    return pd.Series(
        {
            "streams": count,
            "system monitor": streams_with(found, found.system_alarm_at.notna()).sum() / count,
            "anchor monitor": streams_with(found, found.judge_alarm_at.notna()).sum() / count,
            "rolling z-test": (rolling_z(differences) > 1.96).mean(),
            "Page-Hinkley": (page_hinkley(differences) > limit).mean(),
            "live calls an output": served.live.notna().mean(),
            "anchor calls an output": (quiet.answers.day >= quiet.first_day).sum() / len(served),
        }
    )


def attribution(project, scale):
    changes = [
        ("judge +0.05", MadeUp(0.05), 60, 100),
        ("judge -0.2", MadeUp(-0.2), 120, 25),
        ("judge -0.2, one segment", MadeUp(-0.2, where=ONE_SEGMENT), 120, 40),
        ("product -0.2, one cell", REGRESSION, 200, 70),
        ("product -0.05, everywhere", MadeUp(product_shift=-0.05), 100, 40),
    ]
    batches = [
        Streams(n, world, SETUP, scaled(c, scale), 10, days) for n, world, c, days in changes
    ]
    return calls(verdicts(project, *batches))


def one_baseline_pass(project, scale):
    setup = dataclasses.replace(SETUP, baseline_passes=1)
    batches = [
        Streams("no change, one pass", MadeUp(), setup, scaled(100, scale), 50),
        Streams("judge +0.05, one pass", MadeUp(0.05), setup, scaled(60, scale), 10, 100),
        Streams("product -0.2, one cell, one pass", REGRESSION, setup, scaled(100, scale), 10, 70),
    ]
    return calls(verdicts(project, *batches))


def delays(project, scale):
    """Median outputs from a regression in one cell to its alarm. A miss counts as endless."""
    batches = [
        Streams("after 500 outputs", REGRESSION, SETUP, scaled(100, scale), 10, 70),
        Streams("after 50,000 outputs", REGRESSION, SETUP, scaled(20, scale), 1000, 70),
    ]
    found = verdicts(project, *batches).query("rubric == 'r0' and segment == 's0'")
    delay = ((found.system_alarm_day + 70) * BUCKET_OUTPUTS).fillna(np.inf)
    return delay.groupby(found.name, sort=True).agg(["count", "median"])


def warnings(project, scale):
    """How often evidence is building when nothing changed, and how long before a true alarm."""
    quiet = Streams("no change", MadeUp(), SETUP, scaled(200, scale), 50)
    verdicts(project, quiet, Streams("regression", REGRESSION, SETUP, scaled(100, scale), 10, 40))
    paths = project.mart("monitor_paths")
    is_quiet = paths.app.str.startswith(quiet.name)
    days = paths[is_quiet].groupby(["app", "bucket_end"]).is_evidence_building.any()
    fallen = paths[~is_quiet].query("monitor == 'system' and rubric == 'r0' and segment == 's0'")
    warned = (fallen.is_evidence_building & ~fallen.is_alarmed).groupby(fallen.app).sum()
    return pd.Series(
        {"quiet days with a warning": days.mean(), "median days of warning": warned.median()}
    )


def real_judges(project, scale, data):
    worlds = {
        f"{name} {rubric}: {old} to {new}{', pass/fail' if pass_at else ''}": Replayed(
            data / name, rubric, old, new, *pass_at
        )
        for name, rubric, old, new, *pass_at in REAL_CHANGES
    }
    count = scaled(100, scale)
    batches = [Streams(name, world, REAL_SETUP, count, 10, 20) for name, world in worlds.items()]
    table = pd.concat(calls(verdicts(project, *half)) for half in (batches[:4], batches[4:]))
    shifts = {name: round((world.new - world.old).mean(), 3) for name, world in worlds.items()}
    return table.assign(shift=pd.Series(shifts))
