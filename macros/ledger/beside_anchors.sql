{# What is kept beside the anchors, outside their seals: attributes and the judge's explanations.
   Each is added when the source shows it, and again when it changes. #}

{% macro _unerased_anchors() -%}
    select output_id from {{ judge_anchor._own_ledger('ledger_judge_anchor__anchor_items') }}
    where output_id not in (select erasures.output_id from {{ judge_anchor._own_ledger('ledger_judge_anchor__erasures') }} as erasures)
{%- endmacro %}


{# The last recorded row for each key of such a ledger. #}
{% macro _last_recorded(ledger, key) -%}
    {%- set partition = key | join(', ') | replace('score_number', judge_anchor._as_key('score_number')) -%}
    select *
    from (select *, row_number() over (partition by {{ partition }} order by recorded_at desc) as recency from {{ ledger }}) as recordings
    where recency = 1
{%- endmacro %}


{# The rows of the relation `held` whose value this ledger does not have as its last. #}
{% macro _unrecorded(held, key, value, ledger=none) -%}
    {%- set columns = (key + [value]) | join(', ') -%}
    select *, {{ judge_anchor._wall_clock() }} as recorded_at
    from (
        select {{ key | join(', ') }}, min({{ judge_anchor._byte_order(value) }}) as {{ value }} from {{ held }}
        where {{ value }} is not null
        group by {{ key | join(', ') }}
        {{ dbt.except() }}
        select {{ columns }} from ({{ judge_anchor._last_recorded(ledger or this, key) }}) as recorded
    ) as unrecorded
{%- endmacro %}


{# An explanation belongs to one answer, which may be one of several repeats. #}
{% macro _explanation_key() %}
    {{ return(['output_id', 'rubric', 'scored_at', 'stated_version', 'score_number', 'score_label']) }}
{% endmacro %}


{# The time from which scores are searched for explanations. Under `scan: recent` that is the
   look-back, or the start of a set frozen in the last day. #}
{% macro _explained_from() %}
    {% set reads = judge_anchor._own_ledger('ledger_judge_anchor__source_reads') %}
    {% set seals = judge_anchor._own_ledger('ledger_judge_anchor__anchor_seals') %}
    {% if not judge_anchor._is_recording() or judge_anchor.setting('scan') == 'all' or flags.FULL_REFRESH %}
        {{ return(judge_anchor._no_day()) }}
    {% endif %}
    {{ return(judge_anchor._time_of('select least((' ~ judge_anchor._lookback_start(judge_anchor._held_days(reads, 'scores'))
        ~ '), coalesce(min(window_from), ' ~ judge_anchor._end_of_time() ~ ')) from ' ~ seals ~ ' where frozen_at > ' ~ judge_anchor._time_plus(judge_anchor._wall_clock(), -1, 'day'))) }}
{% endmacro %}


{# One row per explained answer to an anchor: output_id, rubric, judge_version, scored_at, score and explanation. #}
{% macro _explained_answers() -%}
    {%- set answer = 'output_id, rubric, judge_version, scored_at' -%}
    select {{ answer }}, score, min({{ judge_anchor._byte_order('explanation') }}) as explanation
    from (
        select *, {{ judge_anchor._read_score() }} as score
        from (
            select output_id, rubric, {{ judge_anchor._judge_version_at('stated_version', 'scored_at') }} as judge_version,
                scored_at, score_number, {{ judge_anchor._revealed('score_label') }} as score_label, explanation
            from ({{ judge_anchor._last_recorded(
                '(' ~ judge_anchor._rows_of('ledger_judge_anchor__anchor_explanations') ~ ') as explanations',
                judge_anchor._explanation_key()) }}) as from_source
            union all
            select {{ answer }}, {{ judge_anchor._score_from_text('score') }}, explanation
            from ({{ judge_anchor._latest_readings(ref('judge_anchor', 'ledger_judge_anchor__judge_answers')) }}) as from_rescorer
        ) as explained
        where explanation is not null
    ) as read_answers
    group by {{ answer }}, score
{%- endmacro %}
