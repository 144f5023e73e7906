-- One row per row of the user's human labels, in the package's types; none when not set.
{{ config(tags='judge_anchor_text') }}
{%- set input = judge_anchor._input('human_labels', required=['output_id', 'score']) %}
with labels as (
    select
        {{ judge_anchor._input_id(input, 'output_id') }} as output_id,
        {{ judge_anchor._input_name(input, 'rubric', 'overall') }} as rubric,
        {{ judge_anchor._input_score(input) }},
        {{ judge_anchor._input_name(input, 'labeller') }} as labeller,
        lower({{ judge_anchor._input_name(input, 'picked_as') }}) as picked_as,
        {{ judge_anchor._input_name(input, 'sheet_key') }} as sheet_key
    from {{ input.source }}
)

select
    output_id,
    rubric,
    score_number,
    score_label,
    labeller,
    nullif(coalesce(picked_as, {{ judge_anchor._picked_as_in('coalesce(sheet_key, output_id)') }}), 'random') as picked_as
from labels
