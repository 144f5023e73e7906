-- One row per problem, rubric and period.
with outputs as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__traffic') }}
    where role = 'output'
),

source_days as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__source_days') }}
),

spellings as (
    select
        app,
        lower(segment) as folded_segment,
        {{ judge_anchor.sorted_concat('segment', ' / ') }} as spellings
    from (select distinct app, segment from outputs) as segments
    group by app, lower(segment)
    having count(*) > 1
),

history_days as (
    select
        period_start,
        day_start,
        sum(row_count) as output_count
    from outputs
    group by period_start, day_start
),

problems as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__score_problems') }}
    union all
    select
        'segment_case_twin' as problem,
        null as rubric,
        outputs.period_start,
        outputs.row_count,
        'segments ' || spellings.spellings as example
    from outputs
    inner join spellings
        on outputs.app = spellings.app and lower(outputs.segment) = spellings.folded_segment
    union all
    -- Up to the source's first day, that is retention and no problem.
    select
        'rows_gone_from_source' as problem,
        null as rubric,
        history_days.period_start,
        history_days.output_count - source_days.output_count as row_count,
        'day ' || {{ judge_anchor.date_text('history_days.day_start') }} as example
    from history_days
    inner join source_days on history_days.day_start = source_days.day_start
    where
        history_days.output_count > source_days.output_count
        and history_days.day_start > (
            select min(days.day_start) from source_days as days
            where days.output_count > 0 and days.day_start <> {{ judge_anchor._no_day() }}
        )
)

select
    problem,
    rubric,
    cast(period_start as date) as period_start,
    {{ judge_anchor.cast_as('sum(row_count)', 'bigint') }} as row_count,
    min({{ judge_anchor.byte_order('example') }}) as example
from problems
group by problem, rubric, period_start
