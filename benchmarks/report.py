"""Times judge-anchor report, and weighs its file, behind little traffic and behind much."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

START = pd.Timestamp("2025-01-01")
RESCORED_FROM = START + pd.Timedelta(days=60)
# Outputs, days, segments, graded rubrics and anchor sets. The second passes the page's limits.
CASES = [(10_000, 180, 5, 1, 1), (250_000, 500, 40, 8, 2)]


def made_up_traffic(output_count, days, segment_count, rubric_count):
    """Scores of 1 to 5. A more lenient judge takes over after 60 days, and scores those again."""
    chance = np.random.default_rng(0)
    outputs = pd.DataFrame(
        {
            "output_id": [f"o{number}" for number in range(output_count)],
            "created_at": START + pd.to_timedelta(chance.integers(0, days * 24, output_count), "h"),
            "segment": [f"segment {n}" for n in chance.integers(0, segment_count, output_count)],
            "input_text": "A made-up question. " * 10,
            "output_text": "A made-up answer. " * 40,
        }
    )
    is_early = outputs.created_at < RESCORED_FROM
    scores = []
    for rubric in range(rubric_count):
        old = chance.integers(1, 6, output_count)
        new = np.minimum(old + (chance.random(output_count) < 0.3), 5)
        answers = outputs[["output_id"]].assign(rubric=f"rubric {rubric}", score=new)
        live = answers.assign(scored_at=outputs.created_at, role="live", judge_version="v2")
        again = live.assign(scored_at=RESCORED_FROM + pd.Timedelta(days=20), role="rescore")
        first = live.assign(score=old, judge_version="v1")
        scores += [first[is_early], again[is_early], live[~is_early]]
    return outputs, pd.concat(scores)


def judge_anchor(*args, folder):
    source = Path(__file__).resolve().parents[1] / "src"
    command = [sys.executable, "-m", "judge_anchor", *args]
    environment = {**os.environ, "PYTHONPATH": str(source)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def measure(folder, output_count, days, segment_count, rubric_count, set_count):
    outputs, scores = made_up_traffic(output_count, days, segment_count, rubric_count)
    outputs.to_csv(folder / "outputs.csv", index=False)
    scores.to_csv(folder / "scores.csv", index=False)
    window = {"from": str(START), "before": str(RESCORED_FROM)}
    settings = {
        "anchor_sets": [{"name": f"set_{number}", **window} for number in range(set_count)],
        "rubrics": [{"name": name, "min": 1, "max": 5} for name in scores.rubric.unique()],
        "period": "week",
        "as_of": str(START + pd.Timedelta(days=days + 2)),
    }
    config = {f"judge_anchor__{name}": value for name, value in settings.items()}
    (folder / "config.yml").write_text(yaml.safe_dump(config))
    files = ["--outputs", "outputs.csv", "--scores", "scores.csv", "--config", "config.yml"]
    judge_anchor("run", *files, "--dir", "project", folder=folder)
    started = time.perf_counter()
    judge_anchor("report", "--include-text", "--output", "timed.html", folder=folder / "project")
    seconds = time.perf_counter() - started
    return {
        "scores": len(scores),
        "weeks": days // 7,
        "segments": segment_count,
        "views": 2 * rubric_count * set_count,
        "seconds": round(seconds, 1),
        "MB": round((folder / "project" / "timed.html").stat().st_size / 1e6, 2),
    }


def main():
    rows = []
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(Path(folder), *case))
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
