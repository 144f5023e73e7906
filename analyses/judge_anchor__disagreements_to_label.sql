-- One row per anchor and rubric on which a re-score disagreed with the frozen verdict, and that has
-- no human label yet. Fill in score and labeller, and the rows are human labels. The verdicts are
-- left out and the order is a hash's, so that neither sways the labeller.
{{ config(enabled=judge_anchor.setting('enable_labels')) }}
with disagreements as (
    select
        output_id,
        rubric,
        min(anchor_set) as anchor_set
    from {{ ref('judge_anchor', 'judge_anchor__anchor_flips') }}
    where flip in ('fail_to_pass', 'pass_to_fail') and {{ judge_anchor._analysis_scope() }}
    group by output_id, rubric
),

items as (
    select * from {{ ref('judge_anchor', 'judge_anchor__anchor_items') }}
),

labels as (
    select * from ({{ judge_anchor._labels() }}) as all_labels
    where score is not null
)

select
    disagreements.output_id,
    disagreements.rubric,
    items.input_text,
    items.output_text,
    items.judge_context,
    {{ judge_anchor._literal(none) }} as score,
    {{ judge_anchor._literal(none) }} as labeller,
    {{ judge_anchor._literal('judges') }} as picked_as
from disagreements
inner join items on disagreements.anchor_set = items.anchor_set and disagreements.output_id = items.output_id
left join labels on disagreements.output_id = labels.output_id and disagreements.rubric = labels.rubric
where labels.output_id is null
order by {{ judge_anchor._sha256_hex('disagreements.output_id') }}, disagreements.rubric
