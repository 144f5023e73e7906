-- One row per anchor set, rubric, metric, judge version and re-score run.
with shifts as (
    select * from ({{ judge_anchor._paired_shifts() }}) as paired_shifts
    where segment is null
),

runs as (
    select
        anchor_set,
        rubric,
        judge_version,
        run_id,
        count(original_score) as answered_count,
        count(case when not is_candidate then 1 end) = 0 as is_candidate,
        min(scored_at) as run_at
    from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
    group by anchor_set, rubric, judge_version, run_id
),

anchor_counts as (
    select
        anchor_set,
        rubric,
        count(score) as anchor_count
    from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    group by anchor_set, rubric
)

select
    shifts.anchor_set,
    shifts.app,
    shifts.rubric,
    shifts.metric,
    shifts.judge_version,
    shifts.run_id,
    runs.run_at,
    runs.is_candidate,
    case
        when shifts.status <> 'tampered' then anchor_counts.anchor_count - runs.answered_count
    end as missing_count,
    {{ judge_anchor._shift_columns() }},
    {%- for name, fill in {'worst': 0, 'best': 1}.items() %}
    {{ judge_anchor._rate_if_unscored('rescored_rate', 'pair_count', 'unscored_count', fill) }} as {{ name }}_case_rate,
    {%- endfor %}
    shifts.status
from shifts
inner join runs
    on {{ judge_anchor._same_keys('shifts', 'runs', ['anchor_set', 'rubric', 'judge_version', 'run_id']) }}
inner join anchor_counts
    on shifts.anchor_set = anchor_counts.anchor_set and shifts.rubric = anchor_counts.rubric
