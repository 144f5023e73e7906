"""Asks what people's words mean. Unread, they would leave the verdict to the judge, or to the rest
of the labels, which may be only the passes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import duckdb

from judge_anchor._read import verdicts
from judge_anchor._read.inputs import entries_named
from judge_anchor._store.contents import LABELS, RUBRIC
from judge_anchor.errors import Question

# Fewer are slips of the pen, which get a warning each.
FEWEST, SMALLEST_SHARE = 10, 0.1


def ask(
    db: duckdb.DuckDBPyConnection, entries: Sequence[Mapping[str, Any]], load_id: int
) -> Iterator[Question]:
    rows = db.execute(f"""
        select {RUBRIC}, count(*),
            histogram(left(lower(score), 64)) filter (try_cast(score as double) is null)
        from {LABELS.name} where load_id = {load_id} group by 1 order by 1
    """).fetchall()
    for rubric, total, words in rows:
        own = entries_named(entries, rubric)
        known = {str(word).lower()[:64] for entry in own for word in entry.get("labels") or ()}
        unread = sorted({*(words or ())} - {*known, *verdicts.READ, *verdicts.NOT_JUDGED})
        if sum(words[word] for word in unread) < max(FEWEST, SMALLEST_SHARE * total):
            continue
        text = f"People's labels for {rubric} say {', '.join(unread)[:200]}, which its scale lacks."
        if own or not verdicts.MERITS.keys() >= {*unread}:
            yield Question(f"{text} Correct them, or give each word a value with --scale.")
        else:
            scale = ",".join(f"{word}:{verdicts.MERITS[word]:g}" for word in unread)
            yield Question(f"{text} Is that {scale}?", {"scales": {rubric: [scale]}})
