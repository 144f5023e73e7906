"""Runs that meet on Postgres at a chosen table, whatever the machine's speed."""

import contextlib
import subprocess
import sys
import time

DBT = [sys.executable, "-m", "dbt.cli.main", "--no-send-anonymous-usage-stats", "-q", "run"]


@contextlib.contextmanager
def held_runs(project, hold, *args, count=2):
    """Starts runs, and yields them once all wait for the statement `hold`. Then lets them end."""
    project.save()
    with project.connection() as holder:
        holder.execute(f"begin; {hold}")
        runs = [
            subprocess.Popen([*DBT, *args, f"--target-path=t{n}"], cwd=project.dir)
            for n in range(count)
        ]
        try:
            while len(project.sql("select 1 from pg_locks where not granted")) < count:
                assert all(run.poll() is None for run in runs)
                time.sleep(0.2)
            yield runs
        finally:
            holder.execute("rollback")
            for run in runs:
                run.wait()


def run_twice_at_once(project, hold, *args):
    with held_runs(project, hold, *args) as runs:
        pass
    assert [run.returncode for run in runs] == [0, 0]
