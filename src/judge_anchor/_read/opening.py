"""Opens a file as the tables that it holds."""

import contextlib
import dataclasses
import gzip
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import duckdb

from judge_anchor._read import directions, failures, judge_columns, score_columns, survey, tools
from judge_anchor._read.delivery import Delivery, Source
from judge_anchor._read.formats import documents, queries
from judge_anchor._read.formats.delimited import TOO_LONG
from judge_anchor._read.inputs import (
    LABELS,
    OUTPUTS,
    PREFERENCES,
    RESULTS,
    SCORES,
    Input,
    find_fields,
)
from judge_anchor._read.layout import Memory, lay_out, renamed
from judge_anchor._read.pairwise import holds_verdicts
from judge_anchor._read.sheet import Sheet
from judge_anchor._read.tools import langfuse, promptfoo, ragas
from judge_anchor._read.tools.records import ToolRun
from judge_anchor.errors import BadInput, Question, Unsettled


def open_sheets(
    db: duckdb.DuckDBPyConnection,
    source: Source,
    kind: Input,
    delivery: Delivery,
    memory: Memory,
    copy: Path,
) -> Iterator[Sheet]:
    """A file of results may turn out to hold pairwise verdicts, and Langfuse's scores labels."""

    def header_fit(line: list[str]) -> int:
        layout = lay_out(kind, line, delivery, memory)
        return len(layout.fields) + bool(layout.scores) + 3 * holds_verdicts(line)

    def sheet(kind: Input, table: queries.Table, is_known_shape: bool = False) -> Sheet:
        layout = lay_out(kind, table.header, delivery, memory)
        return Sheet(source, copy, kind, table, layout, None, is_known_shape, list(table.notes))

    found: ToolRun | documents.Row | None = None
    if isinstance(source, Path) and kind is RESULTS:
        found = tools.read(source, delivery.encoding, delivery.tool)
    elif isinstance(source, Path):
        found = documents.read_document(source, delivery.encoding)
    if isinstance(found, ToolRun):
        yield _of_run(db, source, found, memory, copy)
        return
    if found and (rows := _rows(found, kind)):
        table = queries.table_of(db, rows, copy)
    else:
        table = queries.open_table(db, source, delivery.encoding, copy, header_fit)

    if not table.header and kind is RESULTS:
        raise BadInput("It is empty. Write or copy it again.")
    if not table.header:
        yield sheet(kind, table)
    elif kind is not OUTPUTS and langfuse.holds_scores(table):
        for part in (kind, LABELS) if kind is RESULTS else (kind,):
            yield sheet(part, langfuse.scores(db, table, part, delivery), True)
    elif kind in (OUTPUTS, RESULTS) and langfuse.holds_outputs(table):
        yield sheet(OUTPUTS, langfuse.outputs(db, table, delivery), True)
    elif kind is RESULTS and holds_verdicts(table.header):
        yield sheet(PREFERENCES, table)
    else:
        promptfoo.refuse_table(table.header)
        table = ragas.floored(table, delivery.tool == "ragas")
        table = dataclasses.replace(table, header=renamed(table.header, delivery, memory))
        plain = sheet(kind, table)
        if kind in (SCORES, RESULTS):
            survey.survey(
                db,
                plain,
                lambda own, unfit: lay_out(kind, own.header, delivery, memory, unfit, own.parents),
            )
            failures.set_marks_aside(plain)
            directions.set_aside(plain)
        if kind is not OUTPUTS:
            score_columns.find_scores(plain, memory, delivery.tool == "ragas", delivery.is_compared)
        if kind in (SCORES, RESULTS):
            failures.find_failures(db, plain)
            directions.assign(plain)
        yield plain


def is_replay_sheet(source: Source, encoding: str) -> bool:
    with duckdb.connect() as db, tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "plain")
        with naming(source, encoding, copy):
            table = queries.open_table(db, source, encoding, copy, lambda line: "replay_of" in line)
    return bool(find_fields(table.header, "replay_of"))


def _rows(document: documents.Row, kind: Input) -> list[documents.Row]:
    if rows := documents.rows_of(document, judge_columns.describes_run):
        return rows
    if kind is RESULTS and any(isinstance(value, dict | list) for value in document.values()):
        raise BadInput(
            "It is one JSON document from an unknown tool, with the keys "
            f"{', '.join(document)[:200]}. {tools.OTHER_TOOLS}"
        )
    return [document]


def _of_run(
    db: duckdb.DuckDBPyConnection, source: Source, run: ToolRun, memory: Memory, copy: Path
) -> Sheet:
    if not run.records:
        raise BadInput(f"It is a run of {run.tool} with no scores.")
    table = queries.table_of(db, run.records, copy)
    layout = lay_out(RESULTS, table.header, Delivery({}), Memory(attributes=memory.attributes))
    if labels := find_fields(table.header, "human_label"):
        layout.fields |= {"human_label": labels, "labeller": find_fields(table.header, "labeller")}
    return Sheet(source, copy, RESULTS, table, layout, run, True, run.notes, dict(run.rubrics))


def _likely_encoding(path: Path) -> str:
    """Only to offer it. Western text in UTF-16 has a zero in every other byte."""
    with queries.open_file(path, "rb") as file:
        start = file.read(4)
    if start[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return "utf-16"
    return {0: "utf-16-be", 1: "utf-16-le"}.get(start.find(0), "cp1252")


@contextlib.contextmanager
def naming(source: Source, encoding: str, copy: Path) -> Iterator[None]:
    """Turns whatever goes wrong with a file into a refusal that names it."""
    try:
        yield
    except UnicodeError:
        text = (
            f"{source} is not {encoding.removesuffix('-sig').upper()} text. Name its encoding, as "
            "in --encoding cp1252 (Excel's CSV in Western Europe and the Americas) or --encoding "
            "utf-16, or save it as UTF-8."
        )
        is_unstated = isinstance(source, Path) and encoding == "utf-8-sig"
        answer = {"encoding": _likely_encoding(Path(str(source)))} if is_unstated else {}
        raise Unsettled(Question(text, answer)) from None
    except Unsettled as stop:
        named = (one._replace(text=f"{source}: {one.text}") for one in stop.questions)
        raise Unsettled(*named) from None
    except BadInput as error:
        raise BadInput(f"{source}: {error.message}") from None
    except (duckdb.InvalidInputException, gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = str(error).splitlines()[0].removeprefix("Invalid Input Error: ")
        cause = cause.replace(str(copy), Path(str(source)).name)
        if "maximum_object_size" in cause:
            cause = f"A row {TOO_LONG}."
        elif isinstance(error, EOFError) or "Malformed JSON" in cause or "magic bytes" in cause:
            cause = f"It is cut off or damaged. {cause}"
        raise BadInput(f"{source} cannot be read. {cause}") from None
    except PermissionError:
        raise BadInput(f"{source} cannot be read: permission denied.") from None
