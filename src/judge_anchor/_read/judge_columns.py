"""The columns that say how a score was made."""

import re

import duckdb

from judge_anchor._read.inputs import Field, folded, words_of
from judge_anchor._read.sheet import Sheet

JUDGE = "judge|judging|grader|grading|evaluator|scorer|scoring|autorater|critic"
SETUP = re.compile(
    rf"\b({JUDGE}|rubric|metric|criteria|threshold|cutoff|strict mode|pass at)\b"
    r"|\beval(uation)? (model|llm|prompt|template|temperature|steps|instructions)\b"
)
# What a call took, and what it gave back, cannot make another judge.
NO_SETUP = re.compile(
    r"\b(latency|duration|time|timestamp|date|seconds|secs?|ms|cost|usd|price|retries|retry"
    r"|attempts?|cached?|timeout|concurrency|key|status|errors?|failed|request|call|trace|span|run"
    r"|scores?|value|verdict|label|rating|result|passed|confidence|response|reply|output|raw"
    r"|reason|reasoning|rationale|explanation|justification|comments?|feedback|notes?)\b"
    r"|(?<!max )\btokens?\b|\w at$(?<!pass at)"
)
MOST_SETUPS = 50


def describes_run(name: str) -> bool:
    """Whether a key beside a document's rows says something of each of them."""
    return folded(name) in ("release", "app") or _is_setup(name)


def _is_setup(name: str) -> bool:
    return bool(SETUP.search(words_of(name)) and not NO_SETUP.search(words_of(name)))


def _own_name(sheet: Sheet, position: int) -> str:
    """Of a value inside a column, only the keys that are known to set a judge up count."""
    name = sheet.layout.header[position]
    is_known = re.search(
        r"\b(model|prompt|template|temperature|threshold|version)$", words_of(name)
    )
    return name if is_known or position not in sheet.table.parents else ""


def find_setup(db: duckdb.DuckDBPyConnection, sheet: Sheet) -> None:
    """Takes every unread column about the judge as part of its set-up. One that differs from row
    to row, such as a prompt that quotes the answer, cannot name a judge."""
    layout, table = sheet.layout, sheet.table
    unused = layout.unused()
    whole = [n for n in unused if table.parents.get(n) not in unused]
    if not (positions := [n for n in whole if _is_setup(_own_name(sheet, n))]):
        return
    counts = ", ".join(f"count(distinct hash({table.expressions[n]}))" for n in positions)
    [(row_count, *value_counts)] = db.execute(
        f"select count(*), {counts} from {table.source}"
    ).fetchall()
    for position, value_count in zip(positions, value_counts, strict=True):
        name = layout.header[position].strip()
        if value_count <= max(1, min(row_count / 2, MOST_SETUPS)):
            layout.setup[words_of(name).replace(" ", "_")] = [Field(position)]
        else:
            sheet.notes.append(
                f"{name} differs from row to row, so a change in it is not seen as another judge. "
                "Give a new --judge-version when the judge changes."
            )
