{# A ratio in doubles; null when the denominator is 0. #}
{% macro safe_ratio(numerator, denominator) -%}
    ({{ judge_anchor._cast_as(numerator, 'double') }} / nullif({{ denominator }}, 0))
{%- endmacro %}


{# A value held within bounds, or null. Engines differ on what least and greatest make of a null. #}
{% macro _clipped(value, lowest, highest) -%}
    case when {{ value }} is not null then least(greatest({{ value }}, {{ lowest }}), {{ highest }}) end
{%- endmacro %}


{# Kish's effective size: how many equal weights are as precise as these. #}
{% macro _effective_size(weight_sum, weight_square_sum) -%}
    {{ judge_anchor.safe_ratio(weight_sum ~ ' * ' ~ weight_sum, weight_square_sum) }}
{%- endmacro %}


{# The sample variance of `size` values with the given mean and mean square, after adding `padding`
   made-up values at `lowest` and as many at 1. Without them a segment with no flips, or no fails,
   would claim to have no error. #}
{% macro _padded_variance(mean, mean_square, size, padding, lowest) -%}
    {%- set total = '(' ~ size ~ ' * ' ~ mean ~ ' + ' ~ padding ~ ' * ' ~ (1 + lowest) ~ ')' -%}
    {%- set squares = '(' ~ size ~ ' * ' ~ mean_square ~ ' + ' ~ padding ~ ' * ' ~ (1 + lowest * lowest) ~ ')' -%}
    {%- set padded_size = '(' ~ size ~ ' + 2 * ' ~ padding ~ ')' -%}
    {{ judge_anchor.safe_ratio(
        'abs(' ~ squares ~ ' - ' ~ total ~ ' * ' ~ total ~ ' / ' ~ padded_size ~ ')', padded_size ~ ' - 1') }}
{%- endmacro %}


{# The columns <name>_se, <name>_lower and <name>_upper of an interval that reaches `z` standard errors each way. #}
{% macro _interval_of(name, variance, z, lowest, highest=1) -%}
    {%- set se = 'case when ' ~ name ~ ' is not null then sqrt(' ~ variance ~ ') end' -%}
    {{ se }} as {{ name }}_se,
    {{ judge_anchor._clipped(name ~ ' - ' ~ z ~ ' * ' ~ se, 'least(' ~ name ~ ', ' ~ lowest ~ ')', 'greatest(' ~ name ~ ', ' ~ highest ~ ')') }} as {{ name }}_lower,
    {{ judge_anchor._clipped(name ~ ' + ' ~ z ~ ' * ' ~ se, 'least(' ~ name ~ ', ' ~ lowest ~ ')', 'greatest(' ~ name ~ ', ' ~ highest ~ ')') }} as {{ name }}_upper
{%- endmacro %}


{# The same after the column <name> itself. #}
{% macro _with_interval(name, variance, z, lowest, highest=1) -%}
    {{ name }},
    {{ judge_anchor._interval_of(name, variance, z, lowest, highest) }}
{%- endmacro %}


{# Whether so much is unscored that the summary must say so: more than 5%. #}
{% macro _is_much_unscored(unscored, scored) -%}
    ({{ unscored }} * 20 > {{ unscored }} + {{ scored }})
{%- endmacro %}


{# A rate, had every unscored answer been worth `fill`: 0 for the worst case and 1 for the best. #}
{% macro _rate_if_unscored(rate, scored, unscored, fill) -%}
    {{ judge_anchor.safe_ratio(
        'coalesce(' ~ rate ~ ', 0) * ' ~ scored ~ ' + ' ~ fill ~ ' * ' ~ unscored, scored ~ ' + ' ~ unscored) }}
{%- endmacro %}


{# Aggregates over rows of row_count, weight, pass_value and score_value: all that a weighted mean
   and its variance need. #}
{% macro _weighted_sums() -%}
    sum(row_count * weight) as weight_sum,
    sum(row_count * weight * weight) as weight_square_sum
    {%- for name in ['pass', 'score'] %},
    sum(row_count * weight * {{ name }}_value) as {{ name }}_sum,
    sum(row_count * weight * {{ name }}_value * {{ name }}_value) as {{ name }}_square_sum
    {%- endfor %}
{%- endmacro %}


{% macro _sum_columns() %}
    {{ return(['weight_sum', 'weight_square_sum', 'pass_sum', 'pass_square_sum', 'score_sum', 'score_square_sum']) }}
{% endmacro %}


{# The sample variance of `count` verdicts of which the share `rate` pass. Null for a single one. #}
{% macro _trial_variance(rate, count) -%}
    ({{ rate }} * (1 - {{ rate }}) * {{ count }} / nullif({{ count }} - 1, 0))
{%- endmacro %}


{# One end of the interval of a mean of `size` values from 0 to 1; `t` is negative for the lower. It is
   Wilson's, for the number of passes and fails that would have the same variance (Korn and Graubard). #}
{% macro _rate_bound(rate, variance, size, t) -%}
    {%- set k = '(power(' ~ t ~ ', 2) * coalesce(' ~ variance ~ ' / nullif(' ~ rate ~ ' * (1 - ' ~ rate ~ '), 0), ' ~ judge_anchor._double_text(1) ~ ' / ' ~ size ~ '))' -%}
    {{ judge_anchor._clipped('(' ~ rate ~ ' + ' ~ k ~ ' / 2 + sign(' ~ t ~ ') * sqrt(abs(' ~ k ~ ' * ' ~ rate ~ ' * (1 - ' ~ rate ~ ') + ' ~ k ~ ' * ' ~ k ~ ' / 4))) / (1 + ' ~ k ~ ')', 0, 1) }}
{%- endmacro %}
