-- One row per monitored anchor set, rubric, segment and event, with the stretch of time until the next.
-- Each acknowledgement is an event of its own, so of several at one moment only the last has any length.
{% set cell = ['anchor_set', 'app', 'rubric', 'segment'] %}
{%- set keys = cell | join(', ') %}
{%- set times = ['system_alarm_at', 'judge_alarm_at', 'judge_fell_at', 'cleared_at', 'blamed_at', 'guard_ended_at'] %}
with epochs as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__open_alarms') }}
),

unscored as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__unscored_alarms') }}
),

acknowledgements as (
    {{ judge_anchor._acknowledgement_rows() }}
),

{% set series = ['anchor_set', 'rubric', 'segment'] -%}
moments as (
    select distinct *
    from (
        {%- for relation, columns in {'epochs': ['epoch_start'] + times, 'unscored': ['epoch_start', 'unscored_alarm_at']}.items() %}
        {{ 'union all' if not loop.first }}
        {%- for time in columns %}
        {{ 'union all' if not loop.first }}
        select {{ series | join(', ') }}, {{ time }} as valid_from from {{ relation }}
        where {{ time }} >= epoch_start and {{ time }} < epoch_end
        {%- endfor %}
        {%- endfor %}
    ) as all_times
),

known as (
    select
        {{ judge_anchor._columns_of('epochs', cell + ['epoch_start', 'reason']) }},
        valid_from,
        {%- for time in times + ['unscored_alarm_at'] %}
        case when {{ time }} <= valid_from then {{ time }} end as {{ time }},
        {%- endfor %}
        unscored.epoch_start as unscored_epoch_start,
        judge_fell_at <= valid_from as has_judge_fallen
    from moments
    {%- for relation in ['epochs', 'unscored'] %}
    inner join {{ relation }} on {{ judge_anchor._same_keys('moments', relation, series) }}
        and {{ judge_anchor._in_epoch('valid_from', relation) }}
    {%- endfor %}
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
