-- One row per slice, rubric and test case that has a score, and the same for each anchor set's window
-- as long as the history agrees with its sealed baseline. A release's clusters stand in for cases that it does not name.
{%- set step = judge_anchor._step_keys() | join(', ') %}
{%- set in_order = judge_anchor._byte_order %}
{{ judge_anchor._needs(judge_anchor._finds_any(
    judge_anchor._weighted_counts() ~ ' and (case_id is not null or (release is not null and cluster_id is not null))'
)) }}
with counts as (
    {{ judge_anchor._weighted_counts() }}
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where series is null and app in (
        select counts.app from counts
        where counts.case_id is not null
    )
),

sealed as (
    select anchor_set, rubric, sum(row_count * (1 + pass_value + score_value)) as total
    from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
    group by anchor_set, rubric
),

in_windows as (
    select sets.anchor_set, counts.*
    from sets
    inner join counts on sets.app = counts.app
    where coalesce(sets.release = counts.release, sets.release is null and counts.bucket_start >= sets.window_from
        and counts.bucket_start < sets.window_before)
),

recorded as (
    select anchor_set, rubric, sum(row_count * (1 + pass_value + score_value)) as total from in_windows
    group by anchor_set, rubric
),

compared_periods as (
    select app from {{ ref('judge_anchor', 'int_judge_anchor__slices') }}
    where basis = 'period' and last_scored_number is not null
    union distinct
    select app from sets
),

{% set columns = [
    'app', 'rubric', 'case_id', 'cluster_id', 'cluster_group', 'segment', 'judge_version', 'input_hash', 'output_hash',
    'pass_value', 'score_value', 'repeat_count', 'weight', 'row_count', 'example_id',
] -%}
answers as (
    select basis, label, {{ columns | join(', ') }} from ({{ judge_anchor._by_slice('counts') }}) as sliced
    where (basis = 'release' and cluster_id is not null)
        or (case_id is not null and app in (select compared_periods.app from compared_periods))
    union all
    select 'anchor_set' as basis, in_windows.anchor_set as label, {{ judge_anchor._columns_of('in_windows', columns) }}
    from in_windows
    inner join sealed on {{ judge_anchor._same_keys('in_windows', 'sealed', ['anchor_set', 'rubric']) }}
    inner join recorded on {{ judge_anchor._same_keys('in_windows', 'recorded', ['anchor_set', 'rubric']) }}
    where in_windows.case_id is not null and abs(sealed.total - recorded.total) < 1e-4
)

select
    {{ step }},
    coalesce(case_id, cluster_id) as case_key,
    case_id is not null as is_case,
    min({{ in_order('cluster_id') }}) as cluster_id,
    min(cluster_group) as cluster_group,
    {%- for column in ['segment', 'judge_version', 'input_hash', 'output_hash'] %}
    min({{ in_order(column) }}) as {{ column }},
    max({{ in_order(column) }}) as last_{{ column }},
    {%- endfor %}
    {{ judge_anchor._cast_as('sum(row_count)', 'bigint') }} as answer_count,
    sum(row_count * weight) / sum(row_count) as weight,
    sum(row_count * pass_value) / sum(row_count) as pass_value,
    sum(row_count * score_value) / sum(row_count) as score_value,
    -- A trial is an answer, or where there is only one, each time that the judge scored it.
    {{ judge_anchor._cast_as('case when sum(row_count) > 1 then sum(row_count) else coalesce(max(repeat_count), 1) end', 'bigint') }}
        as trial_count,
    {{ judge_anchor._cast_as('round(case
        when sum(row_count) = 1 then coalesce(max(repeat_count), 1) * max(pass_value)
        else sum(case when pass_value >= 0.5 then row_count else 0 end)
    end + 1e-9)', 'bigint') }} as pass_count,
    sum(row_count * pass_value * pass_value) / sum(row_count) as pass_square,
    sum(row_count * score_value * score_value) / sum(row_count) as score_square,
    {%- for name, test in {'passing': '> 0', 'failing': '< 1'}.items() %}
    coalesce(min(case when pass_value {{ test }} then {{ in_order('example_id') }} end), min({{ in_order('example_id') }}))
        as {{ name }}_id{{ ',' if not loop.last }}
    {%- endfor %}
from answers
group by {{ step }}, coalesce(case_id, cluster_id), case_id is not null
