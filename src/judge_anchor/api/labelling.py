"""The function that asks people for labels."""

from typing import Any

from judge_anchor._render.sheets import LabelSheet, write_sheet
from judge_anchor.api.arguments import File, opened, path_of


def label(output: File, *, count: int | None = None, dir: File = ".", **dbt: Any) -> LabelSheet:
    """Writes the label queue, or its first `count` rows, as a sheet for people to fill in."""
    with opened(dir, **dbt) as project:
        return write_sheet(project, path_of(output), count)
