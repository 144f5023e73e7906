{# What int_judge_anchor__segment_split estimates. The unpaired shift is the total less the paired. #}
{% macro _split_estimates() %}
    {{ return([
        'later_rate', 'standardised_rate', 'adjusted_rate', 'total_shift', 'paired_shift', 'share_shift', 'unexplained_shift',
        'unpaired_shift',
    ]) }}
{% endmacro %}


{# Those in which the segments that the later side has stand in for the ones that it lacks. #}
{% macro _filled_estimates() %}{{ return(['standardised_rate', 'adjusted_rate', 'share_shift', 'unexplained_shift']) }}{% endmacro %}


{# A segment's own variance. Where the later side lacks segments, the others tend to have only a score
   or two, and those take the variance of the whole side. #}
{% macro _segment_spread(side, size, padding, lowest=0) -%}
    case
        when has_gaps and {{ size }} < 2.5 then pooled_{{ side }}_spread
        else {{ judge_anchor._padded_variance(side ~ '_mean', side ~ '_square', size, padding, lowest) }}
    end
{%- endmacro %}


{# The columns of a split that the marts publish. #}
{% macro _split_shifts() -%}
    {%- for part in ['total', 'judge', 'mix', 'product', 'within_segment'] %}
    {{ part }}_shift,
    {{ part }}_shift_se,
    {{ part }}_shift_lower,
    {{ part }}_shift_upper,
    {%- endfor %}
    unattributed_shift,
    {{ judge_anchor._peoples_columns() | join(', ') }},
    is_by_people,
    evidence,
    is_open,
    shared_case_count,
    missing_case_count,
    new_case_count,
    finding,
    decision,
    headline,
    is_judge_unnamed,
    cases_needed,
    source_rate
{%- endmacro %}


{# The sample from which a kind of evidence takes the product's shift. #}
{% macro _product_sample(evidence) -%}
    case {{ evidence }} when 'same_cases' then 'shared_cases' when 'replay' then 'replays' else 'traffic' end
{%- endmacro %}
