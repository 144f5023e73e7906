"""Unread columns that may hold the verdict. Only the user knows, so a run stops to ask."""

import itertools
import shlex
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from judge_anchor._read import numbers, samples, shifts, verdicts
from judge_anchor._read.inputs import Field, folded
from judge_anchor._read.layout import ScoreColumn, listed
from judge_anchor._read.score_columns import SCORE_WORDS, may_hide_verdict, may_hold_verdict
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
    text += f"{shlex.quote(f'ignore={asked[0]}')}, and no --scale for it."
    if not all(own.may_be_score or own.tick for own in (contents_of(candidates[n]) for n in asked)):
        options = " ".join(f"--column {shlex.quote(f'score={n}')}" for n in columns["score"])
        text += f" To read {'them' if asked[1:] else 'it'}, add {options}."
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
    ticked = {
        folded(s.layout.name(c.score)) for s in sheets for c in s.layout.scores if _tick(s, c)
    }
    for key, column in columns.items():
        name = column[0][0].layout.name([column[0][1]])
        if key not in names and (key in ticked or _hides_verdict(name, column)):
            names[key] = name
    return {name: columns[key] for key, name in sorted(names.items())}


def _tick(sheet: Sheet, score: ScoreColumn) -> str | None:
    return sheet.sample.contents(score.score[0].position).tick if sheet.sample else None


def contents_of(column: Column) -> samples.Contents:
    return samples.Contents(cell for sheet, f in column for cell in sheet.sample.cells([f]))


def _hides_verdict(name: str, column: Column) -> bool:
    """Whether its few values shift between releases, also among answers that are scored alike. One
    value for each release only describes the release."""
    releases = [
        (number, release)
        for number, (sheet, _) in enumerate(column)
        for release in sheet.sample.cells(sheet.layout.fields.get("release"))
    ]
    if len(set(releases)) < 2 or any(field in sheet.layout.marks for sheet, field in column):
        return False
    if not all(may_hide_verdict(name, own) for own in _filled(column)):
        return False
    values = [_value(cell) for sheet, field in column for cell in sheet.sample.cells([field])]
    if len(set(zip(releases, values, strict=True))) == len(set(releases)):
        return False
    cases = _shared_cases(column, releases)
    whole: list[object] = [False] * len(values)
    return all(
        shifts.has_shifted(zip(zip(cases, halves, strict=True), releases, values, strict=True))
        for halves in itertools.chain([whole], _halves(column))
    )


def _filled(column: Column) -> list[samples.Contents]:
    found = [sheet.sample.contents(field.position) for sheet, field in column]
    return [own for own in found if own.counts] or found


def _shared_cases(column: Column, releases: Sequence[object]) -> list[str]:
    """Each row's test case where the releases share most of theirs, and else blanks."""
    for key in ("case_id", "output_id", "input_text"):
        cases = [c for sheet, _ in column for c in sheet.sample.cells(sheet.layout.fields.get(key))]
        if len(set(zip(cases, releases, strict=True))) >= 1.5 * len(set(cases)) > 1.5:
            return cases
    return [""] * len(releases)


def _halves(column: Column) -> Iterator[list[object]]:
    """For each score column that all the sheets have, whether each row is above its mean."""
    scores: dict[str, list[float | str]] = defaultdict(list)
    for sheet, _ in column:
        for score in (score for score in sheet.layout.scores if not sheet.is_measure(score)):
            cells = sheet.sample.cells(score.score)
            scores[folded(sheet.layout.name(score.score))] += map(_value, cells)
    for values in scores.values():
        if len(values) == sum(len(sheet.sample) for sheet, _ in column):
            mean = statistics.fmean([v for v in values if not isinstance(v, str)] or [0])
            yield [value if isinstance(value, str) else value > mean for value in values]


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
