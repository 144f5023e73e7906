-- One row per anchor set, rubric, metric, judge version, re-score run and segment.
select
    anchor_set,
    app,
    rubric,
    metric,
    judge_version,
    run_id,
    segment,
    {{ judge_anchor._shift_columns() }},
    p_value_holm,
    status
from {{ ref('judge_anchor', 'int_judge_anchor__shifts') }}
where anchor_set is not null and segment is not null
