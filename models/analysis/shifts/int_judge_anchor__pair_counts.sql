-- One row per comparison of two judges, metric, segment, cluster group and pair of values, with a count. A
-- comparison is a re-score run against the frozen verdicts, or a period's live judge against a
-- shadow judge. A value is null where that side is unscored.
with pairs as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
),

traffic as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}
),

metrics as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}
),

compared as (
    select
        anchor_set,
        app,
        rubric,
        judge_version,
        run_id,
        {{ judge_anchor._literal(none, 'timestamp') }} as period_start,
        {{ judge_anchor._literal(none) }} as shadow_version,
        segment,
        cluster_group,
        original_pass_value,
        original_score_value,
        new_pass_value,
        new_score_value,
        -- These marts describe the anchors as they are, so each counts once. Only the split weights them by segment.
        {{ judge_anchor._cast_as(1, 'double') }} as weight,
        1 as row_count
    from pairs
    union all
    select
        {{ judge_anchor._literal(none) }} as anchor_set,
        app,
        rubric,
        paired_judge_version as judge_version,
        {{ judge_anchor._literal(none) }} as run_id,
        {{ judge_anchor._start_of(judge_anchor.setting('period'), 'day_start') }} as period_start,
        judge_version as shadow_version,
        segment,
        cluster_group,
        pass_value as original_pass_value,
        score_value as original_score_value,
        paired_pass_value as new_pass_value,
        paired_score_value as new_score_value,
        1 / paired_sample_probability as weight,
        row_count
    from traffic
    where
        role = 'shadow' and problem is null
        and {{ judge_anchor._is_valid_probability('paired_sample_probability') }}
),

{% set grain = 'anchor_set, app, rubric, metric, judge_version, run_id, period_start, shadow_version' -%}
counted as (
    select
        {{ grain }},
        segment,
        cluster_group,
        original_pass_value,
        new_pass_value,
        {{ judge_anchor._metric_value('metric', 'original_pass_value', 'original_score_value') }} as original_value,
        {{ judge_anchor._metric_value('metric', 'new_pass_value', 'new_score_value') }} as new_value,
        weight,
        sum(row_count) as row_count
    from (
        select compared.*, metrics.metric
        from compared
        inner join metrics on compared.rubric = metrics.rubric
    ) as by_metric
    group by
        {{ grain }}, segment, cluster_group, weight,
        original_pass_value, original_score_value, new_pass_value, new_score_value
)

select
    {{ judge_anchor._cast_as('dense_rank() over (order by ' ~ grain ~ ')', 'bigint') }} as comparison_id,
    -- For the Python model, which cannot read a setting in the same way on every version of dbt.
    {{ judge_anchor._literal(judge_anchor.setting('alpha'), 'double') }} as alpha,
    counted.*
from counted
