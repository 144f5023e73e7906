"""Unread columns that may hold the verdict. Only the user knows, so a run stops to ask."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from judge_anchor._read import numbers, samples, verdicts
from judge_anchor._read.inputs import Field, folded
from judge_anchor._read.layout import listed
from judge_anchor._read.score_columns import SCORE_WORDS, may_hold_verdict
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import Question

# One column, in each sheet that has it.
Column = list[tuple[Sheet, Field]]


def ask(sheets: Sequence[Sheet], has_earlier_rows: bool) -> Iterator[Question]:
    """A column needs no question where it cannot show a change that the scores do not: it restates
    one of them, or gives each test case one value in every release."""
    read = [s.layout.name(c.score) for s in sheets for c in s.layout.scores if not s.is_measure(c)]
    asked, steady, candidates = [], [], _candidates(sheets)
    for name, column in candidates.items():
        if any(sheet.layout.has_chosen_scores for sheet, _ in column):
            column[0][0].notes.append(f"Not read, since other columns were chosen: {name}.")
        elif folded(name) in map(folded, read):
            asked.append(name)
        elif not _is_steady(column):
            asked += [] if _restates(column) else [name]
        elif _is_worth_naming(name, *column[0]):
            steady.append(name)
    if not (asked or read):
        asked = steady or list(candidates)
    if not asked:
        if steady:
            sheets[0].notes.append(f"Not read: {listed(steady)}, where nothing differs.")
        return
    # What did not change is read too, where it is plainly of a kind with what did.
    spans = [_span(candidates[name]) for name in asked]
    for name in steady:
        low, high = _span(candidates[name])
        if SCORE_WORDS.search(name) or any(a <= low < high <= b and b > 1 for a, b in spans):
            asked.append(name)
    read, asked = list(dict.fromkeys(read)), sorted(set(asked))
    columns = {"score": list({folded(name): name for name in read + asked}.values())}
    for layout in (sheet.layout for sheet in sheets if "rubric" in sheet.layout.assumed):
        columns["rubric"] = [layout.assumed["rubric"]]
    looks = "look like scores" if asked[1:] else "looks like a score"
    text = f"{listed(asked)} {looks}" + (f" beside {listed(read)}." if read else ".")
    text += f" Is {'each' if asked[1:] else 'it'} a rubric? To leave one out, add --column "
    text += f"ignore={asked[0]}, and no --scale for it."
    if has_earlier_rows:
        text += " To compare it with earlier releases, give their files again too."
    yield Question(text, {"columns": columns})


def _span(column: Column) -> tuple[float, float]:
    found = [n for sheet, f in column for n in sheet.sample.contents(f.position).numbers.values()]
    return min(found, default=0), max(found, default=0)


def _is_worth_naming(name: str, sheet: Sheet, field: Field) -> bool:
    """Although nothing in it differs."""
    is_plain = field.position not in sheet.table.parents and field not in sheet.layout.marks
    is_scored = sheet.sample.contents(field.position).may_be_score
    return is_scored and (is_plain or bool(SCORE_WORDS.search(name)))


def _candidates(sheets: Sequence[Sheet]) -> dict[str, Column]:
    """By name. A mark of failed calls is one too where it marks none, as it may describe the
    answers."""
    columns: dict[str, Column] = defaultdict(list)
    names = {}
    for sheet in (s for s in sheets if not any(score.release for score in s.layout.scores)):
        layout = sheet.layout
        marking = {mark.field for score in layout.scores for mark in score.failure}
        idle = [field for field in layout.marks if field not in marking]
        for field in [*map(Field, layout.unused_values()), *idle]:
            name = layout.name([field])
            columns[folded(name)].append((sheet, field))
            if may_hold_verdict(name, sheet.sample.contents(field.position)):
                names[folded(name)] = name
    return {name: columns[key] for key, name in sorted(names.items())}


def _value(cell: str) -> float | str:
    """Going from a verdict to none, or to an error, is a change too."""
    if (cell := samples.plain(cell)) in verdicts.NOT_JUDGED:
        return ""
    number = verdicts.READ.get(cell, numbers.as_score(cell))
    return cell if number is None else float(number)


def _is_steady(column: Column) -> bool:
    """Whether it is constant, or alike in each release: as a whole, or for the cases they share."""
    if (
        len({_value(cell) for sheet, field in column for cell in set(sheet.sample.cells([field]))})
        < 2
    ):
        return True
    return any(_is_alike(column, key) for key in ("", "case_id", "output_id", "input_text"))


def _is_alike(column: Column, key: str) -> bool:
    cases: dict[str, dict[object, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, (sheet, field) in enumerate(column):
        fields, cells = sheet.layout.fields, sheet.sample.cells
        rows = zip(
            cells(fields.get(key)), cells(fields.get("release")), cells([field]), strict=True
        )
        for case, release, cell in rows:
            cases[case][number, release].append(str(_value(cell)))
    shared = [list(sides.values()) for sides in cases.values() if len(sides) > 1]
    return len(shared) * 2 >= len(cases) and all(
        len({value for values in sides for value in values}) == 1
        or all(sorted(values) == sorted(sides[0]) for values in sides)
        for sides in shared
    )


def _restates(column: Column) -> bool:
    """Whether it only cuts one of the scores into ranges, or rescales it, as `passed` does."""
    pairs: dict[str, dict[str, set[tuple[float | str, float | str]]]] = defaultdict(
        lambda: defaultdict(set)
    )
    for sheet, field in column:
        cells, rubric = sheet.sample.cells, sheet.layout.fields.get("rubric")
        for score in (score for score in sheet.layout.scores if not sheet.is_measure(score)):
            by_rubric = pairs[folded(sheet.layout.name(score.score))]
            for name, own, other in zip(
                cells(rubric), cells(score.score), cells([field]), strict=True
            ):
                if own.lower() not in verdicts.NOT_JUDGED:
                    by_rubric[name].add((_value(own), _value(other)))
    return any(found and all(map(_follows, found.values())) for found in pairs.values())


def _follows(pairs: set[tuple[float | str, float | str]]) -> bool:
    """Whether the first of each pair decides the second, which only ever moves one way."""
    ordered = sorted(pairs, key=lambda pair: (isinstance(pair[0], str), pair[0]))
    if len({first for first, _ in pairs}) < len(pairs):
        return False
    steps = [value for value, _ in itertools.groupby(second for _, second in ordered)]
    amounts = [value for value in steps if not isinstance(value, str)]
    return len(set(steps)) == len(steps) and sorted(amounts) in (amounts, amounts[::-1])
