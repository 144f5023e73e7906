"""When two texts are the same text, and the ids that are made of texts and releases."""

import duckdb

# The package's macro _same_text has the same rule for every engine, and a test holds them to it.
MACROS = r"""
    create or replace temp macro same_text(text) as
        nullif(replace(text, chr(13), '').replace(chr(160), ' ')
        .regexp_replace('^[ \t\n]+', '').regexp_replace('[ \t\n]+$', ''), '');

    -- An id may be shown where the text is not, and outlives its erasure.
    create or replace temp macro text_id(text) as same_text(text).sha256().substr(1, 16);

    -- The recipe of formats 1 to 3, to which a no-break space made another text.
    create or replace temp macro former_text_id(text) as
        nullif(regexp_replace(replace(text, chr(13), ''), '^\s+|\s+$', '', 'g'), '')
        .sha256().substr(1, 16);

    create or replace temp macro is_qualified(id, release) as
        coalesce(id ^@ (release || ':'), false);

    create or replace temp macro bare_id(id, release) as
        if(is_qualified(id, release), substr(id, length(release) + 2), id);

    create or replace temp macro full_id(id, release) as
        coalesce(release || ':' || bare_id(id, release), id);

    -- pandas keeps whole numbers as floats once one is missing, and writes 7 as 7.0.
    create or replace temp macro whole_id(id) as regexp_replace(id, '^(-?\d+)\.0+$', '\1');
"""
# Only these characters give a text another id than the former recipe did.
RESPELT = r"'[\x{a0}\f]'"


def text_hash(column: str) -> str:
    """What two texts are compared by, so that a join need not hold them. Null where none is."""
    return f"if({column} <> '', hash(same_text({column})), null)"


def keep_stored_ids(db: duckdb.DuckDBPyConnection, text: str) -> None:
    """A row of `incoming` whose id is made of `text` keeps the id that an earlier format stored it
    under, since anchors, labels and erasures go by that id."""
    rows = f"regexp_matches({text}, {RESPELT}) and output_id = text_id({text})"
    if not db.execute(f"select 1 from incoming where {rows} limit 1").fetchall():
        return
    db.execute(rf"""
        update incoming set
            output_id = former_text_id({text}),
            case_hint = coalesce(case_hint, if(case_id is null, text_id(input_text), null)),
            cluster_id = coalesce(cluster_id, case_id, text_id(input_text))
        where {rows} and (coalesce(release, ''), former_text_id({text})) in (
            select (coalesce(release, ''), regexp_extract(output_id, '([0-9a-f]{{16}})(#\d+)?$', 1))
            from files.outputs
        )
    """)


def respell_cases(db: duckdb.DuckDBPyConnection) -> None:
    """Moves the stored test cases that are named for their input to today's recipe, so that they
    pair with new ones. No output's id changes."""
    columns = ", ".join(
        f"{name} = if({name} = former_text_id(input_text), text_id(input_text), {name})"
        for name in ("case_id", "case_hint", "cluster_id")
    )
    db.execute(f"update files.outputs set {columns} where regexp_matches(input_text, {RESPELT})")
