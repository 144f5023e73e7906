"""Has FLAN-T5 score 300 answers of nq301 under two prompts, and gates one against the other.

    python examples/real_judge/run.py NQ301_FOLDER NEW_FOLDER

docs/gate.md describes the data.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

SYSTEM = "text-davinci-003_fewshot-n64"
HERE = Path(__file__).resolve().parent


def judge_anchor(arguments, folder, allowed=(0,)):
    command = [sys.executable, "-m", "judge_anchor", *arguments.split()]
    if (status := subprocess.run(command, cwd=folder).returncode) not in allowed:
        sys.exit(status)


def main(data, folder):
    folder.mkdir()
    outputs, scores, labels = (
        pd.read_csv(data / f"{name}.csv.gz") for name in ("outputs", "scores", "human_labels")
    )
    # The data has no times, so all of it is placed on one made-up day.
    outputs = outputs[outputs.system == SYSTEM].assign(created_at="2026-01-15")
    scores = scores[scores.output_id.isin(outputs.output_id) & (scores.judge == "bem")]
    scores = scores.assign(scored_at="2026-01-15", judge_version="bem")
    outputs.to_csv(folder / "outputs.csv", index=False)
    scores.to_csv(folder / "scores.csv", index=False)
    labels[labels.labeller == "final"].to_csv(folder / "labels.csv", index=False)
    for name in ("judges.yml", "flan_judge.py", "strict.md", "lenient.md"):
        shutil.copy(HERE / name, folder)

    files = "--outputs outputs.csv --scores scores.csv --labels labels.csv"
    judge_anchor(f"run {files} --config judges.yml --dir project", folder)
    flags = "--project-dir project --concurrency 1"
    judge_anchor(f"rescore --judge strict --all {flags}", folder)
    judge_anchor(f"gate --judge lenient --against strict {flags}", folder, allowed=(0, 1))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
