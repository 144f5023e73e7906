{# Format 1 kept counts by day where later formats keep rows. Its counts go on serving each day and
   app until the ledger of upgraded days lists it. #}

{# The rows of the latest reading of each day and app that they still serve. #}
{% macro _format_1_counts() -%}
    select *
    from (
        select *, max(read_at) over (partition by day_start, app) as last_read_at
        from ({{ judge_anchor._format_1_rows('traffic') }}) as traffic
        -- Rows of no app were input problems, which the history has for itself.
        where app <> '' and not exists (
            select 1 from ({{ judge_anchor._format_1_rows('upgraded_days') }}) as upgraded
            where {{ judge_anchor._same_keys('traffic', 'upgraded', ['day_start', 'app']) }}
        )
    ) as readings
    where read_at = last_read_at and row_count > 0
{%- endmacro %}


{# Lists the days and apps that the recorded rows take over. They do so once they hold as much as the
   counts, where the source is trusted, or in the look-back, where format 1 followed the source. #}
{% macro _upgrade_days(ledgers) %}
    {% if load_relation(judge_anchor._ledger_relation('ledger_judge_anchor__traffic')) %}
        {% do judge_anchor._execute_sql(judge_anchor._append_sql('ledger_judge_anchor__upgraded_days', judge_anchor._days_to_upgrade(ledgers))) %}
    {% endif %}
{% endmacro %}


{% macro _days_to_upgrade(ledgers) -%}
    with counted_days as (
        select
            day_start,
            app,
            sum(case when role = 'output' then row_count else 0 end) as output_count,
            sum(case
                when role = 'live' and coalesce(problem, '') in ('', 'bad_sample_probability') then row_count else 0
            end) as answer_count,
            max(case when role = 'live' then last_scored_at end) as last_scored_at
        from ({{ judge_anchor._format_1_counts() }}) as counts
        group by day_start, app
    ),

    recordings as (
        select
            {{ judge_anchor._columns_of('counted_days', ['day_start', 'app', 'last_scored_at']) }},
            outputs.output_id,
            count(*) as row_count
        from {{ ledgers.outputs }} as outputs
        inner join counted_days
            on {{ judge_anchor._start_of('day', 'outputs.created_at') }} = counted_days.day_start and outputs.app = counted_days.app
        where outputs.retracts is null
        group by counted_days.day_start, counted_days.app, counted_days.last_scored_at, outputs.output_id, outputs.recorded_at
    ),

    -- Rows that were taken back count too: a correction is no loss.
    recorded_ids as (
        select
            recordings.day_start,
            recordings.app,
            max(recordings.row_count) as output_count,
            count(distinct scores.rubric) as answer_count
        from recordings
        left join {{ ledgers.scores }} as scores
            on
                recordings.output_id = scores.output_id and coalesce(scores.role, 'live') = 'live'
                -- A much later score is a re-score of one that the source has lost.
                and scores.scored_at <= {{ judge_anchor._time_plus('recordings.last_scored_at', 24, 'hour') }}
        group by recordings.day_start, recordings.app, recordings.output_id
    ),

    recorded_days as (
        select
            day_start,
            app,
            sum(output_count) as output_count,
            sum(answer_count) as answer_count
        from recorded_ids
        group by day_start, app
    ),

    first_days as (
        select
            app,
            min(created_at) as first_created_at
        from {{ ledgers.outputs }}
        group by app
    )

    select
        counted.day_start,
        counted.app,
        {{ judge_anchor._wall_clock() }} as upgraded_at
    from counted_days as counted
    left join recorded_days as recorded on {{ judge_anchor._same_keys('counted', 'recorded', ['day_start', 'app']) }}
    left join first_days on counted.app = first_days.app
    where
        (recorded.output_count >= counted.output_count and recorded.answer_count >= counted.answer_count)
        or counted.day_start >= {{ judge_anchor._trusted_from() }}
        or (
            recorded.answer_count > 0
            and counted.day_start > first_days.first_created_at
            and counted.day_start > ({{ judge_anchor._first_held_day(ledgers.reads) }})
            and counted.day_start > ({{ judge_anchor._recent_after(judge_anchor._held_days(ledgers.reads, 'outputs')) }})
        )
{%- endmacro %}


{# The counts of the given days, in the columns of fct_judge_anchor__score_counts. #}
{% macro _format_1_score_counts(days, columns, place) -%}
    {{ judge_anchor._declared_select(columns, dict(
        place,
        score_value=judge_anchor._score_value(),
        pass_value=judge_anchor._pass_value(),
        is_graded=judge_anchor._is_between_ends(judge_anchor._score_value()),
        paired_score_value=judge_anchor._score_value('paired_score', 'paired_judge_version'),
        paired_pass_value=judge_anchor._pass_value('paired_score', 'paired_judge_version')
    )) }}
    from (
        select
            *,
            {{ judge_anchor._read_score(label='known_score_label') }} as score,
            {{ judge_anchor._read_score('paired_score_number', 'known_paired_score_label', 'paired_judge_version') }} as paired_score
        from ({{ judge_anchor._with_known_labels(judge_anchor._format_1_counts(), ['score_label', 'paired_score_label']) }}) as counts
        where {{ judge_anchor._on_days('day_start', days) }}
    ) as read_counts
{%- endmacro %}


{# What the source has lost of the days that the counts serve, in the columns of _gone_rows. #}
{% macro _format_1_losses(reads, outputs) -%}
    select
        day_start,
        case when gone_count > 0 then 'outputs' else 'scores' end as input,
        case when gone_count > 0 then gone_count else answer_count end as row_count
    from (
        select days.day_start, days.answer_count, days.output_count - count(outputs.output_id) as gone_count
        from (
            select
                day_start,
                app,
                sum(case when role = 'output' then row_count else 0 end) as output_count,
                sum(case when role = 'live' and problem is null then row_count else 0 end) as answer_count
            from ({{ judge_anchor._format_1_counts() }}) as counts
            where day_start > ({{ judge_anchor._first_held_day(reads) }})
            group by day_start, app
        ) as days
        left join ({{ judge_anchor._placed_outputs(outputs) }}) as outputs
            on days.day_start = {{ judge_anchor._start_of('day', 'outputs.created_at') }} and days.app = outputs.app
        group by days.day_start, days.app, days.answer_count, days.output_count
    ) as losses
{%- endmacro %}
