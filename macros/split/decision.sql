{# Bonferroni's share of alpha, with a margin that grows with the family: far out, passes and fails
   have a heavier tail than Student's t, and ten rubrics would get a false finding up to 6.4% of the time. #}
{% macro _shared_tail() -%} {{ judge_anchor._interval_tail() }} / power(family_size, 1.1e0) {%- endmacro %}


{# The gate. It gives a query's rows the first rule that applies as `gate`, its place among the rules as
   `gate_rank`, and the `decision` that follows. The query has these columns, where a loss is positive:
     allowed_loss       the loss that passes, or null for a row that is not gated
     shown_loss         the least loss that a finding shows
     has_segment_loss   whether a segment lost more than it may
     is_unknown         whether nothing can be said
     missing_share      the share of the cases that have no result
     shared_loss        the least loss on the cases that both sides have, where those are too few to decide
     estimated_loss     the loss as estimated, whether or not it may be noise #}
{% macro _with_decision(query) -%}
    {%- set rules = ['loss', 'segment_loss', 'unknown', 'missing_cases', 'too_few_cases', 'pass'] -%}
    select
        *,
        case gate {% for rule in rules %}when '{{ rule }}' then {{ loop.index }} {% endfor %}end as gate_rank,
        {{ judge_anchor._cast_as("case
            when gate in ('loss', 'segment_loss') then 'fail' when gate = 'pass' then 'pass' else 'undecided'
        end", 'text') }} as decision
    from (
        select
            *,
            case
                when allowed_loss is null then 'pass'
                when shown_loss > allowed_loss then 'loss'
                when has_segment_loss then 'segment_loss'
                when is_unknown then 'unknown'
                when missing_share > {{ judge_anchor._double_text(judge_anchor._compared().max_missing) }} + 1e-9 then 'missing_cases'
                when shared_loss > allowed_loss then 'missing_cases'
                when estimated_loss > allowed_loss + 0.1 + 1e-9 then 'too_few_cases'
                else 'pass'
            end as gate
        from ({{ query }}) as gated
    ) as with_gate
{%- endmacro %}


{# The loss that passes for a rubric, and for each measure that `compare` was given a limit for. #}
{% macro _allowed_loss() -%}
    {%- set compared = judge_anchor._compared() -%}
    case
        when unit is null then {{ judge_anchor._double_text(compared.tolerance) }}
        {%- for name, limit in compared.measures.items() %}
        when {{ judge_anchor._is_rubric('rubric', [{'name': name}]) }} then {{ judge_anchor._double_text(limit) }}
        {%- endfor %}
    end
{%- endmacro %}
