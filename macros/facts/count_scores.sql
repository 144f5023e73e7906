{% macro _answer_columns() %}
    {{ return(['judge_version', 'served_model', 'score_number', 'score_label', 'sample_probability']) }}
{% endmacro %}


{% macro _case_columns() %}{{ return(['cluster_id', 'case_id'] + judge_anchor._text_hashes()) }}{% endmacro %}


{# What only an answer with repeats or a partner has. #}
{% macro _answer_details() %}
    {{ return({
        'score_value': 'double', 'pass_value': 'double', 'is_graded': 'boolean', 'repeat_count': 'bigint',
        'paired_judge_version': 'text', 'paired_score_value': 'double', 'paired_pass_value': 'double', 'paired_sample_probability': 'double',
    }) }}
{% endmacro %}


{# The CTEs that go from the recorded rows to `placed_answers`: each answer with its role, its output's
   place and any problem. `outputs` and `scores` are queries of placed rows, and `plan` says whether
   any output `has_releases` and lists the `clustered_apps`. #}
{% macro _place_answers(outputs, scores, verdicts, plan) -%}
    {%- set answer, details = (judge_anchor._answer_columns(), judge_anchor._answer_details()) -%}
    frozen_verdicts as ({{ judge_anchor._first_verdicts(verdicts) }}),

    repeated_ids as ({{ judge_anchor._repeated_ids(outputs) }}),

    {{ judge_anchor._resolved_scores(scores, also_sorted='frozen_verdicts') }},

    sorted_answers as (
        select
            scores.*,
            frozen.output_id is not null as is_anchor,
            -- Where the source overwrote an anchor's verdict with a re-score, the frozen one stands.
            coalesce(scores.role = 'live' and {{ judge_anchor._follows_frozen('scores', 'frozen') }}, false) as is_overwritten
            {%- for column in answer + ['scored_at'] %},
            frozen.{{ column }} as frozen_{{ column }}
            {%- endfor %}
        from sorted_scores as scores
        left join frozen_verdicts as frozen on scores.output_id = frozen.output_id and scores.rubric = frozen.rubric
        where scores.is_picked or scores.is_duplicate
    ),

    -- Only repeats have their values yet. The rest are read after counting, which is far less work.
    answers as (
        select
            output_id, rubric, {{ judge_anchor._counted_role() }} as role, is_duplicate, is_anchor,
            {%- for column in answer + ['scored_at'] %}
            case when is_overwritten then frozen_{{ column }} else {{ judge_anchor._as_panels(column) }} end as {{ column }},
            {%- endfor %}
            {%- for column in details %}
            {{ column if column.startswith('paired') else 'case when repeat_count > 1 and is_picked and not is_overwritten '
                ~ ('and panel is null ' if column == 'repeat_count' else '') ~ 'then ' ~ column ~ ' end' }} as {{ column }}{{ ',' if not loop.last }}
            {%- endfor %}
        from sorted_answers
        -- A panel's member that gave no answer is counted as that member, below.
        where panel is null or is_picked or score is not null
        union all
        select
            output_id, rubric, '(member)', false, false, {{ answer | join(', ') }}, scored_at
            {%- for column, kind in details.items() %},
            {{ {'paired_judge_version': 'panel', 'paired_pass_value': 'pass_value'}.get(column, judge_anchor._literal(none, kind)) }}
            {%- endfor %}
        from sorted_scores
        where panel is not null and (not is_duplicate or score is null)
        union all
        select
            output_id, rubric, {{ judge_anchor._counted_role() }}, false, false, {{ answer | join(', ') }}, scored_at
            {%- for kind in details.values() %}, {{ judge_anchor._literal(none, kind) }}{% endfor %}
        from single_scores
    ),

    placed_answers as (
        select
            {{ judge_anchor._start_of(judge_anchor.setting('monitor_bucket'), 'coalesce(outputs.created_at, answers.scored_at)') }} as bucket_start,
            coalesce(outputs.app, '') as app,
            outputs.segment,
            {#- A column that is left out here is left out of the largest join too. #}
            {{ 'outputs.release' if plan.has_releases else judge_anchor._literal(none) }} as release,
            {%- if plan.clustered_apps %}
            {{ judge_anchor._columns_of('outputs', judge_anchor._case_columns()) }},
            case when outputs.cluster_id is null and {{ judge_anchor._is_among('outputs.app', plan.clustered_apps) }}
                then {{ judge_anchor._cluster_group('answers.output_id') }} end as own_group,
            {%- else %}
            {%- for column in judge_anchor._case_columns() %}
            {{ judge_anchor._literal(none) }} as {{ column }},
            {%- endfor %}
            {{ judge_anchor._literal(none, 'bigint') }} as own_group,
            {%- endif %}
            answers.*,
            case
                when outputs.output_id is null then 'score_without_output'
                when answers.role not in ('live', 'rescore', 'shadow', 'cheap', '(measure)', '(member)') then 'unknown_role'
                when answers.is_duplicate then 'duplicate_score'
                when answers.role = 'rescore' then 'rescore_without_anchor'
                when answers.role in ('live', '(measure)') and not {{ judge_anchor._is_valid_probability('answers.sample_probability') }}
                    then 'bad_sample_probability'
            end as problem
        from answers
        left join ({{ judge_anchor._resolved_outputs(outputs) }}) as outputs
            on {{ judge_anchor._same_id('answers.output_id', 'outputs.output_id') }} and not outputs.is_duplicate
        where outputs.replay_of is null and (not answers.is_anchor or (answers.role <> 'rescore' and outputs.output_id is not null))
    )
{%- endmacro %}


{# Alike answers share a row, unless `is_ungrouped`. Every reader adds up row_count, so both give the same. #}
{% macro _answer_counts(is_ungrouped) -%}
    {%- set least, most = ('', '') if is_ungrouped else ('min', 'max') -%}
    {%- set grain = (['bucket_start', 'app', 'segment', 'release', 'own_group', 'rubric', 'role', 'problem']
        + judge_anchor._case_columns() + judge_anchor._answer_columns() + judge_anchor._answer_details() | list) | join(', ') -%}
    select
        {{ grain }},
        {{ 1 if is_ungrouped else 'count(*)' }} as row_count,
        {{ least }}(case when problem is not null or case_id is not null or (release is not null and cluster_id is not null) then {{ judge_anchor._byte_order('output_id') }} end) as example_id,
        {{ least }}(scored_at) as first_scored_at,
        {{ most }}(scored_at) as last_scored_at
    from placed_answers
    {{ 'group by ' ~ grain if not is_ungrouped }}
{%- endmacro %}


{# The values of a row of placed_answers, or of their counts, that has its read `score`. #}
{% macro _answer_values() %}
    {{ return({
        'cluster_group': 'case when cluster_id is null then own_group else ' ~ judge_anchor._cluster_group('cluster_id') ~ ' end',
        'score_value': 'coalesce(score_value, ' ~ judge_anchor._score_value() ~ ')',
        'pass_value': 'coalesce(pass_value, ' ~ judge_anchor._pass_value() ~ ')',
        'is_graded': 'coalesce(is_graded, ' ~ judge_anchor._is_between_ends(judge_anchor._score_value()) ~ ')',
    }) }}
{% endmacro %}


{# An input's rows without an id, or a time that has come, on the given days, counted by problem. #}
{% macro _unplaced_rows(input, ledger, days) -%}
    {%- set time = judge_anchor._history_of(input).time -%}
    select
        {{ judge_anchor._day_of(time) }} as bucket_start,
        {{ 'rubric' if input == 'scores' else judge_anchor._literal(none) }} as rubric,
        case
            when output_id = '' then 'missing_output_id'
            when {{ time }} is null then 'unreadable_{{ time }}'
            else 'future_{{ time }}'
        end as problem,
        count(*) as row_count,
        min({{ judge_anchor._byte_order("nullif(output_id, '')") }}) as example_id
    from (
        {{ judge_anchor._current_rows(input, ledger, "output_id = '' and " ~ judge_anchor._on_days(time, days)) }}
        union all
        {{ judge_anchor._current_rows(input, ledger, time ~ " is null and output_id <> '' and " ~ judge_anchor._on_days(time, days)) }}
        union all
        {{ judge_anchor._current_rows(input, ledger, time ~ ' >= ' ~ judge_anchor._future_from() ~ " and output_id <> '' and " ~ judge_anchor._on_days(time, days)) }}
    ) as unplaced
    group by 1, 2, 3
{%- endmacro %}
