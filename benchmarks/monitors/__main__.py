"""python -m benchmarks.monitors [--scale 0.1] [TABLE ...]"""

import functools
import tempfile
import time

import click
from harness.data import SHARED

from benchmarks.monitors import measures
from benchmarks.monitors.build import new_project

TABLES = {
    "false_alarms": measures.false_alarms,
    "attribution": measures.attribution,
    "one_baseline_pass": measures.one_baseline_pass,
    "delays": measures.delays,
    "warnings": measures.warnings,
    "real_judges": functools.partial(measures.real_judges, data=SHARED / "data"),
}


@click.command()
@click.option("--scale", default=1.0, help="The share of each table's streams to run.")
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)))
def main(scale, names):
    """Print the monitors' error rates, delays and costs on seeded streams."""
    for name in names or TABLES:
        if name == "real_judges" and not (SHARED / "data").is_dir():
            click.echo(f"{name}: skipped. Set JUDGE_ANCHOR_SHARED to the folder that has data/.")
            continue
        with tempfile.TemporaryDirectory() as folder:
            table = TABLES[name](new_project(folder), scale)
        click.echo(f"{name} ({time.process_time():.0f} CPU seconds so far)\n{table.to_string()}\n")


main()
