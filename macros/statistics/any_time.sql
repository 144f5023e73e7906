{# How much wider than a normal interval one must be, to hold however often it is looked at. It is the two-sided
   normal-mixture confidence sequence (Robbins; Howard, Ramdas, McAuliffe and Sekhon), tuned to shifts of about
   5 points. `z` is the normal quantile of the `tail`. It is about 1.55 for errors of 1 to 3 points. #}
{% macro _any_time_widening(variance, z, tail) -%}
    {%- set ratio = '(greatest(' ~ variance ~ ', 1e-12) / 0.0025)' -%}
    (sqrt((1 + {{ ratio }}) * ln((1 + 1 / {{ ratio }}) / power(2 * {{ tail }}, 2))) / {{ z }})
{%- endmacro %}


{# How many standard errors an interval reaches, in a row with `is_open`. `t` is its quantile for a single look. #}
{% macro _reach(t, variance, z, tail) -%}
    ({{ t }} * case when is_open then {{ judge_anchor._any_time_widening(variance, z, tail) }} else 1 end)
{%- endmacro %}
