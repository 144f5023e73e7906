{# Whether a failed step leaves nothing behind. #}
{% macro has_transactions() -%}
    {{ return(target.type != 'spark') }}
{%- endmacro %}


{# Runs a statement inside the model's transaction. #}
{% macro execute_sql(sql) -%}
    {% call statement() %}{{ sql }}{% endcall %}
{%- endmacro %}


{# A query's rows as a list of dicts. Cast counts to bigint, and read them with `| int`. #}
{% macro fetch_rows(sql) -%}
    {% set rows = [] %}
    {% for row in run_query(sql).rows %}
        {% do rows.append(dict(row.items())) %}
    {% endfor %}
    {{ return(rows) }}
{%- endmacro %}


{# Holds a query's rows under the returned name, until drop_scratch. #}
{% macro create_scratch(name, sql) -%}
    {{ return(adapter.dispatch('create_scratch', 'judge_anchor')('judge_anchor__scratch_' ~ name, sql)) }}
{%- endmacro %}

{% macro default__create_scratch(name, sql) -%}
    {% do judge_anchor.execute_sql('create or replace temporary table ' ~ name ~ ' as ' ~ sql) %}
    {{ return(name) }}
{%- endmacro %}

{% macro postgres__create_scratch(name, sql) -%}
    {% do judge_anchor.execute_sql('create temporary table ' ~ name ~ ' as ' ~ sql) %}
    {% do judge_anchor.execute_sql('analyze ' ~ name) %}
    {{ return(name) }}
{%- endmacro %}

{# Spark has no temporary tables, and a temporary view would be computed anew at each use. #}
{% macro spark__create_scratch(name, sql) -%}
    {% set table = target.schema ~ '.' ~ name %}
    {% do judge_anchor.execute_sql('drop table if exists ' ~ table) %}
    {% do judge_anchor.execute_sql('create table ' ~ table ~ ' using parquet as ' ~ sql) %}
    {{ return(table) }}
{%- endmacro %}

{% macro drop_scratch(tables) -%}
    {% for table in tables %}
        {% do judge_anchor.execute_sql('drop table ' ~ table) %}
    {% endfor %}
{%- endmacro %}


{# Creates an empty table with the given {name: kind} columns. #}
{% macro create_table(relation, columns) -%}
    {% call statement() %}
        create table if not exists {{ relation }} (
            {%- for name, kind in columns.items() %}
            {{ name }} {{ judge_anchor.sql_type(kind) }}{{ ',' if not loop.last }}
            {%- endfor %}
        ) {{ 'using ' ~ config.get('file_format', 'parquet') if target.type == 'spark' }}
    {% endcall %}
{%- endmacro %}


{# Makes other runs wait for this transaction before they touch the schema's ledgers. DuckDB admits
   one writing process, and Spark has no locks. #}
{% macro lock_ledgers(relation) -%}
    {{ return(adapter.dispatch('lock_ledgers', 'judge_anchor')(relation)) }}
{%- endmacro %}

{% macro default__lock_ledgers(relation) -%}{%- endmacro %}

{% macro postgres__lock_ledgers(relation) -%}
    {% call statement() %}
        select pg_advisory_xact_lock(
            hashtext('judge_anchor'), hashtext({{ judge_anchor.quote_text(relation.schema) }})
        )
    {% endcall %}
{%- endmacro %}
