-- One row per intact anchor set, rubric, judge version, re-score run and anchor.
{{ config(tags='judge_anchor_text') }}
with pairs as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

explained as (
    {{ judge_anchor._explained_answers() }}
)

select
    pairs.anchor_set,
    pairs.app,
    pairs.rubric,
    pairs.judge_version,
    pairs.run_id,
    pairs.output_id,
    pairs.segment,
    pairs.original_version,
    pairs.scored_at,
    pairs.original_score,
    pairs.new_score,
    case
        when not pairs.is_paired then 'unscored'
        when pairs.new_pass_value > pairs.original_pass_value then 'fail_to_pass'
        when pairs.new_pass_value < pairs.original_pass_value then 'pass_to_fail'
        else 'unchanged'
    end as flip,
    earlier.explanation as original_explanation,
    later.explanation as new_explanation
from pairs
inner join sets on pairs.anchor_set = sets.anchor_set
left join explained as earlier
    on
        {{ judge_anchor._same_keys('pairs', 'earlier', ['output_id', 'rubric']) }} and pairs.original_scored_at = earlier.scored_at
        and pairs.original_version = earlier.judge_version and pairs.original_score is not distinct from earlier.score
left join explained as later
    on
        {{ judge_anchor._same_keys('pairs', 'later', ['output_id', 'rubric', 'scored_at', 'judge_version']) }}
        and pairs.new_score is not distinct from later.score
where sets.status = 'intact'
