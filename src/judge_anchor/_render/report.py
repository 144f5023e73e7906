"""The report: one HTML file that needs nothing else, or its gist as Markdown."""

from pathlib import Path

from judge_anchor._findings.answer import Answer
from judge_anchor._findings.comparison import Compared
from judge_anchor._findings.ranking import Evidence
from judge_anchor._findings.reading import Reader
from judge_anchor.errors import BadInput

DEFAULT_FILES = {"html": "report.html", "markdown": "report.md"}


def render_report(reader: Reader, format: str, include_text: bool) -> str:
    if format not in DEFAULT_FILES:
        raise BadInput(f"format is {format!r}. Give {' or '.join(DEFAULT_FILES)}.")
    # These are imported late, so that a command that draws no page starts without them.
    if format == "markdown":
        from judge_anchor._render.gist import render_gist

        return render_gist(reader)
    from judge_anchor._render.page.layout import render_page

    return render_page(reader, include_text)


def write_answer(path: Path, reader: Reader, answer: Answer) -> None:
    from judge_anchor._render.page.layout import render_page

    write_report(path, render_page(reader, notes=answer.notes, overview=answer.overview))


def write_comparison(path: Path, compared: Compared, evidence: Evidence) -> None:
    from judge_anchor._render.page.layout import render_comparison_page

    write_report(path, render_comparison_page(compared, evidence))


def write_report(path: Path, report: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(report, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Name another file.") from error
