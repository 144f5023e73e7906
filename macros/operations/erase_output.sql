{# Removes one output's text from the ledgers and marts, and records when and why. The hashes of the
   text stay, so every set still matches its seal. Running it again changes nothing.

   dbt run-operation judge_anchor.erase_output --args '{output_id: "T0042", reason: "request 118"}' #}
{% macro erase_output(output_id=none, reason=none) %}
    {% for name, value in {'output_id': output_id, 'reason': reason}.items() if value is not string or not value.strip() %}
        {# YAML reads an unquoted 007 as 7, which is another output. #}
        {% do judge_anchor._stop('erase_output needs ' ~ name ~ ' as text in quotes, and got ' ~ ('nothing' if value is none else "'" ~ value ~ "'")
            ~ '. For example: --args \'{output_id: "007", reason: "request 118"}\'') %}
    {% endfor %}
    {% do judge_anchor._erase_outputs([output_id], reason) %}
    {% do adapter.dispatch('after_erasure', 'judge_anchor')() %}

    {% set is_output = ' where output_id = ' ~ judge_anchor._quote_text(output_id) %}
    {% if judge_anchor._has_rows(judge_anchor._ledger_relation('ledger_judge_anchor__anchor_verdicts') ~ is_output) %}
        {% do log('judge-anchor: erased the text of ' ~ output_id ~ '. The next run leaves it out of every comparison. '
            ~ 'Earlier exports and your own tables still hold it.', info=true) %}
    {% elif judge_anchor._has_rows(judge_anchor._ledger_relation('ledger_judge_anchor__outputs') ~ is_output) %}
        {% do log('judge-anchor: warning: ' ~ output_id ~ ' is no anchor, so its text was never stored. '
            ~ 'Anything that a judge said of it is gone. It is recorded as erased, and will never be frozen.', info=true) %}
    {% else %}
        {% do log('judge-anchor: warning: the id ' ~ output_id ~ ' is unknown: it is no anchor, and no recorded output has it. '
            ~ 'Check its spelling. It is recorded as erased, so an output that comes with it later will never be frozen.', info=true) %}
    {% endif %}
{% endmacro %}


{# Lists the outputs as erased and removes their text, in one transaction. #}
{% macro _erase_outputs(output_ids, reason) %}
    {% set erasures = judge_anchor._ledger_relation('ledger_judge_anchor__erasures') %}
    {% if not load_relation(erasures) %}
        {% do judge_anchor._stop(erasures.schema ~ ' has no ledgers, so nothing was erased. Check --target, or run dbt run first.') %}
    {% endif %}
    {% do judge_anchor._begin() %}
    {% do judge_anchor._open_ledgers() %}
    {% for output_id in output_ids %}
        {% set record %}
            select
                {{ judge_anchor._literal(output_id) }} as output_id,
                {{ judge_anchor._literal(reason) }} as reason,
                {{ judge_anchor._wall_clock() }} as erased_at
            {{ judge_anchor._from_one_row() }}
            where not exists (select 1 from {{ erasures }} where output_id = {{ judge_anchor._quote_text(output_id) }})
        {% endset %}
        {% do judge_anchor._execute_sql(judge_anchor._append_sql('ledger_judge_anchor__erasures', record)) %}
    {% endfor %}
    {% do judge_anchor._erase_listed_text() %}
    {% do adapter.dispatch('erase_own_text', 'judge_anchor')(erasures) %}
    {% do judge_anchor._commit() %}
{% endmacro %}


{# An erasure may name one set's copy of an anchor, where its id has since passed to another output. #}
{% macro _copy_id(output_id='output_id', anchor_set='anchor_set') -%}
    {{ output_id }} || ' in the set ' || {{ anchor_set }}
{%- endmacro %}


{# The rows of a relation of anchor items, each with an erased_id that is null unless it is erased. #}
{% macro _with_erased_id(items, erasures) -%}
    {%- set erased = '(select distinct output_id from (select * from ' ~ erasures ~ ') as erasures)' -%}
    select all_items.*, coalesce(erased_outputs.output_id, erased_copies.output_id) as erased_id
    from (select * from {{ items }}) as all_items
    left join {{ erased }} as erased_outputs on all_items.output_id = erased_outputs.output_id
    left join {{ erased }} as erased_copies on {{ judge_anchor._copy_id('all_items.output_id', 'all_items.anchor_set') }} = erased_copies.output_id
{%- endmacro %}


{# A project that keeps its own copies of the text can define default__erase_own_text. It runs in
   the same transaction, and gets the relation whose output_id column lists the erased outputs. #}
{% macro default__erase_own_text(erasures) %}{% endmacro %}


{# It can also define default__after_erasure, which runs once that transaction is committed. #}
{% macro default__after_erasure() %}{% endmacro %}


{# And default__other_ids, a query of output_id and other_id, where one output is known by several. #}
{% macro default__other_ids() %}{% endmacro %}


{# Lists each other_id of a query as erased, where its output_id is. #}
{% macro _list_as_erased(ids) %}
    {% set erasures = judge_anchor._ledger_relation('ledger_judge_anchor__erasures') %}
    {% set rows %}
        select ids.other_id as output_id, min(erasures.reason) as reason, min(erasures.erased_at) as erased_at
        from ({{ ids }}) as ids
        inner join {{ erasures }} as erasures on ids.output_id = erasures.output_id
        where ids.other_id not in (select listed.output_id from {{ erasures }} as listed)
        group by ids.other_id
    {% endset %}
    {% do judge_anchor._execute_sql(judge_anchor._append_sql('ledger_judge_anchor__erasures', rows)) %}
{% endmacro %}


{# Removes the text of every output that the ledger of erasures lists, from each of the package's tables. #}
{% macro _erase_listed_text() %}
    {% do judge_anchor._drop_retired_tables() %}
    {% set other_ids = adapter.dispatch('other_ids', 'judge_anchor')() | trim %}
    {% do judge_anchor._list_as_erased(other_ids) if other_ids %}
    {# A replay answers its anchor's input, and goes with it. #}
    {% for name in ['outputs', 'replay_answers'] %}
        {% do judge_anchor._list_as_erased('select replay_of as output_id, output_id as other_id from ' ~ judge_anchor._ledger_relation('ledger_judge_anchor__' ~ name)) %}
    {% endfor %}
    {% for node in judge_anchor._package_tables() %}
        {% set relation = judge_anchor._ledger_relation(node.name) %}
        {% set is_ledger = node.name.startswith('ledger_') %}
        {% set existing = load_relation(relation) %}
        {% for condition, new_values in (judge_anchor._pending_erasures(node.name, relation) if is_ledger or (existing and not existing.is_view) else []) %}
            {% if is_ledger %}
                {% do judge_anchor._amend_ledger(node.name, condition, new_values) %}
            {% else %}
                {% do judge_anchor._change_rows(relation, condition, new_values) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# The (condition, new values) pairs that erase the listed outputs in a table of the model `name`.

   Texts become null, and a label that may be a judge's prose becomes its hash. Counts and examples
   do not say whose label they hold, so there every such label goes. #}
{% macro _pending_erasures(name, relation) %}
    {% set erasures = judge_anchor._ledger_relation('ledger_judge_anchor__erasures') %}
    {% set columns = judge_anchor._column_names(relation) | map('lower') | list %}
    {% set listed = ' in (select erasures.output_id from ' ~ erasures ~ ' as erasures)' %}
    {% set selections = ['output_id' ~ listed if 'output_id' in columns else 'exists (select 1 from ' ~ erasures ~ ')'] %}
    {% if 'output_id' in columns and 'anchor_set' in columns %}
        {% do selections.append('(' ~ judge_anchor._copy_id() ~ ')' ~ listed) %}
    {% endif %}
    {% set changes = [] %}
    {% set texts = (judge_anchor._erasable_fields() + [
        'raw_answer', 'explanation', 'original_explanation', 'new_explanation', 'attribute_value', 'failure',
    ]) | select('in', columns) | list %}
    {% if texts %}
        {% do changes.append(('coalesce(' ~ texts | join(', ') ~ ', null) is not null',
            dict(dict.fromkeys(texts, 'null'), **({'is_erased': 'true'} if 'is_erased' in columns else {})))) %}
    {% endif %}
    {% for label in ['score_label', 'cheap_label', 'paired_score_label'] if label in columns %}
        {% do changes.append((judge_anchor._may_be_prose(label), {label: judge_anchor._label_hash(label)})) %}
    {% endfor %}
    {% if 'example' in columns and 'problem' in columns %}
        {% do changes.append((
            "coalesce(problem, 'unscored') = 'unscored' and example like 'score %' and " ~ judge_anchor._may_be_prose('substr(example, 7)'),
            {'example': "'an erased text'"})) %}
    {% endif %}

    {% set pending = [] %}
    {% for is_listed in selections %}
        {% for condition, new_values in changes if judge_anchor._has_rows(relation ~ ' where ' ~ is_listed ~ ' and ' ~ condition) %}
            {% do pending.append((is_listed ~ ' and ' ~ condition, new_values)) %}
        {% endfor %}
    {% endfor %}
    {{ return(pending) }}
{% endmacro %}
