-- One row per monitored series and counted bucket. An arm's evidence is the best of its bets over
-- every starting bucket of the epoch: C = max(C, log weight) + gain, here without recursion.
-- depends_on: {{ ref('judge_anchor', 'int_judge_anchor__count_buckets') }}
{%- set series = 'anchor_set, monitor, rubric, segment' %}
{%- set arms = judge_anchor._arms() %}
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
    {%- set evidence = 'total_# + max(log_weight - total_# + gain_#) over ' ~ so_far %}
    {{ judge_anchor._best_arm(evidence, arms) }} as log_evidence,
    {{ judge_anchor._best_arm(evidence, arms[4:]) }} as log_fall_evidence,
    -- Restarts that cost nothing: quick enough to steer sampling, and never a ground for an alarm.
    {{ judge_anchor._best_arm('total_# + max(gain_# - total_#) over ' ~ so_far, arms) }} as log_suspicion
from totals
