-- One row per anchor and rubric that a monitor wants re-scored now. Each anchor has its own day in
-- the cadence, so a daily job gets an even slice and a rarer one gets all that fell due since.
{%- set cell = ['anchor_set', 'rubric', 'segment'] %}
{%- set anchor = ['anchor_set', 'rubric', 'output_id'] %}
{%- set cadence = judge_anchor.setting('rescore_every_days') %}
{%- set today = judge_anchor._start_of('day', judge_anchor._literal(judge_anchor._as_of(), 'timestamp')) %}
{%- set day_number = judge_anchor._as_of().toordinal() if execute else 0 %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__monitor_epochs')) }}
with alarms as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_alarms') }}
    where monitor = 'system' and is_current
),

follow_ups as (
    {{ judge_anchor._rows_of('int_judge_anchor__follow_ups') }}
),

pairs as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
    where not is_candidate
),

anchors as (
    select
        {{ judge_anchor._columns_of('anchors', cell + ['output_id']) }},
        case when follow_ups.cleared_at is null then alarms.alarm_at end as alarm_at,
        -- The anchors take turns in the order of their ids' hashes, so that every day has some of each segment.
        cast(mod(row_number() over (
            partition by anchors.anchor_set, anchors.rubric
            order by {{ judge_anchor._byte_order('anchors.segment') }},
                {{ judge_anchor._byte_order(judge_anchor._sha256_hex('anchors.output_id')) }}
        ) + {{ day_number }}, {{ cadence }}) as {{ judge_anchor._sql_type('bigint') }}) as days_since_turn
    from (select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}) as anchors
    inner join alarms on {{ judge_anchor._same_keys('anchors', 'alarms', cell) }}
    left join follow_ups on {{ judge_anchor._same_keys('alarms', 'follow_ups', cell + ['epoch_start']) }}
    where anchors.score_value is not null
),

-- An unreadable answer counts too, or an anchor that the judge refuses would be asked for ever.
answered as (
    select
        {{ judge_anchor._columns_of('anchors', cell + ['output_id', 'alarm_at']) }},
        count(case
            when
                not {{ judge_anchor._is_follow_up('pairs.run_id') }}
                and pairs.scored_at >= {{ judge_anchor._time_plus(today, '-anchors.days_since_turn', 'day') }}
                then 1
        end) = 0
        -- Baseline passes are wanted daily, before the judge has time to move.
        or (count(pairs.run_id) + 1 < {{ judge_anchor.setting('baseline_passes') }} and max(pairs.scored_at) < {{ today }}) as is_due,
        count(case when pairs.scored_at >= anchors.alarm_at then 1 end) as pass_count
    from anchors
    left join pairs on {{ judge_anchor._same_keys('anchors', 'pairs', anchor) }}
    group by {{ judge_anchor._columns_of('anchors', cell + ['output_id', 'alarm_at']) }}
),

with_passes as (
    select
        *,
        min(pass_count) over (partition by {{ cell | join(', ') }}) as finished_pass_count
    from answered
)

-- An anchor that is due is asked for as routine, since that answer counts for a follow-up as well. A follow-up
-- asks for its next pass only when every anchor of the segment has had the one before.
select
    {{ anchor | join(', ') }},
    {{ judge_anchor._cast_as("case when is_due then 'interleave' else 'follow_up' end", 'text') }} as reason,
    case
        when not is_due
            then
                '{{ judge_anchor._follow_up_prefix() }}' || {{ judge_anchor._date_text('alarm_at') }}
                || 'T' || lpad({{ judge_anchor._count_text('extract(hour from alarm_at)') }}, 2, '0')
                || '_' || lpad({{ judge_anchor._count_text('pass_count + 1') }}, 2, '0')
    end as run_id
from with_passes
where
    is_due
    or (alarm_at is not null and pass_count = finished_pass_count and pass_count < {{ judge_anchor._most_follow_up_passes() }})
