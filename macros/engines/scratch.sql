{# Holds a query's rows under the returned name, until _drop_scratch. #}
{% macro _create_scratch(name, sql) -%}
    {% set table = judge_anchor._scratch_table(name) %}
    {% do adapter.dispatch('create_scratch', 'judge_anchor')(table, sql) %}
    {{ return(table | string) }}
{%- endmacro %}


{# A temporary table belongs to one connection. An ordinary one is named after its model too, since
   dbt builds several models at once. #}
{% macro _scratch_table(name) %}
    {% if judge_anchor._has_transactions() %}{{ return('judge_anchor__scratch_' ~ name) }}{% endif %}
    {{ return(this.incorporate(path={'identifier': 'scratch_' ~ name ~ '__' ~ this.identifier}, type='table')) }}
{% endmacro %}


{# An ordinary table, since a temporary one may not outlast the statement, or may not exist. #}
{% macro default__create_scratch(table, sql) -%}
    {% do judge_anchor._create_working_table(table, model, sql) %}
{%- endmacro %}

{% macro duckdb__create_scratch(table, sql) -%}
    {% do judge_anchor._execute_sql('create or replace temporary table ' ~ table ~ ' as ' ~ sql) %}
{%- endmacro %}

{% macro postgres__create_scratch(table, sql) -%}
    {% do judge_anchor._execute_sql('create temporary table ' ~ table ~ ' as ' ~ sql ~ '\n; analyze ' ~ table) %}
{%- endmacro %}


{# Dropping a table that has a location would leave its files where no vacuum reaches them. #}
{% macro _drop_scratch(tables) -%}
    {% set verb = 'truncate' if target.type == 'databricks' and config.get('location_root') else 'drop' %}
    {% for together in tables | batch(100 if judge_anchor._has_transactions() else 1) %}
        {% call statement() %}{% for table in together %}{{ verb }} table {{ table }}{{ ';' if not loop.last }}{% endfor %}{% endcall %}
    {% endfor %}
{%- endmacro %}
