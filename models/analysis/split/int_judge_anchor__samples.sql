-- One row per comparison, sample, side, segment and group of clusters, with the sums of its values.
-- The sides are `earlier`, `later` and `unscored`, and for items that were scored twice their second value
-- (`pair`) and its `difference` from the first. What each sample holds on the two sides, and as pairs:
--   traffic            all the scores; the anchors under the earlier judge and the later
--   shared_cases       the test cases that both sides have, each counted once; those among the anchors
--   replays            the earlier scores, as weights; the anchors' old and new answers under one judge
--   replayed_traffic   all the scores; the anchors' frozen verdicts and the scores of their new answers
{%- set sums = ['row_count'] + judge_anchor._sum_columns() %}
{%- set cell = (['segment', 'cluster_group'] + sums) | join(', ') %}
{%- set place = 'segment, cluster_group, weight' %}
{%- set values = ['pass_value', 'score_value', 'pass_difference', 'score_difference'] %}
{%- set has_moved_cases = judge_anchor._is_built('int_judge_anchor__case_pairs')
    and judge_anchor._finds_any('select case_key from ' ~ ref('judge_anchor', 'int_judge_anchor__case_pairs') ~ ' where is_moved') %}
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
),

live_cells as (
    {{ judge_anchor._live_cells() }}
),

cases as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as case_pairs
    where is_case and is_shared and is_test_set
),

differences as (
    select differences.*, rules.rule_name
    from ({{ judge_anchor._rows_of('int_judge_anchor__judge_differences') }}) as differences
    inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__judge_rules') }}) as rules
        on {{ judge_anchor._same_keys('differences', 'rules', ['comparison_id', 'anchor_set', 'is_own']) }}
    where rules.rule_name in ('measured', 'assumed', 'borrowed')
),

replays as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__replay_pairs') }}) as replay_pairs
    where replay_id is not null
),

-- Only a release's side may end on a given day, so a period's days are added up first.
cells as (
    select
        {{ judge_anchor._step_keys() | join(', ') }}, case when basis = 'release' then day_start end as day_start, is_scored, segment,
        cluster_group
        {%- for name in sums %},
        sum({{ name }}) as {{ name }}
        {%- endfor %}
    from ({{ judge_anchor._by_slice('live_cells') }}) as sliced
    group by 1, 2, 3, 4, 5, 6, 7, 8
),

traffic as (
    select comparison_id, case when is_scored then side else 'unscored' end as side, {{ cell }}
    from ({{ judge_anchor._by_side('comparisons', 'cells') }}) as sides
    where is_scored or side = 'later'
    union all
    select comparisons.comparison_id, 'earlier' as side, segment, cluster_group, sum(row_count) as row_count,
        {{ judge_anchor._weighted_sums() }}
    from comparisons
    inner join (select *, 1 / sample_probability as weight from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}) as baselines
        on comparisons.baseline_set = baselines.anchor_set and comparisons.rubric = baselines.rubric
    where baselines.pass_value is not null
    group by comparisons.comparison_id, segment, cluster_group
    {%- if has_moved_cases %}
    union all
    -- In a step, the later scores of a shared case leave their own segment and join its earlier one.
    select
        comparison_id, 'later' as side, segment, cluster_group, sum(row_count) as row_count, {{ judge_anchor._weighted_sums() }}
    from (
        select
            cases.comparison_id, case when ways.direction > 0 then cases.segment else counts.segment end as segment, counts.cluster_group,
            ways.direction * counts.row_count as row_count, counts.weight, counts.pass_value, counts.score_value
        from cases
        inner join comparisons on cases.comparison_id = comparisons.comparison_id
        inner join ({{ judge_anchor._by_slice('(' ~ judge_anchor._weighted_counts() ~ ') as counts') }}) as counts
            on {{ judge_anchor._is_later('comparisons', 'counts') }} and cases.case_key = counts.case_id
        cross join (
            select 1 as direction
            union all
            select -1 as direction
        ) as ways
        where cases.is_moved and cases.is_paired and comparisons.kind <> 'anchor_set'
    ) as moved
    group by comparison_id, segment, cluster_group
    {%- endif %}
),

-- Where no anchor is a shared case, all of them speak for those.
case_differences as (
    select *
    from (
        select
            differences.comparison_id,
            coalesce(cases.segment, differences.segment) as segment,
            case when cases.case_key is null then differences.cluster_group else cases.cluster_group end as cluster_group,
            differences.weight / coalesce(cases.answer_count, 1) as weight,
            {{ judge_anchor._columns_of('differences', values) }},
            cases.case_key,
            count(cases.case_key) over (partition by differences.comparison_id) as case_count
        from differences
        left join cases on {{ judge_anchor._same_keys('differences', 'cases', ['comparison_id', 'case_key']) }}
            and differences.rule_name = 'measured'
        where differences.comparison_id in (select shared.comparison_id from cases as shared)
    ) as matched
    where case_key is not null or case_count = 0
),

pairs as (
    select comparison_id, {{ judge_anchor._literal('traffic') }} as sample_name, {{ place }}, {{ values | join(', ') }} from differences
    union all
    select comparison_id, 'shared_cases' as sample_name, {{ place }}, {{ values | join(', ') }} from case_differences
    union all
    select
        comparison_id, 'replays' as sample_name, {{ place }}, rescored_pass_value, rescored_score_value,
        replay_pass_value - rescored_pass_value as pass_difference, replay_score_value - rescored_score_value as score_difference
    from replays
    union all
    select
        comparison_id, 'replayed_traffic' as sample_name, {{ place }}, pass_value, score_value,
        replay_pass_value - pass_value as pass_difference, replay_score_value - score_value as score_difference
    from replays
),

items as (
    select
        comparison_id, sample_name, sides.side, {{ place }}
        {%- for name in ['pass', 'score'] %},
        {{ name }}_difference + case when sides.side = 'pair' then {{ name }}_value else 0 end as {{ name }}_value
        {%- endfor %}
    from pairs
    cross join (
        select {{ judge_anchor._literal('pair') }} as side
        union all
        select 'difference' as side
    ) as sides
    union all
    select comparison_id, 'shared_cases' as sample_name, 'earlier' as side, {{ place }}, previous_pass_value,
        previous_score_value from cases
    union all
    select comparison_id, 'shared_cases' as sample_name, 'later' as side, {{ place }}, pass_value, score_value from cases
),

traffic_samples as (
    select comparison_id, {{ judge_anchor._literal('traffic') }} as sample_name from comparisons
    union all
    select distinct comparison_id, sample_name from replays
    cross join (
        select 'replays' as sample_name
        union all
        select 'replayed_traffic' as sample_name
    ) as names
),

sides as (
    select traffic_samples.sample_name, traffic.*
    from traffic
    inner join traffic_samples on traffic.comparison_id = traffic_samples.comparison_id
    where traffic_samples.sample_name <> 'replays' or traffic.side = 'earlier'
    union all
    select sample_name, comparison_id, side, segment, cluster_group, sum(row_count) as row_count, {{ judge_anchor._weighted_sums() }}
    from (select *, 1 as row_count from items) as counted
    group by sample_name, comparison_id, side, segment, cluster_group
)

-- A measure is brought to a score's size, so that one set of formulas serves both.
select
    sides.comparison_id, sample_name, side, segment, cluster_group,
    sum(row_count) as row_count,
    sum(weight_sum) as weight_sum,
    sum(weight_square_sum) as weight_square_sum,
    sum(pass_sum) as pass_sum,
    sum(pass_square_sum) as pass_square_sum,
    sum(score_sum / unit_size) as score_sum,
    sum(score_square_sum / unit_size / unit_size) as score_square_sum
from sides
inner join comparisons on sides.comparison_id = comparisons.comparison_id
inner join (select distinct rubric, unit_size from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as sizes
    on comparisons.rubric = sizes.rubric
group by sides.comparison_id, sample_name, side, segment, cluster_group
having sum(sides.row_count) > 0
