"""Times the package's first and next run beside one hand-written query and a pandas script.

Data time is a run's wall time less that of the same run on 10,000 rows, dbt's fixed cost.
Each figure is the median of several measurements, each on a newly loaded database.
"""

import argparse
import contextlib
import dataclasses
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.postgres import running_postgres
from harness.user_project import ROOT, UserProject

from benchmarks.scale_data import DAYS, Shape, outputs_sql, rescores_sql, scores_sql

FIXED_COST_ROWS = 10_000
POSTGRES_SETTINGS = "-c shared_buffers=2GB -c work_mem=256MB -c max_wal_size=8GB"
# The floor sorts every id, so any slower collation would flatter the package.
POSTGRES_LOCALE = "locale 'C'"
SHA256 = {"duckdb": "sha256({})", "postgres": "sha256(convert_to({}, 'UTF8'))"}
FLOOR = """
    select cast(created_at as date), segment, rubric, count(*), avg(score)
    from (
        select
            output_id, rubric, score,
            row_number() over (partition by output_id, rubric order by scored_at desc) as recency
        from scores
    ) as latest
    inner join outputs on latest.output_id = outputs.output_id
    where latest.recency = 1
    group by 1, 2, 3"""


def timed(command, folder):
    """A process's wall seconds, peak memory in GB, and output."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if status:
        sys.exit(text)
    return seconds, usage.ru_maxrss / 2**20, text


def dbt(project, command):
    program = Path(sys.executable).with_name("dbt")
    return timed([program, command, "--no-send-anonymous-usage-stats"], project.dir)


def slowest_models(project):
    results = json.loads((project.dir / "target" / "run_results.json").read_text())["results"]
    results.sort(key=lambda result: -result["execution_time"])
    return ", ".join(
        f"{result['unique_id'].split('__')[-1]} {result['execution_time']:.1f}"
        for result in results[:6]
    )


def load(project, shape):
    project.sql(f"create table outputs as {outputs_sql(shape, 0, DAYS)}")
    project.sql(f"create table scores as {scores_sql(shape, 0, DAYS)}")
    project.sql(f"insert into scores {rescores_sql(shape, SHA256[project.engine])}")
    project.sql("vacuum analyze")
    project.loaded = {"outputs", "scores"}


def measure(shape, server, options, references=True):
    figures, theirs = {}, None
    with tempfile.TemporaryDirectory(prefix="judge_anchor_bench_") as folder:
        project = UserProject(folder, server, anchor_sets=shape.anchor_sets())
        if options.memory_limit and not server:
            project.target["settings"] = {"memory_limit": options.memory_limit}
        load(project, shape)
        project.save()
        dbt(project, "parse")
        if references:
            start = time.perf_counter()
            project.sql(FLOOR)
            figures["floor"] = time.perf_counter() - start
        if references and not server and shape.rubrics == 1 and shape.rows <= 20_000_000:
            script = [sys.executable, "-m", "benchmarks.scale_pandas"]
            _, figures["pandas_gb"], text = timed(
                [*script, project.target["path"], project.schema], ROOT
            )
            theirs = json.loads(text)
            figures["pandas"] = theirs.pop("seconds")
        figures["first"], figures["first_gb"], _ = dbt(project, "run")
        figures["first_profile"] = slowest_models(project)
        if theirs:
            ours = project.mart("attribution").sort_values("period_start").iloc[-1]
            figures["pandas_gap"] = max(abs(ours[name] - theirs[name]) for name in theirs)
        project.sql(f"insert into outputs {outputs_sql(shape, DAYS, DAYS + 1)}")
        project.sql(f"insert into scores {scores_sql(shape, DAYS, DAYS + 1)}")
        figures["next"], figures["next_gb"], _ = dbt(project, "run")
        figures["next_profile"] = slowest_models(project)
        project.sql(f"drop schema {project.schema} cascade" if server else "select 1")
    return figures


def medians(shape, server, options, references=True):
    """Each number's median, and the last measurement's profiles."""
    runs = [measure(shape, server, options, references) for _ in range(options.repeats)]
    return {
        name: last if isinstance(last, str) else statistics.median(run[name] for run in runs)
        for name, last in runs[-1].items()
    }


def report(engine, shape, figures, fixed):
    print(f"\n{engine}, {shape}")
    for run in ("first", "next"):
        data = figures[run] - fixed[run]
        ratio = f", {data / figures['floor']:.2f}x the floor" if "floor" in figures else ""
        print(
            f"  {run} run: {figures[run]:.1f} s, of which data {data:.1f} s{ratio}; "
            f"peak {figures[f'{run}_gb']:.1f} GB\n    slowest: {figures[f'{run}_profile']}"
        )
    if "floor" in figures:
        print(f"  floor: {figures['floor']:.1f} s")
    if "pandas" in figures:
        print(
            f"  pandas: {figures['pandas']:.1f} s; peak {figures['pandas_gb']:.1f} GB; "
            f"its shifts are within {figures['pandas_gap']:.4f} of ours"
        )
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", nargs="+", default=list(SHA256), choices=list(SHA256))
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--memory-limit", help="for DuckDB, such as 2GB")
    parser.add_argument("--package-only", action="store_true", help="skip the floor and pandas")
    parser.add_argument("--widen", action="store_true", help="also 10x segments, rubrics and sets")
    options = parser.parse_args()
    shapes = [Shape(rows) for rows in options.rows]
    if options.widen:
        widths = [{"segments": 80}, {"rubrics": 10}, {"sets": 10}]
        shapes += [dataclasses.replace(shapes[0], **width) for width in widths]

    for engine in options.engines:
        is_postgres = engine == "postgres"
        with (
            running_postgres(POSTGRES_SETTINGS, POSTGRES_LOCALE)
            if is_postgres
            else contextlib.nullcontext() as server
        ):
            fixed = medians(Shape(FIXED_COST_ROWS), server, options, references=False)
            print(
                f"\n{engine}, fixed cost: first {fixed['first']:.1f} s, next {fixed['next']:.1f} s"
            )
            for shape in shapes:
                figures = medians(shape, server, options, references=not options.package_only)
                report(engine, shape, figures, fixed)


if __name__ == "__main__":
    main()
