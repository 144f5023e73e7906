"""Times the package's first and next runs beside one hand-written query and a pandas script.

Bytes read are those of DuckDB, which runs in dbt's process, and need Linux.
Data time is the time spent in a run's models, less that of the same run on 10,000 rows.
Each figure is the median of several measurements, each on a newly loaded database.
"""

import argparse
import contextlib
import dataclasses
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness.postgres import running_postgres
from harness.releases import install, release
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


def bytes_read():
    """By this process and those that it has waited for, also from the system's cache."""
    counts = Path("/proc/self/io")
    return int(counts.read_text().split()[1]) if counts.exists() else 0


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


def timed_run(project, name):
    shutil.rmtree(project.dir / "logs", ignore_errors=True)
    before = bytes_read()
    seconds, gigabytes, _ = dbt(project, "run")
    megabytes = (bytes_read() - before) / 1e6
    log = "".join(path.read_text() for path in (project.dir / "logs").iterdir())
    results = json.loads((project.dir / "target" / "run_results.json").read_text())["results"]
    times = {result["unique_id"].split("__")[-1]: result["execution_time"] for result in results}
    slowest = sorted(times, key=times.get, reverse=True)[:6]
    return {
        name: sum(result["execution_time"] for result in results),
        f"{name}_wall": seconds,
        f"{name}_gb": gigabytes,
        f"{name}_mb_read": megabytes,
        f"{name}_statements": log.count("SQL status:"),
        f"{name}_profile": ", ".join(f"{model} {times[model]:.1f}" for model in slowest),
    }


def history_bytes(project):
    """The size on disk of the ledgers of outputs and scores, for each of their rows."""
    names = [f"ledger_judge_anchor__{name}" for name in ("outputs", "scores")]
    size = "select pg_total_relation_size('{}')"
    if project.engine == "duckdb":
        size = """select count(distinct block) * 262144 from (
            select unnest(additional_block_ids || [block_id]) as block
            from pragma_storage_info('{}'))"""
    total = sum(project.sql(size.format(name)).iat[0, 0] for name in names)
    return total / sum(project.sql(f"select count(*) from {name}").iat[0, 0] for name in names)


def load(project, shape):
    project.sql(f"create table outputs as {outputs_sql(shape, 0, DAYS)}")
    project.sql(f"create table scores as {scores_sql(shape, 0, DAYS)}")
    project.sql(f"insert into scores {rescores_sql(shape, SHA256[project.engine])}")
    project.sql("vacuum analyze")
    project.loaded = {"outputs", "scores"}


def measure(shape, server, options, references=True, package=ROOT):
    figures, theirs = {}, None
    with tempfile.TemporaryDirectory(prefix="judge_anchor_bench_") as folder:
        scan = "{{ env_var('BENCH_SCAN', 'all') }}"
        project = UserProject(folder, server, anchor_sets=shape.anchor_sets(), scan=scan)
        install(project, package)
        if options.memory_limit and not server:
            project.target["settings"] = {"memory_limit": options.memory_limit}
        load(project, shape)
        project.save()
        dbt(project, "parse")
        if references:
            start, before = time.perf_counter(), bytes_read()
            project.sql(FLOOR)
            figures["floor"] = time.perf_counter() - start
            figures["floor_mb_read"] = (bytes_read() - before) / 1e6
        if references and options.pandas and not server:
            script = [sys.executable, "-m", "benchmarks.scale_pandas"]
            _, figures["pandas_gb"], text = timed(
                [*script, project.target["path"], project.schema], ROOT
            )
            theirs = json.loads(text)
            figures["pandas"] = theirs.pop("seconds")
        figures |= timed_run(project, "first") | {"bytes": history_bytes(project)}
        if theirs:
            ours = project.mart("attribution").sort_values("period_start").iloc[-1]
            figures["pandas_gap"] = max(abs(ours[name] - theirs[name]) for name in theirs)
        for day, scan in enumerate(["all", "recent"], DAYS):
            project.sql(f"insert into outputs {outputs_sql(shape, day, day + 1)}")
            project.sql(f"insert into scores {scores_sql(shape, day, day + 1)}")
            os.environ["BENCH_SCAN"] = scan
            figures |= timed_run(project, scan)
        os.environ["BENCH_SCAN"] = "all"
        project.sql(f"drop schema {project.schema} cascade" if server else "select 1")
    return figures


def medians(shape, server, options, references=True, package=ROOT):
    """Each number's median, and the last measurement's profiles."""
    runs = [measure(shape, server, options, references, package) for _ in range(options.repeats)]
    return {
        name: last if isinstance(last, str) else statistics.median(run[name] for run in runs)
        for name, last in runs[-1].items()
    }


def report(engine, shape, figures, fixed):
    print(f"\n{engine}, {shape}")
    for run, name in {
        "first": "first run",
        "all": "next day",
        "recent": "next day, recent",
    }.items():
        data = figures[run] - fixed[run]
        ratio = f", {data / figures['floor']:.2f}x the floor" if "floor" in figures else ""
        print(
            f"  {name}: {figures[f'{run}_wall']:.1f} s, of which data {data:.2f} s{ratio}; "
            f"peak {figures[f'{run}_gb']:.1f} GB; {figures[f'{run}_statements']:.0f} statements"
        )
        if engine == "duckdb":
            print(f"    read: {figures[f'{run}_mb_read'] - fixed[f'{run}_mb_read']:.0f} MB")
        print(f"    slowest: {figures[f'{run}_profile']}")
    print(f"  history: {figures['bytes']:.0f} bytes a row")
    if "floor" in figures:
        print(f"  floor: {figures['floor']:.1f} s; {figures['floor_mb_read']:.0f} MB read here")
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
    parser.add_argument("--package-only", action="store_true", help="skip the floor")
    parser.add_argument("--pandas", action="store_true", help="also the pandas script")
    parser.add_argument("--continuous", action="store_true", help="scores that all differ")
    parser.add_argument("--cluster-size", type=int, default=0, help="outputs in a cluster")
    parser.add_argument("--widen", action="store_true", help="also 10x segments, rubrics and sets")
    parser.add_argument("--beside", metavar="COMMIT", help="also time that commit's package")
    options = parser.parse_args()
    kind = {"is_continuous": options.continuous, "cluster_size": options.cluster_size}
    shapes = [Shape(rows, **kind) for rows in options.rows]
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
            fixed = medians(Shape(FIXED_COST_ROWS, **kind), server, options, references=False)
            print(f"\n{engine}, fixed cost: {fixed['first_wall']:.1f} s")
            for shape in shapes:
                figures = medians(shape, server, options, references=not options.package_only)
                report(engine, shape, figures, fixed)
                if options.beside:
                    theirs = medians(shape, server, options, False, release(options.beside))
                    walls = [f"{theirs[f'{run}_wall']:.1f}" for run in ("first", "all", "recent")]
                    print(f"  {options.beside} took {', '.join(walls)} s")


if __name__ == "__main__":
    main()
