"""Times a daily `dbt run` on the worked example, in turns with an earlier commit's package.

CPU time is that of dbt's process. On Postgres the server's share shows only in the wall time.
"""

import argparse
import contextlib
import os
import statistics
import tempfile
from pathlib import Path

import pandas as pd
from harness import ledgers
from harness.data import EXAMPLE_SET, worked_example
from harness.postgres import running_postgres
from harness.releases import install, release
from harness.user_project import ROOT, UserProject

from benchmarks.scale import dbt


def new_day(day):
    """The example's last 20 outputs and their scores, again on a later day."""
    example = worked_example()
    outputs = example["outputs"].tail(20)
    scores = example["scores"][example["scores"].output_id.isin(outputs.output_id)]
    at = example["scores"].scored_at.max() + pd.Timedelta(days=day)
    return {
        "outputs": outputs.assign(output_id=outputs.output_id + f"-{day}", created_at=at),
        "scores": scores.assign(output_id=scores.output_id + f"-{day}", scored_at=at),
    }


def timed_day(project, day):
    project.load(append=True, **new_day(day))
    before = os.times()
    wall, _, _ = dbt(project, "run")
    after = os.times()
    return wall, sum(after[2:4]) - sum(before[2:4])


def compare(folder, server, options):
    projects = {}
    for name, package in {"now": ROOT, options.beside: release(options.beside)}.items():
        project = UserProject(folder / name, server, anchor_sets=[EXAMPLE_SET])
        install(project, package).load(**worked_example()).save()
        dbt(project, "run")
        projects[name] = project
    times = {name: [] for name in projects}
    for day in range(1, options.repeats + 1):
        for name, project in projects.items():
            times[name].append(timed_day(project, day))
    for name, project in projects.items():
        wall, cpu = map(statistics.median, zip(*times[name], strict=True))
        relations = sum("judge_anchor__" in table for table in ledgers.table_names(project))
        print(f"{project.engine}, {name}: {wall:.1f} s, {cpu:.1f} s of CPU, {relations} relations")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", nargs="+", default=["duckdb", "postgres"])
    parser.add_argument("--beside", metavar="COMMIT", default="10108cb")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for engine in options.engines:
        server = running_postgres() if engine == "postgres" else contextlib.nullcontext()
        with server as target, tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), target, options)


if __name__ == "__main__":
    main()
