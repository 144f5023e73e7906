"""Respells the scores of the table `incoming` that are not plain numbers or words."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import duckdb

from judge_anchor._read import numbers, verdicts
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import folded
from judge_anchor._read.layout import Memory
from judge_anchor._read.numbers import Spelt
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import Question, Unsettled

NO_UNIT = "units"
RUBRIC = "coalesce(rubric, 'overall')"
IS_ODD = r"(try_cast(score as double) is null and regexp_matches(score, '\p{Nd}'))"
EITHER = rf"regexp_full_match(score, '[-+]?{numbers.EITHER.pattern}')"
HAS_REASON = f"regexp_matches(lower(score), '{verdicts.WITH_REASON}')"
# The common case, which SQL settles for a file of any size.
DECIMAL_COMMA = rf"(regexp_full_match(score, '[-+]?\d*,\d+([eE][-+]?\d+)?') and not {EITHER})"


def respell(
    db: duckdb.DuckDBPyConnection, sheet: Sheet, delivery: Delivery, memory: Memory
) -> None:
    """1,234 goes by the marks of the rubric's other numbers, or else of the file's. Where none has
    any, it is 1.234 for a score, and for a measure it is asked about."""
    found = db.execute(f"""
        select
            {RUBRIC},
            bool_or(contains(score, ',') and {DECIMAL_COMMA}),
            bool_or(contains(score, '.') and not {IS_ODD} and not {EITHER}),
            bool_or(contains(score, '.') and {EITHER}),
            bool_or({IS_ODD} and not {DECIMAL_COMMA}),
            bool_or({HAS_REASON})
        from (select distinct rubric, score from incoming) group by 1 order by 1
    """).fetchall()
    marks: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, dict[str, Spelt]] = {}
    for rubric, has_comma, has_point, has_either, has_odd, _ in found:
        marks[rubric] = {mark for mark, has in ((",", has_comma), (".", has_point)) if has}
        is_large = _is_large(_entry(sheet, memory, rubric))
        if has_odd or (has_either and is_large and not has_point):
            spellings[rubric] = _spellings(db, rubric, is_large)
            marks[rubric] |= {m for one in spellings[rubric].values() if (m := one.decimal_mark)}
    changes = []
    for rubric, spelt in spellings.items():
        entry = _entry(sheet, memory, rubric)
        mark = None
        if _is_large(entry) and (unclear := [t for t, one in spelt.items() if one.is_unclear]):
            shown = marks[rubric] or set().union(*marks.values())
            mark = _decimal_mark(sheet, delivery, rubric, unclear, shown)
        unit = entry.get("unit") and _unit(sheet, memory, rubric, entry["unit"], spelt.values())
        for text, one in spelt.items():
            value = one.amount(mark, unit) if unit else one.score(mark, entry.get("max"))
            if value is not None and (plain := _plain(value)) != text:
                changes.append({"name": rubric, "text": text, "plain": plain})
    if any(has_comma for _, has_comma, *_ in found):
        db.execute(f"update incoming set score = replace(score, ',', '.') where {DECIMAL_COMMA}")
    if (
        any(has_reason for *_, has_reason in found)
        and "explanation" in db.table("incoming").columns
    ):
        db.execute(f"""
            update incoming set
                score = regexp_extract(lower(score), '{verdicts.WITH_REASON}', 1),
                explanation = coalesce(explanation, score)
            where {HAS_REASON}
        """)
    if changes:
        path = sheet.copy.with_name(f"{sheet.copy.name}_numbers")
        path.write_text("\n".join(map(json.dumps, changes)))
        db.execute(f"""
            update incoming set score = plain
            from read_ndjson({quote(path)}, columns = {dict.fromkeys(changes[0], "text")})
            where {RUBRIC} = name and score = text
        """)


def _entry(sheet: Sheet, memory: Memory, rubric: str) -> Mapping[str, Any]:
    declared = (e for e in memory.entries if folded(str(e.get("name"))) == folded(rubric))
    found = sheet.rubrics.get(rubric, {}) | {k: v for e in declared for k, v in e.items()}
    return found if isinstance(found.get("max", 1), int | float) else {}


def _is_large(entry: Mapping[str, Any]) -> bool:
    return bool(entry.get("unit")) or entry.get("max", 1) >= 1000


def _spellings(db: duckdb.DuckDBPyConnection, rubric: str, is_large: bool) -> dict[str, Spelt]:
    texts = db.execute(f"""
        select distinct score from incoming
        where {RUBRIC} = {quote(rubric)} and length(score) <= 40
            and ({IS_ODD} and not {DECIMAL_COMMA} or {is_large} and {EITHER})
        order by 1
    """).fetchall()
    return {text: spelt for (text,) in texts if (spelt := numbers.parse(text))}


def _decimal_mark(
    sheet: Sheet, delivery: Delivery, rubric: str, unclear: list[str], shown: set[str]
) -> str:
    """Semicolons between the columns are a sign of decimal commas, though no proof."""
    if len(shown) == 1:
        return min(shown)
    if delivery.decimal_mark:
        return delivery.decimal_mark
    likely = "," if sheet.table.separator == ";" else "."
    if likely == "." and not shown and not any("," in text for text in unclear):
        return likely
    example = next((text for text in unclear if numbers.other_mark(likely) in text), unclear[0])
    spelt, other = numbers.parse(example), numbers.other_mark(likely)
    assert spelt
    text = (
        f"{rubric} holds {example!r}. Is that {_plain(spelt.value(likely) or Decimal())}? If it is "
        f"{_plain(spelt.value(other) or Decimal())}, give --decimal-mark {other} instead."
    )
    raise Unsettled(Question(text, {"decimal_mark": likely}))


def _unit(sheet: Sheet, memory: Memory, rubric: str, unit: str, spelt: Iterable[Spelt]) -> str:
    """A measure whose name gives no unit takes that of its cells, if the run's files agree."""
    if unit != NO_UNIT:
        return str(unit)
    seen = memory.cell_units.setdefault(rubric, set())
    seen |= {one.unit for one in spelt if one.unit}
    if len({numbers.UNITS.get(name, name) for name in seen}) > 1:
        text = f"{rubric} is written in {' and '.join(sorted(seen))}. Should it be in {min(seen)}?"
        raise Unsettled(Question(text, {"units": {rubric: min(seen)}}))
    if seen and rubric in sheet.rubrics:
        kind = numbers.UNITS.get(min(seen), ("time",))[0]
        sheet.rubrics[rubric]["unit"] = min(seen) if kind == "time" else kind
    return min(seen, default=NO_UNIT)


def _plain(value: Decimal) -> str:
    return f"{value.normalize():f}"
