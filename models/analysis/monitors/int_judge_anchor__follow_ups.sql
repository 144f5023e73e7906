-- One row per rubric, segment and epoch whose anchors were re-scored after its system alarm: when
-- they cleared the judge of a fall as large as the tolerance, and when they showed that it fell.
{%- set cell = ['anchor_set', 'rubric', 'segment'] %}
{%- set keys = cell | join(', ') ~ ', epoch_start' %}
{%- set so_far = '(partition by ' ~ keys ~ ' order by run_at rows unbounded preceding)' %}
{%- set tolerance = judge_anchor._literal(judge_anchor.setting('tolerance'), 'double') %}
{%- set system_alarms %}
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__monitor_alarms') }}) as alarms
    where monitor = 'system' and alarm_at is not null
{%- endset %}
{{ judge_anchor._needs(judge_anchor._finds_any(system_alarms)) }}
with alarms as ({{ system_alarms }}
),

anchor_answers as (
    select
        {{ judge_anchor._columns_of('differences', cell + [
            'unit_id', 'judge_version', 'run_id', 'segment_unit_count', 'difference', 'baseline_variance',
        ]) }},
        alarms.epoch_start,
        -- A run is judged whole, because the order within it may be related to the scores.
        max(differences.scored_at) over (
            partition by {{ judge_anchor._columns_of('differences', cell + ['judge_version', 'run_id']) }}, alarms.epoch_start
        ) as run_at
    from ({{ judge_anchor._rows_of('int_judge_anchor__anchor_differences') }}) as differences
    inner join alarms on {{ judge_anchor._same_keys('differences', 'alarms', cell) }} and differences.scored_at >= alarms.alarm_at
    where differences.difference is not null and differences.scored_at < alarms.epoch_end
),

-- From here on, the anchors of one cluster count as one anchor.
answers as (
    select
        {{ keys }},
        unit_id,
        run_id,
        run_at,
        max(segment_unit_count) as segment_anchor_count,
        avg(difference) as difference,
        max(1.645 * sqrt(baseline_variance / segment_unit_count)) as baseline_error
    from anchor_answers
    group by {{ keys }}, unit_id, judge_version, run_id, run_at
),

{% set in_order = 'partition by ' ~ keys ~ ', unit_id order by run_at, ' ~ judge_anchor._byte_order('run_id') -%}
running_means as (
    select
        *,
        avg(difference) over ({{ in_order }} rows unbounded preceding) as anchor_mean,
        avg(difference) over ({{ in_order }} rows between unbounded preceding and 1 preceding) as earlier_mean
    from answers
),

-- What each run adds to the sums of the anchors' means, in which it replaces their earlier ones. Arms 1 to 4
-- bet that the judge fell by less than the tolerance, and 5 to 8 that it fell.
runs as (
    select
        {{ keys }},
        run_at,
        max(segment_anchor_count) as segment_anchor_count,
        count(*) - count(earlier_mean) as anchor_count,
        sum(anchor_mean - coalesce(earlier_mean, 0)) as mean_sum,
        sum(power(anchor_mean, 2) - power(coalesce(earlier_mean, 0), 2)) as square_sum,
        {{ judge_anchor._gains(
            judge_anchor._excess_payoff('difference', 'baseline_error - ' ~ tolerance),
            judge_anchor._excess_payoff('-difference', 'greatest(coalesce(baseline_error, 0), 1e-2)')
        ) }}
    from running_means
    group by {{ keys }}, run_at
),

totals as (
    select
        {{ keys }},
        run_at,
        segment_anchor_count,
        {%- for column in ['anchor_count', 'mean_sum', 'square_sum'] %}
        {{ judge_anchor._cast_as('sum(' ~ column ~ ') over ' ~ so_far, 'double') }} as {{ column }},
        {%- endfor %}
        {%- for arm in judge_anchor._arms() %}
        sum(gain_{{ arm }}) over {{ so_far }} as total_{{ arm }}{{ ',' if not loop.last }}
        {%- endfor %}
    from runs
),

-- Scoring a few anchors many times says little about the rest of the traffic. So to clear the judge, the
-- mean over enough distinct anchors must also be above minus the tolerance, at one-sided 95%.
decisions as (
    select
        *,
        max({{ judge_anchor._best_arm('total', judge_anchor._arms()[:4]) }}) over {{ so_far }} as best_log_clear,
        {{ judge_anchor._best_arm('total', judge_anchor._arms()[4:]) }} as log_blame,
        anchor_count >= greatest({{ judge_anchor._fewest_clearing_anchors() }}, 0.8 * segment_anchor_count)
        and mean_sum / anchor_count - 1.645 * sqrt(
            abs(square_sum - power(mean_sum, 2) / anchor_count) / nullif(anchor_count - 1, 0) / anchor_count
        ) > -{{ tolerance }} as is_clear_for_traffic
    from totals
)

select
    {{ keys }},
    min(case when best_log_clear >= {{ judge_anchor._log_threshold(4) }} and is_clear_for_traffic then run_at end) as cleared_at,
    min(case when log_blame >= {{ judge_anchor._log_threshold(4) }} then run_at end) as blamed_at
from decisions
group by {{ keys }}
