"""A folder of long made-up answers, under the default memory: load, export, restore, add, erase."""

import argparse
import csv
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_releases(home, count, answers, length):
    chance = random.Random(0)
    letters = string.ascii_lowercase
    words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(20_000)]
    text = " ".join(chance.choices(words, k=30 * length))
    for number in range(1, count + 1):
        with open(home / f"r{number}.csv", "w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["id", "question", "answer", "score"])
            for case in range(answers):
                start = chance.randrange(len(text) - length)
                answer = text[start : start + length]
                rows.writerow([f"c{case}", f"Question {case}", answer, int(chance.random() < 0.7)])


def timed(home, name, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "judge_anchor", *arguments]
    process = subprocess.Popen(command, cwd=home, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    print(
        f"{name}: {time.perf_counter() - start:.0f} s, {used.ru_utime + used.ru_stime:.0f} CPU s, "
        f"{used.ru_maxrss / 1e6:.1f} GB at most{', FAILED' if status else ''}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=25)
    parser.add_argument("--answers", type=int, default=200)
    parser.add_argument("--length", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        write_releases(home, options.releases + 1, options.answers, options.length)
        *files, last = (f"r{number + 1}.csv" for number in range(options.releases + 1))
        timed(home, "load", "run", *files, "--dir", "first")
        timed(home, "export", "export", "export", "--dir", "first")
        timed(home, "restore", "restore", "export", "--dir", "second")
        timed(home, "one more", "run", last, "--dir", "second")
        timed(home, "erase", "erase", "r3:c7", "--reason", "asked", "--dir", "second")


if __name__ == "__main__":
    main()
