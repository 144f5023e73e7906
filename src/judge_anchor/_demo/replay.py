"""Two months of made-up tickets: the questions get easier while the product gets worse."""

import datetime as dt
import random
from pathlib import Path

from judge_anchor._demo.drift import REASONS, SEGMENTS
from judge_anchor._demo.writing import write_files

ANCHOR_COUNT = 400
# Each month's first day, tickets and share of hard ones. No column says which those are.
MONTHS = [(dt.datetime(2026, 1, 1), ANCHOR_COUNT, 0.5), (dt.datetime(2026, 2, 1), 1200, 0.08)]
EASY_RATE, HARD_RATE = 0.92, 0.45
# The share of good replies that February's product spoils.
SPOILT = 0.13
REPLAYED_AT = dt.datetime(2026, 2, 27, 12)


def write_replay_scenario(folder: Path) -> None:
    """Writes outputs.csv, scores.csv and config.yml, the same on every call."""
    chance = random.Random(2026)
    outputs: list[list[object]] = [
        ["output_id", "created_at", "segment", "replay_of", "input_text", "output_text"]
    ]
    scores: list[list[object]] = [
        ["output_id", "scored_at", "score", "judge_version", "explanation"]
    ]

    def answer(output_id: str, at: dt.datetime, number: int, is_good: bool, of: str = "") -> None:
        name, quality = list(SEGMENTS)[number % 3], "good" if is_good else "bad"
        texts = SEGMENTS[name].question, SEGMENTS[name].replies[quality]
        outputs.append([output_id, at, name, of, *(text.format(10_000 + number) for text in texts)])
        scores.append([output_id, at, int(is_good), "v1", REASONS[quality][is_good]])

    number = 0
    for month, (start, count, hard_share) in enumerate(MONTHS):
        for place in range(count):
            number += 1
            was_good = chance.random() < (HARD_RATE if chance.random() < hard_share else EASY_RATE)
            is_good = was_good and chance.random() >= SPOILT
            at, ticket = start + dt.timedelta(days=27 * place / count), f"T{number:05}"
            answer(ticket, at.replace(microsecond=0), number, is_good if month else was_good)
            if not month:
                answer(f"R{number:05}", REPLAYED_AT, number, is_good, of=ticket)
                scores.append([ticket, REPLAYED_AT, int(was_good), "v1", ""])

    window = {"name": "jan_2026", "from": "2026-01-01", "before": "2026-02-01", "size": "all"}
    settings = {"judge_anchor__anchor_sets": [window], "judge_anchor__as_of": "2026-03-01"}
    write_files(folder, outputs, scores, settings)
