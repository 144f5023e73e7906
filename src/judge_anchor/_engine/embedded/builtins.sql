{# The macros and materializations of dbt's own that the package calls, as they act on DuckDB. #}

{% macro statement(name=none, auto_begin=true) %}{% do run_query(caller()) if execute %}{% endmacro %}

{% macro run_hooks(hooks, inside_transaction=true) %}
    {% for hook in hooks if inside_transaction %}
        {% set rendered = render(hook.sql) | trim %}
        {% do run_query(rendered) if rendered %}
    {% endfor %}
{% endmacro %}

{% macro create_table_as(temporary, relation, sql) %}
    {% if config.get('contract', {}).enforced %}
        create table {{ relation }} (
            {%- for column in model.columns.values() %}
            {{ column.name }} {{ api.Column.translate_type(column.data_type) }},
            {%- endfor %}
        );
        insert into {{ relation }} by name ({{ sql }}
        )
    {% else %}
        create table {{ relation }} as ({{ sql }}
        )
    {% endif %}
{% endmacro %}

{% macro drop_relation(relation) %}
    {% do run_query('drop ' ~ relation.type ~ ' if exists ' ~ relation) %}
{% endmacro %}

{% macro create_schema(relation) %}
    {% do run_query('create schema if not exists ' ~ adapter.quote(relation.schema)) %}
{% endmacro %}

{% macro list_relations(database) %}
    {% set here = ' where database_name = ' ~ judge_anchor._quote_text(database) ~ ' and schema_name = ' ~ judge_anchor._quote_text(target.schema) %}
    {{ return(dict(run_query("select table_name, 'table' from duckdb_tables()" ~ here
        ~ " union all select view_name, 'view' from duckdb_views()" ~ here).rows)) }}
{% endmacro %}

{% macro largest_table() %}
    {{ return(run_query('select max(estimated_size) from duckdb_tables()').rows[0][0] or 0) }}
{% endmacro %}

{% macro persist_docs(relation, model) %}
    {% if config.get('persist_docs') %}
        {% call statement() %}
            comment on table {{ relation }} is {{ judge_anchor._quote_text(model.description) }};
            {%- for column in model.columns.values() %}
            comment on column {{ relation }}.{{ column.name }} is {{ judge_anchor._quote_text(column.description) }};
            {%- endfor %}
        {% endcall %}
    {% endif %}
{% endmacro %}

{# No model here may be configured with grants or indexes. #}
{% macro apply_grants(relation, grants, should_revoke) %}{% endmacro %}

{% macro create_indexes(relation) %}{% endmacro %}

{% materialization view, default %}
    {% do run_hooks(pre_hooks) %}
    {% do run_query('create or replace view ' ~ this ~ ' as (' ~ sql ~ '\n)') %}
    {% do run_hooks(post_hooks) %}
{% endmaterialization %}

{% macro except() %}except{% endmacro %}

{% macro intersect() %}intersect{% endmacro %}
