{# A pre-hook. Postgres has no statistics for tables built a moment ago, nor for staging's
   expressions. So it expects one row from a join on several keys and picks nested loops, which are
   quadratic here, or expects billions and sorts the traffic by its text. It would also spend seconds
   compiling our long expressions. The settings end with the model's transaction. #}
{% macro _planner_settings(turned_off=['enable_nestloop', 'enable_mergejoin', 'jit']) -%}
    {{ return(adapter.dispatch('planner_settings', 'judge_anchor')(turned_off)) }}
{%- endmacro %}

{% macro default__planner_settings(turned_off) -%}{%- endmacro %}

{% macro postgres__planner_settings(turned_off) -%}
    {% for name in turned_off %}set local {{ name }} = off;{% endfor %}
{%- endmacro %}
