-- One row per comparison for which a replay stands, and anchor of the replayed set: its frozen values,
-- those of the replay's judge for the frozen output (rescored_), and those for the new answer (replay_).
-- The last two are null for a missing case.
{%- set anchor = ['comparison_id', 'anchor_set', 'output_id'] %}
{%- set of_anchor = 'partition by ' ~ judge_anchor._columns_of('anchors', anchor) %}
{%- set microseconds = judge_anchor._epoch_microseconds %}
{{ judge_anchor._needs(judge_anchor._finds_any(judge_anchor._rows_of('fct_judge_anchor__replays'))) }}
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
),

anchors as (
    select own.comparison_id, anchors.*
    from (
        select distinct comparison_id, anchor_set, rubric from ({{ judge_anchor._rows_of('int_judge_anchor__measuring_sets') }}) as spans
        where is_own and not (is_in_window and is_frozen_version and has_one_frozen_version)
    ) as own
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}) as anchors
        on {{ judge_anchor._same_keys('own', 'anchors', ['anchor_set', 'rubric']) }}
    where anchors.score is not null
),

release_days as (
    {{ judge_anchor._release_days() }}
),

-- From each day until the next with traffic, the release that served it alone, but for stragglers.
live_releases as (
    select app, day_start, release, lead(day_start) over (partition by app order by day_start) as next_day
    from (
        select app, day_start, min(case when output_count > 0.995 * day_count then release end) as release from release_days
        group by app, day_start
    ) as days
),

-- A replay belongs to the release that it names, or else to the one that was live when it was made.
-- It never stands for another release, for a later period, or for a period in which a newer release served.
candidates as (
    select
        {{ judge_anchor._columns_of('anchors', anchor + ['app', 'rubric']) }},
        {{ judge_anchor._columns_of('replays', ['replay_id', 'created_at', 'scored_at', 'pass_value', 'score_value']) }},
        coalesce(nullif(replays.judge_version, 'unknown'), comparisons.only_version) as judge_version,
        replays.judge_version = 'unknown' as is_judge_unnamed,
        min(replays.created_at) over ({{ of_anchor }}) < max(replays.created_at) over ({{ of_anchor }}) as is_repeated,
        coalesce(replays.judge_version <> comparisons.only_version, true) as has_other_judge,
        -- A live release may have changed under its name, so only its newest replays count.
        case when comparisons.is_live then replays.created_at end
        < {{ judge_anchor._time_plus('(max(replays.created_at) over (' ~ of_anchor ~ '))', -2, 'day') }} as is_outdated,
        case when not comparisons.is_live then greatest(
            {{ judge_anchor._start_of('day', 'replays.created_at') }}, {{ judge_anchor._time_plus('comparisons.span_end', -1, 'day') }}
        ) end as distant_from
    from anchors
    inner join comparisons on anchors.comparison_id = comparisons.comparison_id
    inner join ({{ judge_anchor._rows_of('fct_judge_anchor__replays') }}) as replays
        on {{ judge_anchor._same_keys('anchors', 'replays', ['output_id', 'rubric']) }}
    left join live_releases as live
        on anchors.app = live.app and replays.created_at >= live.day_start and coalesce(replays.created_at < live.next_day, true)
    left join (select distinct app, period_start, release from release_days) as served
        on comparisons.app = served.app and comparisons.span_start = served.period_start and replays.release = served.release
    where replays.pass_value is not null and case
        when comparisons.basis = 'release' and (replays.release is not null or comparisons.is_live)
            then coalesce(replays.release, live.release) = comparisons.label
        when replays.created_at < comparisons.started_at then false
        when comparisons.newest_release is not null and coalesce(replays.release, live.release) is distinct from comparisons.newest_release
            then false
        when replays.release is not null and served.app is null and live.app is not null then false
        when comparisons.basis = 'period' and replays.created_at <= {{ judge_anchor._time_plus('comparisons.span_end', 7, 'day') }}
            then true
        else coalesce(replays.created_at < comparisons.next_started_at, true)
    end
),

-- The replay's own judge must have scored the frozen output too, as near in time as may be, and not have moved since.
with_rescores as (
    select
        candidates.*,
        pairs.new_pass_value,
        pairs.new_score_value,
        pairs.scored_at as rescored_at,
        row_number() over (
            partition by {{ judge_anchor._columns_of('candidates', anchor + ['replay_id', 'judge_version', 'scored_at']) }}
            order by abs({{ microseconds('pairs.scored_at') }} - {{ microseconds('candidates.scored_at') }}),
                {{ judge_anchor._byte_order('pairs.run_id') }}
        ) as rescore_rank
    from (
        select *, dense_rank() over (partition by {{ anchor | join(', ') }} order by is_outdated, has_other_judge, distant_from) as nearness
        from candidates
    ) as candidates
    left join (
        select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
        where is_paired and not is_candidate
    ) as pairs
        on {{ judge_anchor._same_keys('candidates', 'pairs', ['anchor_set', 'rubric', 'output_id', 'judge_version']) }}
    where candidates.nearness = 1
),

replayed as (
    select
        {{ judge_anchor._columns_of('anchors', anchor) }},
        {%- for name in ['pass', 'score'] %}
        avg(coalesce(replays.new_{{ name }}_value, anchors.{{ name }}_value)) as rescored_{{ name }}_value,
        avg(replays.{{ name }}_value) as replay_{{ name }}_value,
        {%- endfor %}
        count(case when replays.is_judge_unnamed then 1 end) > 0 as is_judge_unnamed,
        count(case when replays.is_repeated then 1 end) > 0 as is_repeated,
        min({{ judge_anchor._byte_order('replays.replay_id') }}) as replay_id,
        max(replays.created_at) as replayed_at
    from with_rescores as replays
    inner join anchors on {{ judge_anchor._same_keys('replays', 'anchors', anchor) }}
    left join ({{ judge_anchor._rows_of('int_judge_anchor__judge_moves') }}) as moves
        on
            {{ judge_anchor._same_keys('replays', 'moves', ['app', 'rubric', 'judge_version']) }}
            and (moves.likeliest_microseconds - {{ microseconds('replays.scored_at') }})
            * (moves.likeliest_microseconds - {{ microseconds('coalesce(replays.rescored_at, anchors.scored_at)') }}) < 0
    where
        replays.rescore_rank = 1 and moves.app is null
        and (replays.new_pass_value is not null or replays.judge_version = anchors.judge_version)
    group by {{ judge_anchor._columns_of('anchors', anchor) }}
),

pairs as (
    select
        {{ judge_anchor._columns_of('anchors', anchor + ['segment', 'cluster_group', 'weight', 'pass_value', 'score_value']) }},
        {{ judge_anchor._columns_of('replayed', [
            'rescored_pass_value', 'rescored_score_value', 'replay_pass_value', 'replay_score_value', 'is_judge_unnamed', 'replay_id',
            'replayed_at', 'is_repeated',
        ]) }}
    from anchors
    left join replayed on {{ judge_anchor._same_keys('anchors', 'replayed', anchor) }}
),

sets as (
    select
        comparison_id,
        anchor_set,
        row_number() over (partition by comparison_id order by count(replay_id) desc, {{ judge_anchor._byte_order('anchor_set') }})
            as set_rank
    from pairs
    group by comparison_id, anchor_set
    having 2 * count(replay_id) >= count(*)
)

select pairs.*
from pairs
inner join sets on {{ judge_anchor._same_keys('pairs', 'sets', ['comparison_id', 'anchor_set']) }} and sets.set_rank = 1
