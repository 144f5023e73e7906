"""What the ledgers hold of an output follows it to its new id, so that the old id is free again.

A sealed set cannot follow. Its copy of an anchor is then known as `<id> in the set <name>`, which
the table of former ids gives to its owner, and under which the package can erase it alone."""

from collections.abc import Mapping

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._store import schema
from judge_anchor._store.contents import (
    ERASURES,
    FOLLOWING,
    FORMER_IDS,
    ITEMS,
    JUDGE_ANSWERS,
    OUTPUTS,
)
from judge_anchor._store.loading.texts import text_hash
from judge_anchor._store.state import Entry

# The macro _copy_id has the same words.
IN_SET = " in the set "
COPY_ID = f"other_id || '{IN_SET}' || anchor_set"


def record(db: duckdb.DuckDBPyConnection) -> None:
    """Gives the new ids of the table `renamed` their former ones, and the sealed copies that no
    earlier rename has claimed. Lists those in the table `claimed`."""
    items = "select output_id as other_id, '' as anchor_set from files.outputs"
    if schema.has_table(db, ITEMS.name):
        items += f" union all select output_id, anchor_set from {ITEMS.name}"
    db.execute(f"""
        create or replace temp table claimed as
        with ids as (
            select new_id, old_id as other_id from renamed
            union all
            -- A release that had the new name was removed, and may have left sets behind.
            select new_id, new_id from renamed
        )

        select distinct new_id as output_id, other_id, anchor_set
        from ids inner join ({items}) using (other_id)
        anti join (from {FORMER_IDS.name} where anchor_set <> '') using (other_id, anchor_set);

        update {FORMER_IDS.name} set output_id = new_id from renamed where output_id = old_id;
        insert into {FORMER_IDS.name} by name from claimed;
    """)


def follow(
    db: duckdb.DuckDBPyConnection, superseded: list[Entry], tables: Mapping[str, str]
) -> None:
    """Moves the ledgers' rows to the ids of `renamed`. What was under those ids before is about a
    removed release, and is set aside under the id of its sealed copy. `tables` are by ledger."""
    erasures, items, paid = (tables[one.name] for one in (ERASURES, ITEMS, JUDGE_ANSWERS))
    db.execute(f"""
        create or replace temp table asides as
        select ids.id, ids.id || '{IN_SET}' || coalesce(max(anchor_set), '') as aside_id
        from (select unnest([old_id, new_id]) as id from renamed) as ids
        left join claimed on ids.id = claimed.other_id
        group by ids.id;

        insert into {erasures}
        select erasures.* replace ({COPY_ID} as output_id)
        from {erasures} as erasures
        inner join (select output_id as other_id, anchor_set from {items}) on output_id = other_id
        where other_id in (select id from asides)
            and {COPY_ID} not in (select output_id from {erasures});
    """)
    _set_aside_outdated(db, paid, items, superseded)
    for ledger in (ledger for ledger in FOLLOWING if ledger.name in tables):
        [column], name = ledger.ids, tables[ledger.name]
        moved = f"coalesce(renamed.new_id, asides.aside_id, rows.{column}) as {column}"
        if ledger is JUDGE_ANSWERS:
            # The package drops what was read before the removed release's set was retired.
            moved += """, if(
                renamed.new_id in (select other_id from claimed),
                (now() at time zone 'UTC') + to_microseconds(rank() over (
                    partition by rows.output_id order by read_at nulls first
                )),
                read_at
            ) as read_at"""
        is_listed = f"asides.aside_id in (select output_id from {name})"
        rewrite(
            db,
            name,
            f"""select rows.* replace ({moved}) from {name} as rows
            left join renamed on rows.{column} = renamed.old_id
            left join asides on rows.{column} = asides.id
            where renamed.new_id is not null
                or not coalesce({ledger is ERASURES and is_listed}, false)
            """,
        )
    # An erasure holds for every set with its id, and so now for a removed release's copy too.
    blank_items(db, items, f"select output_id from {erasures} intersect select new_id from renamed")


def blank_items(db: duckdb.DuckDBPyConnection, items: str, ids: str) -> None:
    """An anchor that is listed as erased and has text would not match its seal."""
    is_erased = f"output_id in ({ids})"
    has_text = f"coalesce({', '.join(ITEMS.texts)}) is not null"
    if schema.count(db, f"select count(*) from {items} where {is_erased} and {has_text}"):
        texts = ", ".join(f"if({is_erased}, null, {text}) as {text}" for text in ITEMS.texts)
        rewrite(db, items, f"select * replace ({texts}) from {items}")


def _set_aside_outdated(
    db: duckdb.DuckDBPyConnection, paid: str, items: str, superseded: list[Entry]
) -> None:
    """A re-score of a text that was since replaced must not count again under the new id."""
    if not superseded:
        return
    times = ", ".join(f"({quote(e['name'])}, timestamp {quote(e['at'])})" for e in superseded)
    frozen, stored = (
        f"hash({', '.join(text_hash(f'{side}.{text}') for text in ITEMS.texts)})"
        for side in ("items", "outputs")
    )
    rewrite(
        db,
        paid,
        f"""
        with replaced as (
            select old_id, max(retired_at) as retired_at
            from (select anchor_set, output_id as old_id, {frozen} as text from {items} as items)
            inner join (values {times}) as sets (anchor_set, retired_at) using (anchor_set)
            inner join renamed using (old_id)
            inner join (
                select output_id as new_id, {stored} as now_text from {OUTPUTS.name} as outputs
            ) using (new_id)
            where text <> now_text
            group by old_id
        )

        select paid.* replace (if(
            min(coalesce(read_at, scored_at)) over (partition by output_id, run_id) < retired_at,
            aside_id,
            output_id
        ) as output_id)
        from {paid} as paid
        left join replaced on output_id = old_id
        left join asides on output_id = id
        """,
    )


def claim_pairs(db: duckdb.DuckDBPyConnection) -> None:
    """Earlier releases kept each two ids of an output both ways round, and copied the ledgers'
    rows. Where both ids are in use, the text shows whose a sealed copy is."""
    ids = FORMER_IDS.name
    is_paired = db.execute(f"from {ids} where anchor_set is null limit 1").fetchall()
    if not (is_paired and schema.has_table(db, ITEMS.name)):
        return
    texts = f"(select output_id as id, hash(output_text) as text from {OUTPUTS.name})"
    db.execute(f"""
        create or replace temp table claimed as
        with pairs as (
            select output_id, other_id, own.text, other.text as other_text
            from {ids}
            left join {texts} as own on output_id = own.id
            left join {texts} as other on other_id = other.id
            where anchor_set is null and output_id <> other_id
        )

        select pairs.output_id, other_id, anchor_set
        from pairs inner join {ITEMS.name} as items on other_id = items.output_id
        where other_text is null or hash(output_text) = text and text <> other_text
        union
        select output_id, other_id, '' from pairs where other_text is null and text is not null;

        delete from {ids} where anchor_set is null;
        insert into {ids} (from claimed except from {ids});
    """)
    for ledger in FOLLOWING:
        if ledger.texts and schema.has_table(db, ledger.name):
            [column], columns = ledger.ids, db.table(ledger.name).columns
            content = f"hash({', '.join(c for c in (*ledger.texts, 'run_id') if c in columns)})"
            rewrite(
                db,
                ledger.name,
                f"""
                select rows.* replace (coalesce(copy_id, {column}) as {column})
                from {ledger.name} as rows left join (
                    select other_id, content, max({COPY_ID}) as copy_id
                    from (select {column} as output_id, {content} as content from {ledger.name})
                    inner join claimed using (output_id)
                    where anchor_set <> '' and output_id in (select output_id from {OUTPUTS.name})
                    group by all
                ) on {column} = other_id and {content} = content
                """,
            )


def rewrite(db: duckdb.DuckDBPyConnection, ledger: str, rows: str) -> None:
    """A ledger's triggers refuse an update. They go with the table, until the next build."""
    db.execute(f"create or replace table {ledger} as {rows}")
