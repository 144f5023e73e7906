-- One row per slice and rubric: its totals, its place in time, and for a release how it was served.
{%- set slice = judge_anchor._step_keys() %}
{%- set key = slice | join(', ') %}
{%- set series = 'partition by app, rubric, basis order by step_number' %}
with live_sums as (
    {{ judge_anchor._live_sums() }}
),

gone_sums as (
    {{ judge_anchor._rows_of('fct_judge_anchor__gone_sums') }}
),

clustered_apps as (
    select distinct app from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where has_clusters
),

release_days as (
    select
        *,
        row_number() over (partition by app, release order by day_start desc) = 1 as is_last_day,
        -- A smoke test of a few outputs is not yet the start of a release.
        sum(output_count) over (partition by app, release order by day_start rows unbounded preceding)
        >= least(10, sum(output_count) over (partition by app, release) / 100) as has_begun,
        max({{ judge_anchor.safe_ratio('output_count', 'day_count') }}) over (partition by app, release) as largest_share,
        sum(output_count) over (partition by app order by day_number desc range unbounded preceding) - day_count as count_since
    from ({{ judge_anchor._release_days() }}) as served
),

releases as (
    select
        app,
        release,
        min(first_created_at) as started_at,
        row_number() over (partition by app order by min(first_created_at), {{ judge_anchor._byte_order('release') }}) as release_number,
        -- One run of a test set may cross midnight, so a second day is not enough.
        max(first_created_at) >= {{ judge_anchor._time_plus('min(first_created_at)', 12, 'hour') }} as has_many_days,
        -- It has ended if, at its last share, it would have served five outputs since, or if only stragglers are left.
        count(case
            when is_last_day and count_since * output_count < 5 * day_count
                and (20 * output_count >= largest_share * day_count or output_count >= greatest(10, 0.03 * day_count)) then 1
        end) > 0 as is_serving
    from release_days
    where has_begun
    group by app, release
),

-- The newest release on live traffic that served in each period.
period_releases as (
    select *
    from (
        select
            releases.*,
            {{ judge_anchor._date_text('served.period_start') }} as label,
            row_number() over (partition by served.app, served.period_start order by releases.release_number desc) as recency
        from (select distinct app, release, period_start from release_days) as served
        inner join releases on {{ judge_anchor._same_keys('served', 'releases', ['app', 'release']) }} and releases.has_many_days
    ) as ranked
    where recency = 1
),

test_cases as (
    select app, rubric, release, sum(row_count) as answer_count
    from ({{ judge_anchor._weighted_counts() }}) as counts
    where case_id is not null and app in (select clustered_apps.app from clustered_apps)
    group by app, rubric, release
),

totals as (
    {{ judge_anchor._slice_totals('(' ~ judge_anchor._by_slice('live_sums') ~ ') as sliced', key) }}
),

gone as (
    select {{ key }}, sum(weight_sum) as weight, sum(pass_sum) as pass_sum, sum(score_sum) as score_sum
    from ({{ judge_anchor._by_slice('gone_sums') }}) as sliced
    group by {{ key }}
),

slices as (
    select
        totals.*,
        coalesce(releases.started_at, totals.span_start) as started_at,
        releases.release_number,
        row_number() over (
            partition by totals.app, totals.rubric, totals.basis order by releases.release_number, totals.span_start
        ) as step_number,
        coalesce(2 * test_cases.answer_count >= totals.scored_count, false) as is_test_set,
        coalesce(releases.has_many_days, false) as has_many_days,
        period_releases.release as newest_release,
        coalesce(releases.is_serving, period_releases.is_serving, totals.basis = 'period') as is_serving,
        clustered_apps.app is not null as has_clusters
        {%- for name in ['pass', 'score'] %},
        -- The rate without the rows that left the source, where that is over a point from the recorded one.
        {%- set rate = judge_anchor._share_of('totals.' ~ name ~ '_sum - gone.' ~ name ~ '_sum', '(totals.scored_weight - gone.weight)') %}
        case
            when abs({{ rate }} - totals.{{ name }}_sum / nullif(totals.scored_weight, 0)) > 0.01 + 1e-9 then {{ rate }}
        end as source_{{ name }}_rate
        {%- endfor %}
    from totals
    left join releases on totals.basis = 'release' and totals.app = releases.app and totals.label = releases.release
    left join test_cases
        on totals.basis = 'release' and totals.label = test_cases.release
            and {{ judge_anchor._same_keys('totals', 'test_cases', ['app', 'rubric']) }}
    left join period_releases on totals.basis = 'period' and {{ judge_anchor._same_keys('totals', 'period_releases', ['app', 'label']) }}
    left join clustered_apps on totals.app = clustered_apps.app
    left join gone on {{ judge_anchor._same_keys('totals', 'gone', slice) }}
)

select
    *,
    max(case when scored_count > 0 then step_number end) over (
        {{ series }} rows between unbounded preceding and 1 preceding
    ) as last_scored_number,
    lead(started_at) over ({{ series }}) as next_started_at
from slices
