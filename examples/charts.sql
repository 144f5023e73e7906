-- The query behind each chart, for DuckDB and Postgres. Put in your own set, rubric and period.

-- The answer and the waterfall.
-- Start at baseline_rate, and add the shifts in order to arrive at observed_rate.
select
    decision, headline, evidence, finding, baseline_rate,
    judge_shift, judge_shift_lower, judge_shift_upper,
    mix_shift, mix_shift_lower, mix_shift_upper,
    product_shift, product_shift_lower, product_shift_upper,
    unattributed_shift, observed_rate, status
from judge_anchor__attribution
where anchor_set = 'jan_2026' and rubric = 'overall' and metric = 'pass_rate'
    and period_start = date '2026-05-01';

-- Steps and the trend.
-- Chart trend_rate by step_number, with one line for each trend_start: rates on two lines cannot be compared,
-- so never join them. Use basis = 'release' for releases.
select step_number, label, observed_rate, judge_shift, mix_shift, product_shift, trend_rate, trend_start, status
from judge_anchor__changes
where basis = 'period' and rubric = 'overall' and metric = 'pass_rate'
order by step_number;

-- The cases that a release broke.
select release, case_id, previous_output_id, output_id, cause
from judge_anchor__release_flips
where rubric = 'overall' and flip = 'pass_to_fail'
order by release, flip_rank;

-- People's rate beside the judge's.
select label, judge_rate, human_rate, human_rate_lower, human_rate_upper, label_count, status
from judge_anchor__human_rates
where basis = 'period' and rubric = 'overall' and metric = 'pass_rate'
order by step_number;

-- What to label next.
select queue_position, output_id, label
from judge_anchor__label_queue
where rubric = 'overall'
order by queue_position;

-- Which judge is closer to people.
select previous_version, judge_version, agreement_shift, closer_version, summary
from judge_anchor__closer_judges
where rubric = 'overall';

-- Where the judge moved.
-- Show only the rows with is_driver. The others may be chance.
select run_id, attribute, value, pair_count, shift, shift_lower, shift_upper, is_driver
from judge_anchor__flip_drivers
where anchor_set = 'jan_2026' and rubric = 'overall' and metric = 'pass_rate'
order by run_id, attribute, value;

-- Rates over time.
-- Mark the periods in which judge_versions changes.
select
    period_start, judge_versions, raw_rate, standardised_rate,
    judge_adjusted_rate, judge_adjusted_rate_lower, judge_adjusted_rate_upper
from judge_anchor__standardised_rates
where anchor_set = 'jan_2026' and rubric = 'overall' and metric = 'pass_rate'
order by period_start;

-- Segments.
select
    segment, baseline_share, share, baseline_rate, rate,
    judge_contribution, relative_mix_contribution,
    product_contribution, product_contribution_lower, product_contribution_upper
from judge_anchor__segment_rates
where anchor_set = 'jan_2026' and rubric = 'overall' and metric = 'pass_rate'
    and period_start = date '2026-05-01'
order by product_contribution;

-- Re-scores.
select
    run_at, judge_version, pair_count, fail_to_pass_count, pass_to_fail_count,
    churn_rate, shift, shift_lower, shift_upper, status
from judge_anchor__judge_shifts
where anchor_set = 'jan_2026' and rubric = 'overall' and metric = 'pass_rate' and not is_candidate
order by run_at;

-- Verdicts.
select segment, verdict, system_alarm_at, judge_alarm_at, is_judge_verified, is_stale, summary
from judge_anchor__drift_verdicts
where anchor_set = 'jan_2026' and rubric = 'overall'
order by segment;

-- Verdicts over time.
select segment, valid_from, valid_before, event, verdict
from judge_anchor__drift_history
where anchor_set = 'jan_2026' and rubric = 'overall'
order by segment, valid_from;

-- Monitor evidence.
-- Draw one line for each monitor and segment, and one for the threshold.
select monitor, segment, bucket_start, log_evidence, log_threshold
from judge_anchor__monitor_paths
where anchor_set = 'jan_2026' and rubric = 'overall'
order by monitor, segment, bucket_start;
