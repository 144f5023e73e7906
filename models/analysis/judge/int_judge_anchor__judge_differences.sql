-- One row per comparison, anchor set that can measure it, and anchor: the anchor's value under the earlier
-- side's judges, and how the later side's judges differ on it. Each judge counts by its share of the scores.
{%- set use = ['comparison_id', 'anchor_set', 'is_own'] %}
{%- set judge = use + ['side', 'judge_version', 'judge_from_microseconds'] %}
{%- set run = judge + ['rubric', 'previous_cut_at', 'run_id', 'ground', 'has_frozen_answers'] %}
{%- set anchor = ['output_id', 'case_id', 'cluster_id', 'segment', 'cluster_group', 'weight', 'pass_value', 'score_value'] %}
{%- set is_needed = "run_id is not null or period_start is not null" %}
{{ judge_anchor._needs(judge_anchor._finds_any(
    'select ground from (' ~ judge_anchor._rows_of('int_judge_anchor__standing_runs') ~ ') as runs where ' ~ is_needed
)) }}
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
),

runs as (
    select *
    from (
        select *, count(case when {{ is_needed }} then 1 end) over (partition by {{ use | join(', ') }}) as needed_count
        from ({{ judge_anchor._rows_of('int_judge_anchor__standing_runs') }}) as standing_runs
    ) as counted
    where needed_count > 0
),

anchors as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    where score is not null
),

pairs as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
    where is_paired and not is_candidate
),

scored_sums as (
    select * from ({{ judge_anchor._live_sums() }}) as live_sums
    where is_scored
),

sliced as (
    {{ judge_anchor._by_slice('scored_sums') }}
),

sides as (
    {{ judge_anchor._by_side('comparisons', 'sliced') }}
),

span_shares as (
    select
        comparison_id, side, part, judge_version, case when is_live then day_start end as day_start,
        sum(weight_sum) / sum(sum(weight_sum)) over (partition by comparison_id, side, part) as share
    from ({{ judge_anchor._by_part('sides') }}) as parts
    group by 1, 2, 3, 4, 5
),

run_shares as (
    select {{ judge_anchor._columns_of('runs', run) }}, span_shares.part, sum(span_shares.share / runs.run_count) as share
    from runs
    inner join span_shares on {{ judge_anchor._same_keys('runs', 'span_shares', ['comparison_id', 'side', 'judge_version']) }}
    where coalesce(runs.day_start = span_shares.day_start, true)
    group by {{ judge_anchor._columns_of('runs', run) }}, span_shares.part
),

-- An anchor takes the shares within its segment, or those of the whole where the segment has no traffic.
anchor_parts as (
    select uses.*, anchors.judge_version as frozen_version, {{ judge_anchor._columns_of('anchors', anchor) }},
        coalesce(seen.part, '') as part
    from (select distinct {{ use | join(', ') }}, side, rubric, previous_cut_at from runs) as uses
    inner join anchors on {{ judge_anchor._same_keys('uses', 'anchors', ['anchor_set', 'rubric']) }}
    left join (select distinct comparison_id, side, part from span_shares) as seen
        on {{ judge_anchor._same_keys('uses', 'seen', ['comparison_id', 'side']) }} and anchors.segment = seen.part
    where coalesce(anchors.created_at < uses.previous_cut_at, true)
),

answers as (
    select
        {{ judge_anchor._columns_of('run_shares', judge + ['share']) }},
        {{ judge_anchor._columns_of('anchors', anchor) }}
        {%- for name in ['pass', 'score'] %},
        coalesce(pairs.new_{{ name }}_value - anchors.{{ name }}_value, case
            when run_shares.ground in ('assumed', 'baseline')
            or (run_shares.has_frozen_answers and anchors.frozen_version = run_shares.judge_version)
                then 0
        end) as {{ name }}_difference
        {%- endfor %}
    from anchor_parts as anchors
    inner join run_shares on {{ judge_anchor._same_keys('anchors', 'run_shares', use + ['side', 'part']) }}
    left join pairs
        on {{ judge_anchor._same_keys('run_shares', 'pairs', ['anchor_set', 'rubric', 'judge_version', 'run_id']) }}
            and anchors.output_id = pairs.output_id
),

-- A judge's runs that answered speak for those of its runs that did not.
by_judge as (
    select
        {{ (use + anchor) | join(', ') }},
        side
        {%- for name in ['pass', 'score'] %},
        sum(share) * sum(share * {{ name }}_difference) / sum(case when pass_difference is not null then share end) as {{ name }}_difference
        {%- endfor %}
    from answers
    group by {{ (judge + anchor) | join(', ') }}
)

select
    {{ use | join(', ') }},
    output_id,
    coalesce(case_id, cluster_id) as case_key,
    segment,
    cluster_group,
    weight
    {%- for name in ['pass', 'score'] %},
    by_judge.{{ name }}_value + sum(case when side = 'earlier' then by_judge.{{ name }}_difference else 0 end) as {{ name }}_value,
    sum(case when side = 'earlier' then -1 else 1 end * by_judge.{{ name }}_difference) as {{ name }}_difference
    {%- endfor %}
from by_judge
group by {{ judge_anchor._columns_of('by_judge', use + anchor) }}
having count(by_judge.pass_difference) = count(*)
