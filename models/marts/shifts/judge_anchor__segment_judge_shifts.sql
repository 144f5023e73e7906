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
from ({{ judge_anchor._paired_shifts() }}) as paired_shifts
where anchor_set is not null and segment is not null
