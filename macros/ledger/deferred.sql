{# Under --defer a new ledger starts as a copy of the deferred target's. So a pull request that changes
   an input is measured against the anchors and the history of production, and cannot write to them. #}
{% macro _copy_deferred_ledger(name) %}
    {% set own = judge_anchor._ledger_relation(name) %}
    {% set deferred = graph.nodes.get('model.judge_anchor.' ~ name, {}).get('defer_relation') %}
    {% set theirs = adapter.get_relation(deferred.database, deferred.schema, deferred.alias) if deferred %}
    {% if theirs and not judge_anchor._has_rows(own) %}
        {% set columns = judge_anchor._column_names(theirs) | select('in', judge_anchor._declared_columns(name)) | join(', ') %}
        {% do judge_anchor._execute_sql('insert into ' ~ own ~ ' (' ~ columns ~ ') select ' ~ columns ~ ' from ' ~ theirs) %}
    {% endif %}
{% endmacro %}
