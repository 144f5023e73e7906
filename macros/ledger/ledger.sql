{# A table that is created once and then only appended to, whatever flags dbt is given.

   Its columns are those of its properties file, with the kinds of sql_type. The model's query
   gives the rows to add, and may read {{ this }}. format_version is filled in here. #}
{% materialization judge_anchor_ledger, default %}
    {% set relation = this.incorporate(type='table') %}
    {% call judge_anchor._between_hooks(relation) %}
        {% if not model.name.startswith('ledger_') %}
            {# A project that sets the materialization of the whole folder sets that of its working tables too. #}
            {% do judge_anchor._build_anew(relation) %}
        {% else %}
            {% do judge_anchor._open_ledger(model.name) %}
            {% if judge_anchor._is_partial_run() %}
                {% do store_raw_result('main', 'nothing added under --empty or --sample', 'SKIP', 0) %}
            {% else %}
                {% call statement('main') %}{{ judge_anchor._append_sql(model.name, sql) }}{% endcall %}
            {% endif %}
        {% endif %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# Runs the caller in one transaction, with the model's hooks and grants. #}
{% macro _between_hooks(relation) %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {% do judge_anchor._begin() %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {{ caller() }}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do apply_grants(relation, config.get('grants'), should_revoke=true) %}
    {% do judge_anchor._commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
{% endmacro %}


{# The layout of the ledgers that this release writes. #}
{% macro _format_version() %}{{ return(3) }}{% endmacro %}


{# The row of the ledger of versions for this format, unless it is there. #}
{% macro _this_format(versions) -%}
    select {{ judge_anchor._wall_clock() }} as first_written_at
    {{ judge_anchor._from_one_row() }}
    where not exists (select 1 from {{ versions }} where format_version = {{ judge_anchor._format_version() }})
{%- endmacro %}


{# A ledger in this target, by model name, to write to. Unlike ref(), it is never deferred or sampled. #}
{% macro _ledger_relation(name) %}
    {% if not execute %}{{ return(name) }}{% endif %}
    {% set node = graph.nodes['model.judge_anchor.' ~ name] %}
    {{ return(api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias, type='table')) }}
{% endmacro %}


{# A model's {name: kind} columns, as its properties file declares them. #}
{% macro _declared_columns(name) %}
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


{# Opens every mart, so that selecting one with its parents leaves the ledgers as a whole run would. #}
{% macro _after_ledgers() -%}
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__human_labels') }}
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_attributes') }}
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_explanations') }}
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__replay_answers') }}
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__notices') }}
{%- if judge_anchor.setting('enable_monitors') %}
-- depends_on: {{ ref('judge_anchor', 'int_judge_anchor__monitor_bets') }}
{%- endif %}
{% endmacro %}


{# Takes the lock, creates the ledger or adds its missing columns, and installs its triggers. #}
{% macro _open_ledger(name) %}
    {% set relation = judge_anchor._ledger_relation(name) %}
    {% set columns = judge_anchor._declared_columns(name) %}
    {% set versions = judge_anchor._ledger_relation('ledger_judge_anchor__versions') %}
    {% do judge_anchor._refuse_view(relation) %}
    {% do judge_anchor._lock_ledgers(relation) %}
    {% do judge_anchor._create_table(relation, columns, graph.nodes['model.judge_anchor.' ~ name].config.get('file_format')) %}
    {% do judge_anchor._finish_rewrite(relation) %}
    {% if relation == versions %}
        {% do judge_anchor._refuse_newer_format(versions, relation.schema) %}
    {% endif %}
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
    {% do judge_anchor._execute_sql(judge_anchor._append_sql(names[0], judge_anchor._this_format(judge_anchor._ledger_relation(names[0])))) %}
{% endmacro %}


{% macro _protect_ledger(relation) %}
    {% do judge_anchor._protect_table(relation, judge_anchor._ledger_relation('ledger_judge_anchor__versions')) %}
{% endmacro %}


{# The name of every ledger, with the one that the others' triggers need first. #}
{% macro _ledger_names() %}
    {% set names = ['ledger_judge_anchor__versions'] %}
    {% for node in graph.nodes.values() | sort(attribute='name')
        if node.unique_id.startswith('model.judge_anchor.ledger_') and node.name not in names %}
        {% do names.append(node.name) %}
    {% endfor %}
    {{ return(names) }}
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
    {{ judge_anchor._no_rows(judge_anchor._declared_columns(model.name)) }}
{%- endmacro %}
