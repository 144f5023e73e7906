{# A query's rows with the column `t`: the value that Student's t with `df` degrees of freedom exceeds
   with probability `tail`. Hill's Algorithm 396, within 1e-3 of its own size. Where df is null it is
   the normal quantile, and where df is below 1 it is null. #}
{% macro _with_t(query, tail, df='df') -%}
    {%- set steps = [
        {'t_n': judge_anchor._cast_as('case when ' ~ df ~ ' >= 1 then floor(' ~ df ~ ') end', 'double'), 't_p': judge_anchor._cast_as('2 * ' ~ tail, 'double')},
        {'t_z': judge_anchor._normal_quantile('t_p / 2'), 't_a': '1 / (t_n - 0.5)', 't_b': '48 * power(t_n - 0.5, 2)'},
        {'t_c': '((20700 * t_a / t_b - 98) * t_a - 16) * t_a + 96.36'},
        {'t_d': '((94.5 / (t_b + t_c) - 3) / t_b + 1) * sqrt(t_a * pi() / 2) * t_n'},
        {
            't_y': 'case when t_n > 2 then power(t_d * t_p, 2 / t_n) end',
            't_e': '(((0.05 * t_d * t_z + 5) * t_z - 7) * t_z + 2) * t_z + t_b + t_c'
                ~ ' + case when t_n < 5 then 0.3 * (t_n - 4.5) * (0.6 - t_z) else 0 end',
            't_s': 't_z * t_z',
        },
    ] -%}
    select
        *,
        case
            when {{ df }} is null then t_z
            when t_n = 1 then 1 / tan(t_p * pi() / 2)
            when t_n = 2 then sqrt(2 / (t_p * (2 - t_p)) - 2)
            when t_y > 0.05 + t_a
                then sqrt(t_n * (exp(t_a * t_s * power(((((0.4 * t_s + 6.3) * t_s + 36) * t_s + 94.5) / t_e - t_s - 3) / t_b + 1, 2)) - 1))
            else sqrt(t_n * ((
                (1 / (((t_n + 6) / (t_n * t_y) - 0.089 * t_d - 0.822) * (t_n + 2) * 3) + 0.5 / (t_n + 4)) * t_y - 1
            ) * (t_n + 1) / (t_n + 2) + 1 / t_y))
        end as t
    {%- for step in steps | reverse %}
    from (select *{% for name, value in step.items() %}, {{ value }} as {{ name }}{% endfor %}
    {%- endfor %}
    from ({{ query }}) as t_input
    {%- for step in steps %}) as t_step_{{ loop.index }}{% endfor %}
{%- endmacro %}


{% macro _interval_tail() %}{{ return(judge_anchor._double_text(judge_anchor.setting('alpha') / 2)) }}{% endmacro %}


{# The value that a chi-square exceeds with probability 0.001, by Wilson and Hilferty's cube. #}
{% macro _chi_square_at_one_in_a_thousand(df) -%}
    ({{ df }} * power(1 - {{ judge_anchor._double_text(2) }} / (9 * {{ df }}) + 3.0902 * sqrt({{ judge_anchor._double_text(2) }} / (9 * {{ df }})), 3))
{%- endmacro %}
