{# A pre-hook. Tables built a moment ago have no statistics, so Postgres expects one row from a join
   on several keys and picks nested loops, which are quadratic here. It would also spend seconds
   compiling our long expressions. Both settings end with the model's transaction. #}
{% macro _planner_settings() -%}
    {{ return(adapter.dispatch('planner_settings', 'judge_anchor')()) }}
{%- endmacro %}

{% macro default__planner_settings() -%}{%- endmacro %}

{% macro postgres__planner_settings() -%}
    set local enable_nestloop = off; set local jit = off
{%- endmacro %}
