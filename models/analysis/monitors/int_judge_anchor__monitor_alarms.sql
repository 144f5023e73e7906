-- One row per series and epoch: when its monitor alarmed, and where it stands. Only `system` has a guard
-- window, and only the current epoch of `anchor` says how lately the judge was checked.
{%- set rubric = ['anchor_set', 'rubric'] %}
{%- set series = ['anchor_set', 'monitor', 'rubric', 'segment'] %}
{%- set epoch = series + ['epoch_start'] %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__monitor_epochs')) }}
with epochs as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_epochs') }}
),

evidence as (
    select
        *,
        counted_at = max(counted_at) over (partition by {{ series | join(', ') }}) as is_latest
    from {{ ref('judge_anchor', 'int_judge_anchor__monitor_evidence') }}
),

alarms as (
    select
        {{ epoch | join(', ') }},
        min(case when log_evidence >= log_threshold then counted_at end) as alarm_at,
        min(case when log_fall_evidence >= log_threshold then counted_at end) as fell_at,
        max(case when is_latest then log_evidence end) as log_evidence,
        max(case when is_latest then log_suspicion end) as log_suspicion,
        max(bucket_number) as bucket_number,
        max(counted_at) as last_counted_at
    from evidence
    group by {{ epoch | join(', ') }}
),

outputs as (
    select app, {{ judge_anchor._bucket_end('bucket_start') }} as bucket_end, sum(row_count) as output_count
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'output' and problem is null and bucket_start < {{ judge_anchor._closed_until() }}
    group by app, bucket_start
),

outputs_since as (
    select
        falls.app,
        falls.alarm_at,
        outputs.bucket_end,
        sum(case when outputs.bucket_end > falls.alarm_at then outputs.output_count else 0 end) over (
            partition by falls.app, falls.alarm_at order by outputs.bucket_end rows unbounded preceding
        ) as output_count
    from (
        select distinct epochs.app, alarms.alarm_at
        from alarms
        inner join epochs on {{ judge_anchor._same_keys('alarms', 'epochs', epoch) }}
        where alarms.monitor = 'system'
    ) as falls
    inner join outputs on falls.app = outputs.app and falls.alarm_at <= outputs.bucket_end
),

guards as (
    select app, alarm_at, min(bucket_end) as guard_ended_at
    from outputs_since
    where output_count >= {{ judge_anchor.setting('guard_window') }}
    group by app, alarm_at
),

-- The routine re-scores since the present baseline, or that made it. Those that the monitor has not
-- counted yet, because their bucket is still open, are fresh all the same.
{% set is_fresh = 'answers.is_current_judge and answers.scored_at >= ' ~ judge_anchor._anchors_fresh_from() -%}
checks as (
    select
        {{ judge_anchor._columns_of('epochs', epoch) }},
        max(answers.scored_at) as last_rescored_at,
        count(distinct case when {{ is_fresh }} then answers.output_id end) as fresh_anchor_count,
        count(distinct case
            when
                {{ is_fresh }} and answers.rebased_at = epochs.rebased_at and answers.difference is not null
                and not answers.is_early and answers.bucket_start < {{ judge_anchor._closed_until() }}
                then answers.output_id
        end) as counted_anchor_count
    from epochs
    inner join ({{ judge_anchor._rows_of('int_judge_anchor__anchor_differences') }}) as answers
        on {{ judge_anchor._same_keys('epochs', 'answers', rubric) }}
    where
        epochs.monitor = 'anchor' and epochs.is_current and not {{ judge_anchor._is_follow_up('answers.run_id') }}
        and (answers.rebased_at = epochs.rebased_at or answers.scored_at >= epochs.rebased_from)
    group by {{ judge_anchor._columns_of('epochs', epoch) }}
),

-- What a bet that starts now would gain on the re-scores that are not counted yet.
uncounted as (
    select
        {{ judge_anchor._columns_of('bets', epoch) }}
        {%- for arm in judge_anchor._arms() %},
        sum(bets.gain_{{ arm }}) as gain_{{ arm }}
        {%- endfor %}
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_bets') }}) as bets
    left join alarms on {{ judge_anchor._same_keys('bets', 'alarms', epoch) }}
    where bets.monitor = 'anchor' and bets.bucket_start >= coalesce(alarms.last_counted_at, bets.bucket_start)
    group by {{ judge_anchor._columns_of('bets', epoch) }}
)

select
    {{ judge_anchor._columns_of('epochs', epoch + [
        'app', 'epoch_end', 'is_current', 'reason', 'closed_at', 'rebased_at', 'log_threshold', 'calibration_z',
    ]) }},
    alarms.alarm_at,
    alarms.fell_at,
    guards.guard_ended_at,
    coalesce(alarms.bucket_number, 0) as bucket_number,
    alarms.log_evidence,
    alarms.log_suspicion,
    {{ judge_anchor._log_start_weight('coalesce(alarms.bucket_number, 0) + 1') }}
    + case when uncounted.gain_1 is not null then {{ judge_anchor._best_arm('uncounted.gain', judge_anchor._arms()) }} end
        as log_uncounted_evidence,
    checks.last_rescored_at,
    checks.fresh_anchor_count,
    checks.counted_anchor_count
from epochs
left join alarms on {{ judge_anchor._same_keys('epochs', 'alarms', epoch) }}
left join guards on epochs.monitor = 'system' and epochs.app = guards.app and alarms.alarm_at = guards.alarm_at
left join checks on {{ judge_anchor._same_keys('epochs', 'checks', epoch) }}
left join uncounted on {{ judge_anchor._same_keys('epochs', 'uncounted', epoch) }}
