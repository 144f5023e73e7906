{# Runs a statement inside the model's transaction. #}
{% macro _execute_sql(sql) -%}
    {% call statement() %}{{ sql }}{% endcall %}
{%- endmacro %}


{# A query's rows as a list of dicts. Cast counts to bigint, and read them with `| int`. #}
{% macro _fetch_rows(sql) -%}
    {% set rows = [] %}
    {% set found = run_query(sql) %}
    {% for row in found.rows %}
        {% do rows.append(dict(zip(found.column_names | map('lower'), row))) %}
    {% endfor %}
    {{ return(rows) }}
{%- endmacro %}


{% macro _add_missing_columns(relation, columns) -%}
    {% set found = judge_anchor._column_names(relation) %}
    {% for column, kind in columns.items() if column not in found %}
        {% do judge_anchor._execute_sql('alter table ' ~ relation ~ ' add column ' ~ column ~ ' '
            ~ judge_anchor._sql_type('text' if kind == 'string' else kind)) %}
    {% endfor %}
{%- endmacro %}


{# Gives the rows that meet the condition the {column: expression} values, or else deletes them. #}
{% macro _change_rows(relation, condition, new_values=none) -%}
    {{ return(adapter.dispatch('change_rows', 'judge_anchor')(relation, condition, new_values)) }}
{%- endmacro %}

{% macro default__change_rows(relation, condition, new_values) -%}
    {% call statement() %}
        {% if new_values -%}
        update {{ relation }} set {% for column, value in new_values.items() %}{{ column }} = {{ value }}{{ ', ' if not loop.last }}{% endfor %}
        {%- else -%}
        delete from {{ relation }}
        {%- endif %}
        where {{ condition }}
    {% endcall %}
{%- endmacro %}

{% macro databricks__change_rows(relation, condition, new_values) -%}
    {{ judge_anchor.default__change_rows(relation, condition, new_values) }}
{%- endmacro %}

{# Spark can only overwrite a table, and not atomically. So the new rows are first written in full
   to a table beside it, which gets the name that finish_rewrite looks for only once it is whole. #}
{% macro spark__change_rows(relation, condition, new_values) -%}
    {% set draft = judge_anchor._table_beside(relation, 'draft') %}
    {% do judge_anchor._finish_rewrite(relation) %}
    {% do judge_anchor._execute_sql('drop table if exists ' ~ draft) %}
    {% call statement() %}
        create table {{ draft }} {{ judge_anchor._table_options(draft, judge_anchor._node_of(relation)) }} as
        select
            {%- for column in judge_anchor._column_names(relation) %}
            {% if column in (new_values or {}) -%}
            case when {{ condition }} then {{ new_values[column] }} else {{ column }} end as
            {%- endif %} {{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ relation }}
        {% if not new_values %}where not coalesce({{ condition }}, false){% endif %}
    {% endcall %}
    {% do judge_anchor._execute_sql('alter table ' ~ draft ~ ' rename to ' ~ judge_anchor._table_beside(relation, 'rewritten')) %}
    {% do judge_anchor._finish_rewrite(relation) %}
{%- endmacro %}


{# Completes a change_rows, such as one that was interrupted. #}
{% macro _finish_rewrite(relation) -%}
    {{ return(adapter.dispatch('finish_rewrite', 'judge_anchor')(relation)) }}
{%- endmacro %}

{% macro default__finish_rewrite(relation) -%}{%- endmacro %}

{% macro databricks__finish_rewrite(relation) -%}{%- endmacro %}

{% macro spark__finish_rewrite(relation) -%}
    {% set rewritten = judge_anchor._table_beside(relation, 'rewritten') %}
    {% if run_query('show tables in ' ~ relation.schema ~ ' like ' ~ judge_anchor._quote_text(rewritten.identifier)).rows %}
        {% do judge_anchor._execute_sql('insert overwrite table ' ~ relation ~ ' select * from ' ~ rewritten) %}
        {% do judge_anchor._execute_sql('drop table ' ~ rewritten) %}
    {% endif %}
{%- endmacro %}


{# A working table in the same schema. The purpose comes first, so it is never taken for a ledger. #}
{% macro _table_beside(relation, purpose) -%}
    {{ return(relation.incorporate(path={'identifier': purpose ~ '__' ~ relation.identifier}, type='table')) }}
{%- endmacro %}


{% macro _column_names(relation) -%}
    {{ return(run_query('select * from ' ~ relation ~ ' where false').column_names | map('lower') | list) }}
{%- endmacro %}


{% macro _row_count(query) -%}
    {{ return(run_query('select count(*) from (' ~ query ~ '\n) as counted').rows[0][0] | int) }}
{%- endmacro %}


{% macro _has_rows(relation) -%}
    {{ return(run_query('select 1 from ' ~ relation ~ ' limit 1').rows | length > 0) }}
{%- endmacro %}


{# The schemas of a relation's database that have a table of its name which this user may read. #}
{% macro _schemas_with(relation) -%}
    {{ return(adapter.dispatch('schemas_with', 'judge_anchor')(relation)) }}
{%- endmacro %}

{% macro default__schemas_with(relation) -%}
    {% set query %}
        select table_schema from {{ '' if target.type == 'duckdb' else relation.include(schema=false, identifier=false) ~ '.' }}information_schema.tables
        where lower(table_catalog) = {{ judge_anchor._quote_text(relation.database | lower) }} and table_type = 'BASE TABLE'
            and lower(table_name) = {{ judge_anchor._quote_text(relation.identifier | lower) }}
        order by 1
    {% endset %}
    {{ return(run_query(query).columns[0].values() | list) }}
{%- endmacro %}

{% macro postgres__schemas_with(relation) -%}
    {% set query %}
        select nspname from pg_class inner join pg_namespace on relnamespace = pg_namespace.oid
        where relname = {{ judge_anchor._quote_text(relation.identifier) }} and relkind = 'r'
            and has_schema_privilege(pg_namespace.oid, 'usage') and has_table_privilege(pg_class.oid, 'select')
        order by 1
    {% endset %}
    {{ return(run_query(query).columns[0].values() | list) }}
{%- endmacro %}

{% macro spark__schemas_with(relation) -%}
    {{ return(judge_anchor._schemas_named_alike(relation, list_schemas(relation.database).columns[0].values())) }}
{%- endmacro %}

{% macro bigquery__schemas_with(relation) -%}
    {{ return(judge_anchor._schemas_named_alike(relation, list_schemas(relation.database))) }}
{%- endmacro %}

{# Without a catalogue to search, only the schemas that dbt names after this target's are looked at. #}
{% macro _schemas_named_alike(relation, schemas) -%}
    {% set found = [] %}
    {% for schema in schemas if schema.startswith(target.schema) and schema != relation.schema
        and adapter.get_relation(relation.database, schema, relation.identifier) %}
        {% do found.append(schema) %}
    {% endfor %}
    {{ return(found) }}
{%- endmacro %}


{# The rows of one query that the other lacks, each as many times more as it has them. #}
{% macro _except_all(left, right, columns) -%}
    {{ return(adapter.dispatch('except_all', 'judge_anchor')(left, right, columns | join(', '))) }}
{%- endmacro %}

{% macro default__except_all(left, right, columns) -%} {{ left }} except all {{ right }} {%- endmacro %}

{% macro snowflake__except_all(left, right, columns) -%} {{ judge_anchor._surplus_rows(left, right, columns) }} {%- endmacro %}

{% macro bigquery__except_all(left, right, columns) -%} {{ judge_anchor._surplus_rows(left, right, columns) }} {%- endmacro %}

{% macro _surplus_rows(left, right, columns) -%}
    {%- set counts -%}
        select {{ columns }}, sum(side) as surplus
        from (select *, 1 as side from ({{ left }}) as added union all select *, -1 as side from ({{ right }}) as taken) as sides
        group by {{ columns }}
        having sum(side) > 0
    {%- endset -%}
    select {{ columns }} from ({{ judge_anchor._with_integers(counts, 'copy_number', 1, 'surplus') }}) as copies
{%- endmacro %}
