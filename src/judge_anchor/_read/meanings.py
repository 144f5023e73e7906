"""Questions about what the score columns that are read mean."""

import difflib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from judge_anchor._read import verdicts
from judge_anchor._read.delivery import Source
from judge_anchor._read.doubts import Column, contents_of
from judge_anchor._read.inputs import SAME_AS, folded
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import Question


def ask_about_blanks(
    sheets: Sequence[Sheet], entries: Sequence[Mapping[str, Any]]
) -> Iterator[Question]:
    """In a score column with only one mark, a blank is more likely its opposite than no score."""
    scaled = {folded(str(e.get("name"))) for e in entries if e.keys() & {"labels", "max", "unit"}}
    columns: dict[str, Column] = defaultdict(list)
    for sheet in (sheet for sheet in sheets if "rubric" not in sheet.layout.fields):
        for score in sheet.layout.scores:
            if not (score.score[0].keys or sheet.is_measure(score)):
                is_own = score.rubric and folded(score.rubric) != "score"
                columns[str(score.rubric) if is_own else "overall"].append((sheet, score.score[0]))
    for rubric, column in columns.items():
        tick = None if folded(rubric) in scaled else contents_of(column).tick
        if tick and not (rubric == "overall" and tick in ("1", "true")):
            value = 1 if verdicts.is_harm(rubric) else verdicts.MERITS.get(tick, 1)
            own = "0..1" if tick == "1" else f"{tick}:{value}"
            text = (
                f"The scores for {rubric} are {tick} or blank. Is {tick} worth {value}, and a "
                f"blank {1 - value}? If a blank is no score, leave it out of the scale."
            )
            yield Question(text, {"scales": {rubric: [f"{own},{verdicts.BLANK}:{1 - value}"]}})


def ask_about_renames(sheets: Sequence[Sheet], sides: Mapping[Source, str]) -> Iterator[Question]:
    """Each side of a comparison has a rubric that the other lacks."""
    rubrics: dict[str, dict[str, str]] = defaultdict(dict)
    headers: dict[str, set[str]] = defaultdict(set)
    for sheet in (sheet for sheet in sheets if sheet.source in sides):
        headers[sides[sheet.source]] |= set(map(folded, sheet.layout.header))
        for score in sheet.layout.scores:
            is_plain = (
                not score.score[0].keys and score.score[0].position not in sheet.table.parents
            )
            if score.rubric and is_plain and not sheet.is_measure(score):
                rubrics[sides[sheet.source]][folded(score.rubric)] = score.rubric
    if len(rubrics) != 2:
        return
    old, new = (
        [name for key, name in rubrics[side].items() if key not in headers[other]]
        for side, other in itertools.permutations(rubrics)
    )
    for name in old:
        alike = [one for one in new if verdicts.is_harm(one) == verdicts.is_harm(name)]
        for other in difflib.get_close_matches(name, alike, n=1):
            new.remove(other)
            text = (
                f"One file has {name}, and the other {other}. Are they one rubric? If not, give "
                f"--column ignore={other} instead."
            )
            yield Question(text, {"columns": {f"{SAME_AS}{name}": [other]}})
