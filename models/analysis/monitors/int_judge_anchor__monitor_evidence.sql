-- One row per monitored series and counted bucket. An arm's evidence is the best of its bets over
-- every starting bucket of the epoch: C = max(C, log weight) + gain, here without recursion.
-- depends_on: {{ ref('judge_anchor', 'int_judge_anchor__monitor_bets') }}
{%- set series = 'anchor_set, monitor, rubric, segment' %}
{%- set arms = judge_anchor._arms() %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__monitor_epochs')) }}
with epochs as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_epochs') }}
),

-- An acknowledgement may be dated back, or removed. What was counted outside today's epochs is left out.
buckets as (
    select counted.*
    from (select * from {{ ref('judge_anchor', 'ledger_judge_anchor__monitor_buckets') }}) as counted
    inner join epochs
        on {{ judge_anchor._same_keys('counted', 'epochs', ['anchor_set', 'monitor', 'rubric', 'segment', 'epoch_start']) }}
    where
        {{ judge_anchor._counted_from('counted') }} < epochs.epoch_end
        and counted.counted_at <= {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }}
),

steps as (
    select
        {{ series }},
        epoch_start,
        bucket_unit,
        counted_at,
        -- The count runs on through acknowledgements, so that the budget holds for all time.
        row_number() over (partition by {{ series }} order by counted_at, epoch_start) as bucket_number,
        {%- for column in judge_anchor._summed_columns() %}
        {{ judge_anchor._cast_as('sum(' ~ column ~ ')', 'bigint') }} as {{ column }},
        {%- endfor %}
        max(bound) as bound,
        max(log_threshold) as log_threshold
    from buckets
    group by {{ series }}, epoch_start, bucket_unit, counted_at
),

{% set so_far = '(partition by ' ~ series ~ ', epoch_start order by counted_at rows unbounded preceding)' -%}
totals as (
    select
        *,
        {%- for arm in arms %}
        {{ judge_anchor._cast_as('sum(gain_' ~ arm ~ ') over ' ~ so_far, 'bigint') }} as total_{{ arm }},
        {%- endfor %}
        {{ judge_anchor._billionths(judge_anchor._log_start_weight('bucket_number')) }} as log_weight
    from steps
),

arms as (
    select
        *
        {%- for arm in arms %},
        total_{{ arm }} + max(log_weight - total_{{ arm }} + gain_{{ arm }}) over {{ so_far }} as evidence_{{ arm }},
        total_{{ arm }} + max(gain_{{ arm }} - total_{{ arm }}) over {{ so_far }} as suspicion_{{ arm }}
        {%- endfor %}
    from totals
)

select
    {{ series }},
    epoch_start,
    bucket_unit,
    counted_at,
    bucket_number,
    item_count,
    scored_count,
    bound,
    log_threshold,
    {{ judge_anchor._best_arm('evidence', arms) }} as log_evidence,
    {{ judge_anchor._best_arm('evidence', arms[4:]) }} as log_fall_evidence,
    -- The same without the price of a restart: quick enough to steer sampling, and never a ground for an alarm.
    {{ judge_anchor._best_arm('suspicion', arms) }} as log_suspicion
from arms
