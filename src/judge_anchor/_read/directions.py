"""A column that says whether high scores or low ones are the good ones."""

import re

import duckdb

from judge_anchor._read.inputs import Field, words_of
from judge_anchor._read.sheet import Sheet
from judge_anchor.errors import Question, Unsettled

HIGH = r"high(er)?|greater|more|larger|bigger|up|max|positive"
LOW = r"low(er)?|less|smaller|fewer|down|min|negative"
NAMES = re.compile(r"\b(direction|polarity|orientation|better|goal|objective|optimi[sz]\w*)\b")
ENDINGS = ("direction", "desirabledirection", "higherisbetter", "lowerisbetter")
FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def is_higher_better(name: str, cell: str) -> bool | None:
    """None where the cell does not say. Plain words such as up count only under a fitting name."""
    name, value = words_of(name), words_of(cell)
    for is_high, words, verbs in ((True, HIGH, "increase|maximi"), (False, LOW, "decrease|minimi")):
        if re.search(rf"\b({words}) (is )?better$|\b({verbs})([sz]e)?$", name) and value in FLAGS:
            return FLAGS[value] == is_high
        if re.fullmatch(rf"({words}) (is )?(the )?better|({verbs})([sz]e)?", value):
            return is_high
        if NAMES.search(name) and re.fullmatch(words, value):
            return is_high
    return None


def set_aside(sheet: Sheet) -> None:
    layout = sheet.layout
    for position in layout.unused():
        values = sheet.sample.contents(position).counts.keys() - {"neutral"}
        if values and all(is_higher_better(layout.header[position], v) is not None for v in values):
            layout.directions.append(Field(position))


def assign(sheet: Sheet) -> None:
    """One that is named for a score is that score's. Any other is for all but the measures."""
    layout = sheet.layout
    found, layout.directions = layout.directions, []
    own = [layout.beside(score.score, ENDINGS) for score in layout.scores]
    shared = [field for field in found if [field] not in own]
    layout.directions = found
    for number, score in enumerate(layout.scores):
        fields = [field for field in own[number] if field in found]
        if not sheet.is_measure(score):
            layout.scores[number] = score._replace(direction=(fields or shared)[:1])


def read(
    db: duckdb.DuckDBPyConnection, sheet: Sheet, said: dict[str, bool], stated: set[str]
) -> None:
    """From the table `incoming` into the sheet's rubrics. `said` has what the run's other files
    say, and `stated` the rubrics whose direction the user gave."""
    rows = db.execute("""
        select distinct coalesce(rubric, 'overall'), direction_name, direction from incoming
        where direction is not null order by all
    """).fetchall()
    for rubric, name, cell in rows:
        if (is_high := is_higher_better(name, cell)) is None or rubric.lower() in stated:
            continue
        if said.setdefault(rubric, is_high) != is_high:
            text = (
                f"{name} says of {rubric} both that higher is better and that lower is. Is lower "
                f"better? If not, give --higher-is-better {rubric} instead."
            )
            raise Unsettled(Question(text, {"lower_is_better": [rubric]}))
        sheet.rubrics.setdefault(rubric, {})["higher_is_better"] = is_high
        if not is_high:
            sheet.notes.append(f"Lower is better for {rubric}, as {name} says.")
