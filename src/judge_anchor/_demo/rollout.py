"""A made-up canary that looks fine before and after, and is worse side by side."""

import datetime as dt
import random
from pathlib import Path

from judge_anchor._demo.drift import REASONS, SEGMENTS
from judge_anchor._demo.writing import write_files

FIRST_DAY = dt.datetime(2026, 3, 2)
DAYS_BEFORE, CANARY_DAYS, TICKETS_A_DAY = 21, 10, 450
CANARY_SHARE = 0.25
# The tickets get easier on the day that the canary starts. No column says so.
RATE_BEFORE, RATE_SINCE = 0.70, 0.85
CANARY_LOSS = 0.13


def write_rollout_scenario(folder: Path) -> None:
    """Writes outputs.csv, scores.csv and config.yml, the same on every call."""
    chance = random.Random(2026)
    outputs: list[list[object]] = [
        ["output_id", "created_at", "segment", "release", "input_text", "output_text"]
    ]
    scores: list[list[object]] = [
        ["output_id", "scored_at", "score", "judge_version", "explanation"]
    ]
    for number in range((DAYS_BEFORE + CANARY_DAYS) * TICKETS_A_DAY):
        has_begun = number >= DAYS_BEFORE * TICKETS_A_DAY
        is_canary = has_begun and chance.random() < CANARY_SHARE
        rate = RATE_SINCE if has_begun else RATE_BEFORE
        is_good = chance.random() < (rate - CANARY_LOSS if is_canary else rate)
        name, quality = chance.choice(list(SEGMENTS)), "good" if is_good else "bad"
        texts = SEGMENTS[name].question, SEGMENTS[name].replies[quality]
        ticket, release = f"T{number:05}", "r2" if is_canary else "r1"
        at = FIRST_DAY + dt.timedelta(seconds=86_400 * number // TICKETS_A_DAY)
        outputs.append([ticket, at, name, release, *(t.format(10_000 + number) for t in texts)])
        scores.append([ticket, at, int(is_good), "v1", REASONS[quality][is_good]])

    settings = {
        "judge_anchor__randomised_releases": ["r2"],
        "judge_anchor__anchor_sets": [{"name": "auto", "every": "release"}],
        "judge_anchor__as_of": str(FIRST_DAY + dt.timedelta(DAYS_BEFORE + CANARY_DAYS)),
    }
    write_files(folder, outputs, scores, settings)
