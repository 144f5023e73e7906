"""The label queue and the replay queue, as sheets to fill in."""

import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.advice import Advice
from judge_anchor._findings.label_queue import Queue, with_texts
from judge_anchor._findings.label_scales import scale_of
from judge_anchor._findings.reading import Reader
from judge_anchor._read.inputs import SHEET_KEY, TEXTS
from judge_anchor._render import label_page, terminal
from judge_anchor._store.loading.labelled_answers import CUT
from judge_anchor._wording import answering, paragraph, printable
from judge_anchor.errors import BadInput

COLUMNS = ["output_id", "rubric", *TEXTS, "score", "scale", "labeller", SHEET_KEY]
# Excel holds 32,767 UTF-16 units in a cell, and spills the rest of a CSV field into other rows.
CELL_UNITS = 32_000
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
NUMBER = re.compile(r"-\d+(\.\d+)?")


@dataclass
class LabelSheet:
    """`notes` say what was left out or moved, and `text` is what the command prints."""

    path: Path
    row_count: int
    notes: list[str]
    text: str


def check_request(output: Path, count: int | None) -> None:
    if count is not None and count < 1:
        raise BadInput(f"--count is {count}. Give 1 or more, or leave it out for the whole queue.")
    if output.suffix.lower() not in (*WRITERS, label_page.SUFFIX):
        raise BadInput(f"{output} must end in {', '.join(WRITERS)} or {label_page.SUFFIX}.")


def write_sheet(
    reader: Reader, queue: Queue, output: Path, count: int | None, compared: Sequence[str] = ()
) -> LabelSheet:
    """The first `count` rows of the queue, or all. Neither form shows the judge's verdict. Without
    a folder, `compared` are the arguments that compare the files."""
    is_page = output.suffix.lower() == label_page.SUFFIX
    characters = label_page.CHARACTERS if is_page else CELL_UNITS
    tasks, notes = with_texts(reader, queue, count, characters + 1)
    rows = list(itertools.chain(*tasks))
    scales = {
        name: scale_of(reader.settings["rubrics"], name) for name in {r["rubric"] for r in rows}
    }
    if is_page:
        content = label_page.render(tasks, scales, label_page.saved_name(output))
    else:
        filled = (row | {"scale": scales[row["rubric"]].text} for row in rows)
        cells = [[_fitted(row.get(column) or "") for column in COLUMNS] for row in filled]
        content = WRITERS[output.suffix.lower()]([COLUMNS, *cells])
    notes += _save(output, content)
    lines = [f"Wrote {len(rows):,} outputs to {output}.", *map(paragraph, notes)]
    saved = Path(label_page.saved_name(output)) if is_page else None
    lines += terminal.steps([reader.advice.for_labels(output, saved, compared)] if rows else [])
    return LabelSheet(output, len(rows), notes, printable("\n".join(lines)))


def write_replay_sheet(output: Path, rows: list[Row], advice: Advice) -> str:
    """Gives what to say. There is a row for each anchor and rubric. JSON Lines is exact."""
    if (kind := output.suffix.lower()) not in (*WRITERS, ".jsonl"):
        raise BadInput(f"{output} must end in {', '.join(WRITERS)} or .jsonl.")
    rubrics = sorted({row["rubric"] for row in rows})
    known = ["input_text", *(c for c in ("judge_context", "release") if any(r[c] for r in rows))]
    blank = dict.fromkeys(["output_text", *(rubrics if rubrics[1:] else ["score"])])
    inputs = {
        r["output_id"]: {"replay_of": r["output_id"]} | {c: r[c] for c in known} for r in rows
    }
    filled = [row | blank for row in inputs.values()]
    if kind == ".jsonl":
        content = "".join(f"{json.dumps(row)}\n" for row in filled).encode()
    else:
        fit = _fitted if kind == ".xlsx" else str
        cells = [[fit(value or "") for value in row.values()] for row in filled]
        content = WRITERS[kind]([["replay_of", *known, *blank], *cells])
    whose = answering(row["release"] for row in rows)
    lines = [f"Wrote {len(filled):,} inputs to {output}.{whose}", *_save(output, content)]
    return printable("\n".join(lines + terminal.steps([advice.for_replay(output)] if rows else [])))


def _save(output: Path, content: bytes) -> list[str]:
    try:
        notes = _set_aside(output, content)
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content)
    except OSError as error:
        raise BadInput(f"{output} cannot be written: {error.strerror}.") from None
    return notes


def _fitted(text: str) -> str:
    units = CONTROLS.sub("\ufffd", text).encode("utf-16-le")
    kept = units[: 2 * CELL_UNITS].decode("utf-16-le", errors="ignore")
    return kept + CUT if len(units) > 2 * CELL_UNITS else kept


def _delimited(rows: list[list[str]], separator: str = ",") -> bytes:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(
        ["'" + cell if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _workbook(rows: list[list[str]]) -> bytes:
    import openpyxl
    from openpyxl.styles import Alignment

    book = openpyxl.Workbook()
    sheet: Any = book.active
    sheet.title, sheet.freeze_panes = "labels", "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(rows, 1):
        for place, value in enumerate(row, 1):
            if value:
                cell = sheet.cell(number, place, value)
                cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
    for heading in sheet[1]:
        sheet.column_dimensions[heading.column_letter].width = 60 if heading.value in TEXTS else 18
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


WRITERS: dict[str, Callable[[list[list[str]]], bytes]] = {
    ".csv": _delimited,
    ".tsv": lambda rows: _delimited(rows, "\t"),
    ".xlsx": _workbook,
}


def _set_aside(output: Path, content: bytes) -> list[str]:
    """The file that is there may hold answers that nobody has given back yet."""
    if not output.is_file() or output.read_bytes() in (content, b""):
        return []
    places = (output.with_name(f"{output.name}.{number}.bak") for number in itertools.count(1))
    kept = output.rename(next(place for place in places if not place.exists()))
    return [f"The earlier {output.name} is kept as {kept.name}."]
