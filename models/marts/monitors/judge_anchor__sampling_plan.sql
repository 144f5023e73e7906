-- One row per app and segment.
with segments as (
    select distinct
        app,
        segment
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'output' and problem is null
),

watched as (
    select
        app,
        segment,
        max(log_suspicion) >= 1.5 as is_suspect
    from ({{ judge_anchor._rows_of('int_judge_anchor__monitor_alarms') }}) as alarms
    where monitor = 'system' and is_current
    group by app, segment
)

select
    segments.app,
    segments.segment,
    case
        when watched.app is null or watched.is_suspect then {{ judge_anchor._literal(1, 'double') }}
        else {{ judge_anchor._literal(judge_anchor.setting('min_sample_probability'), 'double') }}
    end as sample_probability,
    case when watched.app is null then 'no_baseline' when watched.is_suspect then 'escalated' else 'quiet' end as status
from segments
left join watched on {{ judge_anchor._same_keys('segments', 'watched', ['app', 'segment']) }}
