-- One row per series and closed bucket that the ledger has not counted in full. The hook appends
-- them to it. What late rows add is counted with the series' next bucket, so the evidence up to any
-- past moment never changes.
{{ config(pre_hook="{{ judge_anchor._lock_buckets() }}", post_hook="{{ judge_anchor._append_buckets() }}") }}
{%- set ledger = judge_anchor._own_ledger('ledger_judge_anchor__monitor_buckets') %}
{%- set unit = judge_anchor.setting('monitor_bucket') %}
{%- set series = ['anchor_set', 'monitor', 'rubric', 'segment'] %}
{%- set sums = judge_anchor._summed_columns() %}
with bets as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__system_bets') }}
    union all
    select * from {{ ref('judge_anchor', 'int_judge_anchor__anchor_bets') }}
    union all
    select * from {{ ref('judge_anchor', 'int_judge_anchor__unscored_bets') }}
),

grown_buckets as (
    {{ judge_anchor._grown_buckets('bets', ledger, sums) }}
),

past_epochs as (
    select
        {{ series | join(', ') }},
        epoch_start,
        bucket_unit,
        max(counted_at) as counted_at
    from {{ ledger }}
    group by {{ series | join(', ') }}, epoch_start, bucket_unit
),

-- What an epoch tested in buckets of another length is never tested again. An epoch that starts in
-- the past counts its buckets afresh, and the epoch before it then loses them.
epochs as (
    select
        {{ judge_anchor._columns_of('epochs', series + ['epoch_start', 'epoch_end', 'log_threshold']) }},
        max(past_epochs.counted_at) as last_counted_at,
        max(case when past_epochs.bucket_unit <> '{{ unit }}' then past_epochs.counted_at end) as spent_until
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_epochs') }}) as epochs
    left join past_epochs on {{ judge_anchor._same_keys('epochs', 'past_epochs', series + ['epoch_start']) }}
    group by {{ judge_anchor._columns_of('epochs', series + ['epoch_start', 'epoch_end', 'log_threshold']) }}
),

placed_buckets as (
    select
        buckets.*,
        epochs.epoch_end,
        epochs.log_threshold,
        greatest(
            buckets.bucket_start,
            {{ judge_anchor._start_of(unit, 'coalesce(epochs.last_counted_at, buckets.bucket_start)') }}
        ) as counted_with
    from grown_buckets as buckets
    inner join epochs on {{ judge_anchor._same_keys('buckets', 'epochs', series + ['epoch_start']) }}
    where buckets.bucket_start >= coalesce(epochs.spent_until, buckets.bucket_start)
)

select
    {{ series | join(', ') }},
    epoch_start,
    bucket_start,
    '{{ unit }}' as bucket_unit,
    {{ judge_anchor._bucket_end('counted_with') }} as counted_at,
    {%- for column in sums %}
    {{ column }} - counted_{{ column }} as {{ column }},
    {%- endfor %}
    bound,
    log_threshold
from placed_buckets
where counted_with < least(epoch_end, {{ judge_anchor._closed_until() }})
