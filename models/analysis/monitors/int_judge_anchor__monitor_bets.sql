-- One row per series and bucket, with what each of its monitor's arms gains on it. The hook adds to the
-- ledger what it has not counted yet. Live traffic that it has counted in full is not read again.
{{ config(pre_hook="{{ judge_anchor._lock_buckets() }}", post_hook="{{ judge_anchor._count_buckets() }}") }}
{%- set epoch = ['anchor_set', 'monitor', 'rubric', 'segment', 'epoch_start'] %}
{%- set bucket = (epoch + ['bucket_start']) | join(', ') %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__monitor_epochs')) }}
with bars as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_bars') }}
    where bar is not null
),

traffic_counts as (
    select
        app, rubric, segment, bucket_start,
        sum(case when role = 'live' then row_count else 0 end) as live_count,
        sum(case when role = 'live' and reading = 'scored' then row_count else 0 end) as scored_count,
        sum(case when role = 'cheap' then row_count else 0 end) as unsampled_count,
        min(case when role = 'live' then lowest_probability end) as own_probability,
        min(min(case when role = 'live' then lowest_probability end)) over (partition by app, rubric, bucket_start) as any_probability
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where problem is null and (role = 'live' or (role = 'cheap' and not is_paired)) and bucket_start < {{ judge_anchor._closed_until() }}
    group by app, rubric, segment, bucket_start
),

-- A bucket waits until the live judge has answered some of it.
traffic_buckets as (
    select
        counts.*,
        {{ judge_anchor._columns_of('bars', ['anchor_set', 'monitor', 'epoch_start', 'bar', 'intercept', 'slope']) }},
        counts.live_count + case when bars.monitor = 'system' then counts.unsampled_count else 0 end as item_count,
        coalesce(counts.own_probability, counts.any_probability) as lowest_probability,
        least(greatest(coalesce(bars.intercept, 1), 0), bars.bar) as lowest_prediction
    from traffic_counts as counts
    inner join bars
        on {{ judge_anchor._same_keys('counts', 'bars', ['app', 'rubric', 'segment']) }}
            and {{ judge_anchor._in_epoch('counts.bucket_start', 'bars') }}
    where counts.live_count > 0 or (bars.monitor = 'system' and counts.any_probability is not null)
),

grown_buckets as (
    {{ judge_anchor._grown_buckets('traffic_buckets', judge_anchor._own_ledger('ledger_judge_anchor__monitor_buckets')) }}
),

live_answers as (
    select
        buckets.*,
        traffic.cluster_id,
        traffic.row_count,
        case when traffic.role = 'live' then 1 / traffic.sample_probability else 0 end as weight,
        -- A failed call counts as the best score, so that an outage is never taken for a fall. It has its own monitor.
        coalesce(traffic.score_value, 1) as score,
        -- Predicting the bar itself makes an output without a cheap score pay nothing unless sampled.
        {%- set cheap_score = "case when traffic.role = 'live' then traffic.paired_score_value else traffic.score_value end" %}
        coalesce({{ judge_anchor._clipped('buckets.intercept + buckets.slope * ' ~ cheap_score, 0, 1) }}, buckets.bar) as prediction
    from grown_buckets as buckets
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}) as traffic
        on {{ judge_anchor._same_keys('buckets', 'traffic', ['app', 'rubric', 'segment', 'bucket_start']) }}
    where
        buckets.monitor = 'system' and traffic.problem is null
        and (traffic.role = 'live' or (traffic.role = 'cheap' and traffic.paired_judge_version is null))
),

-- The first payoff uses the cheap judge's prediction, and the second the live scores alone. Each is
-- divided by the worst loss possible in the bucket, since an output's own would reweight the mean.
system_payoffs as (
    select
        {{ bucket }}, item_count, scored_count, bar as bound, cluster_id, row_count,
        case
            -- Outputs that were sure to be sampled were not, so the probabilities cannot be trusted.
            when unsampled_count > 0 and lowest_probability = 1 then 0
            else (bar - prediction - weight * (score - prediction))
                / (lowest_prediction + (1 - lowest_prediction) / lowest_probability - bar)
        end as first_payoff,
        weight * lowest_probability * (bar - score) / (1 - bar) as second_payoff
    from live_answers
),

-- One mean for each cluster in a run. A follow-up is left out: its segment was picked because it looked bad.
anchor_means as (
    select
        anchor_set, {{ judge_anchor._literal('anchor') }} as monitor, rubric, {{ judge_anchor._literal('') }} as segment,
        epoch_start, bucket_start,
        sum(count(*)) over (partition by anchor_set, rubric, epoch_start, bucket_start) as item_count,
        avg(difference) as difference,
        max({{ judge_anchor._anchor_slack('calibration_z', 'baseline_variance', 'unit_count') }}) as slack
    from ({{ judge_anchor._rows_of('int_judge_anchor__anchor_differences') }}) as differences
    where difference is not null and not {{ judge_anchor._is_follow_up('run_id') }}
    group by anchor_set, rubric, epoch_start, bucket_start, judge_version, run_id, unit_id
),

bets as (
    select {{ bucket }}, item_count, scored_count, bound, row_count as bet_count, first_payoff, second_payoff
    from system_payoffs
    where cluster_id is null
    union all
    -- The outputs of a cluster are one bet, on their mean.
    select
        {{ bucket }}, item_count, scored_count, bound, 1 as bet_count,
        sum(row_count * first_payoff) / sum(row_count) as first_payoff,
        sum(row_count * second_payoff) / sum(row_count) as second_payoff
    from system_payoffs
    where cluster_id is not null
    group by {{ bucket }}, item_count, scored_count, bound, cluster_id
    union all
    -- Calls fail together, so a whole bucket is one bet on more unscored answers.
    {%- set excess = judge_anchor.safe_ratio('item_count - scored_count', 'item_count * bar') ~ ' - 1' %}
    select {{ bucket }}, item_count, scored_count, bar, 1 as bet_count, {{ excess }} as first_payoff, {{ excess }} as second_payoff
    from grown_buckets
    where monitor = 'unscored'
    union all
    -- The first payoff bets on a more lenient judge, and the second on a stricter one.
    select
        {{ bucket }}, item_count, item_count as scored_count, slack, 1 as bet_count,
        {{ judge_anchor._excess_payoff('difference', 'slack') }} as first_payoff,
        {{ judge_anchor._excess_payoff('-difference', 'slack') }} as second_payoff
    from anchor_means
)

select
    {{ judge_anchor._columns_of('epochs', epoch + ['epoch_end', 'log_threshold']) }}, bucket_start, item_count, scored_count,
    max(bound) as bound,
    {{ judge_anchor._gains('first_payoff', 'second_payoff', 'bet_count') }}
from bets
inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_epochs') }}) as epochs
    on {{ judge_anchor._same_keys('bets', 'epochs', epoch) }}
group by {{ judge_anchor._columns_of('epochs', epoch + ['epoch_end', 'log_threshold']) }}, bucket_start, item_count, scored_count
