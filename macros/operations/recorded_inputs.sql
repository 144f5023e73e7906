{# For a run folder that is restored from ledgers alone: prints, by input, the query that gives its
   recorded rows under the input's own column names. #}
{% macro _print_recorded_inputs() %}
    {% set rows = {} %}
    {% for input in ['outputs', 'scores', 'human_labels'] %}
        {% do rows.update({input: judge_anchor._current_rows(input, judge_anchor._ledger_relation('ledger_judge_anchor__' ~ input))}) %}
    {% endfor %}
    {% set score = 'coalesce(' ~ judge_anchor._revealed('score_label') ~ ', ' ~ judge_anchor._cast_as('score_number', 'text') ~ ') as score' %}
    {% set outputs %}
        select outputs.output_id, created_at, app, segment, release, cluster_id, case_id, replay_of, {{ judge_anchor._erasable_fields() | join(', ') }}
        from ({{ rows.outputs }}) as outputs
        left join (
            select output_id {%- for text in judge_anchor._erasable_fields() %}, max({{ text }}) as {{ text }}{% endfor %}
            from {{ judge_anchor._ledger_relation('ledger_judge_anchor__anchor_items') }}
            group by output_id
        ) as anchors on outputs.output_id = anchors.output_id
    {% endset %}
    {% set scores %}
        select
            output_id, scored_at, rubric, score_id, epoch, role, stated_run_id as run_id, stated_version as judge_version,
            served_model, sample_probability, {{ score }}
        from ({{ rows.scores }}) as scores
    {% endset %}
    {% set labels = 'select output_id, rubric, labeller, picked_as, ' ~ score ~ ' from (' ~ rows.human_labels ~ ') as labels' %}
    {% do print(tojson({'outputs': outputs, 'scores': scores, 'human_labels': labels})) %}
{% endmacro %}
