{# A private table is not built while its feature has no input. Its model says what it needs, and
   declares its columns, so that its readers find no rows in its place. #}
{% macro _needs(has_input) -%}
    {{ judge_anchor._no_input_mark() if not has_input }}
{% endmacro %}


{% macro _no_input_mark() %}{{ return('-- Not built, because its feature has no input.') }}{% endmacro %}


{% macro _is_built(name) %}
    {% set relation = ref('judge_anchor', name) %}
    {{ return(not execute or load_relation(relation) is not none) }}
{% endmacro %}


{# The rows of a model that may not be built, as a query. #}
{% macro _rows_of(name) -%}
    {%- if judge_anchor._is_built(name) -%}
    select * from {{ ref('judge_anchor', name) }}
    {%- else -%}
    select
        {%- for column, kind in judge_anchor._declared_columns(name).items() %}
        cast(null as {{ api.Column.translate_type(judge_anchor._sql_type(kind)) }}) as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    {{ judge_anchor._from_nothing() }}
    {%- endif -%}
{%- endmacro %}


{# Whether a query has a row. While dbt only parses or compiles, it is taken to. #}
{% macro _finds_any(query) %}
    {{ return(not judge_anchor._is_building() or judge_anchor._has_rows('(' ~ query ~ ') as found')) }}
{% endmacro %}
