{# The SQL half of judge-anchor restore. The command calls _begin_restore, fills the tables that it
   names, and calls _finish_restore. No ledger is touched until the filled tables have been verified. #}

{% macro _restoring(name) %}
    {{ return(judge_anchor._table_beside(judge_anchor._ledger_relation(name), 'restore')) }}
{% endmacro %}


{# Creates an empty table beside each ledger, and prints {ledger: table}. #}
{% macro _begin_restore() %}
    {% do judge_anchor._check_settings() %}
    {% set tables = {} %}
    {% set schemas = [] %}
    {% for name in judge_anchor._ledger_names(wanted=judge_anchor._format_1_ledgers()) %}
        {% set table = judge_anchor._restoring(name) %}
        {% do judge_anchor._refuse_view(judge_anchor._ledger_relation(name)) %}
        {% if table.schema not in schemas and not adapter.check_schema_exists(table.database, table.schema) %}
            {% do adapter.create_schema(table) %}
        {% endif %}
        {% do schemas.append(table.schema) %}
        {% do judge_anchor._create_working_table(table, judge_anchor._ledger_node(name), columns=judge_anchor._declared_columns(name)) %}
        {% do tables.update({name: table | string}) %}
    {% endfor %}
    {% do adapter.commit() %}
    {% do print(tojson(tables)) %}
{% endmacro %}


{# Adds the rows that the target lacks, in one transaction, and prints what it did. `digests` and
   `row_counts` are the manifest's, by set and by ledger. #}
{% macro _finish_restore(digests, row_counts, repair=false) %}
    {% set names = judge_anchor._ledger_names(wanted=row_counts.items() | selectattr(1) | map('first') | list) %}
    {% do judge_anchor._begin() %}
    {% do judge_anchor._lock_ledgers(judge_anchor._ledger_relation(names[0])) %}
    {% set pins = judge_anchor._pins() %}
    {% do judge_anchor._verify_export(digests, row_counts, pins) %}
    {% set held = judge_anchor._target_sets() %}
    {% set actions = {} %}
    {% for name, digest in digests.items() %}
        {% do actions.update({name: judge_anchor._restore_action(name, digest, held, name in pins, repair)}) %}
    {% endfor %}
    {% for name in names %}
        {% do judge_anchor._open_ledger(name) %}
    {% endfor %}

    {# Erasures come first and apply to both sides, so that no restore brings erased text back. #}
    {% set added = {} %}
    {% set erasures = 'ledger_judge_anchor__erasures' %}
    {% do added.update({erasures: judge_anchor._add_restored(erasures,
        'where output_id not in (select output_id from ' ~ judge_anchor._ledger_relation(erasures) ~ ' where output_id is not null)')}) %}
    {% do judge_anchor._erase_listed_text() %}
    {% for name in names %}
        {% for condition, new_values in judge_anchor._pending_erasures(name, judge_anchor._restoring(name)) %}
            {% do judge_anchor._change_rows(judge_anchor._restoring(name), condition, new_values) %}
        {% endfor %}
    {% endfor %}

    {% for name, action in actions.items() if action == 'moved_aside' %}
        {% do judge_anchor._rename_set(name, judge_anchor._aside_name(name, held)) %}
    {% endfor %}
    {% for part in judge_anchor._sealed_fields() %}
        {% set name = judge_anchor._verified_ledgers()[part] %}
        {% do added.update({name: judge_anchor._restore_sealed(name, actions)}) %}
    {% endfor %}
    {% set diverged = [] %}
    {% set has_own_history = judge_anchor._has_rows(judge_anchor._ledger_relation('ledger_judge_anchor__source_reads')) %}
    {% for name in names if name not in added %}
        {% set own_histories = judge_anchor._diverged_sets(name) %}
        {% do diverged.extend(own_histories) %}
        {% do added.update({name: judge_anchor._add_unheld(name, own_histories)}) %}
    {% endfor %}
    {% for input in ['outputs', 'scores', 'human_labels'] if has_own_history and added['ledger_judge_anchor__' ~ input] %}
        {% do judge_anchor._merge_histories(input) %}
    {% endfor %}
    {% do judge_anchor._open_ledgers() %}
    {% do judge_anchor._commit() %}

    {% set declared = run_query(judge_anchor._declared_sets(judge_anchor._ledger_relation('ledger_judge_anchor__anchor_seals'))).columns[0].values() %}
    {% set outcomes = {} %}
    {% for name, action in actions.items() %}
        {% do outcomes.update({name: {
            'action': action,
            'kept_as': judge_anchor._aside_name(name, held) if action == 'moved_aside' else none,
            'is_declared': name in declared,
            'has_diverged': name in diverged,
        }}) %}
    {% endfor %}
    {% do print(tojson({'sets': outcomes, 'added_count': added.values() | sum})) %}
{% endmacro %}


{% macro _verify_export(digests, row_counts, pins) %}
    {% for name, count in row_counts.items() if judge_anchor._row_count('select 1 as one from ' ~ judge_anchor._restoring(name)) != count %}
        {% do judge_anchor._stop('Nothing was restored: another restore is writing to ' ~ judge_anchor._restoring(name) ~ '. Run one at a time.') %}
    {% endfor %}
    {% do judge_anchor._refuse_newer_format(judge_anchor._restoring('ledger_judge_anchor__versions'), 'the export') %}
    {% set ledgers = {} %}
    {% for part, name in judge_anchor._verified_ledgers().items() %}
        {% do ledgers.update({part: judge_anchor._restoring(name)}) %}
    {% endfor %}
    {% set exported = judge_anchor._stored_sets(ledgers) %}
    {% for name in (digests | list + exported | list) | unique(case_sensitive=true) %}
        {% set stored = exported.get(name, {}) %}
        {% if stored.get('first_break') or stored.get('digest') != digests.get(name) %}
            {% do judge_anchor._stop('Nothing was restored: the export was changed after it was written. '
                ~ (stored.get('first_break') or 'Anchor set ' ~ name ~ ' is not the one in its manifest.') ~ ' Use another copy.') %}
        {% elif judge_anchor._fault(name, stored, pins) %}
            {% do judge_anchor._stop('Nothing was restored: the export does not hold the pinned set. '
                ~ judge_anchor._fault(name, stored, pins) ~ ' Use the export that has it, or correct the pin.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# What to do with one verified set of the export: added, present, repaired or moved_aside. Rows are
   replaced only when they are broken and the target's seal or the pin shows which set they were. #}
{% macro _restore_action(name, digest, held, is_pinned, repair) %}
    {% if name not in held %}{{ return('added') }}{% endif %}
    {% set stored = held[name] %}
    {% set pin_first = 'If the export\'s set is the right one, add digest: "' ~ digest ~ '" to its entry and restore with --repair' %}
    {% if stored.first_break %}
        {% if stored.digest != digest and not is_pinned %}
            {% do judge_anchor._stop('Nothing was restored: the target\'s ' ~ name ~ ' is tampered, and nothing shows that it was the export\'s. '
                ~ stored.first_break ~ ' ' ~ pin_first ~ '.') %}
        {% elif not repair %}
            {% do judge_anchor._stop('Nothing was restored: the target\'s ' ~ name ~ ' is tampered. ' ~ stored.first_break
                ~ ' Add --repair to replace its rows with the export\'s.') %}
        {% endif %}
        {{ return('repaired') }}
    {% elif stored.digest == digest %}
        {{ return('present') }}
    {% elif not (is_pinned and repair) %}
        {% do judge_anchor._stop('Nothing was restored: the target holds a different set called ' ~ name ~ ', with the digest ' ~ stored.digest
            ~ '. ' ~ ('The export\'s is the pinned one, so add --repair' if is_pinned else pin_first)
            ~ '; the target\'s is then kept as ' ~ judge_anchor._aside_name(name, held) ~ '.') %}
    {% endif %}
    {{ return('moved_aside') }}
{% endmacro %}


{# A set's name is not sealed, so a set still verifies under another. #}
{% macro _aside_name(name, held) %}
    {% set aside = name ~ '__' ~ held[name].digest[:8] %}
    {{ return(aside ~ '_' ~ held | length if aside in held else aside) }}
{% endmacro %}
