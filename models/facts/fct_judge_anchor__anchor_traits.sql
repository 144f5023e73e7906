-- One row per anchor with a readable frozen verdict, rubric and attribute, with the anchor's value.
{%- set most_values = 30 %}
{%- set rubric = 'anchor_set, rubric' %}
{%- set in_order = 'over (partition by ' ~ rubric ~ ' order by character_count)' %}
{%- set pairs = ref('judge_anchor', 'fct_judge_anchor__pairs') %}
{{ judge_anchor._needs(judge_anchor._finds_any('select 1 as one from ' ~ pairs)) }}
with lengths as (
    select
        anchor_set,
        output_id,
        min(length(output_text)) as character_count
    from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
    group by anchor_set, output_id
),

anchors as (
    select
        anchors.*,
        lengths.character_count,
        floor(anchors.score_value * 10 + 1e-9) as tenth
    from (select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}) as anchors
    inner join lengths on {{ judge_anchor._same_keys('anchors', 'lengths', ['anchor_set', 'output_id']) }}
    -- Only a set that was scored again has a shift to explain.
    where
        anchors.score is not null
        and anchors.anchor_set in (
            select pairs.anchor_set from (select * from {{ pairs }}) as pairs
        )
),

-- The anchors are cut into thirds by length. Outputs of equal length stay together, in the third of their middle rank.
thirds as (
    select
        *,
        floor(
            {{ judge_anchor._double_text(1.5) }} * (rank() {{ in_order }} - 1 + count(*) {{ in_order }})
            / count(*) over (partition by {{ rubric }})
        ) as third
    from anchors
    where character_count is not null
),

-- The middle third joins the short or the long one where their mean lengths are within a tenth, or ten characters.
bands as (
    select
        *,
        case
            when third = 1 and middle_length - short_length < greatest(0.1 * short_length, 10) then 0
            when third = 1 and long_length - middle_length < greatest(0.1 * middle_length, 10) then 2
            else third
        end as band
    from (
        select
            *
            {%- for name in ['short', 'middle', 'long'] %},
            avg(case when third = {{ loop.index0 }} then character_count end) over (partition by {{ rubric }}) as {{ name }}_length
            {%- endfor %}
        from thirds
    ) as with_means
),

-- Length can matter only where the long outputs are a quarter longer than the short, and by ten characters.
varied as (
    select {{ rubric }}
    from (
        select {{ rubric }}, avg(character_count) as mean_length from bands
        group by {{ rubric }}, band
    ) as means
    group by {{ rubric }}
    having max(mean_length) >= greatest(1.25 * min(mean_length), min(mean_length) + 10)
),

{% set names = [] -%}
{% for name in judge_anchor._attributes() -%}
{% do names.append({'stored_as': name | lower, 'attribute': 'outputs.' ~ name if name in ['length', 'frozen_score'] else name}) -%}
{% endfor -%}
named as (
    select {{ rubric }}, output_id, {{ judge_anchor._literal('segment') }} as attribute, segment as attribute_value from anchors
    union all
    select
        {{ judge_anchor._columns_of('anchors', ['anchor_set', 'rubric', 'output_id']) }},
        declared.attribute,
        coalesce(stored.attribute_value, '(none)') as attribute_value
    from anchors
    cross join ({{ judge_anchor._literal_rows({'stored_as': 'text', 'attribute': 'text'}, names) }}) as declared
    left join ({{ judge_anchor._last_recorded(
        '(' ~ judge_anchor._rows_of('ledger_judge_anchor__anchor_attributes') ~ ') as attributes', ['output_id', 'attribute']
    ) }}) as stored on anchors.output_id = stored.output_id and declared.stored_as = stored.attribute
),

ranked as (
    select
        *,
        dense_rank() over (
            partition by {{ rubric }}, attribute order by value_count desc, {{ judge_anchor._byte_order('attribute_value') }}
        ) as value_rank
    from (select *, count(*) over (partition by {{ rubric }}, attribute, attribute_value) as value_count from named) as counted
),

traits as (
    select
        {{ rubric }},
        output_id,
        attribute,
        case when value_rank <= {{ most_values }} then attribute_value else '(other)' end as attribute_value,
        {{ judge_anchor._literal(none) }} as value_range
    from ranked
    union all
    select
        {{ rubric }},
        output_id,
        'length' as attribute,
        case band when 0 then 'short' when 1 then 'medium' else 'long' end as attribute_value,
        {{ judge_anchor._range_text('character_count', rubric ~ ', ' ~ judge_anchor._as_key('band')) }} || ' characters' as value_range
    from bands
    where exists (
        select 1 from varied
        where {{ judge_anchor._same_keys('varied', 'bands', ['anchor_set', 'rubric']) }}
    )
    union all
    select
        {{ rubric }},
        output_id,
        'frozen_score' as attribute,
        {{ judge_anchor._range_text('score', rubric ~ ', ' ~ judge_anchor._as_key('pass_value') ~ ', ' ~ judge_anchor._as_key('tenth')) }}
            as attribute_value,
        {{ judge_anchor._literal(none) }} as value_range
    from anchors
)

{{ judge_anchor._declared_select('*') }}
from traits
