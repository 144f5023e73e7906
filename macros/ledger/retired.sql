{# The tables of earlier releases that no model builds any more. They may hold users' text, so the
   first run after an upgrade drops them. Only ever add to this list: its length tells whether that was done. #}
{% macro _retired_tables() %}
    {% set retired = {
        'int_judge_anchor__': [
            'anchors', 'baselines', 'day_fingerprints', 'frozen_verdicts', 'kept_days', 'metrics', 'pairs', 'period_split',
            'period_split_py', 'rescores', 'sets', 'source_days', 'traffic', 'traffic_readings', 'cluster_sums',
            'flip_statistics_py', 'period_differences', 'period_judges', 'period_left_out', 'periods', 'released_config_path',
            'segment_split_py', 'step_cases', 'step_differences', 'step_judges', 'step_left_out', 'step_runs', 'step_splits',
            'step_terms',
            'freeze', 'gone_scores',
            'shifts', 'score_problems', 'anchor_bets', 'system_bets', 'unscored_bets', 'count_buckets', 'monitor_cells',
            'open_alarms', 'unscored_alarms',
            'label_cells',
            'releases', 'slice_sums', 'steps', 'slice_cells', 'source_rates', 'paired_values', 'side_sums', 'intervals', 'evidence',
            'case_counts', 'case_flips', 'win_rates',
        ],
        'fct_judge_anchor__': [
            'gone_rows', 'picked_ids',
        ],
    } %}
    {% set names = [] %}
    {% for prefix, endings in retired.items() %}
        {% for ending in endings %}{% do names.append(prefix ~ ending) %}{% endfor %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# Drops them from each of the package's schemas, with any scratch table that a failed run left. #}
{% macro _drop_retired_tables() %}
    {% set nodes = judge_anchor._package_models() %}
    {% set leftovers = ['judge_anchor__scratch_items', 'scratch_items__' ~ judge_anchor._ledger_relation('ledger_judge_anchor__anchor_items').identifier] %}
    {% set in_use = nodes | map(attribute='alias') | list %}
    {% for node in nodes | unique(attribute='schema') %}
        {% for name in judge_anchor._retired_tables() + leftovers if name not in in_use %}
            {% set found = load_relation(api.Relation.create(database=node.database, schema=node.schema, identifier=name)) %}
            {% do adapter.drop_relation(found) if found %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
