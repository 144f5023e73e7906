{# A mart on DuckDB or Postgres. The table stays, and its rows are swapped in one transaction, so
   readers see the old rows or the new. Postgres would drop the views on a table together with it,
   so there a table whose columns have changed stays too. #}
{% materialization judge_anchor_mart, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(relation) %}
    {% call judge_anchor._between_hooks(relation) %}
        {% if judge_anchor._can_refill(relation) %}
            {% do judge_anchor._refill(relation) %}
        {% elif existing and existing.is_table and target.type == 'postgres' %}
            {% do judge_anchor._add_missing_columns(relation, judge_anchor._declared_columns(model.name)) %}
            {% do get_assert_columns_equivalent(sql) %}
            {% do judge_anchor._refill(relation) %}
            {% do persist_docs(relation, model) %}
        {% else %}
            {% do judge_anchor._build_anew(relation) %}
            {% do create_indexes(relation) %}
            {% do persist_docs(relation, model) %}
        {% endif %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
