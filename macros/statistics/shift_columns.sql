{# The query behind the marts of paired shifts. One row per comparison of two judges and segment, and
   one with a null segment for the whole: its keys, its flip statistics and its status. A row without
   an anchor set compares the live judge with a shadow judge. #}
{% macro _paired_shifts() -%}
    {%- set independent = judge_anchor._twin('int_judge_anchor__flip_statistics') -%}
    {%- set clustered = 'int_judge_anchor__clustered_flips' -%}
    select
        comparisons.*,
        flips.segment,
        {%- for count in ['pair_count', 'fail_to_pass_count', 'pass_to_fail_count', 'unchanged_count', 'unscored_count'] %}
        case when coalesce(sets.status, '') <> 'tampered' then {{ judge_anchor._cast_as('flips.' ~ count, 'bigint') }} end as {{ count }},
        {%- endfor %}
        {%- for estimate in [
            'original_rate', 'rescored_rate', 'shift', 'shift_se', 'shift_lower', 'shift_upper',
            'p_value', 'p_value_holm', 'churn_rate', 'detectable_shift',
        ] %}
        {{ judge_anchor._cast_as('flips.' ~ estimate, 'double') }} as {{ estimate }},
        {%- endfor %}
        case
            when sets.status = 'tampered' then 'tampered'
            when flips.pair_count = 0 then 'no_pairs'
            when {{ judge_anchor._is_much_unscored('flips.unscored_count', 'flips.pair_count') }} then 'partial'
            else 'ok'
        end as status
    from (
        select distinct comparison_id, anchor_set, app, rubric, metric, judge_version, run_id, period_start, shadow_version
        from {{ ref('judge_anchor', 'int_judge_anchor__pair_counts') }}
    ) as comparisons
    inner join (
        select * from {{ ref('judge_anchor', clustered) if judge_anchor._is_built(clustered) else independent }}
    ) as flips on comparisons.comparison_id = flips.comparison_id
    left join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}) as sets on comparisons.anchor_set = sets.anchor_set
{%- endmacro %}


{# The columns of that query which every mart of paired shifts publishes. #}
{% macro _shift_columns() -%}
    pair_count,
    fail_to_pass_count,
    pass_to_fail_count,
    unchanged_count,
    unscored_count,
    original_rate,
    rescored_rate,
    shift,
    shift_se,
    shift_lower,
    shift_upper,
    p_value,
    churn_rate,
    detectable_shift
{%- endmacro %}
