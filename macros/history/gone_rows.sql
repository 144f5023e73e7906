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
    {% set last_day = judge_anchor._days_in('select max(day_start) as day_start from (' ~ gone ~ ') as gone') %}
    {% if not last_day %}
        {{ return(judge_anchor._no_rows({'row_key': 'text', 'day_start': 'timestamp', 'is_dropped': 'boolean', 'is_reported': 'boolean'})) }}
    {% endif %}

    {% set output_days = judge_anchor._held_days(ledgers.reads, 'outputs')
        ~ (' union distinct select day_start from ' ~ scratch.held if history.input == 'outputs' else '') %}
    {% set shrinks_after = judge_anchor._time_of(judge_anchor._shrinks_after(output_days)) %}
    {# Finding the days that may shrink takes a pass over the source, which retention alone never needs. #}
    {% set may_shrink = not history.time or run_query('select ' ~ judge_anchor._literal(last_day[0], 'timestamp') ~ ' > ' ~ shrinks_after).rows[0][0] %}
    {% set filled_days = judge_anchor._answered_days(ledgers) if history.input == 'scores' else judge_anchor._output_days(ledgers) %}
    {% set query %}
        with gone as ({{ gone }}),

        -- Retention cuts into an app's first day, and empties those before it.
        shrinking_days as (
            select day_start, app
            from (
                select *, min(day_start) over (partition by app) as first_day
                from ({{ filled_days if may_shrink else judge_anchor._no_rows({'day_start': 'timestamp', 'app': 'text'}) }}) as filled_days
            ) as with_first_days
            where day_start > first_day and day_start > {{ shrinks_after }}
        )
        {% if history.input == 'outputs' -%}
        {{ judge_anchor._gone_outputs() }}
        {%- else -%}
        , {{ judge_anchor._outputs_of_gone(ledgers) }}
        {{ judge_anchor._gone_scores(ledgers, shrinks_after) if history.input == 'scores' else judge_anchor._gone_labels(ledgers) }}
        {%- endif %}
    {% endset %}
    {{ return(query) }}
{% endmacro %}


{% macro _output_days(ledgers) -%}
    select distinct {{ judge_anchor._start_of('day', 'created_at') }} as day_start, app
    from {{ ledgers.staged_outputs }}
    where created_at is not null
{%- endmacro %}


{# The days for which the source still holds some output's first score. #}
{% macro _answered_days(ledgers) -%}
    select distinct {{ judge_anchor._start_of('day', 'outputs.created_at') }} as day_start, outputs.app
    from (
        select output_id, rubric, min(scored_at) as scored_at
        from ({{ judge_anchor._placed_scores(ledgers.scores, "coalesce(role, 'live') = 'live'") }}) as scores
        group by output_id, rubric
    ) as firsts
    inner join {{ ledgers.staged_scores }} as held on {{ judge_anchor._same_keys('firsts', 'held', ['output_id', 'rubric', 'scored_at']) }}
    inner join ({{ judge_anchor._placed_outputs(ledgers.outputs) }}) as outputs on firsts.output_id = outputs.output_id
{%- endmacro %}


{# A row without an id or a time is a problem, not history, and so follows the source. #}
{% macro _gone_outputs() -%}
    select
        gone.row_key,
        gone.day_start,
        gone.output_id = '' or gone.created_at is null
        or gone.day_start >= {{ judge_anchor._trusted_from() }}
        or shrinking_days.app is not null as is_dropped,
        true as is_reported
    from gone
    left join shrinking_days on {{ judge_anchor._same_keys('gone', 'shrinking_days', ['day_start', 'app']) }}
{%- endmacro %}


{# A score or a label goes by its output's day. `may_go` is true as well when the output has gone. #}
{% macro _outputs_of_gone(ledgers) -%}
    {%- set is_wanted = 'output_id in (select gone.output_id from gone)' -%}
    outputs_of_gone as (
        select
            seen.output_id,
            outputs.output_id is null or outputs.day_start >= {{ judge_anchor._trusted_from() }} as must_go,
            shrinking_days.app is not null as may_go
        from (select distinct output_id from {{ ledgers.outputs }} where {{ is_wanted }}) as seen
        left join (
            select output_id, {{ judge_anchor._start_of('day', 'min(created_at)') }} as day_start, min(app) as app
            from ({{ judge_anchor._placed_outputs(ledgers.outputs, is_wanted) }}) as placed
            group by output_id
        ) as outputs on seen.output_id = outputs.output_id
        left join shrinking_days on {{ judge_anchor._same_keys('outputs', 'shrinking_days', ['day_start', 'app']) }}
    )
{%- endmacro %}


{% macro _gone_scores(ledgers, shrinks_after) -%}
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

    held_outputs as (
        select distinct output_id from {{ ledgers.staged_outputs }}
        where output_id in (select gone.output_id from gone)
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
            when outputs.output_id is null then {{ is_trusted }} or gone.day_start > {{ shrinks_after }}
            -- A re-score has overwritten it, or would become live without it.
            else outputs.must_go or (outputs.may_go and neighbours.has_rescore is distinct from true)
        end as is_dropped,
        held_outputs.output_id is not null and not {{ judge_anchor._rescores_anchor('gone', 'frozen') }} as is_reported
    from gone_scores as gone
    left join outputs_of_gone as outputs on gone.output_id = outputs.output_id
    left join held_outputs on gone.output_id = held_outputs.output_id
    left join neighbours on gone.row_key = neighbours.row_key
    left join ({{ judge_anchor._first_verdicts(ledgers.verdicts) }}) as frozen
        on {{ judge_anchor._same_keys('gone', 'frozen', ['output_id', 'rubric']) }}
{%- endmacro %}


{% macro _gone_labels(ledgers) -%}
    select
        gone.row_key,
        gone.day_start,
        case
            when gone.output_id = '' then true
            when {{ judge_anchor._is_sheet_key('gone.output_id', 'gone.rubric') }} then exists (select 1 from {{ ledgers.staged_human_labels }})
            when outputs.output_id is null then {{ 'true' if judge_anchor.setting('trust_source_from') else 'false' }}
            else outputs.must_go or (outputs.may_go and exists (select 1 from {{ ledgers.staged_human_labels }}))
        end as is_dropped,
        false as is_reported
    from gone
    left join outputs_of_gone as outputs on gone.output_id = outputs.output_id
{%- endmacro %}
