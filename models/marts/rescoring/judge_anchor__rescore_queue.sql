-- One row per intact anchor set, rubric, judge version and anchor that is due to be scored.
{% set now = judge_anchor._as_of() %}
{%- set version = ['anchor_set', 'rubric', 'judge_version'] %}
{%- set started = [] %}
{%- for judge in judge_anchor._judges() if judge.live_from and judge.live_from <= now %}
    {%- for rubric in judge.rubrics or [none] %}
        {%- do started.append(dict(judge, rubric=rubric)) %}
    {%- endfor %}
{%- endfor %}
with answers as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__anchor_answers') }}
    where not is_candidate
),

live_versions as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__live_versions') }}
),

registered as (
    {{ judge_anchor._literal_rows({'version': 'text', 'rubric': 'text', 'live_from': 'timestamp'}, started) }}
),

versions as (
    select {{ version | join(', ') }}, is_live, needs_rescore from live_versions
    union all
    -- Registered as live since the last live score.
    select
        live_versions.anchor_set,
        live_versions.rubric,
        registered.version as judge_version,
        true as is_live,
        false as needs_rescore
    from live_versions
    inner join registered
        on
            live_versions.last_scored_at < registered.live_from
            and live_versions.rubric = coalesce(registered.rubric, live_versions.rubric)
    where live_versions.recency = 1
),

last_answers as (
    select
        {{ version | join(', ') }},
        output_id,
        max(scored_at) as answered_at,
        max(case when not is_frozen then scored_at end) as rescored_at
    from answers
    group by {{ version | join(', ') }}, output_id
),

-- Without a readable frozen verdict there is nothing to pair a new one with.
anchors as (
    select * from answers
    where is_frozen and pass_value is not null
),

standing_runs as (
    {{ judge_anchor._rows_of('int_judge_anchor__standing_runs') }}
),

steps as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where kind <> 'anchor_set' and part = ''
),

-- A step waits for an answer from the judge as it has been since it last moved.
waiting as (
    select distinct {{ judge_anchor._columns_of('runs', version) }}, runs.judge_from_microseconds as since, 'new_version' as reason
    from standing_runs as runs
    inner join steps on runs.comparison_id = steps.comparison_id
    where
        runs.is_own and runs.ground = 'missing' and not steps.is_retired
        and case when steps.rule_name = 'missing' then steps.anchor_set = runs.anchor_set
        else steps.rule_name = 'borrowed' and steps.is_live end
    union all
    -- A judge that moved unseen would look just like this finding, so it is checked before much of the traffic is newer.
    select {{ judge_anchor._columns_of('unchecked', version) }}, unchecked.since, 'finding' as reason
    from (
        select
            {{ judge_anchor._columns_of('runs', version) }},
            {{ judge_anchor._epoch_microseconds('max(runs.day_start)') }} as since,
            dense_rank() over (partition by runs.comparison_id order by {{ judge_anchor._byte_order('runs.anchor_set') }}) as set_rank
        from standing_runs as runs
        inner join (
            select distinct comparison_id from steps
            where is_live and is_serving and evidence = 'segments' and (finding in ('rose', 'fell') or has_segment_loss)
        ) as claims on runs.comparison_id = claims.comparison_id
        left join (
            select app, rubric, judge_version, max(scored_at) as checked_at from answers
            where not is_frozen
            group by app, rubric, judge_version
        ) as checks
            on {{ judge_anchor._same_keys('runs', 'checks', ['app', 'rubric', 'judge_version']) }}
        where runs.is_own and runs.side = 'later' and coalesce(runs.day_start > checks.checked_at, true)
        group by runs.comparison_id, {{ judge_anchor._columns_of('runs', version) }}
        having sum(runs.share / runs.run_count) > 0.25
    ) as unchecked
    where unchecked.set_rank = 1
),

requests as (
    select
        {{ judge_anchor._columns_of('versions', version) }},
        anchors.output_id,
        case
            when versions.needs_rescore or last_answers.answered_at is null then 'new_version'
            else 'cadence'
        end as reason,
        {{ judge_anchor._literal(none) }} as run_id
    from versions
    inner join anchors on versions.anchor_set = anchors.anchor_set and versions.rubric = anchors.rubric
    left join last_answers
        on {{ judge_anchor._same_keys('versions', 'last_answers', version) }} and anchors.output_id = last_answers.output_id
    where
        versions.needs_rescore
        -- Counted in whole days, so that a weekly job is never a minute early.
        or (versions.is_live and coalesce({{ judge_anchor._time_plus(
            judge_anchor._start_of('day', 'last_answers.answered_at'), judge_anchor.setting('rescore_every_days'), 'day'
        ) }} <= {{ judge_anchor._literal(now, 'timestamp') }}, true))
    {%- if judge_anchor.setting('enable_monitors') %}
    union all
    select
        {{ judge_anchor._columns_of('live_versions', version) }},
        {{ judge_anchor._columns_of('monitor_requests', ['output_id', 'reason', 'run_id']) }}
    from ({{ judge_anchor._rows_of('int_judge_anchor__monitor_requests') }}) as monitor_requests
    inner join live_versions on {{ judge_anchor._same_keys('monitor_requests', 'live_versions', ['anchor_set', 'rubric']) }}
    where live_versions.recency = 1
    {%- endif %}
    union all
    select {{ judge_anchor._columns_of('waiting', version) }}, anchors.output_id, waiting.reason, null as run_id
    from waiting
    inner join anchors on waiting.anchor_set = anchors.anchor_set and waiting.rubric = anchors.rubric
    left join last_answers
        on {{ judge_anchor._same_keys('waiting', 'last_answers', version) }} and anchors.output_id = last_answers.output_id
    where case
        when waiting.since is null then last_answers.answered_at is null
        else coalesce({{ judge_anchor._epoch_microseconds('last_answers.rescored_at') }} < waiting.since, true)
    end
),

ranked_requests as (
    select
        *,
        row_number() over (
            partition by {{ version | join(', ') }}, output_id
            order by run_id is null, reason <> 'new_version', reason, {{ judge_anchor._byte_order('run_id') }}
        ) as request_rank
    from requests
)

select
    anchors.anchor_set,
    anchors.app,
    anchors.rubric,
    ranked_requests.judge_version,
    anchors.output_id,
    anchors.segment,
    ranked_requests.reason,
    ranked_requests.run_id
from ranked_requests
inner join anchors on {{ judge_anchor._same_keys('ranked_requests', 'anchors', ['anchor_set', 'rubric', 'output_id']) }}
where ranked_requests.request_rank = 1
