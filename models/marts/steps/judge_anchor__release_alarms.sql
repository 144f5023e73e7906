-- One row per release that serves live traffic, rubric, metric and segment in which it has lost to its base beyond noise
-- and the tolerance, and that nobody has acknowledged. It is the finding of judge_anchor__changes, and no second test.
{%- set key = ['comparison_id', 'metric', 'part'] %}
{%- set tolerance = judge_anchor._double_text(judge_anchor.setting('tolerance')) %}
with losses as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where
        kind = 'release' and is_live and is_serving and unit is null and finding in ('worse', 'fell')
        and shown_loss > {{ tolerance }}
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

-- An entry for a monitor's alarm closes this one too, if it came while the release served.
closings as (
    select
        losses.comparison_id, losses.metric, losses.part,
        count(case when entries.reason = 'product_accepted' then 1 end) > 0 as is_accepted,
        max(entries.acknowledged_at) as fixed_at
    from losses
    cross join acknowledgements as entries
    where
        losses.rubric = coalesce(entries.rubric, losses.rubric) and losses.part = coalesce(entries.segment, losses.part)
        and losses.app = coalesce(entries.app, entries.set_app, losses.app)
        and coalesce(entries.release = losses.label, entries.acknowledged_at >= losses.started_at)
    group by losses.comparison_id, losses.metric, losses.part
),

-- A fix holds until the scores since are clearly below the level that the release should have.
since_fixes as (
    select
        {{ judge_anchor._columns_of('losses', key) }},
        sum({{ judge_anchor._metric_value('losses.metric', 'sums.pass_sum', 'sums.score_sum') }}) / sum(sums.weight_sum)
        + 1.5 / sqrt(sum(sums.row_count)) < min(losses.raw_rate - losses.product_shift) - {{ tolerance }} as is_still_low
    from losses
    inner join closings on {{ judge_anchor._same_keys('losses', 'closings', key) }}
    inner join ({{ judge_anchor._live_sums() }}) as sums
        on {{ judge_anchor._same_keys('losses', 'sums', ['app', 'rubric']) }} and losses.label = sums.release
    where sums.is_scored and losses.part in ('', sums.segment) and sums.first_scored_at >= closings.fixed_at
    group by {{ judge_anchor._columns_of('losses', key) }}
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
    closings.fixed_at,
    baseline_rate as previous_rate,
    raw_rate as observed_rate,
    product_shift,
    shared_lower as product_shift_lower,
    shared_upper as product_shift_upper,
    evidence,
    finding,
    headline
from losses
left join closings on {{ judge_anchor._same_keys('losses', 'closings', key) }}
left join since_fixes on {{ judge_anchor._same_keys('losses', 'since_fixes', key) }}
where closings.comparison_id is null or (not closings.is_accepted and since_fixes.is_still_low)
