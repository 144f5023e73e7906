"""Times judge-anchor run on made-up CSV files: a first run, and the same files again."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.scale import timed

SECONDS = 181 * 86_400


def write_files(folder, count):
    """Six months of outputs in 20 segments, with 300 characters of text and one score each."""
    tickets = f"""(
        select
            n,
            md5(n::text) as output_id,
            timestamp '2026-01-01' + to_seconds(n * {SECONDS} // {count}) as created_at
        from range({count}) as numbers (n)
    )"""
    with duckdb.connect(config={"memory_limit": "300MB"}) as db:
        db.sql(f"""
            select
                output_id,
                created_at,
                'segment ' || hash(n) % 20 as segment,
                'Ticket, "' || repeat(output_id, 3) as input_text,
                'Reply' || chr(10) || repeat(output_id, 6) as output_text
            from {tickets}
        """).write_csv(str(folder / "outputs.csv"))
        db.sql(f"""
            select
                output_id,
                created_at + interval 5 minute as scored_at,
                if(hash(output_id) % 10 < 7, 'pass', 'fail') as score,
                'v1' as judge_version
            from {tickets}
        """).write_csv(str(folder / "scores.csv"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    count = parser.parse_args().rows
    command = [sys.executable, "-m", "judge_anchor", "run", "--json"]
    command += ["--outputs", "outputs.csv", "--scores", "scores.csv"]
    with tempfile.TemporaryDirectory(prefix="judge_anchor_bench_") as name:
        folder = Path(name)
        write_files(folder, count)
        megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        print(f"{count:,} outputs and as many scores, {megabytes:,.0f} MB of CSV")
        print(f"{'run':8}{'seconds':>9}{'peak GB':>9}")
        for label in ("first", "again"):
            seconds, gigabytes, printed = timed(command, folder)
            rows = json.loads(printed)
            counted = rows[0]["baseline_count"] + sum(row["scored_count"] for row in rows)
            if counted != count:
                sys.exit(f"The answer counts {counted:,} scores, not {count:,}.")
            print(f"{label:8}{seconds:9.1f}{gigabytes:9.2f}", flush=True)


if __name__ == "__main__":
    main()
