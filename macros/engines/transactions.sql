{# Whether a failed step leaves nothing behind. #}
{% macro _has_transactions() -%}
    {{ return(target.type in ['duckdb', 'postgres']) }}
{%- endmacro %}


{# dbt leaves it to Postgres's driver to begin a transaction. The driver does not when the profile
   sets autocommit, nor after the commit that dbt sends before a hook with `transaction: false`. #}
{% macro _begin() %}
    {% set outside_hooks = (pre_hooks or []) | rejectattr('transaction') | list %}
    {% if execute and target.type == 'postgres' and (target.autocommit or outside_hooks) %}
        {% do judge_anchor._execute_sql('begin') %}
    {% endif %}
{% endmacro %}


{# Under autocommit, dbt sends no commit either. #}
{% macro _commit() %}
    {% do judge_anchor._execute_sql('commit') if target.type == 'postgres' and target.autocommit %}
    {% do adapter.commit() %}
{% endmacro %}


{# Makes other runs wait for this transaction before they touch the schema's ledgers. #}
{% macro _lock_ledgers(relation) -%}
    {% do judge_anchor._lock(relation.schema) %}
{%- endmacro %}


{# Makes other runs wait for this transaction before they take the lock of this name, and sets the
   planner for it. DuckDB admits one writing process, and the others have no locks. #}
{% macro _lock(name) -%}
    {% if target.type == 'postgres' %}
        {% do judge_anchor._execute_sql(judge_anchor.postgres__planner_settings()
            ~ " select pg_advisory_xact_lock(hashtext('judge_anchor'), hashtext(" ~ judge_anchor._quote_text(name | string) ~ '))') %}
    {% endif %}
{%- endmacro %}
