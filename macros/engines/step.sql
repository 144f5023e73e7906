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
        {% do judge_anchor._build_anew(relation) %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{% macro _leave_unbuilt(relation) %}
    {% if load_cached_relation(relation) %}
        {% do judge_anchor._begin() %}
        {% do judge_anchor._drop_to_replace(relation) %}
        {% do judge_anchor._commit() %}
    {% endif %}
    {% do store_raw_result('main', message='no input', code='SKIP', rows_affected=0) %}
{% endmacro %}


{% macro _build_anew(relation) %}
    {% do judge_anchor._drop_to_replace(relation) %}
    {% call statement('main') %}{{ create_table_as(false, relation, sql) }}{% endcall %}
{% endmacro %}


{# On Postgres another run may have built it since dbt listed the schema. #}
{% macro _drop_to_replace(relation) %}
    {% set existing = load_cached_relation(relation) %}
    {% do judge_anchor._lock(relation) %}
    {% if existing or target.type == 'postgres' %}
        {% do adapter.drop_relation(existing or relation) %}
    {% endif %}
{% endmacro %}
