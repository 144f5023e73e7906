"""The label queue as one page that needs no server. It knows an output only by its key."""

import base64
import hashlib
from importlib import resources
from pathlib import Path

import jinja2
from markupsafe import Markup

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.label_scales import Scale
from judge_anchor._read.inputs import SHEET_KEY, TEXTS
from judge_anchor.errors import BadInput

SUFFIX = ".html"
CHARACTERS = 200_000
MOST_BYTES = 100_000_000
CUT = "\n[The rest is cut.]"


def saved_name(page: Path) -> str:
    """What the browser calls the file of labels."""
    return f"{page.stem}.csv"


def render(tasks: list[list[Row]], scales: dict[str, Scale], file_name: str) -> bytes:
    rows = [row for task in tasks for row in task]
    if rows and not any(row["output_text"] for row in rows):
        raise BadInput(
            "No queued output has an output_text, so a page would have nothing to show. Add that "
            "column to your outputs, or write a .csv, which has their ids."
        )
    script = _asset("page.js")
    keys = " ".join(row[SHEET_KEY] for row in rows)
    data = {
        "id": hashlib.sha256(keys.encode()).hexdigest()[:16],
        "file": file_name,
        "scales": {
            name: scale._asdict() | {"choices": [choice._asdict() for choice in scale.choices]}
            for name, scale in scales.items()
        },
        "tasks": [[_shown(row) for row in task] for task in tasks],
    }
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"sort_keys": True, "ensure_ascii": False}
    page = environment.from_string(_asset("page.html.jinja")).render(
        data=data,
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    if len(content := page.encode()) > MOST_BYTES:
        raise BadInput(
            f"The page would take {len(content) / 1e6:,.0f} MB, and the limit is "
            f"{MOST_BYTES / 1e6:,.0f}. Ask for fewer outputs with --count."
        )
    return content


def _shown(row: Row) -> dict[str, str]:
    texts = {name: row[name] or "" for name in TEXTS}
    texts = {n: t[:CHARACTERS] + CUT if len(t) > CHARACTERS else t for n, t in texts.items()}
    return {"key": row[SHEET_KEY], "rubric": row["rubric"], **texts}


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
