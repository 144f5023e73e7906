{# Format 1's own ledgers, as {name: {column: kind}}. A schema that has none of their rows has none of
   the tables, and no query mentions them. #}
{% macro _format_1_ledgers() %}
    {{ return(judge_anchor._ledger_node('ledger_judge_anchor__versions').config.meta.format_1_ledgers) }}
{% endmacro %}


{# The names of those that exist or are `wanted`. The counts need the list of upgraded days beside them. #}
{% macro _format_1_names(wanted=[]) %}
    {% set names = [] %}
    {% for name in judge_anchor._format_1_ledgers() | sort if name in wanted or load_relation(judge_anchor._ledger_relation(name))
        or (name == 'ledger_judge_anchor__upgraded_days' and 'ledger_judge_anchor__traffic' in names) %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# On an upgrade: opens those that hold rows, and drops the empty ones that formats 2 and 3 created. #}
{% macro _open_format_1_ledgers() %}
    {% set filled = [] %}
    {% for name in judge_anchor._format_1_names() %}
        {% set found = load_relation(judge_anchor._ledger_relation(name)) %}
        {% if (name == 'ledger_judge_anchor__upgraded_days' and 'ledger_judge_anchor__traffic' in filled) or (found and judge_anchor._has_rows(found)) %}
            {% do filled.append(name) %}
            {% do judge_anchor._open_ledger(name) %}
        {% elif found %}
            {% do adapter.drop_relation(found) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The relation to read for ledger_judge_anchor__<name>, or none. Under --defer it may be the other
   target's. The upgraded days lie beside the counts, and are found by them. #}
{% macro _format_1_relation(name) %}
    {% if not execute %}{{ return(none) }}{% endif %}
    {% set own = judge_anchor._ledger_relation('ledger_judge_anchor__' ~ name) %}
    {% set sign = judge_anchor._ledger_relation('ledger_judge_anchor__traffic') if name == 'upgraded_days' else own %}
    {% set deferred = judge_anchor._ledger_node('ledger_judge_anchor__versions').get('defer_relation') if invocation_args_dict.get('defer') %}
    {% if load_relation(sign) %}
        {{ return(own) }}
    {% elif deferred and adapter.get_relation(deferred.database, deferred.schema, sign.identifier) %}
        {{ return(own.incorporate(path={'database': deferred.database, 'schema': deferred.schema})) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{# Its rows, as a query. #}
{% macro _format_1_rows(name) -%}
    {%- set relation = judge_anchor._format_1_relation(name) -%}
    {{ 'select * from ' ~ relation if relation else judge_anchor._no_rows(judge_anchor._declared_columns('ledger_judge_anchor__' ~ name)) }}
{%- endmacro %}
