-- One row per app, rubric, release and shared test case whose result differs from its base's, with the cause.
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
    where basis = 'release' and not {{ judge_anchor._is_measure() }}
),

-- What the later judge says of the base's outputs, where they are anchors.
rescored as (
    select differences.comparison_id, case_key, avg(pass_value + pass_difference) as pass_rate
    from ({{ judge_anchor._rows_of('int_judge_anchor__judge_differences') }}) as differences
    inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__judge_rules') }}) as rules
        on {{ judge_anchor._same_keys('differences', 'rules', ['comparison_id', 'anchor_set', 'is_own']) }}
    where rules.rule_name = 'measured'
    group by differences.comparison_id, case_key
),

-- A flip goes by one judge on both sides, as the shift does. Where that judge sees no change, the flip is its own.
cases as (
    select
        {{ judge_anchor._columns_of('comparisons', ['app', 'rubric', 'label', 'previous_label']) }},
        pairs.*,
        rescored.pass_rate as rescored_pass_rate,
        pairs.pass_value - case
            when abs(rescored.pass_rate - pairs.pass_value) > 1e-9 then rescored.pass_rate else pairs.previous_pass_value
        end as change
    from comparisons
    inner join ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as pairs on comparisons.comparison_id = pairs.comparison_id
    left join rescored on {{ judge_anchor._same_keys('pairs', 'rescored', ['comparison_id', 'case_key']) }}
    where pairs.is_shared
),

flips as (
    select
        *,
        change < 0 as is_break,
        case
            when abs(rescored_pass_rate - pass_value) < 1e-9 then 'judge'
            when is_same_answer then case when is_same_judge or rescored_pass_rate is not null then 'noise' else 'judge' end
            -- Within two standard errors, as the case's own trials give them.
            when change * change <= 1e-9
                {%- for side in ['', 'previous_'] %}
                + 4 * coalesce({{ judge_anchor._trial_variance(side ~ 'pass_value', side ~ 'trial_count') }} / {{ side }}trial_count, 0)
                {%- endfor %} then 'noise'
            when rescored_pass_rate is not null or is_same_judge then 'product'
            else 'unknown'
        end as cause
    from cases
    where abs(change) > 1e-9
)

select
    app,
    rubric,
    label as release,
    cluster_id,
    previous_label as previous_release,
    segment,
    case when is_break then previous_passing_id else previous_failing_id end as previous_output_id,
    case when is_break then failing_id else passing_id end as output_id,
    previous_pass_value as previous_pass_rate,
    pass_value as pass_rate,
    rescored_pass_rate,
    previous_score_value as previous_mean_score,
    score_value as mean_score,
    {{ judge_anchor._cast_as("case when is_break then 'pass_to_fail' else 'fail_to_pass' end", 'text') }} as flip,
    {{ judge_anchor._cast_as('cause', 'text') }} as cause,
    case when is_case then case_key end as case_id,
    {{ judge_anchor._cast_as("row_number() over (
        partition by comparison_id
        order by cause in ('judge', 'noise'), not is_break, cause in ('unknown', 'noise'), round(1e6 * abs(change)) desc, "
        ~ judge_anchor._byte_order('case_key') ~ ', is_case)', 'bigint') }} as flip_rank
from flips
