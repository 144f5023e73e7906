-- One row per monitored anchor set, rubric, segment and stretch of time in which its alarms and its
-- verdict stood still.
{{ judge_anchor._after_ledgers() }}
{% set cell = ['anchor_set', 'app', 'rubric', 'segment'] %}
{%- set keys = cell | join(', ') %}
{%- set times = ['system_alarm_at', 'judge_alarm_at', 'judge_fell_at', 'cleared_at', 'blamed_at', 'guard_ended_at'] %}
with epochs as (
    select
        alarms.*,
        follow_ups.cleared_at,
        follow_ups.blamed_at
    from {{ ref('judge_anchor', 'int_judge_anchor__monitor_alarms') }} as alarms
    left join {{ ref('judge_anchor', 'int_judge_anchor__follow_ups') }} as follow_ups
        on {{ judge_anchor._same_keys('alarms', 'follow_ups', ['anchor_set', 'rubric', 'segment', 'epoch_start']) }}
),

moments as (
    select *, epoch_start as valid_from from epochs
    {%- for time in times %}
    union
    select *, {{ time }} as valid_from from epochs
    where {{ time }} > epoch_start and {{ time }} < epoch_end
    {%- endfor %}
),

known as (
    select
        {{ keys }},
        epoch_start,
        reason,
        valid_from,
        {%- for time in times %}
        case when {{ time }} <= valid_from then {{ time }} end as {{ time }},
        {%- endfor %}
        judge_fell_at <= valid_from as has_judge_fallen
    from moments
),

events as (
    select
        *,
        case
            when valid_from = epoch_start then coalesce(reason, 'start')
            when valid_from = system_alarm_at then 'system_alarm'
            when valid_from = judge_alarm_at then 'judge_alarm'
            when verdict = lag(verdict) over (partition by {{ keys }} order by valid_from) then null
            when verdict in ('system', 'both') then 'judge_cleared'
            when verdict = 'judge' then 'judge_blamed'
            else 'undecided'
        end as event
    from (select *, {{ judge_anchor._verdict() }} as verdict from known) as verdicts
)

select
    {{ keys }},
    valid_from,
    lead(valid_from) over (partition by {{ keys }} order by valid_from) as valid_before,
    event,
    verdict,
    system_alarm_at,
    judge_alarm_at,
    case when judge_alarm_at is not null then coalesce(has_judge_fallen, false) end as is_judge_stricter
from events
where event is not null
