{# A recorded row that has gone from the source stays, because retention deletes old rows. These
   are the exceptions, which docs/storage.md gives.

   One row per gone row: row_key, day_start, is_dropped, and is_reported as an input problem. #}
{% macro _gone_keys(history, scratch, ledgers) %}
    {% set gone %}
        select recorded.*
        from {{ scratch.recorded }} as recorded
        where not exists (select 1 from {{ scratch.held }} as held where held.row_key = recorded.row_key)
            {%- if history.input == 'scores' %}
            -- A score that gains a score_id is still the same score.
            and not exists (
                select 1 from (select {{ judge_anchor._natural_key(history) }} as row_key from {{ scratch.held }} where score_id is not null) as named
                where named.row_key = recorded.row_key
            )
            {%- endif %}
    {% endset %}
    {% if not judge_anchor._finds_any(gone) %}
        {{ return(judge_anchor._no_rows({'row_key': 'text', 'day_start': 'timestamp', 'is_dropped': 'boolean', 'is_reported': 'boolean'})) }}
    {% endif %}

    {% set output_days = judge_anchor._held_days(ledgers.reads, 'outputs') %}
    {% set query %}
        with gone as ({{ gone }})
        {% if history.input == 'outputs' -%}
        {{ judge_anchor._gone_outputs() }}
        {%- else -%}
        {%- set recent_after = judge_anchor._time_of(judge_anchor._recent_after(output_days)) -%}
        , {{ judge_anchor._outputs_of_gone(ledgers, recent_after) }}
        {{ judge_anchor._gone_scores(ledgers, scratch, recent_after) if history.input == 'scores' else judge_anchor._gone_labels(ledgers) }}
        {%- endif %}
    {% endset %}
    {{ return(query) }}
{% endmacro %}


{# A row without an id or a time is a problem, not history, and so follows the source. #}
{% macro _gone_outputs() -%}
    select
        row_key,
        day_start,
        output_id = '' or created_at is null or day_start >= {{ judge_anchor._trusted_from() }} as is_dropped,
        true as is_reported
    from gone
{%- endmacro %}


{# A score or a label goes by its output's day, and goes with an output that was dropped. `is_recent`
   means that the output lies within the look-back, and `is_held` that the source still has it. #}
{% macro _outputs_of_gone(ledgers, recent_after) -%}
    {%- set is_wanted = 'output_id in (select gone.output_id from gone)' -%}
    outputs_of_gone as (
        select
            seen.output_id,
            outputs.output_id is null or outputs.day_start >= {{ judge_anchor._trusted_from() }} as must_go,
            coalesce(outputs.day_start > {{ recent_after }}, false) as is_recent,
            held.output_id is not null as is_held
        from (select distinct output_id from {{ ledgers.outputs }} where {{ is_wanted }}) as seen
        left join (
            select output_id, {{ judge_anchor._start_of('day', 'min(created_at)') }} as day_start
            from ({{ judge_anchor._placed_outputs(ledgers.outputs, is_wanted) }}) as placed
            group by output_id
        ) as outputs on seen.output_id = outputs.output_id
        left join (select distinct output_id from {{ ledgers.staged_outputs }} where {{ is_wanted }}) as held on seen.output_id = held.output_id
    )
{%- endmacro %}


{% macro _gone_scores(ledgers, scratch, recent_after) -%}
    {%- set is_trusted = 'gone.day_start >= ' ~ judge_anchor._trusted_from() -%}
    , gone_scores as (
        select *, {{ judge_anchor._judge_version_at('stated_version', 'scored_at') }} as judge_version from gone
    ),

    neighbours as (
        select
            gone.row_key,
            count(case when held.scored_at between {{ judge_anchor._time_plus('gone.scored_at', -24, 'hour') }}
                and {{ judge_anchor._time_plus('gone.scored_at', 24, 'hour') }} then 1 end) > 0 as has_near_score,
            count(case when held.scored_at > gone.scored_at and (held.role = 'rescore' or held.role is null and not {{ judge_anchor._is_retry(
                'held.judge_version', 'held.scored_at', 'gone.judge_version', 'gone.scored_at') }}) then 1 end) > 0 as has_rescore
        from gone_scores as gone
        inner join {{ ledgers.staged_scores }} as held on {{ judge_anchor._same_keys('gone', 'held', ['output_id', 'rubric']) }}
        group by gone.row_key
    ),

    -- The source has a score that is new in this run for the same question.
    replaced as (
        select distinct gone.row_key
        from gone
        inner join {{ scratch.held }} as held on {{ judge_anchor._same_keys('gone', 'held', ['output_id', 'rubric']) }}
        left join (select distinct row_key from {{ scratch.recorded }}) as recorded on held.row_key = recorded.row_key
        where recorded.row_key is null
    )

    select
        gone.row_key,
        gone.day_start,
        case
            when gone.output_id = '' or gone.scored_at is null then true
            -- Its time, role or run was corrected.
            when {{ is_trusted }} and neighbours.has_near_score then true
            -- It was paid for, and only excluded_runs leaves it out.
            when {{ judge_anchor._rescores_anchor('gone', 'frozen') }} then false
            when outputs.output_id is null then {{ is_trusted }} or gone.day_start > {{ recent_after }}
            when outputs.must_go then true
            -- A recent score gives way to its replacement, unless a re-score would become live without it.
            else outputs.is_recent and replaced.row_key is not null and neighbours.has_rescore is distinct from true
        end as is_dropped,
        coalesce(outputs.is_held, false) and not {{ judge_anchor._rescores_anchor('gone', 'frozen') }} as is_reported
    from gone_scores as gone
    left join outputs_of_gone as outputs on gone.output_id = outputs.output_id
    left join replaced on gone.row_key = replaced.row_key
    left join neighbours on gone.row_key = neighbours.row_key
    left join ({{ judge_anchor._first_verdicts(ledgers.verdicts) }}) as frozen
        on {{ judge_anchor._same_keys('gone', 'frozen', ['output_id', 'rubric']) }}
{%- endmacro %}


{# People label old outputs, so a label that was itself recorded within the look-back can be withdrawn too. #}
{% macro _gone_labels(ledgers) -%}
    {%- set days = 0 if judge_anchor.setting('keep_purged_rows') else judge_anchor.setting('lookback_days') -%}
    {%- set is_new = 'gone.recorded_at > ' ~ judge_anchor._time_plus(judge_anchor._wall_clock(), -days, 'day') if days else 'false' -%}
    select
        gone.row_key,
        gone.day_start,
        case
            when gone.output_id = '' then true
            when {{ judge_anchor._is_sheet_key('gone.output_id', 'gone.rubric') }} then exists (select 1 from {{ ledgers.staged_human_labels }})
            when outputs.output_id is null then {{ 'true' if judge_anchor.setting('trust_source_from') else 'false' }}
            else outputs.must_go or ((outputs.is_recent or {{ is_new }}) and outputs.is_held and exists (select 1 from {{ ledgers.staged_human_labels }}))
        end as is_dropped,
        false as is_reported
    from gone
    left join outputs_of_gone as outputs on gone.output_id = outputs.output_id
{%- endmacro %}


{# One row per output and rubric whose live score the history holds, and the source has lost from
   its middle. Retention takes an app's first days, so those are no loss. #}
{% macro _lost_scores(ledgers) -%}
    with held as (
        select outputs.output_id, outputs.app, outputs.created_at, scores.rubric
        from (select * from {{ ledgers.staged_outputs }}) as outputs
        inner join (select * from {{ ledgers.staged_scores }}) as scores on outputs.output_id = scores.output_id
    ),

    first_days as (
        select app, {{ judge_anchor._start_of('day', 'min(created_at)') }} as day_start from held group by app
    )

    select outputs.output_id, scores.rubric
    from ({{ judge_anchor._placed_outputs(ledgers.outputs, 'replay_of is null') }}) as outputs
    inner join first_days on outputs.app = first_days.app
    inner join ({{ judge_anchor._placed_scores(ledgers.scores, "coalesce(role, 'live') = 'live'") }}) as scores on outputs.output_id = scores.output_id
    where {{ judge_anchor._start_of('day', 'outputs.created_at') }} > first_days.day_start
    {{ dbt.except() }}
    select output_id, rubric from held
{%- endmacro %}
