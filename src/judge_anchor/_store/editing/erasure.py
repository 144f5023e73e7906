"""Text that was erased from the anchors must not live on in the folder, or return with a file."""

import shlex
from collections.abc import Iterable

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._store import schema
from judge_anchor._store.contents import ERASURES, FORMER_IDS, ITEMS, LEDGERS, OUTPUTS, ROWS
from judge_anchor._store.editing.former_ids import COPY_ID, IN_SET, blank_items
from judge_anchor.errors import BadInput

VERDICTS = ("pass", "fail", "true", "false", "yes", "no")
CLEARED = "This report was cleared by erase_output. judge-anchor run writes it again."
MOST_IDS_SHOWN = 50


def find(db: duckdb.DuckDBPyConnection, given: str, release: str | None) -> tuple[str, list[str]]:
    """The stored id that `given` stands for, and any others that it also fits. A full id is that
    output's. Any other spelling must fit one output alone."""
    name = quote(given.strip())
    spellings = f"({name}, whole_id({name}), text_id({name}))"
    bare = "bare_id(output_id, release)"
    repeat = r"regexp_replace({}, '#\d+$', '')".format
    rows = db.execute(f"""
        select output_id, output_id in ({quote(given)}, {name})
        from ({_known(db)})
        where {f"release = {quote(release)}" if release else "true"} and (
            {quote(given)} in (output_id, {repeat("output_id")}) or output_id in {spellings}
            or {bare} in {spellings} or {repeat(bare)} in {spellings} or case_id in {spellings}
            or output_id in (select output_id from {FORMER_IDS.name} where other_id = {name})
        )
        order by 2 desc, 1
    """).fetchall()
    ids = [output_id for output_id, _ in rows]
    if not ids:
        within = f" in the release {release}" if release else ""
        raise BadInput(
            f"The id {given!r:.80} is unknown{within}, so nothing was erased. Give it as your file "
            "or the report spells it."
        )
    if len(ids) > 1 and not rows[0][1]:
        how = "Give" if release else "Add --release NAME, or give"
        every = f"judge-anchor erase {shlex.join(ids[:MOST_IDS_SHOWN])} --reason REASON"
        raise BadInput(
            f"Nothing was erased: the id {given!r:.80} fits {len(ids):,} outputs. Which is meant? "
            f"{how} the full ids of those to erase: {every}"
        )
    return ids[0], ids[1:]


def _known(db: duckdb.DuckDBPyConnection) -> str:
    """Each id that anything is stored about, which includes those of a removed release. One that
    was given up in a rename is left out, unless another output has had it since."""
    sources = []
    for table in (*ROWS, *LEDGERS):
        if table.ids and table is not ERASURES and schema.has_table(db, table.name.split(".")[-1]):
            more = ", release, case_id" if table.name.endswith("outputs") else ""
            sources.append(f"select {table.ids[0]} as output_id{more} from {table.name}")
    return f"""
        select output_id, max(release) as release, max(case_id) as case_id
        from ({" union all by name ".join(sources)})
        where not contains(output_id, '{IN_SET}') and output_id not in (
            select other_id from {FORMER_IDS.name}
            except select output_id from {OUTPUTS.name}
            except select output_id from {ITEMS.name} as items anti join {FORMER_IDS.name} as ids
                on items.output_id = ids.other_id and items.anchor_set = ids.anchor_set
        ) or output_id in (select output_id from {OUTPUTS.name})
        group by output_id
    """


def list_returned(db: duckdb.DuckDBPyConnection) -> None:
    """Where another release took a removed one's name, its erasures are only on record for its
    sealed copies. Their hashes show when such an answer comes back."""
    erased = f"select output_id from {ERASURES.name}"
    if not has_any(db) or not db.execute(f"{erased} where output_id like '%{IN_SET}%'").fetchone():
        return
    db.execute(f"""
        insert into {ERASURES.name}
        select distinct on (other_id) erasures.* replace (other_id as output_id)
        from (select output_id as other_id, anchor_set, field_hashes from {ITEMS.name})
        anti join (from {FORMER_IDS.name} where output_id in ({erased}))
            using (other_id, anchor_set)
        inner join {ERASURES.name} as erasures on erasures.output_id = {COPY_ID}
        inner join {OUTPUTS.name} as outputs on other_id = outputs.output_id
        where other_id not in ({erased}) and contains(field_hashes, sha256('v:' || output_text))
    """)
    blank_items(db, ITEMS.name, erased)


def blank_erased(
    db: duckdb.DuckDBPyConnection, labels: Iterable[str], attributes: Iterable[str] = ()
) -> bool:
    """Gives whether it found any text, whose bytes the file then still holds."""
    statements = _statements(ERASURES.name, labels, attributes) if has_any(db) else []
    return sum(schema.count(db, statement) for statement in statements) > 0


def has_any(db: duckdb.DuckDBPyConnection) -> bool:
    erasures = ERASURES.name
    return schema.has_table(db, erasures) and bool(
        db.execute(f"from {erasures} limit 1").fetchall()
    )


def macro(labels: Iterable[str], attributes: Iterable[str], report: str) -> str:
    """The folder's own part of erase_output, for dbt."""
    statements = ";".join(_statements("{{ erasures }}", labels, attributes))
    return f"""{{# erase_output calls this, to clear the stored rows and the report. #}}
{{% macro default__erase_own_text(erasures) %}}
    {{% call statement() %}}{statements};
        copy (select '{CLEARED}') to '{report}' (format csv, header false);
    {{% endcall %}}
{{% endmacro %}}

{{# A release that was renamed is sealed under its earlier ids too. #}}
{{% macro default__other_ids() %}}
    select output_id, {COPY_ID} as other_id from {FORMER_IDS.name} where anchor_set <> ''
{{% endmacro %}}
"""


def _statements(erasures: str, labels: Iterable[str], attributes: Iterable[str]) -> list[str]:
    """A score that is neither a number nor one of the `labels` is a judge's prose. The labels
    travel as hex, so that none is read as SQL or Jinja."""
    listed = f"(select output_id from {erasures})"
    replays = f"(select output_id from {OUTPUTS.name} where replay_of in {listed})"
    spelt = sorted({label.strip().lower()[:64].encode().hex() for label in (*VERDICTS, *labels)})
    statements = []
    for table in (table for table in ROWS if table.texts or table.scores):
        texts = (*table.texts, *(attributes if table is OUTPUTS else ()))
        values = {f'"{column}"': "null" for column in texts}
        for score in table.scores:
            values[score] = f"""case
                when try_cast({score} as double) is not null then {score}
                when lower(hex(lower(left({score}, 64)))) in {tuple(spelt)} then {score}
            end"""
        statements.append(f"""
        update {table.name} set {", ".join(f"{c} = {value}" for c, value in values.items())}
        where (output_id in {listed} or output_id in {replays})
            and ({" or ".join(f"{c} is distinct from {value}" for c, value in values.items())})""")
    return statements
