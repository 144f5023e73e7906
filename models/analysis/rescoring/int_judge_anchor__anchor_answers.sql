-- One row per intact anchor set, rubric, anchor, judge version and run, where the frozen verdicts
-- are the run (frozen).
--   is_latest        a version's latest readable answer outside candidate runs
--   is_standing      the same, unless the version's newest run is a trial, which then stands for it
--   is_rescored      whether any anchor of the set and rubric was scored again
--   disputed_since   when the first judge arrived that now differs from the anchor's frozen verdict
with sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where status = 'intact'
),

{% set keys = 'anchor_set, app, rubric, output_id, segment, cluster_group, judge_version, scored_at' -%}
answers as (
    select
        {{ keys }},
        {{ judge_anchor._literal('(frozen)') }} as run_id,
        true as is_frozen,
        false as is_candidate,
        pass_value,
        score_value,
        pass_value as original_pass_value
    from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    union all
    select
        {{ keys }},
        run_id,
        false as is_frozen,
        is_candidate,
        new_pass_value as pass_value,
        new_score_value as score_value,
        original_pass_value
    from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
),

{% set version = 'partition by anchor_set, rubric, judge_version' -%}
{% set run_order = judge_anchor._byte_order('run_id') -%}
ranked_answers as (
    select
        *,
        not is_candidate and row_number() over (
            {{ version }}, output_id order by is_candidate, pass_value is null, scored_at desc, {{ run_order }} desc
        ) = 1 as is_latest,
        first_value(case when is_candidate then run_id end) over (
            {{ version }} order by scored_at desc, is_candidate desc, {{ run_order }} desc rows unbounded preceding
        ) as trial_id,
        min(case when not is_frozen then scored_at end) over ({{ version }}) as arrived_at
    from answers
    where anchor_set in (select sets.anchor_set from sets)
)

select
    *,
    coalesce(run_id = trial_id, is_latest) as is_standing,
    count(arrived_at) over (partition by anchor_set, rubric) > 0 as is_rescored,
    min(case when (is_latest or run_id = trial_id) and pass_value <> original_pass_value then arrived_at end)
        over (partition by anchor_set, rubric, output_id) as disputed_since
from ranked_answers
