"""Labels are a random sample only while the answers that lose theirs are like the rest."""

import duckdb

from judge_anchor._read.verdicts import READ
from judge_anchor._store import schema
from judge_anchor._store.contents import OUTPUTS

LEFT_OVER = "left over"
VALUE = f"coalesce(try_cast(score as double), map_extract_value(map {READ}, lower(score)))"
# In standard errors.
BEYOND_CHANCE = 4


def mark_left_over(db: duckdb.DuckDBPyConnection, labels: str, is_lost: str) -> int:
    """Call it before the labels that meet `is_lost` leave the table `labels`. Where they differ
    from their release's others, as when only the bad answers were written anew, those others stay
    and count in no rate or shift. Gives how many they are."""
    return schema.count(
        db,
        f"""
        update {labels} set picked_as = '{LEFT_OVER}' where rowid in (
            select row_id from (
                select labels.rowid as row_id, rubric, releases.release, {VALUE} as value,
                    coalesce({is_lost}, false) as is_lost
                from {labels} as labels
                inner join (select distinct output_id, release from {OUTPUTS.name}) as releases
                    using (output_id)
                where coalesce(picked_as = 'random' or picked_as ^@ 'pair', true)
            )
            window own as (partition by release, rubric)
            qualify not is_lost and abs(
                avg(value) filter (is_lost) over own - avg(value) filter (not is_lost) over own
            ) > {BEYOND_CHANCE} * stddev_pop(value) over own * sqrt(
                1 / count_if(is_lost) over own + 1 / count_if(not is_lost) over own
            )
        )
        """,
    )
