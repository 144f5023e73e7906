"""Stops a file whose ids are known but whose outputs are new, before it replaces the old ones."""

import duckdb

from judge_anchor._read.layout import Layout
from judge_anchor._store import schema
from judge_anchor._store.loading import texts
from judge_anchor.errors import BadInput

# When most known ids meet a condition, what was found. `new` and `old` are the two outputs.
OTHER_TEXT = "new.text <> old.text"
OTHER_TIME = "new.created_at <> old.created_at"
OTHER_SCORE = """new.output_id in (
    select output_id from incoming inner join known_scores as known using (output_id)
    where known.rubric is not distinct from incoming.rubric
        and known.judge_version is not distinct from incoming.judge_version
    group by output_id, incoming.rubric
    having list_sort(list(distinct known.score)) <> list_sort(list(distinct incoming.score))
)"""
ALWAYS = {"another time and other text": f"{OTHER_TIME} and {OTHER_TEXT}"}


def signs_in_results(
    db: duckdb.DuckDBPyConnection, layout: Layout, is_unnamed: bool
) -> dict[str, str]:
    """Where the release's name or the meaning of a time is a guess, less is enough."""
    signs = ALWAYS | {"another judge and other text": f"new.is_rescored and {OTHER_TEXT}"}
    if is_unnamed:
        signs["other text"] = OTHER_TEXT
        changed = schema.count(
            db, f"select count(*) from incoming_outputs as new where {OTHER_SCORE}"
        )
        signs["the same release name, and some with other scores"] = str(changed > 0)
    if "scored_at" in layout.assumed or "created_at" in layout.fields:
        signs["another time, and no text that shows them to be the same outputs"] = f"""
            {OTHER_TIME} and not new.is_rescored and (new.text is null or old.text is null)
            and new.release is null
        """
    return signs


def check(db: duckdb.DuckDBPyConnection, new: str, signs: dict[str, str], overwrite: bool) -> bool:
    """`signs` are conditions, by what each shows. With `overwrite` nothing is refused, and this
    gives whether it has listed outputs in the table `overwritten`."""
    pairs = f"""
        (select *, {texts.text_hash("output_text")} as text from {new}) as new
        inner join (select *, {texts.text_hash("output_text")} as text from known_outputs) as old
            on new.output_id = old.output_id
    """
    if not db.execute(f"from {new} semi join known_outputs using (output_id) limit 1").fetchall():
        return False
    for finding, sign in signs.items():
        [(reused, known, examples)] = db.execute(f"""
            select
                count(*) filter (is_reused),
                count(*),
                min(output_id, 3) filter (is_reused)
            from (select new.output_id, {sign} as is_reused from {pairs})
        """).fetchall()
        if reused * 2 <= known:
            continue
        if overwrite:
            db.execute(f"""
                create or replace temp table overwritten as
                select new.output_id from {pairs} where {sign}
            """)
            return True
        raise BadInput(
            f"{reused:,} of the {known:,} ids that it shares with earlier files, such as "
            f"{', '.join(dict.fromkeys(examples))[:200]}, come with {finding}. If they are another "
            "release's answers to the same test cases, load each file with a --release NAME of "
            "its own. To replace the earlier outputs all the same, add --overwrite, or --replace "
            "to forget the earlier rows. Nothing was stored."
        )
    return False
