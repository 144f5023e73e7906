-- One row per app, rubric and release with repeats: the variance of a verdict between the trials of one
-- test case, and between the judge's scores of one text.
{%- set release = ['app', 'rubric', 'release'] %}
{%- set key = release | join(', ') %}
{{ judge_anchor._needs(judge_anchor._finds_any(
    'select app from (' ~ judge_anchor._rows_of('int_judge_anchor__case_sums') ~ ') as case_sums where trial_count > 1'
)) }}
with trials as (
    select
        app,
        rubric,
        label as release,
        count(case when pass_count > 0 and pass_count < trial_count then 1 end) as flaky_case_count,
        avg({{ judge_anchor._trial_variance(judge_anchor.safe_ratio('pass_count', 'trial_count'), 'trial_count') }}) as trial_variance,
        -- Where one answer was scored again and again, the product was not tried twice.
        max(answer_count) > 1 as has_repeated_answers
    from ({{ judge_anchor._rows_of('int_judge_anchor__case_sums') }}) as case_sums
    where basis = 'release' and is_case and trial_count > 1 and not {{ judge_anchor._is_measure() }}
    group by app, rubric, label
),

texts as (
    select
        {{ key }},
        sum(row_count * coalesce(repeat_count, 1)) as score_count,
        sum(row_count * coalesce(repeat_count, 1) * pass_value) / sum(row_count * coalesce(repeat_count, 1)) as pass_rate
    from ({{ judge_anchor._weighted_counts() }}) as counts
    where case_id is not null and (output_hash is not null or repeat_count > 1) and release in (select trials.release from trials)
    group by {{ key }}, case_id, judge_version, coalesce(output_hash, example_id)
),

judges as (
    select {{ key }}, avg({{ judge_anchor._trial_variance('pass_rate', 'score_count') }}) as judge_variance from texts
    group by {{ key }}
)

select trials.*, judges.judge_variance
from trials
left join judges on {{ judge_anchor._same_keys('trials', 'judges', release) }}
