"""New answers take the place of stored ones. An answer that is the same keeps its labels and its
re-scores."""

from collections.abc import Iterator

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._store import schema
from judge_anchor._store.contents import (
    JUDGE_ANSWERS,
    LABELS,
    OUTPUTS,
    REPLAY_ANSWERS,
    ROWS,
    SCORES,
)
from judge_anchor._store.editing import former_ids, selection
from judge_anchor._store.loading.texts import text_hash


def drop_replaced(
    db: duckdb.DuckDBPyConnection, new: str, load_id: int, is_asked: bool
) -> Iterator[str]:
    """Removes the earlier outputs of releases whose answers `new` replaces. Where it has other text
    for most of a release's ids, or that `is_asked` for, it replaces the whole release."""
    text = text_hash("output_text")
    db.execute(f"""
        create or replace temp table replaced as
        with given as (
            select output_id, release, app, {text} as text from {new} where replay_of is null
        ),

        old as (
            select output_id, release, app, {text} as text from files.outputs
            where load_id < {load_id} and replay_of is null and exists (
                from (select distinct release, app from given) as own
                where own.release = outputs.release and own.app is not distinct from outputs.app
            )
        ),

        pairs as (
            select old.*, old.text <> given.text as is_other,
                given.output_id is not null as is_given
            from old left join given using (output_id)
        )

        select output_id, release from pairs
        window own as (partition by release, app)
        qualify is_other or {is_asked}
            or 2 * count_if(is_other) over own > count_if(is_given) over own
            and 2 * count_if(is_given) over own > count(*) over own
    """)
    for (release,) in db.execute("select distinct release from replaced order by 1").fetchall():
        ids = f"select output_id from replaced where release = {quote(release)}"
        yield f"Replaced {_replace(db, ids, new, load_id)} that {release} had before."
        if _is_another_product(db, release, load_id):
            stored = f"replay_of is not null and release = {quote(release)}"
            db.execute(f"""
                create or replace temp table dropped as
                select output_id, false as is_unchanged from {OUTPUTS.name} where {stored}
            """)
            drop(db, load_id)
            drop_replays(db, release)


def _is_another_product(db: duckdb.DuckDBPyConnection, release: str, load_id: int) -> bool:
    """Whether most of the release's earlier answers were just dropped for good."""
    kept = f"release = {quote(release)} and replay_of is null and load_id < {load_id}"
    query = f"""select count_if(not is_unchanged) > count_if(is_unchanged)
        + (select count(*) from {OUTPUTS.name} where {kept}) from dropped"""
    return bool(schema.count(db, query))


def drop_replays(db: duckdb.DuckDBPyConnection, release: str) -> None:
    """What `replay` stored of a release must not speak for the next one of that name."""
    if not schema.has_table(db, REPLAY_ANSWERS.name):
        return
    ids = f"select output_id from {REPLAY_ANSWERS.name} where release = {quote(release)}"
    for ledger in (JUDGE_ANSWERS.name, REPLAY_ANSWERS.name) if db.execute(ids).fetchone() else ():
        former_ids.rewrite(db, ledger, f"from {ledger} where output_id not in ({ids})")


def drop_overwritten(db: duckdb.DuckDBPyConnection, new: str, load_id: int) -> Iterator[str]:
    """Those in the table `overwritten` that are still there."""
    if db.execute("from files.outputs semi join overwritten using (output_id) limit 1").fetchall():
        yield f"Replaced {_replace(db, 'from overwritten', new, load_id)} of earlier runs."


def is_same_answer(one: str, other: str) -> str:
    """As SQL, of two rows with a `text` hash. Where either has no text, their times must do."""
    return f"coalesce({one}.text = {other}.text, {one}.created_at = {other}.created_at, false)"


def answers(outputs: str, more: str = "") -> str:
    """The rows of a table of outputs, as `is_same_answer` takes them."""
    text = text_hash("output_text")
    return f"(select output_id, created_at, {text} as text, {more} from {outputs})"


def unequal_answers(
    db: duckdb.DuckDBPyConnection, one: str, other: str, more: str = ""
) -> tuple[str, str]:
    """The `answers` of two tables, for the ids whose texts are not the same byte for byte. That is
    quicker to tell than whether they are the same text. The first also has the column `more`."""
    raw = "(select output_id, if(output_text <> '', hash(output_text), null) as raw from {})".format
    db.execute(f"""
        create or replace temp table unequal as
        select distinct output_id from {raw(one)} as one inner join {raw(other)} as other
            using (output_id)
        where coalesce(one.raw <> other.raw, true)
    """)
    is_unequal = "where output_id in (from unequal)"
    return answers(f"{one} {is_unequal}", more), answers(f"{other} {is_unequal}")


def drop(db: duckdb.DuckDBPyConnection, load_id: int) -> str:
    """Deletes the earlier rows about the outputs in the table `dropped`, and says how many."""
    counts = {}
    for table in (table for table in ROWS if table.ids):
        counts[table] = schema.count(
            db,
            f"""
            delete from {table.name} where rowid in (
                select row_id from (
                    select rows.rowid as row_id, is_unchanged, {table.outlasts_reload} as outlasts
                    from {table.name} as rows inner join dropped using (output_id)
                    where load_id < {load_id}
                )
                where not (is_unchanged and outlasts)
            )
            """,
        )
    return f"{counts[OUTPUTS]:,} outputs, {counts[SCORES]:,} scores and {counts[LABELS]:,} labels"


def _replace(db: duckdb.DuckDBPyConnection, ids: str, new: str, load_id: int) -> str:
    stored = f"{OUTPUTS.name} where load_id < {load_id} and output_id in ({ids})"
    db.execute(f"""
        create or replace temp table dropped as
        select output_id, bool_or({is_same_answer("old", "new")}) as is_unchanged
        from {answers(stored)} as old left join {answers(new)} as new using (output_id)
        group by output_id
    """)
    is_lost = "output_id in (select output_id from dropped where not is_unchanged)"
    selection.mark_left_over(db, LABELS.name, is_lost)
    return drop(db, load_id)
