"""The report: one HTML file that shows the marts, and needs nothing else to be read."""

from pathlib import Path

from judge_anchor.errors import BadInput
from judge_anchor.project import Project
from judge_anchor.report.marts import Marts, Selection
from judge_anchor.report.page import render_page

__all__ = ["Selection", "write_report"]


def write_report(
    project: Project, path: Path, include_text: bool = False, selection: Selection | None = None
) -> None:
    """Writes the report of a project whose marts are built. It runs no model."""
    settings = project.settings()
    with project.warehouse() as warehouse:
        page = render_page(Marts(warehouse, selection or Selection(), include_text), settings)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Name another --output.") from error
