-- One row per release that serves live traffic, rubric, metric and segment in which it has lost to its base beyond noise
-- and the tolerance, and that nobody has acknowledged. It is the finding of judge_anchor__changes, and no second test.
with losses as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where
        kind = 'release' and is_live and is_serving and unit is null and finding in ('worse', 'fell')
        and shown_loss > {{ judge_anchor._double_text(judge_anchor.setting('tolerance')) }}
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

acknowledgements as (
    select entries.*, sets.app as set_app
    from ({{ judge_anchor._acknowledgement_rows(with_releases=true) }}) as entries
    left join sets on entries.anchor_set = sets.anchor_set
    where entries.reason in ('product_fixed', 'product_accepted')
),

-- An entry for a monitor's alarm closes this one too if it came while the release served. A release that
-- shipped as the fix is not what was fixed, so such an entry must lie in the later half of its time.
closed as (
    select losses.comparison_id, losses.metric, losses.part
    from losses
    cross join acknowledgements as entries
    where
        losses.rubric = coalesce(entries.rubric, losses.rubric) and losses.part = coalesce(entries.segment, losses.part)
        and losses.app = coalesce(entries.app, entries.set_app, losses.app)
        and case
            when entries.release is not null then entries.release = losses.label
            when entries.reason = 'product_accepted' then entries.acknowledged_at >= losses.started_at
            else 2 * {{ judge_anchor._epoch_microseconds('entries.acknowledged_at') }}
                >= {{ judge_anchor._epoch_microseconds('losses.started_at') }}
                    + {{ judge_anchor._epoch_microseconds('losses.last_scored_at') }}
        end
)

select
    app,
    rubric,
    losses.metric,
    label as release,
    nullif(losses.part, '') as segment,
    previous_label as previous_release,
    started_at,
    last_scored_at,
    baseline_rate as previous_rate,
    raw_rate as observed_rate,
    product_shift,
    shared_lower as product_shift_lower,
    shared_upper as product_shift_upper,
    evidence,
    finding,
    headline
from losses
left join closed on {{ judge_anchor._same_keys('losses', 'closed', ['comparison_id', 'metric', 'part']) }}
where closed.comparison_id is null
