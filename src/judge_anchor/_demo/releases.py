"""Made-up releases of a support bot, each run on the same test cases."""

import datetime as dt
import random
from pathlib import Path
from typing import NamedTuple

from judge_anchor._demo.drift import REASONS, SEGMENTS
from judge_anchor._demo.writing import write_files

CASE_COUNT = 300
FIRST_DAY = dt.datetime(2026, 3, 2, 9)
# Each judge passes what the one before did, and more.
PASSED_BY = {"v1": {"good"}, "v2": {"good", "vague"}, "v3": {"good", "vague", "curt"}}


class Release(NamedTuple):
    """`moves` gives how many cases' replies go from one quality to another."""

    name: str
    judge: str
    moves: dict[tuple[str, str], int]


RELEASES = [
    Release("r1", "v1", {("bad", "good"): 170, ("bad", "vague"): 30, ("bad", "curt"): 36}),
    Release("r2", "v1", {("bad", "good"): 32, ("good", "bad"): 5}),  # A real gain.
    Release("r3", "v2", {("bad", "good"): 4, ("good", "bad"): 4}),  # A swap that looks like one.
    Release("r4", "v3", {("bad", "good"): 3, ("good", "bad"): 33}),  # A loss, hidden.
]


def write_release_scenario(folder: Path) -> None:
    """Writes outputs.csv, scores.csv and config.yml, the same on every call. Each new judge also
    scores the release before."""
    chance = random.Random(2026)
    segments = chance.choices(list(SEGMENTS), k=CASE_COUNT)
    qualities = ["bad"] * CASE_COUNT
    outputs = [
        ["output_id", "created_at", "release", "case_id", "segment", "input_text", "output_text"]
    ]
    scores = [["output_id", "scored_at", "score", "judge_version", "role", "explanation"]]
    for week, release in enumerate(RELEASES):
        at = str(FIRST_DAY + dt.timedelta(weeks=week))
        if week and release.judge != RELEASES[week - 1].judge:
            scores += _verdicts(RELEASES[week - 1].name, qualities, release.judge, at, "rescore")
        qualities = _moved(qualities, release.moves, chance)
        scores += _verdicts(release.name, qualities, release.judge, at, "live")
        for number, (name, quality) in enumerate(zip(segments, qualities, strict=True)):
            replies = SEGMENTS[name].replies | {"curt": "Noted: {}."}
            texts = (
                text.format(10_000 + number) for text in (SEGMENTS[name].question, replies[quality])
            )
            outputs.append(
                [f"{release.name}:{_case(number)}", at, release.name, _case(number), name, *texts]
            )

    settings = {
        "judge_anchor__anchor_sets": [{"name": "auto", "every": "release"}],
        "judge_anchor__as_of": str(FIRST_DAY + dt.timedelta(weeks=len(RELEASES) - 1, hours=6)),
    }
    write_files(folder, outputs, scores, settings)


def _case(number: int) -> str:
    return f"case-{number + 1:03}"


def _moved(
    before: list[str], moves: dict[tuple[str, str], int], chance: random.Random
) -> list[str]:
    after = list(before)
    for (old, new), count in moves.items():
        unmoved = [n for n in range(CASE_COUNT) if before[n] == after[n] == old]
        for number in chance.sample(unmoved, count):
            after[number] = new
    return after


def _verdicts(
    release: str, qualities: list[str], judge: str, at: str, role: str
) -> list[list[str]]:
    reasons = REASONS | {"curt": ("The reply says nothing.", "The reply is brief.")}
    scores = [int(quality in PASSED_BY[judge]) for quality in qualities]
    return [
        [f"{release}:{_case(number)}", at, str(score), judge, role, reasons[quality][score]]
        for number, (quality, score) in enumerate(zip(qualities, scores, strict=True))
    ]
