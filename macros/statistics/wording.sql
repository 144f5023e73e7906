{# Numbers for the plain sentences in the marts. They are rounded here and nowhere else. #}

{# A shift in points, as +8.0. #}
{% macro _points_text(shift) -%}
    (case when {{ shift }} <= -0.0005 then '-' else '+' end || {{ judge_anchor._one_decimal(shift) }})
{%- endmacro %}


{# A rate, as 64.0%. #}
{% macro _percent_text(rate) -%}
    ({{ judge_anchor._one_decimal(rate) }} || '%')
{%- endmacro %}


{% macro _count_text(count) -%}
    {{ judge_anchor._cast_as(judge_anchor._cast_as(count, 'bigint'), 'text') }}
{%- endmacro %}


{# A count with its noun, as 1 point or 8 points. #}
{% macro _counted_text(count, noun) -%}
    ({{ judge_anchor._count_text(count) }} || case when {{ count }} = 1 then ' {{ noun }}' else ' {{ noun }}s' end)
{%- endmacro %}


{# The nudge settles ties in the same way on every engine. #}
{% macro _one_decimal(fraction) -%}
    {{ judge_anchor._fixed_text('abs(' ~ fraction ~ ') * 100 + 1e-9', 1) }}
{%- endmacro %}


{% macro _whole_points(fraction) -%}
    round(abs({{ fraction }}) * 100 + 1e-9)
{%- endmacro %}


{# A number with up to so many decimals, spelt alike on every engine. #}
{% macro _number_text(number, decimals=4) -%}
    {{ judge_anchor._strip(judge_anchor._strip(judge_anchor._fixed_text(number, decimals), '0', 'trailing'), '.', 'trailing') }}
{%- endmacro %}


{# A measure's value: whole from 100 on, and with more decimals the smaller it is. #}
{% macro _amount_text(number) -%}
    case
        when abs({{ number }}) >= 100 then {{ judge_anchor._count_text('round((' ~ number ~ ') * (1 + 1e-9))') }}
        {%- for lowest, decimals in [(10, 1), (0.01, 4), (0.00001, 7)] %}
        when abs({{ number }}) >= {{ judge_anchor._double_text(lowest) }} then {{ judge_anchor._number_text(number, decimals) }}
        {%- endfor %}
        else {{ judge_anchor._number_text(number, 10) }}
    end
{%- endmacro %}


{# The lowest and highest of a number within a partition, as 3 or as 3 to 3.5. #}
{% macro _range_text(number, partition) -%}
    {%- set lowest, highest = ('min(' ~ number ~ ') over (partition by ' ~ partition ~ ')', 'max(' ~ number ~ ') over (partition by ' ~ partition ~ ')') -%}
    ({{ judge_anchor._number_text(lowest) }} || case when {{ highest }} > {{ lowest }} then ' to ' || {{ judge_anchor._number_text(highest) }} else '' end)
{%- endmacro %}


{# A shift's interval, as (-1.0 to +3.5). #}
{% macro _interval_text(name) -%}
    ('(' || {{ judge_anchor._points_text(name ~ '_lower') }} || ' to ' || {{ judge_anchor._points_text(name ~ '_upper') }} || ')')
{%- endmacro %}
