"""The stored ids of the rows in the table `incoming`: <release>:<id>, where there is a release."""

import duckdb

from judge_anchor._read.inputs import OUTPUTS
from judge_anchor._store import schema
from judge_anchor._store.loading import texts
from judge_anchor.errors import BadInput

IDS = ("output_id", "cluster_id", "case_id")


def settle(db: duckdb.DuckDBPyConnection, columns: list[str], rows: str) -> None:
    """Hashes an id that is the input text, and reads a column of 1.0, 2.0, … as 1, 2, …. `columns`
    are those that the file has, and `rows` says which rows."""
    for column in (column for column in IDS if column in columns):
        if "input_text" in columns:
            db.execute(f"""
                update incoming set {column} = text_id({column})
                where {rows} and contains(input_text, {column})
                    and text_id({column}) = text_id(input_text)
            """)
            if column == "output_id" and "cluster_id" in db.table("incoming").columns:
                texts.keep_stored_ids(db, "input_text")
        others = rf"from incoming where not regexp_full_match({column}, '-?\d+\.0+') limit 1"
        if not db.execute(others).fetchall():
            db.execute(f"update incoming set {column} = whole_id({column}) where {rows}")


def qualify(db: duckdb.DuckDBPyConnection) -> None:
    """Gives new outputs the id <release>:<id>. One that is stored under its bare id keeps that.
    Where two apps of a release number their test cases alike, the later app's are
    <release>:<app>/<id>."""
    outputs = schema.table(OUTPUTS)
    db.execute("""
        update incoming set output_id = full_id(output_id, release)
        where release is not null and not exists (
            from known_outputs as known
            where known.output_id = incoming.output_id and coalesce(
                known.release = incoming.release, known.created_at = incoming.created_at
            )
        )
    """)
    apps = f"select app from incoming where release is not null union select app from {outputs}"
    if schema.count(db, f"select count(app) from ({apps})") < 2:
        return
    db.execute(f"""
        update incoming
        set output_id = release || ':' || app || '/' || bare_id(incoming.output_id, release)
        from (
            select output_id, arg_min(app, (rank, app)) as first_app
            from (
                select output_id, app, 0 as rank from {outputs}
                union all
                select output_id, app, 1 from incoming
            )
            where app is not null
            group by output_id
        ) as owners
        where incoming.output_id = owners.output_id and app <> first_app
            and is_qualified(incoming.output_id, release)
    """)


def find_outputs(db: duckdb.DuckDBPyConnection, load_id: int) -> None:
    """Gives each score or label the stored id of its output. It may have that id already, or have
    it with its release, or have a bare id that one output alone has, of this run if possible."""
    if db.execute("from known_outputs where release is not null limit 1").fetchall():
        db.execute("""
            create or replace temp table asked as
            select rowid as row_id, output_id as given, release from incoming
            anti join (from known_outputs where is_qualified(output_id, release)) using (output_id)
            where output_id is not null
        """)
        for spelling in ("given", "whole_id(given)", "text_id(given)", "former_text_id(given)"):
            _match(db, spelling, load_id)
        rest = "rowid in (select row_id from asked)"
    else:
        rest = "true"
    db.execute(f"""
        update incoming set output_id = full_id(output_id, release)
        where release is not null and {rest}
            and not exists (from known_outputs as known where known.output_id = incoming.output_id)
    """)


def _match(db: duckdb.DuckDBPyConnection, spelling: str, load_id: int) -> None:
    """Settles the rows of the table `asked` that find an output under that spelling of their id."""
    db.execute(f"""
        create or replace temp table matches as
        select
            row_id,
            arg_min(output_id, rank) as output_id,
            min(rank) as best,
            min(id) filter (rank = 1) <> max(id) filter (rank = 1) as tie_1,
            min(id) filter (rank = 3) <> max(id) filter (rank = 3) as tie_3
        from (
            select
                row_id,
                output_id,
                hash(output_id) as id,
                case
                    when not is_qualified(output_id, known.release) then
                        if(asked.release is null or known.release is not null, 2, 4)
                    when load_id = {load_id} then 1
                    else 3
                end as rank
            from asked inner join known_outputs as known
                on {spelling} = bare_id(output_id, known.release)
            where coalesce(asked.release = known.release, true)
        )
        group by row_id
    """)
    for given, one, other in db.execute(f"""
        select given, min(known.output_id), max(known.output_id)
        from asked
        semi join (from matches where if(best = 1, tie_1, best = 3 and tie_3)) using (row_id)
        inner join known_outputs as known on {spelling} = bare_id(known.output_id, known.release)
        group by given order by given limit 1
    """).fetchall():
        raise BadInput(
            f"The id {given!r:.60} fits the outputs of several releases, such as {one} and "
            f"{other}. Name the release with --release or in a column release, or give the full id."
        )
    db.execute("""
        update incoming set output_id = matches.output_id
        from matches where incoming.rowid = row_id;
        delete from asked where row_id in (select row_id from matches);
    """)
