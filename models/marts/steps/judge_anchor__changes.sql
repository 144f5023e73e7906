-- One row per app, rubric, metric, basis and label: a period or a release against its base.
with steps as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where kind <> 'anchor_set' and part = '' and not is_lacking
),

trends as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__trends') }}
)

select
    app,
    rubric,
    steps.metric,
    basis,
    label,
    previous_label,
    {{ judge_anchor._cast_as('step_number', 'bigint') }} as step_number,
    started_at,
    previous_judge_versions,
    judge_versions,
    previous_scored_count,
    scored_count,
    unscored_count,
    pair_count,
    baseline_rate as previous_rate,
    raw_rate as observed_rate,
    {{ judge_anchor._split_shifts() }},
    trend_rate,
    trend_rate_se,
    trend_rate_lower,
    trend_rate_upper,
    trend_start,
    anchor_set,
    unit,
    is_lead,
    basis = 'release' and is_live and is_serving as is_live,
    summary,
    caveats,
    status
from steps
left join trends on {{ judge_anchor._same_keys('steps', 'trends', ['comparison_id', 'metric']) }}
