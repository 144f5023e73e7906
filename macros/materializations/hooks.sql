{# Runs the caller in one transaction, with the model's hooks, working tables and grants. Another
   run that asks for the same `lock` waits until it ends. #}
{% macro _between_hooks(relation, lock=none) %}
    {% set hooks = judge_anchor._own_pre_hooks() %}
    {% do run_hooks(hooks, inside_transaction=false) if hooks %}
    {% do judge_anchor._begin() %}
    {% do judge_anchor._lock(lock or relation) %}
    {# A ledger or a cache may find nothing to write, and dbt refuses to commit where nothing began. #}
    {% do judge_anchor._execute_sql('select 1') if lock and not judge_anchor._has_transactions() %}
    {% do run_hooks(hooks, inside_transaction=true) if hooks %}
    {% set held = [] %}
    {% for name, query in judge_anchor._memo('held').pop(model.name, {}).items() %}
        {% do held.append(judge_anchor._create_scratch(name, query)) %}
    {% endfor %}
    {{ caller() }}
    {% do judge_anchor._drop_scratch(held) if held %}
    {% do run_hooks(post_hooks, inside_transaction=true) if post_hooks %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=true) if config.get('grants') %}
    {% do judge_anchor._commit() %}
    {% do run_hooks(post_hooks, inside_transaction=false) if post_hooks %}
{% endmacro %}


{# The model's pre-hooks, but for the two in dbt_project.yml. Those serve dbt's own materializations
   and dbt clone, and dbt would compile each of them afresh for every model. #}
{% macro _own_pre_hooks() %}
    {{ return(pre_hooks | rejectattr('sql', 'in', [
        '{{ judge_anchor._planner_settings() }}', '{{ judge_anchor._refuse_clone_over_ledger() }}',
    ]) | list) }}
{% endmacro %}


{# A dict that all models share until the invocation ends, as they share `graph`. #}
{% macro _memo(name) %}
    {{ return(graph.setdefault('judge_anchor_' ~ name, {}) if execute and graph is mapping else {}) }}
{% endmacro %}


{# A query of the same rows, which reads them from a working table that lasts while the model is
   built. Use it for rows that a model reads many times: some engines plan a CTE again for each read. #}
{% macro _held(name, query) %}
    {% if not judge_anchor._is_building() or model.config.materialized not in ['judge_anchor_step', 'judge_anchor_cache', 'judge_anchor_mart'] %}
        {{ return(query) }}
    {% endif %}
    {% do judge_anchor._memo('held').setdefault(model.name, {}).update({name: query}) %}
    {{ return('select * from ' ~ judge_anchor._scratch_table(name)) }}
{% endmacro %}
