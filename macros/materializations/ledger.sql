{# A table that is created once and then only appended to, whatever flags dbt is given.

   Its columns are those of its properties file, with the kinds of _sql_type. The model's query
   gives the rows to add, and may read {{ this }}. format_version is filled in here. A ledger whose
   model _needs an input that is not there is not created yet. #}
{% materialization judge_anchor_ledger, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set adds_rows = judge_anchor._no_new_rows() not in sql and not judge_anchor._is_partial_run() %}
    {% do store_raw_result('main', message='kept', code='SKIP', rows_affected=0) %}
    {% if judge_anchor._no_input_mark() in sql and not load_cached_relation(relation) and not invocation_args_dict.get('defer') %}
        {{ return({'relations': []}) }}
    {% endif %}

    {% set is_open = judge_anchor._is_as_declared(relation)
        and judge_anchor._is_protected(relation, judge_anchor._ledger_relation('ledger_judge_anchor__versions')) %}
    {% if adds_rows or not is_open or post_hooks or judge_anchor._own_pre_hooks() or config.get('grants') %}
        {% call judge_anchor._between_hooks(relation, lock=relation.schema) %}
            {% do judge_anchor._open_ledger(model.name) if not is_open %}
            {% if adds_rows %}
                {% call statement('main') %}{{ judge_anchor._append_sql(model.name, sql) }}{% endcall %}
            {% endif %}
        {% endcall %}
    {% endif %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
