-- One row per problem, rubric and period.
{%- set period = judge_anchor.setting('period') %}
with traffic as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
),

rescores as (
    select *, {{ judge_anchor._start_of(period, 'scored_at') }} as period_start
    from {{ ref('judge_anchor', 'fct_judge_anchor__rescores') }}
    where not is_candidate
),

anchors as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
),

-- Segments whose names differ only in case.
twins as (
    select
        app,
        lower(segment) as folded_segment,
        {{ judge_anchor._sorted_concat('segment', ' / ') }} as spellings
    from (
        select distinct app, segment from traffic
        where role = 'output'
    ) as segments
    group by app, lower(segment)
    having count(*) > 1
),

problems as (
    select
        coalesce(problem, case when reading = 'out_of_range' then reading else 'unscored' end) as problem,
        rubric,
        case when day_start <> {{ judge_anchor._no_day() }} and day_start < {{ judge_anchor._future_from() }}
            then period_start end as period_start,
        row_count,
        case when problem = 'unknown_role' then 'role ' || role else example end as example
    from traffic
    where problem is not null or reading <> 'scored'
    union all
    select
        'segment_case_twin' as problem,
        null as rubric,
        traffic.period_start,
        traffic.row_count,
        'segments ' || twins.spellings as example
    from traffic
    inner join twins on traffic.app = twins.app and lower(traffic.segment) = twins.folded_segment
    where traffic.role = 'output'
    union all
    select
        case when input = 'outputs' then 'rows_gone_from_source' else 'scores_gone_from_source' end as problem,
        null as rubric,
        {{ judge_anchor._start_of(period, 'day_start') }} as period_start,
        row_count,
        'day ' || {{ judge_anchor._date_text('day_start') }} as example
    from ({{ judge_anchor._gone_rows() }}) as gone_rows
    union all
    select
        case when score_number is null then 'unscored' else 'out_of_range' end as problem,
        rubric,
        period_start,
        1 as row_count,
        {{ judge_anchor._unscored_example() }} as example
    from rescores
    where score is null
    union all
    select 'duplicate_score' as problem, rubric, period_start, duplicate_count as row_count, 'output_id ' || output_id as example
    from rescores
    where duplicate_count > 0
    union all
    select problem, rubric, null as period_start, 1 as row_count, 'case_id ' || case_id as example
    from ({{ judge_anchor._rows_of('fct_judge_anchor__preferences') }}) as preferences
    where problem is not null
    union all
    select 'replay_without_anchor' as problem, rubric, null as period_start, 1 as row_count, 'replay_of ' || output_id as example
    from ({{ judge_anchor._rows_of('fct_judge_anchor__replays') }}) as replays
    where output_id not in (select anchors.output_id from anchors)
    {%- if judge_anchor.setting('enable_labels') %}
    union all
    select
        case
            when score is null or output_id is null then 'unreadable_human_label'
            when not has_output then 'label_without_output'
            else 'label_without_score'
        end as problem,
        rubric,
        null as period_start,
        1 as row_count,
        'output_id ' || output_id as example
    from ({{ judge_anchor._labels() }}) as labels
    left join (
        select output_id as answered_id, rubric as answered_rubric from {{ ref('judge_anchor', 'fct_judge_anchor__output_answers') }}
        union distinct
        select output_id, rubric from anchors
        union distinct
        select replay_id, rubric from ({{ judge_anchor._rows_of('fct_judge_anchor__replays') }}) as replays
    ) as answered on labels.output_id = answered.answered_id and labels.rubric = answered.answered_rubric
    where score is null or not has_output or answered_id is null
    {%- endif %}
)

select
    problem,
    rubric,
    cast(period_start as date) as period_start,
    {{ judge_anchor._cast_as('sum(row_count)', 'bigint') }} as row_count,
    min({{ judge_anchor._byte_order('example') }}) as example
from problems
group by problem, rubric, period_start
