"""The columns that say that the call for a score failed, so that the score only fills a gap."""

import re
from collections import Counter

import duckdb

from judge_anchor._read import verdicts
from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import ERROR, Field, words_of
from judge_anchor._read.judge_columns import JUDGE
from judge_anchor._read.layout import Mark, ScoreColumn
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import Question

FAILURE = r"(errors?|errored|exception|failed|failure|timeout|timed out)( (message|msg))?"
# After a judge's or a call's name it is sure. Alone, it may also describe a bad answer.
SURE_MARK = re.compile(rf"(is |has )?({JUDGE}|eval|evaluation|api|call|request) {FAILURE}")
LIKELY_MARK = re.compile(rf"(is |has )?(?!fail){FAILURE}|(\w+ )?status|(is )?skipped")
OWN_MARK_ENDINGS = ("error", "errormessage", "scoringfailed", "status")
NO_MARK = ("", "-", "0", "0.0", "false", "no", "ok", "nan", "null", "none", "n/a", "na", "[]", "{}")
GOOD_STATUS = r"ok|success(ful)?|succeeded|completed?|done|finished|scored|graded|valid|2\d\d"
FAILED_STATUS = (
    r"(\w+[ _-])?(error|errored|exception|time[ds]?[ _-]?out)|rate[ _-]?limit(ed)?|cancell?ed"
    rf"|skip(ped)?|aborted|crashed|[45]\d\d|({JUDGE}|api|parse)[ _-]fail(ed|ure)"
)
# A reason in these words is about the judge's call. One that only starts as an error does may be
# about the answer, as where generated code crashed.
SURE_REASON = (
    rf"^\W*((llm )?({JUDGE}|evaluation|api)\W+(\w+\W+)?(error|failed|failure|timed out|timeout)"
    r"|(failed|unable|could not|couldn.t) (to )?(parse|evaluate|grade|score|judge)"
    r"|(\w+\W+){0,3}(rate.?limit.?(error|exceeded|reached)|too many requests))"
)
LIKELY_REASON = (
    r"^\W*([\w.]*(error|exception)\b|traceback|(\w+ )?(timeout|timed out)|(http )?[45]\d\d\b"
    r"|(an? )?(\w+ ){1,2}(error|exception)(:| occurred|\W*$)"
    r"|(\w+ )?(fallback|default) (score|value))"
)
FEWEST_REPEATS = 3


def set_marks_aside(sheet: Sheet) -> None:
    """A column that marks failed calls is no rubric. A status goes by its values, so that one of
    pass and fail is left to be a verdict."""
    layout = sheet.layout
    for position in layout.unused():
        words = words_of(layout.header[position])
        values = {cell.lower() for cell in sheet.sample.cells([Field(position)])}
        if values & {"pass", "passed", "fail"}:
            continue
        is_named = SURE_MARK.fullmatch(words) or LIKELY_MARK.fullmatch(words)
        if is_named or (_is_status(values) and not any(map(str.isdigit, values))):
            layout.marks.append(Field(position))


def _is_status(values: set[str]) -> bool:
    good = {value for value in values if re.fullmatch(GOOD_STATUS, value)}
    failed = {value for value in values if re.fullmatch(FAILED_STATUS, value)}
    return bool(good and failed) and values <= good | failed | {""}


def has_failed(sheet: Sheet, mark: Mark) -> str:
    """As SQL. A failed assertion is the product's fail, and no failed call."""
    cell = f"lower(trim(coalesce({sheet.table.text(mark.field)}, '')))"
    if mark.pattern:
        return f"regexp_matches({cell}, {quote(mark.pattern)})"
    return f"({cell} not in {NO_MARK} and not contains({cell}, 'assert'))"


def is_unmarked(sheet: Sheet) -> str:
    """As SQL, whether no column says that the row's call failed."""
    marks = (_mark(sheet, field, False) for field in sheet.layout.marks)
    return " and ".join(f"not {has_failed(sheet, mark)}" for mark in marks) or "true"


def find_failures(db: duckdb.DuckDBPyConnection, sheet: Sheet) -> None:
    """Gives each score column the marks that leave its scores unscored."""
    layout = sheet.layout
    stated = layout.fields.pop(ERROR, [])
    aside, layout.marks = layout.marks, []
    own = [layout.beside(score.score, OWN_MARK_ENDINGS) for score in layout.scores]
    shared = [field for field in aside if [field] not in own]
    layout.marks = aside + stated
    for number, score in enumerate(layout.scores):
        marks = []
        others = [f for one in layout.scores for f in one.explanation if f not in score.explanation]
        for field in [one for one in stated or shared + own[number] if one not in others]:
            name, mark = layout.name([field]), _mark(sheet, field, bool(stated))
            count, is_placeholder = _marked(db, sheet, score, mark)
            if count and (stated or SURE_MARK.fullmatch(words_of(name)) or is_placeholder):
                marks.append(mark)
                sheet.notes.append(_note(sheet, name, count))
            elif count and mark.pattern and not sheet.is_measure(score):
                _ask(sheet, name, f"{name} says that {count:,} calls failed, which have scores")
        if not (stated or marks or sheet.is_measure(score)):
            marks = _failed_reasons(db, sheet, score)
        layout.scores[number] = score._replace(failure=marks)


def _mark(sheet: Sheet, field: Field, is_stated: bool) -> Mark:
    """A column that every row fills marks only the rows whose value reads as a failure."""
    values = {cell.lower() for cell in sheet.sample.cells([field])}
    is_status = words_of(sheet.layout.name([field])).endswith("status")
    has_good = any(re.fullmatch(GOOD_STATUS, value) for value in values - {"ok"})
    if is_status or has_good or _is_status(values):
        return Mark(field, f"^({FAILED_STATUS}{'|fail(ed|ure)' if is_stated else ''})$")
    pattern = f"{SURE_REASON}|{LIKELY_REASON}"
    is_plain = re.search(rf"\b{FAILURE}\b", words_of(sheet.layout.name([field])))
    return Mark(field, pattern if sheet.layout.is_reason(field) and not is_plain else None)


def _failed_reasons(db: duckdb.DuckDBPyConnection, sheet: Sheet, score: ScoreColumn) -> list[Mark]:
    """One reason that repeats on many cases, always with one score, and reads as an error."""
    layout, sample = sheet.layout, sheet.sample
    reasons = [*score.explanation, *layout.fields.get("explanation", [])]
    for field in reasons + [Field(n) for n in layout.unused()]:
        said = [
            (reason.lower(), value.lower())
            for reason, value in zip(sample.cells([field]), sample.cells(score.score), strict=True)
            if reason and value.lower() not in verdicts.NO_ANSWER
        ]
        distinct = {reason for reason, _ in said}
        for pattern in (SURE_REASON, LIKELY_REASON):
            matching = set(filter(re.compile(pattern).search, distinct))
            failed = [(reason, value) for reason, value in said if reason in matching]
            alike = Counter(re.sub(r"\d+", "0", reason)[:30] for reason, _ in failed)
            if max(alike.values(), default=0) < FEWEST_REPEATS or len({v for _, v in failed}) > 1:
                continue
            name, mark = layout.name([field]), Mark(field, pattern)
            count, _ = _marked(db, sheet, score, mark)
            if pattern is SURE_REASON:
                sheet.notes.append(_note(sheet, name, count))
                return [mark]
            if field in reasons:
                found = f"{count:,} rows have the score {failed[0][1]}, and in {name} a reason like"
                _ask(sheet, name, f"{found} {min(matching)[:60]!r}")
    return []


def _ask(sheet: Sheet, name: str, found: str) -> None:
    text = (
        f"{sheet.source}: {found}. Are they failed calls, to leave unscored? If their scores "
        f"count, give --column ignore={name} instead."
    )
    sheet.questions.append(Question(text, {"columns": {ERROR: [name]}}))


def _note(sheet: Sheet, name: str, count: int) -> str:
    return (
        f"In {sheet.source}, {name} marks {count:,} failed call(s), which are unscored. If their "
        f"scores count, add --column ignore={name}."
    )


def _marked(
    db: duckdb.DuckDBPyConnection, sheet: Sheet, column: ScoreColumn, mark: Mark
) -> tuple[int, bool]:
    """How many marked rows have a score, and whether that only fills the gap: it is always the
    same, and the mark is no measurement."""
    score, text = sheet.table.text(column.score[0]), sheet.table.text(mark.field)
    [(count, is_placeholder)] = db.execute(f"""
        select
            count(*),
            count(distinct {score}) = 1 and bool_and(
                coalesce(try_cast({text} as double), 1) = 1 or {text} similar to '[45][0-9][0-9]'
            )
        from {sheet.table.source}
        where {has_failed(sheet, mark)} and lower(trim({score})) not in {verdicts.NO_ANSWER}
    """).fetchall()
    return count, is_placeholder
