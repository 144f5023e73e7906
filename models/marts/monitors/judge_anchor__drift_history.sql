-- One row per monitored anchor set, rubric, segment and event, with the stretch of time until the next.
-- Each acknowledgement is an event of its own, so of several at one moment only the last has any length.
{% set cell = ['anchor_set', 'app', 'rubric', 'segment'] %}
{%- set keys = cell | join(', ') %}
{%- set series = ['anchor_set', 'rubric', 'segment'] %}
{%- set times = ['system_alarm_at', 'judge_alarm_at', 'judge_fell_at', 'cleared_at', 'blamed_at', 'guard_ended_at', 'unscored_alarm_at'] %}
{%- set numbers = [] %}
{%- for number in range(1, times | length + 2) %}{% do numbers.append({'time_number': number}) %}{% endfor %}
with alarms as (
    {{ judge_anchor._rows_of('int_judge_anchor__monitor_alarms') }}
),

falls as (
    {{ judge_anchor._rows_of('int_judge_anchor__open_falls') }}
),

acknowledgements as (
    {{ judge_anchor._acknowledgement_rows() }}
),

-- One row for each stretch of time in which none of a segment's three monitors restarted.
stretches as (
    select
        {{ judge_anchor._columns_of('epochs', cell + ['epoch_start', 'reason']) }},
        unscored.epoch_start as unscored_epoch_start,
        greatest(epochs.epoch_start, unscored.epoch_start) as stretch_start,
        least(epochs.epoch_end, unscored.epoch_end) as stretch_end,
        {{ judge_anchor._columns_of('falls', ['system_alarm_at', 'cleared_at', 'blamed_at', 'guard_ended_at']) }},
        judges.alarm_at as judge_alarm_at,
        judges.fell_at as judge_fell_at,
        unscored.alarm_at as unscored_alarm_at
    from alarms as epochs
    inner join alarms as judges
        on {{ judge_anchor._same_keys('epochs', 'judges', ['anchor_set', 'rubric']) }}
            and {{ judge_anchor._in_epoch('epochs.epoch_start', 'judges') }}
    inner join alarms as unscored on {{ judge_anchor._same_keys('epochs', 'unscored', series) }}
    left join falls on {{ judge_anchor._same_keys('epochs', 'falls', series + ['epoch_start']) }}
    where epochs.monitor = 'system' and judges.monitor = 'anchor' and unscored.monitor = 'unscored'
),

-- One row for the start of each stretch, and one for each other time that it holds.
moments as (
    select distinct
        stretches.*,
        case time_number
            {%- for time in ['stretch_start'] + times %}
            when {{ loop.index }} then {{ time }}
            {%- endfor %}
        end as valid_from
    from stretches
    cross join ({{ judge_anchor._literal_rows({'time_number': 'bigint'}, numbers) }}) as time_numbers
),

known as (
    select
        {{ keys }},
        epoch_start,
        unscored_epoch_start,
        reason,
        valid_from,
        {%- for time in times %}
        case when {{ time }} <= valid_from then {{ time }} end as {{ time }},
        {%- endfor %}
        judge_fell_at <= valid_from as has_judge_fallen
    from moments
    where valid_from >= stretch_start and valid_from < stretch_end
),

verdicts as (
    select *, {{ judge_anchor._verdict() }} as verdict from known
),

events as (
    select
        *,
        case
            when valid_from = epoch_start and reason is null then 'start'
            when valid_from = system_alarm_at then 'system_alarm'
            when valid_from = judge_alarm_at then 'judge_alarm'
            when valid_from = unscored_alarm_at then 'unscored_alarm'
            when valid_from in (epoch_start, unscored_epoch_start) then null
            when verdict = lag(verdict) over (partition by {{ keys }} order by valid_from) then null
            when verdict in ('system', 'both') then 'judge_cleared'
            when verdict = 'judge' then 'judge_blamed'
            else 'undecided'
        end as event,
        {{ judge_anchor._literal(none) }} as note,
        1 as event_rank
    from verdicts
    union all
    select distinct
        verdicts.*,
        acknowledgements.reason as event,
        acknowledgements.note,
        2 as event_rank
    from verdicts
    inner join acknowledgements
        on
            verdicts.anchor_set = acknowledgements.anchor_set
            and verdicts.rubric = coalesce(acknowledgements.rubric, verdicts.rubric)
            and verdicts.segment = coalesce(acknowledgements.segment, verdicts.segment)
            and verdicts.valid_from = acknowledgements.acknowledged_at
)

select
    {{ keys }},
    valid_from,
    lead(valid_from) over (
        partition by {{ keys }}
        order by valid_from, event_rank, event, {{ judge_anchor._byte_order("coalesce(note, '')") }}
    ) as valid_before,
    event,
    verdict,
    system_alarm_at,
    judge_alarm_at,
    unscored_alarm_at,
    case when judge_alarm_at is not null then coalesce(has_judge_fallen, false) end as is_judge_stricter,
    note
from events
where event is not null
