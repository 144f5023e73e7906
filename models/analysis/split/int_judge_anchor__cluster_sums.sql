-- One row per app, rubric, period, release, segment and group of clusters, with the sums of its
-- readable live scores. Apps without clusters have no rows.
with clustered_apps as (
    select distinct app from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where has_clusters
)

select
    app,
    rubric,
    {{ judge_anchor._start_of(judge_anchor.setting('period'), 'day_start') }} as period_start,
    release,
    segment,
    cluster_group,
    {{ judge_anchor._cluster_totals() }}
from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}
where
    role = 'live' and problem is null and pass_value is not null
    and app in (select clustered_apps.app from clustered_apps)
group by 1, 2, 3, 4, 5, 6
