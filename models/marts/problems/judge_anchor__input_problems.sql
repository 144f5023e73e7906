-- One row per problem, rubric and period.
with outputs as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'output'
),

spellings as (
    select
        app,
        lower(segment) as folded_segment,
        {{ judge_anchor._sorted_concat('segment', ' / ') }} as spellings
    from (select distinct app, segment from outputs) as segments
    group by app, lower(segment)
    having count(*) > 1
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
    select
        case when input = 'outputs' then 'rows_gone_from_source' else 'scores_gone_from_source' end as problem,
        null as rubric,
        {{ judge_anchor._start_of(judge_anchor.setting('period'), 'day_start') }} as period_start,
        row_count,
        'day ' || {{ judge_anchor._date_text('day_start') }} as example
    from {{ ref('judge_anchor', 'fct_judge_anchor__gone_rows') }}
)

select
    problem,
    rubric,
    cast(period_start as date) as period_start,
    {{ judge_anchor._cast_as('sum(row_count)', 'bigint') }} as row_count,
    min({{ judge_anchor._byte_order('example') }}) as example
from problems
group by problem, rubric, period_start
