-- One row per comparison and segment, and one with a null segment for the whole comparison.
-- The SQL twin of python_models/int_judge_anchor__flip_statistics_py.py.
{%- set weights = 'sum(pair_count * weight)' %}
with comparisons as (
    select
        *,
        new_value - original_value as difference,
        new_pass_value - original_pass_value as flip,
        case when new_value - original_value is not null then row_count else 0 end as pair_count
    from {{ ref('judge_anchor', 'int_judge_anchor__pair_counts') }}
),

moments as (
    select
        comparison_id,
        metric,
        segment,
        sum(pair_count) as pair_count,
        sum(case when flip = 1 then row_count else 0 end) as up_count,
        sum(case when flip = -1 then row_count else 0 end) as down_count,
        sum(row_count - pair_count) as unscored_count,
        {{ judge_anchor._effective_size(weights, 'sum(pair_count * weight * weight)') }} as n,
        {{ judge_anchor.safe_ratio('sum(pair_count * weight * original_value)', weights) }} as original_rate,
        {{ judge_anchor.safe_ratio('sum(pair_count * weight * new_value)', weights) }} as rescored_rate,
        {{ judge_anchor.safe_ratio('sum(pair_count * weight * difference)', weights) }} as shift,
        {{ judge_anchor.safe_ratio('sum(pair_count * weight * difference * difference)', weights) }} as mean_square,
        {{ judge_anchor.safe_ratio('sum(pair_count * weight * abs(flip))', weights) }} as churn_rate,
        {{ judge_anchor._interval_z() }} as z
    from comparisons
    group by grouping sets ((comparison_id, metric), (comparison_id, metric, segment)) -- noqa: PRS
),

exact_tests as (
    {{ judge_anchor._mcnemar_p_values('moments') }}
),

tested as (
    select
        moments.*,
        {{ judge_anchor._paired_se('metric', 'shift', 'mean_square', 'n') }} as shift_se,
        case
            when moments.pair_count = 0 then null
            when moments.metric = 'pass_rate' then exact_tests.p_value
            when moments.mean_square = 0 then 1
            -- A sign-flip test: had the judge not moved, each difference was as likely to have the other sign.
            else least(1, {{ judge_anchor._normal_two_sided_p('shift * sqrt(n / mean_square)') }})
        end as p_value
    from moments
    inner join exact_tests
        on moments.up_count = exact_tests.up_count and moments.down_count = exact_tests.down_count
),

holm_steps as (
    {{ judge_anchor._with_holm('select * from tested', 'comparison_id, segment is null', 'segment') }}
)

select
    comparison_id,
    segment,
    pair_count,
    up_count as fail_to_pass_count,
    down_count as pass_to_fail_count,
    pair_count - up_count - down_count as unchanged_count,
    unscored_count,
    original_rate,
    rescored_rate,
    shift,
    shift_se,
    {{ judge_anchor._paired_bound('metric', 'shift', 'mean_square', 'n', 'shift_se', '-z') }} as shift_lower,
    {{ judge_anchor._paired_bound('metric', 'shift', 'mean_square', 'n', 'shift_se', 'z') }} as shift_upper,
    p_value,
    holm_p_value as p_value_holm,
    churn_rate,
    {{ judge_anchor._detectable_shift('metric', 'shift_se', 'n', 'z') }} as detectable_shift
from holm_steps
