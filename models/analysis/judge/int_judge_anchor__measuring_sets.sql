-- One row per comparison, anchor set that could measure its judge shift, and span of scores that a
-- re-score must stand for. A span is a side's scores by one judge version: on live traffic those of one day.
-- A set `is_own` if it was drawn from the earlier side, and is otherwise borrowed. The earlier side has
-- spans only where the set's frozen verdicts do not speak for it.
{%- set slice = judge_anchor._step_keys() | join(', ') %}
{%- set all_anchors = ref('judge_anchor', 'fct_judge_anchor__anchors') %}
{{ judge_anchor._needs(judge_anchor._finds_any('select anchor_set from ' ~ all_anchors)) }}
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
    where scored_count > 0
),

sets as (
    select sets.*, rubrics.rubric
    from (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}) as sets
    inner join (select distinct anchor_set, rubric from {{ all_anchors }}) as rubrics on sets.anchor_set = rubrics.anchor_set
),

traffic as (
    select * from ({{ judge_anchor._live_sums() }}) as live_sums
    where is_scored
),

frozen_versions as (
    select distinct anchor_set, rubric, judge_version from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
    where pass_value is not null
),

rescored_twice as (
    select anchor_set, app, rubric, judge_version, max(scored_at) as last_run_at from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
    where is_paired and not is_candidate
    group by anchor_set, app, rubric, judge_version
    having count(distinct run_id) > 1
),

set_traffic as (
    select sets.anchor_set, traffic.*
    from sets
    inner join traffic on {{ judge_anchor._same_keys('sets', 'traffic', ['app', 'rubric']) }}
        and coalesce(sets.release, '') = coalesce(traffic.release, '')
    where sets.release is not null
    union all
    select sets.anchor_set, traffic.*
    from sets
    inner join traffic on {{ judge_anchor._same_keys('sets', 'traffic', ['app', 'rubric']) }}
    where sets.release is null and traffic.bucket_start < sets.window_before
        and {{ judge_anchor._bucket_end('traffic.bucket_start') }} > sets.window_from
),

set_slices as (
    select
        anchor_set,
        {{ slice }},
        sum(row_count) as row_count,
        sum(sum(case when basis = 'period' then row_count end)) over (partition by anchor_set, rubric) as set_count
    from ({{ judge_anchor._by_slice('set_traffic') }}) as sliced
    group by anchor_set, {{ slice }}
),

uses as (
    select comparisons.comparison_id, sets.anchor_set, true as is_own
    from comparisons
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}) as sets on comparisons.baseline_set = sets.anchor_set
    where sets.status = 'intact'
    union all
    -- All of the set's outputs lie in the earlier slice. They must be nearly all of it too, unless the rest
    -- can be measured day by day, or the set was declared for part of a period that one judge scored.
    select comparisons.comparison_id, sets.anchor_set, true as is_own
    from comparisons
    inner join set_slices on {{ judge_anchor._is_earlier('comparisons', 'set_slices') }} and set_slices.row_count = set_slices.set_count
    inner join sets on {{ judge_anchor._same_keys('set_slices', 'sets', ['anchor_set', 'rubric']) }}
    where
        case
            when comparisons.previous_cut_at is not null then sets.window_from < comparisons.previous_cut_at
            else set_slices.row_count >= 0.9 * comparisons.previous_scored_count
        end
        or (comparisons.basis = 'period' and sets.release is null and comparisons.previous_only_version is not null)
    union all
    -- Under one name, any older set shows whether the judge moved between two of its re-scores.
    select comparisons.comparison_id, sets.anchor_set, false as is_own
    from comparisons
    inner join rescored_twice as rescored
        on {{ judge_anchor._same_keys('comparisons', 'rescored', ['app', 'rubric']) }} and comparisons.only_version = rescored.judge_version
    inner join sets on {{ judge_anchor._same_keys('rescored', 'sets', ['anchor_set', 'rubric']) }}
    where
        comparisons.has_one_judge and sets.window_from < comparisons.previous_span_end
        and (not comparisons.is_live or rescored.last_run_at >= comparisons.span_start)
),

sliced as (
    {{ judge_anchor._by_slice('traffic') }}
),

days as (
    select
        comparison_id, side, judge_version, case when is_live then day_start end as day_start, sum(weight_sum) as weight,
        min(first_scored_at) as first_scored_at, max(last_scored_at) as last_scored_at
    from ({{ judge_anchor._by_side('comparisons', 'sliced') }}) as sides
    group by 1, 2, 3, 4
    union all
    select
        comparisons.comparison_id, 'earlier' as side, frozen_versions.judge_version,
        null as day_start, null as weight, null as first_scored_at, null as last_scored_at
    from comparisons
    inner join frozen_versions on comparisons.baseline_set = frozen_versions.anchor_set and comparisons.rubric = frozen_versions.rubric
),

spans as (
    select
        uses.*,
        {{ judge_anchor._columns_of('comparisons', ['app', 'rubric', 'kind', 'is_live', 'previous_cut_at']) }},
        {{ judge_anchor._columns_of('days', ['side', 'judge_version', 'day_start']) }},
        days.weight / sum(days.weight) over (partition by uses.comparison_id, uses.anchor_set, uses.is_own, days.side) as share,
        case
            when comparisons.is_live then {{ judge_anchor._start_of('day', 'days.first_scored_at') }}
            when days.side = 'later' then comparisons.span_start else comparisons.previous_span_start
        end as span_start,
        case
            when comparisons.is_live then {{ judge_anchor._time_plus(judge_anchor._start_of('day', 'days.last_scored_at'), 1, 'day') }}
            when days.side = 'later' then comparisons.span_end else comparisons.previous_span_end
        end as span_end,
        case when days.side = 'later' then comparisons.span_end else comparisons.previous_span_end end as side_end,
        sets.window_from,
        comparisons.kind = 'anchor_set' and sets.release is null
        and comparisons.span_start >= sets.window_from and comparisons.span_end <= sets.window_before as is_in_window,
        days.side = 'earlier' and case
            when comparisons.is_live then days.day_start < sets.window_before
                and {{ judge_anchor._time_plus('days.day_start', 1, 'day') }} > sets.window_from
            else uses.is_own
        end as is_frozen
    from uses
    inner join comparisons on uses.comparison_id = comparisons.comparison_id
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}) as sets on uses.anchor_set = sets.anchor_set
    inner join days on uses.comparison_id = days.comparison_id
),

{% set use = 'partition by comparison_id, anchor_set, is_own' -%}
named as (
    select
        *,
        count(case when side = 'earlier' then 1 end) over ({{ use }}, judge_version) > 0 as is_earlier_version,
        count(case when is_frozen then 1 end) over ({{ use }}, judge_version) > 0 as is_frozen_version,
        coalesce(
            min(case when is_frozen then judge_version end) over ({{ use }}) = max(case
                when is_frozen then judge_version end) over ({{ use }}), false
        ) as has_one_frozen_version
    from spans
)

select * from named
where not is_frozen
