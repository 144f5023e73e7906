{# The layout of the ledgers that this release writes. #}
{% macro _format_version() %}{{ return(3) }}{% endmacro %}


{# A ledger's node in the graph. Those of format 1 are no models, and go by the ledger of versions. #}
{% macro _ledger_node(name) %}
    {{ return(graph.nodes.get('model.judge_anchor.' ~ name) or graph.nodes['model.judge_anchor.ledger_judge_anchor__versions']) }}
{% endmacro %}


{# A ledger in this target, by model name, to write to. Unlike ref(), it is never deferred or sampled. #}
{% macro _ledger_relation(name) %}
    {% if not execute %}{{ return(name) }}{% endif %}
    {% set node = judge_anchor._ledger_node(name) %}
    {% set alias = node.alias | replace(node.name, name) if node.name in node.alias or node.name == name else name %}
    {{ return(api.Relation.create(database=node.database, schema=node.schema, identifier=alias, type='table')) }}
{% endmacro %}


{# A model's {name: kind} columns, as its properties file declares them. #}
{% macro _declared_columns(name) %}
    {% if execute and 'model.judge_anchor.' ~ name not in graph.nodes %}{{ return(judge_anchor._format_1_ledgers()[name]) }}{% endif %}
    {% set columns = {} %}
    {% for column in (graph.nodes['model.judge_anchor.' ~ name].columns.values() if execute else []) %}
        {% do columns.update({column.name: column.data_type}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A ledger that this model reads in order to write to the ledgers. ref() draws the edge, but under
   --defer it may lead to another target, whose rows must not decide what is written here. #}
{% macro _own_ledger(name) %}
    {% do ref('judge_anchor', name) %}
    {% set relation = judge_anchor._ledger_relation(name) %}
    {% if judge_anchor._is_building() and not load_relation(relation) %}
        {% do judge_anchor._stop(relation ~ ' does not exist, and ' ~ model.name ~ ' cannot run without it. '
            ~ 'Select the ledgers together: --select +' ~ model.name) %}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}


{# Whether this invocation may add to the ledgers. #}
{% macro _is_recording() %}
    {{ return(judge_anchor._is_building() and not judge_anchor._is_partial_run()) }}
{% endmacro %}


{# Takes the lock, creates the ledger or adds its missing columns, and installs its triggers. #}
{% macro _open_ledger(name) %}
    {% set relation = judge_anchor._ledger_relation(name) %}
    {% set columns = judge_anchor._declared_columns(name) %}
    {% set node = judge_anchor._ledger_node(name) %}
    {% do judge_anchor._refuse_view(relation) %}
    {% do judge_anchor._lock_ledgers(relation) %}
    {% do judge_anchor._create_ledger(relation, columns, node) if judge_anchor._has_transactions() or not load_relation(relation) %}
    {% do judge_anchor._keep_for_good(relation, node) %}
    {% do judge_anchor._finish_rewrite(relation) %}
    {% do judge_anchor._refuse_newer_format(relation, relation.schema) if name == 'ledger_judge_anchor__versions' %}
    {% do judge_anchor._add_missing_columns(relation, columns) %}
    {% do judge_anchor._copy_deferred_ledger(name) if invocation_args_dict.get('defer') and not load_relation(relation) %}
    {% do judge_anchor._protect_ledger(relation) %}
{% endmacro %}


{# For an operation, which may be the first thing to run after an upgrade. #}
{% macro _open_ledgers() %}
    {% set names = judge_anchor._ledger_names() %}
    {% for name in names %}
        {% do judge_anchor._open_ledger(name) %}
    {% endfor %}
    {% set has_format = judge_anchor._has_rows(judge_anchor._ledger_relation(names[0]) ~ ' where format_version = ' ~ judge_anchor._format_version()) %}
    {% do judge_anchor._note_version(retired_count=none) if not has_format %}
{% endmacro %}


{# Under --defer, a selection may leave the ledger of versions in the other target. #}
{% macro _protect_ledger(relation) %}
    {% set versions = judge_anchor._ledger_relation('ledger_judge_anchor__versions') %}
    {% if not invocation_args_dict.get('defer') or relation == versions or load_relation(versions) %}
        {% do judge_anchor._protect_table(relation, versions) %}
    {% endif %}
{% endmacro %}


{# The name of every ledger, with the one that the others' triggers need first. Those of format 1
   are among them where they exist, or are `wanted`. #}
{% macro _ledger_names(wanted=[]) %}
    {% set names = ['ledger_judge_anchor__versions'] %}
    {% for node in graph.nodes.values() | sort(attribute='name')
        if node.unique_id.startswith('model.judge_anchor.ledger_') and node.name not in names %}
        {% do names.append(node.name) %}
    {% endfor %}
    {{ return(names + judge_anchor._format_1_names(wanted)) }}
{% endmacro %}


{# Changes or removes ledger rows behind the triggers. Only an erasure and a repair may. #}
{% macro _amend_ledger(name, condition, new_values=none) %}
    {% set relation = judge_anchor._ledger_relation(name) %}
    {% do judge_anchor._unprotect_table(relation) %}
    {% do judge_anchor._change_rows(relation, condition, new_values) %}
    {% do judge_anchor._protect_ledger(relation) %}
{% endmacro %}


{# The statement that adds a query's rows to a ledger, each value cast to a plain type. #}
{% macro _append_sql(name, query) %}
    {%- set columns = judge_anchor._declared_columns(name) -%}
    insert into {{ judge_anchor._ledger_relation(name) }} ({{ columns | join(', ') }})
    select
        {%- for column, kind in columns.items() %}
        {{ judge_anchor._cast_as(judge_anchor._format_version() if column == 'format_version' else column, kind) }} as {{ column }}
        {{- ',' if not loop.last }}
        {%- endfor %}
    from (
{{ query }}
    ) as new_rows
{% endmacro %}


{# The query of a ledger model that adds nothing itself, because a hook or something else writes to it. #}
{% macro _no_new_rows() -%}
    select 1 as no_new_rows {{ judge_anchor._from_nothing() }}
{%- endmacro %}


{% macro _package_models() %}
    {{ return(graph.nodes.values() | selectattr('package_name', 'eq', 'judge_anchor') | selectattr('resource_type', 'eq', 'model') | list) }}
{% endmacro %}


{# Each model of the package and each of format 1's ledgers that exists, as a dict with its `name`. #}
{% macro _package_tables() %}
    {% set tables = judge_anchor._package_models() %}
    {% for name in judge_anchor._format_1_names() %}{% do tables.append({'name': name}) %}{% endfor %}
    {{ return(tables) }}
{% endmacro %}
