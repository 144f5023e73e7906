"""What each column of a sheet is taken as, for a dry run."""

from collections.abc import Iterator
from typing import NamedTuple

import duckdb

from judge_anchor._read import samples
from judge_anchor._read.inputs import Field
from judge_anchor._read.sheet import Sheet

EXAMPLE_LENGTH = 40


class Account(NamedTuple):
    file: str
    column: str
    taken_as: str
    example: str


def of_sheet(db: duckdb.DuckDBPyConnection, sheet: Sheet) -> Iterator[Account]:
    layout, parents = sheet.layout, sheet.table.parents
    sample = sheet.sample or samples.take(db, sheet.table, None)
    uses: dict[int, list[str]] = {}
    for use, fields in _uses(sheet):
        for field in fields:
            path = f"{'.'.join(field.keys)} as " if field.keys else ""
            uses.setdefault(field.position, []).append(path + use)
    for position, name in enumerate(layout.header):
        example = example_of(sample, position)
        if position in layout.ignored:
            unread = "ignored"
        elif position in parents.values():
            unread = "its values, below"
        else:
            unread = "not read" if example else "empty"
        if name.strip() or example:
            taken_as = ", ".join(dict.fromkeys(uses.get(position, [unread])))
            yield Account(str(sheet.source), name.strip(), taken_as, example)


def example_of(sample: samples.Sample, position: int) -> str:
    example = " ".join(next(filter(None, sample.cells([Field(position)])), "").split())
    return example[: EXAMPLE_LENGTH - 3] + "..." if len(example) > EXAMPLE_LENGTH else example


def _uses(sheet: Sheet) -> Iterator[tuple[str, list[Field]]]:
    layout = sheet.layout
    yield from layout.fields.items()
    for score in layout.scores:
        name = score.release or score.rubric or "overall"
        if sheet.is_measure(score):
            yield f"measure {name}", score.score
        elif score.release or "rubric" not in layout.fields:
            yield f"score for {name}", score.score
        else:
            yield "score", score.score
        yield "explanation", score.explanation
        yield f"output_text of {name}", list(score.answer)
        yield "mark of failed calls", [mark.field for mark in score.failure]
    yield "mark of failed calls", layout.marks
    yield "direction", layout.directions
    yield from (("attribute", fields) for fields in layout.attributes.values())
    yield from (("part of the judge", fields) for fields in layout.setup.values())
