"""What `run` and `demo` share: build, then show the answer."""

import json

import click

from judge_anchor import answer
from judge_anchor.errors import TRIPPED
from judge_anchor.files.building import built
from judge_anchor.files.config import Config
from judge_anchor.files.folder import Folder
from judge_anchor.files.loading import Delivery
from judge_anchor.files.notes import notes
from judge_anchor.report import write_report


def say(message: str) -> None:
    click.echo(answer.printable(message), err=True)


def run_and_show(
    folder: Folder, delivery: Delivery, config: Config | None, as_json: bool = False
) -> None:
    with built(folder, delivery, config, say) as project:
        alpha = project.settings()["alpha"]
        with project.warehouse() as warehouse:
            sets = warehouse.mart("anchor_sets", "order by anchor_set")
            rows = warehouse.mart("attribution", answer.ORDER)
            findings = [] if as_json else answer.attribution_blocks(warehouse, rows, alpha)
            findings += answer.set_blocks(sets, rows) + answer.alarm_blocks(warehouse)
            findings += [answer.problem_block(warehouse), *notes(warehouse, folder, sets, rows)]
        write_report(project, folder.report)
    findings.insert(-1, f"Report: {folder.report}")
    if as_json:
        click.echo(json.dumps(rows, default=str, indent=2))
    click.echo(answer.printable("\n" + "\n\n".join(findings)), err=as_json)
    if any(row["status"] == "tampered" for row in sets):
        raise click.exceptions.Exit(TRIPPED)
