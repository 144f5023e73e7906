{# A staging view on Postgres. dbt's own view is swapped in by way of a backup that outlives the
   transaction, and two runs at once collide on the backup's name. #}
{% materialization judge_anchor_view, default %}
    {% set relation = this.incorporate(type='view') %}
    {% call judge_anchor._between_hooks(relation) %}
        {% set drop = judge_anchor._drop_to_replace(relation) %}
        {% call statement('main') %}{{ drop }}{{ create_view_as(relation, sql) }}{% endcall %}
        {% do persist_docs(relation, model) %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
