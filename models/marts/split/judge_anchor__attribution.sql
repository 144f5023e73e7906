-- One row per anchor set, rubric, metric and period after the baseline.
select
    anchor_set,
    app,
    rubric,
    metric,
    cast(span_start as date) as period_start,
    judge_versions,
    baseline_count,
    scored_count,
    unscored_count,
    pair_count,
    baseline_rate,
    raw_rate as observed_rate,
    {{ judge_anchor._split_shifts() }},
    unsupported_share,
    is_lead,
    summary,
    status
from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
where kind = 'anchor_set' and part = ''
