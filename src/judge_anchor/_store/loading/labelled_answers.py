"""A label counts only for the answer that its labeller read, and an id may since have another."""

import calendar
import hashlib
import math
import re

import duckdb

from judge_anchor._read.inputs import OUTPUTS, SHEET_KEY
from judge_anchor._read.sheet import Sheet
from judge_anchor._store import schema
from judge_anchor._store.editing import selection

# A sheet shows no more of an answer than this.
CHARACTERS = 32_000
CUT = " [cut to fit a cell]"
UNSEEN = re.compile(r"[\s\x00-\x1f\ufffd-\uffff]")
MONTHS = {calendar.month_abbr[number].lower(): number for number in range(1, 13)}
DATE = re.compile(rf"(\d{{1,4}}|{'|'.join(MONTHS)})([-/:.,t]*(\d|{'|'.join(MONTHS)}))+([ap]m)?")


def answer_mark(text: str) -> str:
    """What a sheet's key holds of the answer."""
    return hashlib.md5(UNSEEN.sub("", text[:CHARACTERS]).encode()).hexdigest()[:8]


def drop_outdated(db: duckdb.DuckDBPyConnection, sheet: Sheet) -> list[str]:
    """Removes the labels in `incoming` that were given to another answer than their id now has. The
    key's mark decides, or without one the sheet's text."""
    rows = db.execute(f"""
        with labels as (
            select rowid as row_id, output_id, substr(output_text, 1, {CHARACTERS + 100}) as shown,
                regexp_extract({SHEET_KEY}, '^k[0-9a-f]{{22}}x([0-9a-f]{{8}})', 1) as mark
            from incoming
            where mark <> '' or shown <> ''
        ),

        answers as (
            select output_id, substr(output_text, 1, {CHARACTERS + 100}) as answer
            from {schema.table(OUTPUTS)} semi join labels using (output_id)
            where output_text <> ''
            qualify load_id = max(load_id) over (partition by output_id)
        )

        select row_id, output_id, mark, shown, list(answer)
        from labels inner join answers using (output_id)
        group by all
    """).fetchall()
    outdated = {
        row_id: output_id
        for row_id, output_id, mark, shown, answers in rows
        if not any(mark == answer_mark(one) if mark else _shows(shown, one) for one in answers)
    }
    if not outdated:
        return []
    is_outdated = f"rowid in (select unnest({list(outdated)}))"
    left_over = selection.mark_left_over(db, "incoming", f"labels.{is_outdated}")
    db.execute(f"delete from incoming where {is_outdated}")
    rest = (
        f" They are unlike the other {left_over:,} of their release, which are thus no random "
        "sample, and count in no rate or shift."
    )
    return [
        f"Warning: {len(outdated):,} label(s) in {sheet.source} were left out, because they are of "
        f"other answers than their ids now have, such as {min(outdated.values())[:80]}."
        f"{rest if left_over else ''} Write a new sheet with judge-anchor label."
    ]


def _shows(cell: str, answer: str) -> bool:
    """Whether a cell may be this answer, after the sheet's escaping and a spreadsheet's changes."""
    shown = _plain(cell.rstrip().removesuffix(CUT))
    is_cut = cell.rstrip().endswith(CUT)
    # Saved in a Windows code page, or opened as one.
    lossy = answer.encode("cp1252", "replace").decode("cp1252")
    misread = answer.encode().decode("cp1252", "replace")
    for text in map(_plain, (answer, lossy, misread)):
        if text == shown or (is_cut and text.startswith(shown)):
            return True
    return _is_reformatted(shown, _plain(answer))


def _plain(text: str) -> str:
    return re.sub(r"\?+", "?", UNSEEN.sub("", text)).lstrip("'").casefold()


def _is_reformatted(shown: str, answer: str) -> bool:
    """A spreadsheet writes 007 as 7, a long number as 1.23457E+17, and 3-1 as 1-Mar."""
    try:
        numbers = [float(text.replace(",", ".")) for text in (shown, answer)]
    except ValueError:
        is_date = DATE.fullmatch(shown) and DATE.fullmatch(answer) and not shown.isdigit()
        return bool(is_date) and _date_parts(answer) <= _date_parts(shown)
    return math.isclose(*numbers, rel_tol=1e-5 if "e" in shown else 1e-14)


def _date_parts(text: str) -> set[int]:
    parts = re.findall(rf"\d{{1,4}}|{'|'.join(MONTHS)}", text)
    return {MONTHS.get(part) or int(part) % 100 for part in parts}
