-- One row per span of int_judge_anchor__measuring_sets and re-score run that stands for it: those inside
-- the span, or else the nearest. A span that no run stands for has one row, and `ground` says why.
{%- set microseconds = judge_anchor._epoch_microseconds %}
{%- set span = ['comparison_id', 'anchor_set', 'is_own', 'side', 'judge_version', 'day_start'] %}
{%- set judge = ['app', 'rubric', 'judge_version'] %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__measuring_sets')) }}
with measuring_sets as (
    {{ judge_anchor._rows_of('int_judge_anchor__measuring_sets') }}
),

moves as (
    {{ judge_anchor._rows_of('int_judge_anchor__judge_moves') }}
),

same_judges as (
    select distinct comparison_id from ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as case_pairs
    where has_same_judges
),

anchor_counts as (
    select anchor_set, rubric, judge_version, count(*) as frozen_count, sum(count(*)) over (partition by anchor_set, rubric) as anchor_count
    from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    where score is not null
    group by anchor_set, rubric, judge_version
),

-- A run is partial if it answers for under half of the anchors that need its version. Two sets may share a few
-- outputs, so a run that was made for one is `incidental` to the other.
runs as (
    select
        runs.*,
        2 * runs.pair_count < coalesce(nullif(sizes.anchor_count - coalesce(own.frozen_count, 0), 0), sizes.anchor_count) as is_partial,
        2 * runs.pair_count < max(runs.pair_count) over (partition by runs.app, runs.rubric, runs.judge_version, runs.run_id)
            as is_incidental
    from (
        select anchor_set, app, rubric, judge_version, run_id, min(scored_at) as run_at, count(*) as pair_count
        from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
        where is_paired and not is_candidate
        group by anchor_set, app, rubric, judge_version, run_id
    ) as runs
    inner join (select distinct anchor_set, rubric, anchor_count from anchor_counts) as sizes
        on {{ judge_anchor._same_keys('runs', 'sizes', ['anchor_set', 'rubric']) }}
    left join anchor_counts as own on {{ judge_anchor._same_keys('runs', 'own', ['anchor_set', 'rubric', 'judge_version']) }}
),

-- A move that came between two re-scores counts from its likeliest time for a day, and from when it was seen for a longer span.
moves_around as (
    select
        spans.*,
        moves.unmoved_at,
        moves.moved_by,
        moves.seen_at,
        moves.likeliest_microseconds,
        moves.move_size,
        case when spans.is_live then moves.likeliest_microseconds else {{ microseconds('moves.seen_at') }} end
        < {{ microseconds('spans.span_end') }} as is_past
    from measuring_sets as spans
    left join moves on {{ judge_anchor._same_keys('spans', 'moves', judge) }}
),

{% set columns = span + [
    'app', 'rubric', 'kind', 'is_live', 'previous_cut_at', 'share', 'span_start', 'span_end', 'side_end', 'is_in_window',
    'is_earlier_version',
    'is_frozen_version', 'has_one_frozen_version',
] -%}
spans as (
    select
        {{ columns | join(', ') }},
        is_earlier_version or judge_version = 'unknown' as has_old_name,
        is_in_window and is_frozen_version and has_one_frozen_version as is_baseline,
        -- The judge of this span lasted from the first of these times to the second.
        max(case when is_past then likeliest_microseconds end) as judge_from_microseconds,
        min(case when unmoved_at >= span_end then seen_at end) as judge_before,
        count(case when is_past and case when is_live then seen_at > window_from else unmoved_at >= window_from end then 1 end) > 0
            as has_moved_since_freeze,
        max(case when is_live and unmoved_at < span_end and moved_by > span_start then move_size end) as unplaced_move_size
    from moves_around
    group by {{ columns | join(', ') }}
),

candidates as (
    select
        spans.*,
        runs.run_id,
        runs.run_at,
        run_at >= span_start and run_at < span_end and not (is_live and is_partial) as is_inside,
        row_number() over (
            partition by {{ judge_anchor._columns_of('spans', span) }}
            order by
                is_live and is_partial,
                greatest({{ microseconds('span_start') }} - {{ microseconds('run_at') }},
                    {{ microseconds('run_at') }} - {{ microseconds('span_end') }} + 1),
                run_at,
                {{ judge_anchor._byte_order('run_id') }}
        ) as nearness
    from spans
    left join runs
        on
            {{ judge_anchor._same_keys('spans', 'runs', ['anchor_set', 'rubric', 'judge_version']) }}
            and not is_baseline and not (is_live and is_partial and is_incidental)
            -- A follow-up holds one segment, so it cannot stand for traffic from outside it.
            and (not {{ judge_anchor._is_follow_up('runs.run_id') }} or (span_start <= run_at and span_end > run_at))
            -- A name that did not change may hide a judge that did, after the traffic.
            and not (has_old_name and run_at > {{ judge_anchor._time_plus('side_end', 7, 'day') }}
                and not (is_live and has_moved_since_freeze))
            -- The judge was not seen to move between the run and the span.
            and (coalesce({{ microseconds('run_at') }} >= judge_from_microseconds, true) or run_at >= span_start)
            and coalesce(run_at < judge_before, true)
)

select
    {{ judge_anchor._columns_of('candidates', span + [
        'app', 'rubric', 'is_live', 'previous_cut_at', 'run_id', 'run_at', 'judge_from_microseconds', 'unplaced_move_size',
    ]) }},
    -- Runs that stand for one span share it.
    count(*) over (partition by {{ judge_anchor._columns_of('candidates', span) }}) as run_count,
    candidates.share,
    -- Only of a period against the set's own baseline.
    case when kind = 'anchor_set' then span_start end as period_start,
    has_old_name,
    -- Where several versions froze the set, those that this version froze need no second answer from it.
    is_frozen_version and not has_one_frozen_version and not has_moved_since_freeze as has_frozen_answers,
    case
        when is_baseline then 'baseline'
        when run_id is not null then 'measured'
        when not is_own or has_moved_since_freeze or (kind = 'anchor_set' and judge_version = 'unknown') then 'missing'
        when (is_frozen_version and has_one_frozen_version) or same_judges.comparison_id is not null then 'assumed'
        else 'missing'
    end as ground
from candidates
left join same_judges on candidates.comparison_id = same_judges.comparison_id
where is_inside or nearness = 1
