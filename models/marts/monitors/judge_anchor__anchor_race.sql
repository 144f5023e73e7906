-- One row per monitored anchor set and rubric: whether the anchors would notice a stricter judge
-- before the guard window blames the product. The factors 1.25 and 2 are empirical margins.
{% set rubric = ['anchor_set', 'rubric'] %}
{%- set cell = rubric + ['segment'] %}
{%- set guard_window = judge_anchor.setting('guard_window') %}
with alarms as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__monitor_alarms') }}) as alarms
    where is_current
),

recent_outputs as (
    select *
    from (
        select
            *,
            max(day_start) over (partition by app) as last_day
        from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
        where role = 'output' and problem is null and bucket_start < {{ judge_anchor._closed_until() }}
    ) as outputs
    where day_start > {{ judge_anchor._time_plus('last_day', -28, 'day') }}
),

volumes as (
    select
        app,
        segment,
        {{ judge_anchor.safe_ratio('sum(row_count)', 'sum(sum(row_count)) over (partition by app)') }} as share,
        {{ judge_anchor.safe_ratio(
            'sum(sum(row_count)) over (partition by app)',
            '(' ~ judge_anchor._epoch_microseconds('max(last_day)') ~ ' - '
            ~ judge_anchor._epoch_microseconds('min(min(day_start)) over (partition by app)') ~ ') / 864e8 + 1'
        ) }} as daily_output_count
    from recent_outputs
    group by app, segment
),

noise as (
    select
        anchor_set,
        rubric,
        rebased_at,
        max(anchor_count) as anchor_count,
        max(unit_count) as unit_count,
        avg(first_square) as baseline_variance,
        var_pop(difference) as difference_variance
    from ({{ judge_anchor._rows_of('int_judge_anchor__anchor_differences') }}) as differences
    where difference is not null and not is_early
    group by anchor_set, rubric, rebased_at
),

-- How many re-scores the anchor monitor needs, and how many outputs the quickest segment's system monitor,
-- to notice a judge that is stricter by 0.1, 0.15 and 0.2: the way to the threshold over the gain at each step.
{% set slack = judge_anchor._anchor_slack('judges.calibration_z', 'noise.baseline_variance', 'noise.unit_count') -%}
delays as (
    select
        {{ judge_anchor._columns_of('judges', rubric + ['app']) }},
        max(noise.anchor_count) as anchor_count,
        max(volumes.daily_output_count) as daily_output_count,
        max(
            (judges.log_threshold - {{ judge_anchor._log_start_weight('judges.bucket_number + 1') }})
            / {{ judge_anchor._growth('falls.fall - ' ~ slack, 'noise.difference_variance', '1 + ' ~ slack) }}
        ) as anchor_calls,
        min(
            (cells.log_threshold - {{ judge_anchor._log_start_weight('cells.bucket_number + 1') }}) / volumes.share
            / {{ judge_anchor._growth('falls.fall - (bars.score_level - bars.bar)', 'bars.score_variance', '1 - bars.bar') }}
        ) as system_outputs
    from alarms as judges
    inner join alarms as cells on {{ judge_anchor._same_keys('judges', 'cells', rubric) }}
    inner join ({{ judge_anchor._rows_of('int_judge_anchor__monitor_bars') }}) as bars
        on {{ judge_anchor._same_keys('cells', 'bars', cell + ['monitor', 'epoch_start']) }}
    left join volumes on {{ judge_anchor._same_keys('cells', 'volumes', ['app', 'segment']) }}
    left join noise on {{ judge_anchor._same_keys('judges', 'noise', rubric + ['rebased_at']) }}
    cross join ({{ judge_anchor._literal_rows({'fall': 'double'}, [{'fall': 0.1}, {'fall': 0.15}, {'fall': 0.2}]) }}) as falls
    where judges.monitor = 'anchor' and cells.monitor = 'system'
    group by {{ judge_anchor._columns_of('judges', rubric + ['app']) }}, falls.fall
),

-- No system alarm comes sooner than the end of a bucket.
races as (
    select
        *,
        anchor_count / daily_output_count / {{ judge_anchor.setting('rescore_every_days') }} as anchor_rate,
        case
            when system_outputs is not null
                then greatest(system_outputs / 2, daily_output_count / {{ 24 if judge_anchor.setting('monitor_bucket') == 'hour' else 1 }})
        end as head_start
    from delays
),

needs as (
    select
        anchor_set,
        app,
        rubric,
        max(daily_output_count) as daily_output_count,
        max(anchor_rate) as anchor_rate,
        max(1.25 * anchor_calls / (head_start + {{ guard_window }})) as needed_anchor_rate,
        {%- set window = 'max(ceil(1.25 * anchor_calls / anchor_rate - head_start))' %}
        {{ judge_anchor._cast_as(judge_anchor._clipped(window, 0, '1e15'), 'bigint') }} as needed_guard_window,
        count(case when anchor_calls is null and head_start is not null then 1 end) > 0 as is_blind
    from races
    group by anchor_set, app, rubric
)

select
    anchor_set,
    app,
    rubric,
    daily_output_count,
    anchor_rate,
    case when not is_blind then needed_anchor_rate end as needed_anchor_rate,
    {{ judge_anchor._literal(guard_window, 'bigint') }} as guard_window,
    case when not is_blind then needed_guard_window end as needed_guard_window,
    case
        when anchor_rate is null then 'The race is unknown until the live judge has re-scored some anchors.'
        when is_blind then 'The anchors are too few or too noisy to notice a judge that is stricter by 0.1. Freeze a larger set.'
        when needed_anchor_rate > anchor_rate
            then
                'The anchors may lose the race, so guard_verdict may blame the product for a stricter judge. Re-score '
                || {{ judge_anchor._count_text('ceil(needed_anchor_rate * daily_output_count)') }} || ' anchors a day instead of '
                || {{ judge_anchor._count_text('ceil(anchor_rate * daily_output_count - 1e-9)') }}
                || ', or set judge_anchor__guard_window to ' || {{ judge_anchor._count_text('needed_guard_window') }} || '.'
        else 'The anchors are re-scored often enough for the guard window.'
    end as summary,
    case
        when anchor_rate is null then 'needs_rescore'
        when is_blind then 'undetectable'
        when needed_anchor_rate > anchor_rate then 'too_slow'
        else 'ok'
    end as status
from needs
