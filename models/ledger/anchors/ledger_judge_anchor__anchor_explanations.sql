-- One row per explained score of an anchor, and another whenever its explanation changed. No seal
-- covers it.
{{ config(tags='judge_anchor_text') }}
{{ judge_anchor._guard_ledger() }}
{%- set held %}
    select
        output_id,
        rubric,
        scored_at,
        stated_version,
        score_number,
        {{ judge_anchor._hidden('score_label') }} as score_label,
        substr(explanation, 1, 10000) as explanation
    from {{ ref('judge_anchor', 'stg_judge_anchor__scores') }}
    where
        explanation is not null and scored_at >= {{ judge_anchor._explained_from() }}
        and output_id in (select anchors.output_id from ({{ judge_anchor._unerased_anchors() }}) as anchors)
{%- endset %}
{{ judge_anchor._needs(not execute or load_relation(this) or judge_anchor._finds_any(held)) }}
with held as (
    {{ held }}
)

{{ judge_anchor._unrecorded('held', judge_anchor._explanation_key(), 'explanation') }}
