-- One row per anchor set, rubric, metric and period.
with periods as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__splits') }}
    where kind = 'anchor_set' and part = ''
),

outputs as (
    select
        app,
        period_start,
        {{ judge_anchor._cast_as('sum(row_count)', 'bigint') }} as output_count
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'output' and problem is null
    group by app, period_start
)

select
    anchor_set,
    periods.app,
    rubric,
    metric,
    cast(span_start as date) as period_start,
    judge_versions,
    output_count,
    scored_count,
    unscored_count,
    {%- for rate in ['raw', 'standardised', 'judge_adjusted'] %}
    {{ rate }}_rate,
    {{ rate }}_rate_se,
    {{ rate }}_rate_lower,
    {{ rate }}_rate_upper,
    {%- endfor %}
    worst_case_rate,
    best_case_rate,
    status
from periods
left join outputs on periods.app = outputs.app and periods.span_start = outputs.period_start
