-- One row per comparison and test case of its earlier side, with its result on each side. A case keeps the
-- earlier side's segment, cluster and weight, since a product may set those itself.
{%- set results = ['pass_value', 'score_value', 'trial_count', 'passing_id', 'failing_id'] %}
{%- set whole = 'over (partition by comparison_id)' %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__case_sums')) }}
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
),

cases as (
    {{ judge_anchor._rows_of('int_judge_anchor__case_sums') }}
),

later_counts as (
    select {{ judge_anchor._step_keys() | join(', ') }}, count(*) as case_count from cases
    where is_case
    group by {{ judge_anchor._step_keys() | join(', ') }}
),

pairs as (
    select
        comparisons.comparison_id,
        comparisons.previous_scored_count,
        coalesce(later_counts.case_count, 0) as later_case_count,
        {{ judge_anchor._columns_of('earlier',
            ['case_key', 'is_case', 'cluster_id', 'cluster_group', 'segment', 'weight', 'answer_count']) }},
        {%- for column in results %}
        earlier.{{ column }} as previous_{{ column }},
        later.{{ column }},
        {%- endfor %}
        later.case_key is not null as is_on_both_sides,
        later.segment <> earlier.segment or later.last_segment <> earlier.last_segment as is_moved,
        coalesce(earlier.input_hash <> later.input_hash and earlier.last_input_hash <> later.last_input_hash, false) as is_changed,
        coalesce(earlier.output_hash = later.last_output_hash and earlier.last_output_hash = later.output_hash, false) as is_same_answer,
        earlier.judge_version = later.last_judge_version and earlier.last_judge_version = later.judge_version as is_same_judge
    from comparisons
    inner join cases as earlier on {{ judge_anchor._is_baseline('comparisons', 'earlier') }}
    left join cases as later
        on {{ judge_anchor._is_later('comparisons', 'later') }}
            and {{ judge_anchor._same_keys('earlier', 'later', ['case_key', 'is_case']) }}
    left join later_counts on {{ judge_anchor._is_later('comparisons', 'later_counts') }}
    where earlier.is_case or later.case_key is not null
),

-- An id whose input changed is another case. Where most did, the text may hold the product's own prompt.
shared as (
    select
        *,
        is_on_both_sides and (
            not is_changed
            {%- if judge_anchor.setting('trust_case_ids') %}
            or 2 * count(case when is_changed then 1 end) {{ whole }} > count(case when is_on_both_sides then 1 end) {{ whole }}
            {%- endif %}
        ) as is_shared,
        2 * coalesce(sum(case when is_case then answer_count end) {{ whole }}, -1) >= coalesce(previous_scored_count, 0) as is_test_set
    from pairs
),

counted as (
    select
        *,
        is_test_set and 2 * count(case when is_case and is_shared then 1 end) {{ whole }} >= count(case
            when is_case then 1 end) {{ whole }} as is_paired
    from shared
)

-- is_test_set, is_paired and has_same_judges are of the whole comparison: most of the earlier scores are of
-- test cases, half of those cases are shared, and each of these has one judge on both sides.
select
    *,
    is_paired and count(case when is_case and is_shared and not is_same_judge then 1 end) {{ whole }} = 0 as has_same_judges
from counted
