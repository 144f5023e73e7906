"""Made-up rollouts with a known truth, read every few days by a user who does as the queues ask."""

import argparse
import tempfile

import pandas as pd
from harness import stories
from harness.user_project import UserProject

AT_A_TIME = 50


def looks(count, is_plain):
    for seed in range(count // AT_A_TIME):
        with tempfile.TemporaryDirectory(prefix="judge_anchor_bench_") as folder:
            team = stories.Team(UserProject(folder), AT_A_TIME, [seed, is_plain], is_plain)
            yield team.live_through().assign(app=lambda rows, s=seed: f"{is_plain}{s}" + rows.app)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=500, help="Half of them are plain.")
    half = parser.parse_args().stories // 2
    found = {name: pd.concat(looks(half, name == "plain")) for name in ("plain", "troubled")}
    found["all"] = pd.concat(found.values())
    measured = {name: stories.measures(rows.reset_index()) for name, rows in found.items()}
    print(pd.DataFrame(measured).map("{:.1%}".format))


if __name__ == "__main__":
    main()
