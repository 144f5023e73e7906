"""Files into the store: all of a run's, or none if one cannot be read."""

import copy
import datetime as dt
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from judge_anchor._read import accounts, opening, pass_marks, samples, score_columns
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.inputs import (
    INPUTS,
    LABELS,
    OUTPUTS,
    PREFERENCES,
    RESULTS,
    SCORES,
    Input,
)
from judge_anchor._read.layout import Memory, listed
from judge_anchor._read.sheet import Sheet
from judge_anchor._store import schema
from judge_anchor._store.editing import corrections
from judge_anchor._store.loading import (
    attributes,
    cases,
    label_words,
    orphans,
    preferences,
    releases,
    rubric_questions,
    rubrics,
)
from judge_anchor._store.loading.appending import Appender
from judge_anchor._store.loading.sheets import check_names, open_all, settled
from judge_anchor.errors import BadInput, Question, Unsettled, merged

Say = Callable[[str], None]
TEXT_NAME = re.compile(r"(?i)text|input|output|question|answer|prompt|reply|message|content|body")


@dataclass
class Loaded:
    """`notes` are what was assumed, and belong with the answer. `lacks_text` means that columns
    which look like the outputs' text were not read. `releases` are those whose answers came, in
    order, and `rubrics` has what tools said of any, by name. A dry run has the `columns`."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lacks_text: bool = False
    releases: list[str] = field(default_factory=list)
    rubrics: dict[str, dict[str, Any]] = field(default_factory=dict)
    columns: list[accounts.Account] = field(default_factory=list)


def load(
    db: duckdb.DuckDBPyConnection, delivery: Delivery, say: Say, memory: Memory | None = None
) -> Loaded:
    """Call it within a transaction, which it commits before it begins its own. Where the files
    leave something open, it tries the likely answers, so as to stop once with every question."""
    memory = memory or Memory()
    before = copy.deepcopy(memory)
    db.commit()
    db.begin()
    try:
        return _load(db, delivery, say, memory)
    except Unsettled as first:
        stop = first
    while stop.arguments:
        db.rollback()
        db.begin()
        try:
            answered = delivery.answered(stop.arguments)
            loaded = _load(db, answered, lambda message: None, copy.deepcopy(before))
        except Unsettled as later:
            answers = [question.answer for question in stop.questions]
            is_new = any(question.answer not in answers for question in later.questions)
            more = later.questions if is_new else [Question(later.findings)]
            stop = Unsettled(*stop.questions, *more)
        except BadInput as error:
            stop = Unsettled(*stop.questions, Question(error.message))
        else:
            raise Unsettled(*stop.questions, reading=loaded.columns)
    raise stop


def _load(db: duckdb.DuckDBPyConnection, delivery: Delivery, say: Say, memory: Memory) -> Loaded:
    memory.entries = [*memory.entries, *rubrics.stated(delivery)]
    attributes.add_columns(db, memory.attributes)
    appender = Appender(db, delivery, memory)
    load_id, loaded = appender.load_id, Loaded()
    memory.stored_rubrics = schema.rubrics(db)
    with tempfile.TemporaryDirectory() as scratch:
        opened = open_all(db, delivery, memory, Path(scratch))
        sheets = settled(opened, delivery, memory)
        check_names(opened, delivery)
        verdicts = [*delivery.files.get(PREFERENCES.name, [])]
        verdicts += [sheet.source for sheet in opened if sheet.kind is PREFERENCES]
        for sheet in sheets:
            with opening.naming(sheet.source, delivery.encoding, sheet.copy):
                memory.stored_rubrics = schema.rubrics(db)
                score_columns.name_rubrics(sheet, memory, delivery.replace)
                counts = appender.append(sheet) if sheet.table.header else {sheet.kind: 0}
                _report(db, sheet, counts, say, loaded, delivery)
        for note in [*appender.dropped, *preferences.load(db, verdicts, delivery, Path(scratch))]:
            say(note)
        if delivery.is_dry_run:
            loaded.columns = [one for sheet in sheets for one in accounts.of_sheet(db, sheet)]
            loaded.columns += preferences.accounts(db, verdicts, delivery, Path(scratch))
    loaded.releases = _in_order_of_loading(appender.releases, sheets)
    if loaded.releases and load_id > 1:
        orphans.adopt(db, load_id)
    orphans.respell_ids(db, load_id)
    for kind in INPUTS.values():
        if kind in appender.kinds or delivery.files.get(kind.name):
            for note in corrections.apply(db, kind, load_id, delivery.replace):
                say(note)
    if any(sheet.kind is RESULTS for sheet in sheets):
        loaded.notes += cases.pair_by_text(db)
    if OUTPUTS in appender.kinds:
        cases.promote_hints(db)
    if len(appender.dated_releases) > 1 and not delivery.is_compared:
        loaded.notes.append(
            "These releases have no times, and were put in this order: "
            f"{listed(appender.dated_releases)}. For another order, load them one at a time."
        )
    questions = [_which_base(db, delivery, loaded)] if delivery.lacks_base else []
    entries = [*memory.entries, *({"name": name, **own} for name, own in loaded.rubrics.items())]
    if SCORES in appender.kinds:
        questions += rubric_questions.ask(db, entries)
        questions += pass_marks.ask(opened, entries)
        loaded.notes += rubric_questions.unreadable(db, entries, load_id)
    if LABELS in appender.kinds:
        questions += label_words.ask(db, entries, load_id)
    if questions:
        raise Unsettled(*questions)
    loaded.notes = list(dict.fromkeys(loaded.notes))
    loaded.warnings = orphans.strays(db, load_id)
    loaded.warnings += attributes.fill(db, memory.attributes, load_id)
    return loaded


def _which_base(db: duckdb.DuckDBPyConnection, delivery: Delivery, loaded: Loaded) -> Question:
    names = (
        [str(source) for source in delivery.sides] or loaded.releases or preferences.releases(db)
    )
    if len(names) < 2 or not all(isinstance(source, Path) for source in delivery.sides):
        raise BadInput("Which is the base? Name its file or release with --against.")
    base = min(names, key=releases.side_of)
    return Question(f"Is {base} the base? There are {listed(names)}.", {"against": base})


def _in_order_of_loading(by_sheet: list[dict[str, dt.datetime]], sheets: list[Sheet]) -> list[str]:
    """As the files were given. Files in alphabetical order may come from a glob, which says nothing
    of their order, so there the times decide, unless the last is named as a candidate."""
    times = {name: time for found in by_sheet for name, time in found.items()}
    paths = [sheet.source for sheet in sheets if sheet.kind in (OUTPUTS, RESULTS)]
    names = [str(path) for path in paths if isinstance(path, Path)]
    is_glob = names and names == sorted(names) and releases.side_of(Path(names[-1]).name) < 1
    return sorted(times, key=times.__getitem__) if is_glob else list(times)


def _likely_texts(db: duckdb.DuckDBPyConnection, sheet: Sheet, positions: list[int]) -> list[str]:
    sample = sheet.sample or samples.take(db, sheet.table, None, is_hurried=True)
    return [
        name.strip()
        for n, name in enumerate(sheet.layout.header)
        if n in positions
        and (
            sample.contents(n).is_prose
            or (TEXT_NAME.search(name) and not sample.contents(n).numbers)
        )
    ]


def _report(
    db: duckdb.DuckDBPyConnection,
    sheet: Sheet,
    counts: dict[Input, int],
    say: Say,
    loaded: Loaded,
    delivery: Delivery,
) -> None:
    layout = sheet.layout
    positions = [n for n in layout.unused() if n not in layout.parents and not sheet.is_known_shape]
    unused = [layout.header[n] for n in positions]
    read = " and ".join(f"{n:,} {kind.name.replace('_', ' ')}" for kind, n in counts.items())
    ignored = f" Columns not used: {', '.join(unused)[:200]}." if unused else ""
    say(f"Read {read} from {sheet.source}.{ignored}")
    if layout.assumed and not sheet.is_known_shape:
        pairs = ", ".join(f"{theirs} as {ours}" for ours, theirs in layout.assumed.items())
        loaded.notes.append(f"Read {pairs}. --column NAME=YOURS says otherwise.")
    if layout.setup:
        loaded.notes.append(f"Read as part of the judge: {listed(sorted(layout.setup))}.")
    loaded.notes += sheet.notes
    loaded.rubrics = merged(loaded.rubrics, sheet.rubrics)
    is_textless = (
        "replay_of" not in layout.fields
        and counts.get(OUTPUTS)
        and not {"input_text", "output_text"} <= layout.fields.keys()
    )
    if (
        is_textless
        and unused
        and not delivery.is_compared
        and (likely := _likely_texts(db, sheet, positions))
    ):
        loaded.lacks_text = True
        missing = [name for name in ("input_text", "output_text") if name not in layout.fields]
        options = " ".join(f"--column {name}=<your column>" for name in missing)
        loaded.notes.append(
            f"The anchors have no {' or '.join(missing)}, which a judge needs to score them "
            f"again. These columns look like text: {listed(likely)}. Give the files again with "
            f"{options}, and the anchors are frozen anew with it."
        )
