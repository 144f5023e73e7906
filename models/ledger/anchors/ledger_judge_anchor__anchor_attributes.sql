-- One row per anchor and attribute, and another whenever its value changed. No seal covers it.
{{ judge_anchor._guard_ledger() }}
{%- set outputs = ref('judge_anchor', 'stg_judge_anchor__outputs') %}
{%- set anchors = judge_anchor._unerased_anchors() %}
{%- set names = judge_anchor._attributes() %}
{{ judge_anchor._needs(names) }}
{%- if not (names and judge_anchor._is_recording()) %}
{{ judge_anchor._no_new_rows() }}
{%- else %}
with anchor_outputs as (
    select
        {%- for name in names %}
        attribute_{{ loop.index }},
        {%- endfor %}
        output_id
    from {{ outputs }}
    where output_id in (select anchors.output_id from ({{ anchors }}) as anchors)
),

held as (
    {%- for name in names %}
    select
        output_id,
        {{ judge_anchor._literal(name | lower) }} as attribute,
        attribute_{{ loop.index }} as attribute_value
    from anchor_outputs
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

{{ judge_anchor._unrecorded('held', ['output_id', 'attribute'], 'attribute_value') }}
{%- endif %}
