{# Whether this model's table exists with just the declared columns, and with the comments that
   `docs`, a persist_docs config, asks for. One query answers for a whole schema and invocation.
   Only DuckDB and Postgres are asked. A wrong no costs nothing but time. #}
{% macro _is_as_declared(relation, docs={}) %}
    {% set existing = load_cached_relation(relation) if judge_anchor._has_transactions() %}
    {% if not (existing and existing.is_table) %}{{ return(false) }}{% endif %}

    {% set shapes = judge_anchor._memo('shapes') %}
    {% if relation.schema not in shapes %}
        {% set query %}
            select table_name, md5({{ judge_anchor._sorted_concat('line', '|') }}) as shape
            from (
                select table_name, column_name || ' ' || case lower(type_name)
                    when 'varchar' then 'text'
                    when 'double precision' then 'double'
                    when 'timestamp without time zone' then 'timestamp'
                    else lower(type_name)
                end || ' ' || coalesce(column_comment, '') || case when place = 1 then coalesce(table_comment, '') else '' end as line
                from ({{ adapter.dispatch('stored_columns', 'judge_anchor')(relation) }}) as stored_columns
                where table_name like '%judge_anchor__%'
            ) as lines
            group by table_name
        {% endset %}
        {% do shapes.update({relation.schema: dict(run_query(query).rows | map('list'))}) %}
    {% endif %}

    {% set lines = [] %}
    {% for column in model.columns.values() %}
        {% set type = column.data_type | lower %}
        {% do lines.append(column.name ~ ' ' ~ {'string': 'text', 'float8': 'double'}.get(type, type) ~ ' '
            ~ (column.description if docs.get('columns') else '') ~ (model.description if loop.first and docs.get('relation') else '')) %}
    {% endfor %}
    {{ return(shapes[relation.schema].get(relation.identifier) == local_md5(lines | sort(case_sensitive=true) | join('|'))) }}
{% endmacro %}


{% macro default__stored_columns(relation) %}{% endmacro %}

{% macro duckdb__stored_columns(relation) %}
    select
        tables.table_name, tables.comment as table_comment,
        column_name, column_index as place, data_type as type_name, columns.comment as column_comment
    from duckdb_tables() as tables
    inner join duckdb_columns() as columns on tables.table_oid = columns.table_oid and tables.database_oid = columns.database_oid
    where tables.database_name = {{ judge_anchor._quote_text(relation.database) }} and tables.schema_name = {{ judge_anchor._quote_text(relation.schema) }}
{% endmacro %}

{% macro postgres__stored_columns(relation) %}
    select
        relname as table_name, obj_description(pg_class.oid, 'pg_class') as table_comment,
        attname as column_name, attnum as place, format_type(atttypid, atttypmod) as type_name, col_description(attrelid, attnum) as column_comment
    from pg_class
    inner join pg_attribute on pg_class.oid = attrelid
    where relnamespace = to_regnamespace({{ judge_anchor._quote_text(adapter.quote(relation.schema)) }})
        and relkind = 'r' and attnum > 0 and not attisdropped
{% endmacro %}
