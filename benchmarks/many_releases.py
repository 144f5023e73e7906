"""CPU seconds to compare two releases of a folder, and to add one, among few and among many."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness.releases import release
from harness.user_project import ROOT

CASES = 100


def write(path, numbers):
    number, case = (grid.ravel() for grid in np.meshgrid(numbers, range(CASES), indexing="ij"))
    rows = pd.DataFrame({"release": [f"r{n}" for n in number], "case_id": case})
    rows["created_at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(number * 12, "h")
    rows["score"] = (np.random.default_rng(numbers[0]).random(len(rows)) < 0.7).astype(int)
    rows.assign(judge_version="v1", output_text=rows.release + " answers").to_csv(path, index=False)


def cpu_seconds(source, folder, *args):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, environment = used(), os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, "-m", "judge_anchor", *args]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode == 2:
        sys.exit(done.stderr)
    return round(used() - before, 1)


def measure(source, count):
    with tempfile.TemporaryDirectory(prefix="judge_anchor_bench_") as folder:
        write(Path(folder, "stored.csv"), range(count))
        write(Path(folder, "new.csv"), [count])
        cpu_seconds(source, folder, "run", "stored.csv")
        return {
            "compare neighbours": cpu_seconds(source, folder, "compare"),
            "compare others": cpu_seconds(source, folder, "compare", "r7", "--against", "r2"),
            "add one": cpu_seconds(source, folder, "run", "new.csv"),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", metavar="COMMIT", help="Also time that commit.")
    sources = {"now": ROOT / "src"}
    if beside := parser.parse_args().beside:
        sources[beside] = release(beside) / "src"
    found = {(name, n): measure(path, n) for name, path in sources.items() for n in (10, 1000)}
    print(pd.DataFrame(found))


if __name__ == "__main__":
    main()
