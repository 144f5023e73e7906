{# Testing by betting (Waudby-Smith and Ramdas). An observation gives a payoff x >= -1 whose mean is
   at most 0 while nothing has changed. An arm stakes a fixed share of its wealth on every payoff,
   so by Ville's inequality its wealth ever reaches 1 / p with probability at most p.

   Every monitor has two payoffs. Arms 1 to 4 bet on the first, and arms 5 to 8 on the second. #}
{% macro _stakes() %}{{ return([0.05, 0.15, 0.4, 0.9]) }}{% endmacro %}

{% macro _arms() %}{{ return(range(1, 9) | list) }}{% endmacro %}


{# The ledger's columns that add up over the rows of a bucket. #}
{% macro _summed_columns() %}
    {% set columns = ['item_count', 'scored_count'] %}
    {% for arm in judge_anchor._arms() %}{% do columns.append('gain_' ~ arm) %}{% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Logarithms are summed as whole billionths, so that no sum depends on the order of its rows. #}
{% macro _billionths(logarithm) -%}
    {{ judge_anchor._cast_as('floor(1e9 * ' ~ logarithm ~ ')', 'bigint') }}
{%- endmacro %}


{# Aggregates gain_1 to gain_8: what each arm adds to its log wealth over the group's rows. #}
{% macro _gains(first_payoff, second_payoff, count='1') -%}
    {%- for arm in judge_anchor._arms() %}
    {%- set logarithm = 'ln(1 + ' ~ judge_anchor._double_text(judge_anchor._stakes()[(arm - 1) % 4]) ~ ' * ' ~ (first_payoff if arm <= 4 else second_payoff) ~ ')' %}
    {{ judge_anchor._cast_as('sum(' ~ count ~ ' * ' ~ judge_anchor._billionths(logarithm) ~ ')', 'bigint') }} as gain_{{ arm }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# The best of the columns <name>_<arm>, back in natural logarithms. #}
{% macro _best_arm(name, arms) -%}
    {%- set best %}greatest({% for arm in arms %}{{ name }}_{{ arm }}{{ ', ' if not loop.last }}{% endfor %}){% endset -%}
    {{ judge_anchor._cast_as(best, 'double') }} / 1e9
{%- endmacro %}


{# Whether evidence is well on its way to an alarm: the best bet has won back what it cost to start.
   It has no error guarantee, so it is only ever mentioned. #}
{% macro _is_building_up(log_evidence) -%} ({{ log_evidence }} > 0) {%- endmacro %}


{# The log wealth at which one of so many arms alarms (Bonferroni). #}
{% macro _log_threshold(arm_count) -%}
    ln({{ arm_count }} / {{ judge_anchor._literal(judge_anchor.setting('alpha'), 'double') }})
{%- endmacro %}


{# The log of the share of the budget that a bet started in the nth bucket gets. The shares sum to
   1, so a monitor may restart in every bucket for ever (Shin, Ramdas and Rinaldo). #}
{% macro _log_start_weight(n) -%}
    ln({{ judge_anchor.safe_ratio(30, '(' ~ n ~ ' + 29) * (' ~ n ~ ' + 30)') }})
{%- endmacro %}


{# The z at which `bound_count` estimated baselines are all right, but for a chance of 1%. #}
{% macro _calibration_z(bound_count) -%}
    {{ judge_anchor._normal_quantile('1e-2 / (' ~ bound_count ~ ')') }}
{%- endmacro %}


{# The payoff of a bet that a difference between -1 and 1 exceeds `bound` on average. #}
{% macro _excess_payoff(difference, bound) -%}
    (({{ difference }} - ({{ bound }})) / (1 + {{ bound }}))
{%- endmacro %}


{# The shift of the anchors' mean that the error of their own baseline could explain. Without it,
   endless re-scoring would in the end detect that frozen error. #}
{% macro _anchor_slack(z, baseline_variance, anchor_count) -%}
    greatest(1e-2, coalesce({{ z }} * sqrt({{ baseline_variance }} / {{ anchor_count }}), 0))
{%- endmacro %}


{# The best arm's log gain per observation, to second order, where the payoff is a value of the given
   mean and variance divided by `scale`. Null where no arm gains. #}
{% macro _growth(mean, variance, scale) -%}
    nullif(greatest(0
        {%- for stake in judge_anchor._stakes() %},
        {{ stake }} * ({{ mean }}) / ({{ scale }}) - {{ stake }} * {{ stake }} * ({{ variance }} + power({{ mean }}, 2)) / (2 * power({{ scale }}, 2))
        {%- endfor %}
    ), 0)
{%- endmacro %}


{# How far below its estimate the true mean of scores between 0 and 1 may lie. Wilson's bound, with
   z scaled down by how much less the scores vary than passes and fails would. It is approximate. #}
{% macro _wilson_gap(mean, mean_square, size, z) -%}
    {%- set p = '((' ~ size ~ ' * ' ~ mean ~ ' + 1) / (' ~ size ~ ' + 2))' -%}
    {%- set variance = '((' ~ size ~ ' * ' ~ mean_square ~ ' + 1) / (' ~ size ~ ' + 2) - power(' ~ p ~ ', 2))' -%}
    {%- set k = '(power(' ~ z ~ ', 2) * ' ~ variance ~ ' / (' ~ size ~ ' * ' ~ p ~ ' * (1 - ' ~ p ~ ')))' -%}
    ({{ mean }} - ({{ mean }} + {{ k }} / 2 - sqrt({{ k }} * abs({{ mean }} * (1 - {{ mean }})) + power({{ k }}, 2) / 4)) / (1 + {{ k }}))
{%- endmacro %}
