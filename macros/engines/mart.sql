{# A mart on Postgres, where a table cannot be replaced without dropping the views on it. So the
   table stays, and its rows are swapped in one transaction: readers see the old rows or the new. #}
{% materialization judge_anchor_mart, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(relation) %}
    {% set columns = judge_anchor._declared_columns(model.name) %}
    {% call judge_anchor._between_hooks(relation) %}
        {% if existing and existing.is_table %}
            {# Two runs at once would each delete the old rows, and both insert. #}
            {% do judge_anchor._lock(relation) %}
            {% do judge_anchor._add_missing_columns(relation, columns) %}
            {% do get_assert_columns_equivalent(sql) %}
            {% call statement('main') %}
                delete from {{ relation }};
                insert into {{ relation }} ({{ columns | join(', ') }})
                select {{ columns | join(', ') }} from ({{ sql }}
                ) as model_rows
            {% endcall %}
        {% else %}
            {% do judge_anchor._build_anew(relation) %}
            {% do create_indexes(relation) %}
        {% endif %}
        {% do persist_docs(relation, model) %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# On DuckDB views outlive their table, and one transaction holds the drop and the new table. #}
{% materialization judge_anchor_mart, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% call judge_anchor._between_hooks(relation) %}
        {% call statement(auto_begin=true) %}select 1{% endcall %}
        {% do judge_anchor._build_anew(relation) %}
        {% do create_indexes(relation) %}
        {% do persist_docs(relation, model) %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
