"""Pairwise verdicts into the store."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb

from judge_anchor._read import opening, pairwise, samples, times, verdicts
from judge_anchor._read.accounts import Account, example_of
from judge_anchor._read.delivery import Delivery, Source
from judge_anchor._read.formats import documents, queries
from judge_anchor._read.formats.queries import quote
from judge_anchor._read.inputs import PREFERENCES
from judge_anchor._read.layout import missing_column
from judge_anchor._store import schema
from judge_anchor.errors import BadInput

TABLE = schema.table(PREFERENCES)
# More names than this under `judge` are voters, as in an arena, and no versions of a judge.
MOST_JUDGES = 10


def load(
    db: duckdb.DuckDBPyConnection, sources: Sequence[Source], delivery: Delivery, scratch: Path
) -> list[str]:
    """Later verdicts replace those of earlier runs on the same case, pair, order and judge. With
    --replace, all earlier verdicts on the pairs given now go."""
    if not sources:
        return []
    load_id, said = schema.count(db, f"select coalesce(max(load_id), 0) + 1 from {TABLE}"), []
    for number, source in enumerate(sources):
        copy = scratch / f"preferences_{number}"
        with opening.naming(source, delivery.encoding, copy):
            count = _append(db, _open(db, source, delivery, copy), delivery, load_id)
        said.append(f"Read {count:,} pairwise verdicts from {source}.")
    same = " and ".join(f"old.{name} is not distinct from new.{name}" for name in PREFERENCES.key)
    if delivery.replace:
        pair = "list_sort([{0}.first_release, {0}.second_release])"
        same = (
            f"old.app is not distinct from new.app and {pair.format('old')} = {pair.format('new')}"
        )
    is_replaced = f"exists (from {TABLE} as new where new.load_id = {load_id} and {same})"
    earlier = f"{TABLE} as old where load_id < {load_id} and {is_replaced}"
    if count := schema.count(db, f"delete from {earlier}"):
        said.append(f"Replaced {count:,} pairwise verdicts of earlier runs.")
    return said


def accounts(
    db: duckdb.DuckDBPyConnection, sources: Sequence[Source], delivery: Delivery, scratch: Path
) -> Iterator[Account]:
    for source in sources:
        table = _open(db, source, delivery, scratch / "preferences")
        sample, fields = (
            samples.take(db, table, None),
            pairwise.fields_of(table.header, delivery.columns),
        )
        uses = {field.position: name for name, field in fields.items()}
        for n, name in enumerate(table.header):
            yield Account(str(source), name, uses.get(n, "not read"), example_of(sample, n))


def releases(db: duckdb.DuckDBPyConnection) -> list[str]:
    names = f"select first_release from {TABLE} union select second_release from {TABLE}"
    return sorted(name for (name,) in db.execute(names).fetchall() if name)


def _open(
    db: duckdb.DuckDBPyConnection, source: Source, delivery: Delivery, copy: Path
) -> queries.Table:
    document = isinstance(source, Path) and documents.read_document(source, delivery.encoding)
    if document and (rows := documents.rows_of(document, lambda name: False)):
        return queries.table_of(db, rows, copy)
    return queries.open_table(
        db,
        source,
        delivery.encoding,
        copy,
        lambda line: len(pairwise.fields_of(line, delivery.columns)),
    )


def _append(
    db: duckdb.DuckDBPyConnection, table: queries.Table, delivery: Delivery, load_id: int
) -> int:
    fields = pairwise.fields_of(table.header, delivery.columns)
    values = dict.fromkeys(PREFERENCES.columns, "null::text")
    given = {name: f"nullif(trim({table.text(one)}), '')" for name, one in fields.items()}
    outcomes = {"first_wins": "first", "second_wins": "second", "neither_wins": "tie"}
    if "first_wins" in given:
        whens = (
            f"when try_cast({given[c]} as boolean) then '{outcomes[c]}'"
            for c in outcomes
            if c in given
        )
        given.setdefault("winner", f"case {' '.join(whens)} end")
    if "input_text" in given:
        given.setdefault("case_id", f"text_id({given['input_text']})")
    for column in PREFERENCES.required:
        if column not in given:
            raise missing_column(PREFERENCES, column, table.header, delivery)
    values |= {name: given[name] for name in values.keys() & given.keys()}
    is_guess = "judge_version" not in (*delivery.columns, *map(str.lower, table.header))
    judges = f"select count(distinct {values['judge_version']}) from {table.source}"
    if "judge_version" in given and is_guess and schema.count(db, judges) > MOST_JUDGES:
        values["judge_version"] = "null::text"
    judge = values["judge_version"]
    values["judge_version"] = f"coalesce({judge}, {quote(delivery.judge_version)})"
    values["scored_at_spelling"], values["scored_at"] = values["scored_at"], "null::timestamp"
    db.execute(f"""
        {times.MACROS}
        create or replace temp table incoming as
        select {", ".join(f"{value} as {name}" for name, value in values.items())}
        from {table.source}
    """)
    times.read_times(db, "scored_at", delivery.date_formats)
    _respell_winners(db)
    count = schema.count(
        db,
        f"""
        insert into {TABLE} by name
        select * exclude (scored_at_spelling), {load_id} as load_id from incoming
        where coalesce(first_release, second_release, winner, case_id) is not null
        """,
    )
    if not count:
        raise BadInput("It has a header and no rows. Write or copy it again.")
    return count


def _respell_winners(db: duckdb.DuckDBPyConnection) -> None:
    """A release may itself be called a or model_b, so its own name comes first. Ties alone would
    make any two releases look level, so a table whose winners are mostly unknown is refused."""
    is_release = "coalesce(lower(winner) in (lower(first_release), lower(second_release)), false)"
    plain = "regexp_replace(lower(winner), '[^a-z0-9]', '', 'g')"
    whens = (f"when {plain} in {words} then '{ours}'" for ours, words in pairwise.WINNERS.items())
    db.execute(f"""
        update incoming set winner = case {" ".join(whens)} else winner end where not {is_release}
    """)
    [(unknown, total, example)] = db.execute(f"""
        select count(*) filter (is_unknown), count(winner), mode(winner) filter (is_unknown)
        from (
            select winner, not {is_release} and lower(winner) not in
                {(*pairwise.WINNERS, *verdicts.NOT_JUDGED)} as is_unknown
            from incoming
        )
    """).fetchall()
    if unknown * 5 > total:
        raise BadInput(
            f"{unknown:,} of {total:,} winners, such as {example[:40]!r}, name neither release. "
            "Write each as the release's name, or as first, second or tie, or model_a or model_b."
        )
