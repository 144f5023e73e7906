"""The stateful test of a folder on many seeds, each with steps drawn at random."""

import argparse
import random
import tempfile
import traceback
from pathlib import Path

from harness.life import STEPS, live


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--steps", type=int, default=20)
    options = parser.parse_args()
    failed = []
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        print(f"Seed {seed}")
        with tempfile.TemporaryDirectory() as home:
            try:
                live(Path(home), seed, random.Random(seed).choices(STEPS, k=options.steps))
            except Exception:
                traceback.print_exc()
                failed.append(seed)
    print(f"{len(failed)} of {options.seeds} seeds failed. {failed or ''}")
    return bool(failed)


if __name__ == "__main__":
    raise SystemExit(main())
