-- One row per rubric, segment and epoch in which a system alarm is open, with what its follow-up found.
-- Acknowledging the judge starts a new epoch, but closes only the falls that the judge caused. Any other
-- stays open in the later epochs, until it is acknowledged itself.
{%- set cell = ['anchor_set', 'rubric', 'segment'] %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__follow_ups')) }}
with alarms as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_alarms') }}
),

follow_ups as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__follow_ups') }}
),

falls as (
    select
        alarms.*,
        follow_ups.cleared_at,
        follow_ups.blamed_at,
        follow_ups.cleared_at is null and coalesce(follow_ups.blamed_at, judges.fell_at) is not null as is_judges_fault
    from alarms
    inner join alarms as judges
        on {{ judge_anchor._same_keys('alarms', 'judges', ['anchor_set', 'rubric']) }}
            and {{ judge_anchor._in_epoch('alarms.epoch_start', 'judges') }}
    left join follow_ups on {{ judge_anchor._same_keys('alarms', 'follow_ups', cell + ['epoch_start']) }}
    where alarms.monitor = 'system' and judges.monitor = 'anchor' and alarms.alarm_at is not null
),

-- Of several open falls, an epoch shows the first that cleared the judge, or else the latest.
ranked as (
    select
        {{ judge_anchor._columns_of('epochs', cell + ['epoch_start', 'is_current']) }},
        falls.alarm_at as system_alarm_at,
        {{ judge_anchor._columns_of('falls', ['guard_ended_at', 'cleared_at', 'blamed_at']) }},
        row_number() over (
            partition by {{ judge_anchor._columns_of('epochs', cell + ['epoch_start']) }}
            order by falls.cleared_at is null asc, falls.cleared_at asc, falls.epoch_start desc
        ) as fall_rank
    from alarms as epochs
    inner join falls on {{ judge_anchor._same_keys('epochs', 'falls', cell + ['monitor', 'closed_at']) }}
    where epochs.epoch_start = falls.epoch_start or (epochs.epoch_start > falls.epoch_start and not falls.is_judges_fault)
)

select {{ cell | join(', ') }}, epoch_start, is_current, system_alarm_at, guard_ended_at, cleared_at, blamed_at
from ranked
where fall_rank = 1
