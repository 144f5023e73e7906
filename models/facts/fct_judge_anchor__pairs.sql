-- One row per anchor set, anchor, rubric, judge version and run: the frozen verdict beside the new.
with anchors as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
),

rescores as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__rescores') }}
)

select
    anchors.anchor_set,
    anchors.app,
    anchors.rubric,
    rescores.judge_version,
    rescores.run_id,
    anchors.output_id,
    anchors.segment,
    anchors.cluster_id,
    anchors.cluster_group,
    anchors.weight,
    anchors.judge_version as original_version,
    anchors.scored_at as original_scored_at,
    anchors.score as original_score,
    anchors.score_value as original_score_value,
    anchors.pass_value as original_pass_value,
    rescores.score as new_score,
    rescores.score_value as new_score_value,
    rescores.pass_value as new_pass_value,
    anchors.score is not null and rescores.score is not null as is_paired,
    rescores.is_candidate,
    rescores.scored_at
from anchors
inner join rescores on anchors.output_id = rescores.output_id and anchors.rubric = rescores.rubric
