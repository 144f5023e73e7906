{# A table by day_start, in which a run replaces only the days that the model names with
   _replaces_days. dbt's incremental models have no one strategy that does this safely everywhere: on a
   Databricks SQL warehouse, insert_overwrite replaces the whole table. #}
{% materialization judge_anchor_cache, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set days = judge_anchor._memo('replaced_days').pop(model.name) %}
    {% call judge_anchor._between_hooks(relation, lock=relation.schema) %}
        {% if days is none %}
            {% do judge_anchor._build_anew(relation) %}
            {% do judge_anchor._keep_for_good(relation) %}
        {% elif days %}
            {% do adapter.dispatch('replace_days', 'judge_anchor')(relation, model.columns | list, sql, days) %}
        {% else %}
            {% do store_raw_result('main', message='up to date', code='SKIP', rows_affected=0) %}
        {% endif %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# The model's query holds all the rows of these days. None stands for the whole table. #}
{% macro _replaces_days(days) %}
    {% do judge_anchor._memo('replaced_days').update({model.name: days}) %}
    {{ return('') }}
{% endmacro %}


{# Whether this model's table holds days from an earlier run that may be kept. It takes the lock
   before it reads the table, since the run that holds the lock may be about to drop it. #}
{% macro _is_cached() %}
    {% set existing = load_relation(this) if judge_anchor._is_building() and model.config.materialized == 'judge_anchor_cache' %}
    {% if not (existing and existing.is_table) or flags.FULL_REFRESH or config.get('full_refresh') %}{{ return(false) }}{% endif %}
    {% do judge_anchor._lock_ledgers(this) %}
    {{ return(judge_anchor._column_names(this) | sort == model.columns | sort) }}
{% endmacro %}


{# Each variant replaces the days all at once or not at all. Here a row that marks a day deletes it. #}
{% macro default__replace_days(relation, columns, query, days) %}
    {% call statement('main') %}
        merge into {{ relation }} as cached
        using (
            select {{ columns | join(', ') }}, false as is_mark from ({{ query }}
            ) as new_rows
            union all
            select {% for column in columns %}{{ column if column == 'day_start' else 'null' }}, {% endfor %}true
            from ({{ judge_anchor._day_rows(days) }}) as days
        ) as incoming
        on cached.day_start = incoming.day_start and incoming.is_mark and {{ judge_anchor._on_days('cached.day_start', days) }}
        when matched then delete
        when not matched and not incoming.is_mark then insert ({{ columns | join(', ') }})
            values ({{ judge_anchor._columns_of('incoming', columns) }})
    {% endcall %}
{% endmacro %}

{% macro duckdb__replace_days(relation, columns, query, days) %}
    {% call statement('main') %}{{ judge_anchor._delete_and_insert(relation, columns, query, days) }}{% endcall %}
{% endmacro %}

{% macro postgres__replace_days(relation, columns, query, days) %}
    {% do judge_anchor.duckdb__replace_days(relation, columns, query, days) %}
{% endmacro %}

{% macro snowflake__replace_days(relation, columns, query, days) %}
    {% call statement('main') %}{{ snowflake_dml_explicit_transaction(judge_anchor._delete_and_insert(relation, columns, query, days)) }}{% endcall %}
{% endmacro %}

{% macro databricks__replace_days(relation, columns, query, days) %}
    {% call statement('main') %}
        insert into {{ relation }} replace where {{ judge_anchor._on_days('day_start', days) }}
        select {{ judge_anchor._column_names(relation) | join(', ') }} from ({{ query }}
        ) as new_rows
    {% endcall %}
{% endmacro %}

{# Only the partitions that get rows are replaced. Each day has its row of the role `day`. #}
{% macro spark__replace_days(relation, columns, query, days) %}
    {% do judge_anchor._execute_sql('set spark.sql.sources.partitionOverwriteMode = DYNAMIC') %}
    {% call statement('main') %}
        insert overwrite table {{ relation }}
        select {{ judge_anchor._column_names(relation) | join(', ') }} from ({{ query }}
        ) as new_rows
    {% endcall %}
{% endmacro %}


{% macro _delete_and_insert(relation, columns, query, days) -%}
    delete from {{ relation }} where {{ judge_anchor._on_days('day_start', days) }};
    insert into {{ relation }} ({{ columns | join(', ') }})
    select {{ columns | join(', ') }} from ({{ query }}
    ) as new_rows
{%- endmacro %}
