"""Scores and labels that find no output: another spelling of its id, or a mistake to report."""

import duckdb

from judge_anchor._read.inputs import INPUTS, LABELS, OUTPUTS, SCORES
from judge_anchor._store import schema


def respell_ids(db: duckdb.DuckDBPyConnection, load_id: int) -> None:
    """100.0 in one file is the 100 of another. The spelling of the first stored output stays, as
    anchors may be frozen under it."""
    outputs = schema.table(OUTPUTS)
    with_point = (
        f"select count(*) from {schema.table(kind)} where rtrim(output_id, '0') like '%.'"
        for kind in INPUTS.values()
    )
    if not any(schema.count(db, query) for query in with_point):
        return
    for kind in INPUTS.values():
        earlier = f"load_id < {load_id}" if kind is OUTPUTS else "true"
        db.execute(f"""
            update {schema.table(kind)} as rows set output_id = spellings.output_id
            from (
                select whole_id(output_id) as whole, min(output_id) as output_id
                from {outputs} where {earlier}
                group by whole having count(distinct output_id) = 1
            ) as spellings
            where whole_id(rows.output_id) = whole and rows.output_id <> spellings.output_id
        """)


def adopt(db: duckdb.DuckDBPyConnection, load_id: int) -> None:
    """A score or label that came before its output has a bare id. It joins the one new output that
    has that id within its release."""
    outputs = schema.table(OUTPUTS)
    for kind in (SCORES, LABELS):
        db.execute(f"""
            update {schema.table(kind)} as rows set output_id = owners.output_id
            from (
                select waiting.output_id as bare, min(new.output_id) as output_id
                from (
                    select distinct output_id from {schema.table(kind)}
                    anti join {outputs} using (output_id) where {kind.name}.load_id < {load_id}
                ) as waiting
                inner join {outputs} as new
                    on waiting.output_id = bare_id(new.output_id, release) and load_id = {load_id}
                group by bare having count(distinct new.output_id) = 1
            ) as owners
            where rows.output_id = bare
        """)


def strays(db: duckdb.DuckDBPyConnection, load_id: int) -> list[str]:
    """A warning for each input of which most new rows find no output."""
    warnings = []
    for kind in INPUTS.values():
        if kind is OUTPUTS:
            continue
        rows = f"{schema.table(kind)} where load_id = {load_id}"
        [(count, example)] = db.execute(f"""
            select count(*), min(output_id)
            from (select output_id from {rows}) anti join {schema.table(OUTPUTS)} using (output_id)
        """).fetchall()
        total = schema.count(db, f"select count(*) from {rows}")
        if example and count * 2 > total:
            [(known,)] = db.execute(
                f"select arg_max(output_id, load_id) from {schema.table(OUTPUTS)}"
            ).fetchall()
            noun = "score" if kind is SCORES else "label"
            warnings.append(
                f"Warning: {count:,} of {total:,} {noun}s find no output. A {noun} has the id "
                f"{example!r:.80}, and an output has {known!r:.80}. Check that both sides name "
                "the same column, and spell it alike."
            )
    return warnings
