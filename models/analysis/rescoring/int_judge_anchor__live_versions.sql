-- One row per intact anchor set, rubric of its anchors, and judge version that has scored its app's
-- live traffic. Rank 1 is the version that scored the newest outputs. Only a set that takes routine
-- re-scores has a recency, which is that rank, and a version that is live or needs a re-score.
{%- set period_end = judge_anchor._time_plus('standing_runs.period_start', 1, judge_anchor.setting('period')) %}
{%- set now = judge_anchor._literal(judge_anchor._as_of(), 'timestamp') %}
with sets as (
    select
        *,
        series is null and not is_retired as is_routine
    from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where status = 'intact'
),

frozen_versions as (
    select distinct
        anchor_set,
        rubric,
        judge_version
    from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
    where pass_value is not null
),

scored as (
    select
        app,
        rubric,
        judge_version,
        max(day_start) as last_day,
        min(first_scored_at) as first_scored_at,
        max(last_scored_at) as last_scored_at
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'live' and problem is null and reading = 'scored'
    group by app, rubric, judge_version
),

-- Periods before a set's window are no part of its attribution, so they ask for nothing.
gaps as (
    select
        standing_runs.anchor_set,
        standing_runs.rubric,
        standing_runs.judge_version,
        max({{ period_end }}) as last_gap_end
    from ({{ judge_anchor._rows_of('int_judge_anchor__standing_runs') }}) as standing_runs
    inner join sets on standing_runs.anchor_set = sets.anchor_set
    where sets.is_routine and standing_runs.ground = 'missing' and {{ period_end }} > sets.window_from
    group by standing_runs.anchor_set, standing_runs.rubric, standing_runs.judge_version
),

versions as (
    select
        sets.anchor_set,
        sets.is_routine,
        scored.*,
        row_number() over (
            partition by sets.anchor_set, scored.rubric
            order by scored.last_day desc, scored.last_scored_at desc, {{ judge_anchor._byte_order('scored.judge_version') }}
        ) as version_rank
    from sets
    inner join scored on sets.app = scored.app
    where exists (
        select 1 from frozen_versions
        where {{ judge_anchor._same_keys('frozen_versions', 'sets', ['anchor_set']) }} and frozen_versions.rubric = scored.rubric
    )
)

{% set version = ['anchor_set', 'rubric', 'judge_version'] -%}
select
    versions.*,
    case when versions.is_routine then versions.version_rank end as recency,
    versions.is_routine
    and versions.last_day = max(versions.last_day) over (partition by versions.anchor_set, versions.rubric) as is_live,
    -- Under a name that did not change, a run says nothing of a period that ended over 7 days before.
    gaps.last_gap_end is not null and (
        (frozen_versions.judge_version is null and versions.judge_version <> 'unknown')
        or {{ now }} <= {{ judge_anchor._time_plus('gaps.last_gap_end', 7, 'day') }}
    ) as needs_rescore
from versions
left join frozen_versions on {{ judge_anchor._same_keys('versions', 'frozen_versions', version) }}
left join gaps on {{ judge_anchor._same_keys('versions', 'gaps', version) }}
