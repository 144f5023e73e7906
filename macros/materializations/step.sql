{# A table that only the package reads, and so may be missing while it is built. dbt's own table
   swaps one in by way of two renames, which takes longer than most of these queries. Ephemeral
   models cost as much, in parsing the SQL that they are put into. #}
{% materialization judge_anchor_step, default %}
    {% set relation = this.incorporate(type='table') %}
    {% if judge_anchor._no_input_mark() in sql %}
        {% do judge_anchor._leave_unbuilt(relation) %}
        {{ return({'relations': []}) }}
    {% endif %}
    {% call judge_anchor._between_hooks(relation) %}
        {% do judge_anchor._refill(relation) if judge_anchor._can_refill(relation) else judge_anchor._build_anew(relation) %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{% macro _leave_unbuilt(relation) %}
    {% set existing = load_cached_relation(relation) %}
    {% if existing %}
        {% do judge_anchor._begin() %}
        {% do judge_anchor._lock(relation) %}
        {% do adapter.drop_relation(existing) %}
        {% do judge_anchor._commit() %}
    {% endif %}
    {% do store_raw_result('main', message='no input', code='SKIP', rows_affected=0) %}
{% endmacro %}


{% macro _build_anew(relation) %}
    {% set drop = judge_anchor._drop_to_replace(relation) %}
    {% call statement('main') %}{{ drop }}{{ create_table_as(false, relation, sql) }}{% endcall %}
{% endmacro %}


{# Drops the relation, or gives the SQL that does so to put before the statement that replaces it,
   which saves a call. On Postgres another run may have built it since dbt listed the schema. #}
{% macro _drop_to_replace(relation) %}
    {% set existing = load_cached_relation(relation) or (relation if target.type == 'postgres') %}
    {% if existing and not judge_anchor._has_transactions() %}
        {% do adapter.drop_relation(existing) %}
    {% elif existing and target.type == 'postgres' %}
        {% do adapter.cache_dropped(existing) %}
        {{ return('drop ' ~ existing.type ~ ' if exists ' ~ existing ~ ' cascade;') }}
    {% elif existing %}
        {{ return('drop ' ~ existing.type ~ ' if exists ' ~ existing ~ ';') }}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{# Whether a contracted model's table is as it would be built. Its contract was checked when it was
   built, and its comments were written, which together cost more than most of these queries. #}
{% macro _can_refill(relation) %}
    {{ return((config.get('contract') or {}).enforced and not flags.FULL_REFRESH and not config.get('indexes')
        and judge_anchor._is_as_declared(relation, config.get('persist_docs') or {})) }}
{% endmacro %}


{% macro _refill(relation) %}
    {% set columns = model.columns | join(', ') %}
    {% call statement('main') %}
        {{ config.get('sql_header') or '' }}
        delete from {{ relation }};
        insert into {{ relation }} ({{ columns }})
        select {{ columns }} from ({{ sql }}
        ) as model_rows
    {% endcall %}
{% endmacro %}
