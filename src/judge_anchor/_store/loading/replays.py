"""Rows of the table `incoming` that answer anchors' inputs again."""

import datetime as dt

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._store import schema
from judge_anchor._store.loading import answers

# A stored id, and the given one, in each spelling by which they may match.
SPELLINGS = {
    "output_id": "regexp_replace(replay_of, '^''', '')",
    "bare_id(output_id, release)": "whole_id(replay_of)",
    "ltrim(output_id, '0')": "ltrim(whole_id(replay_of), '0')",
}


def find_anchors(db: duckdb.DuckDBPyConnection) -> None:
    """A sheet puts an apostrophe before an id that looks like a formula, and a spreadsheet turns
    007 into 7. Each spelling counts only where one stored output has it."""
    for stored, given in SPELLINGS.items():
        db.execute(f"""
            update incoming set replay_of = known.output_id
            from (
                select {stored} as spelling, min(output_id) as output_id from files.outputs
                where replay_of is null group by 1 having count(distinct output_id) = 1
            ) as known
            where {given} = spelling
                and not exists (from files.outputs where output_id = incoming.replay_of)
        """)


def identify(db: duckdb.DuckDBPyConnection, now: dt.datetime) -> None:
    """Gives a table of nothing but replays its ids, times and rubric. Loading it again corrects it,
    until there is newer traffic for a replay to stand for."""
    traffic = "select max(created_at) from files.outputs where replay_of is null"
    newest = f"{quote(db.execute(traffic).fetchall()[0][0])}::timestamp"
    db.execute(f"""
        update incoming set
            output_id = 'replay:' || text_id(concat_ws(
                '|', replay_of, release, run_id, coalesce(created_at, scored_at, {newest})
            )),
            case_id = null,
            input_text = null
    """)
    answers.number(db, is_by_epoch=True, is_by_row="true", is_test=False)
    db.execute(f"""
        update incoming
        set created_at = coalesce(created_at, scored_at, greatest(timestamp {quote(now)}, {newest}))
    """)
    if len(rubrics := schema.rubrics(db)) == 1:
        db.execute(f"update incoming set rubric = {quote(rubrics[0])} where rubric is null")
