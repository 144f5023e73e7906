-- One row per monitored anchor set, rubric and segment, whether of the baseline or seen since.
{%- set cell = ['anchor_set', 'rubric', 'segment'] %}
{%- set now = judge_anchor._literal(judge_anchor._as_of(), 'timestamp') %}
with sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where is_monitored and status in ('intact', 'tampered')
),

alarms as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__monitor_alarms') }}) as alarms
    where is_current
),

falls as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__open_falls') }}) as falls
    where is_current
),

bars as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__monitor_bars') }}) as bars
    where monitor = 'system' and is_current
),

traffic as (
    select
        sets.anchor_set, traffic.rubric, traffic.segment,
        max(case when traffic.reading = 'scored' then traffic.last_scored_at end) as last_scored_at,
        {%- set is_recent = 'traffic.bucket_start >= ' ~ judge_anchor._time_plus(now, -7, 'day') %}
        sum(case when {{ is_recent }} and traffic.reading <> 'scored' then traffic.row_count else 0 end) as unscored_count,
        sum(case when {{ is_recent }} and traffic.reading = 'scored' then traffic.row_count else 0 end) as scored_count
    from sets
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}) as traffic
        on sets.app = traffic.app and sets.window_from <= traffic.bucket_start
    where traffic.role = 'live' and traffic.problem is null and traffic.bucket_start <= {{ now }}
    group by sets.anchor_set, traffic.rubric, traffic.segment
),

anchor_counts as (
    select
        {{ cell | join(', ') }},
        count(score_value) as anchor_count,
        count(distinct case when score_value is not null then coalesce(cluster_id, output_id) end) as unit_count
    from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    group by {{ cell | join(', ') }}
),

cells as (
    select {{ cell | join(', ') }} from traffic
    union distinct
    select {{ cell | join(', ') }} from bars
    union distinct
    select {{ cell | join(', ') }} from anchor_counts
),

-- What a replay or shared test cases show of each segment. An only segment has the figures of the whole.
replays as (
    select findings.*, segments.part as segment
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__splits') }}) as segments
    inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}) as leads
        on {{ judge_anchor._same_keys('segments', 'leads', ['comparison_id', 'metric']) }} and leads.part = '' and leads.is_lead
    inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}) as findings
        on
            {{ judge_anchor._same_keys('segments', 'findings', ['comparison_id', 'metric']) }}
            and case when segments.segment_count > 1 then segments.part else '' end = findings.part
    where
        segments.kind = 'anchor_set' and segments.metric = 'pass_rate' and segments.part <> ''
        and findings.is_about_product and findings.product_shift_se is not null
),

{% set in_rubric = 'over (partition by cells.anchor_set, cells.rubric)' -%}
findings as (
    select
        cells.*, sets.app, sets.status as set_status, sets.lacks_clusters, bars.epoch_start, bars.score_level, bars.bar,
        {{ judge_anchor._columns_of('falls', ['system_alarm_at', 'guard_ended_at', 'cleared_at', 'blamed_at']) }},
        judges.alarm_at as judge_alarm_at,
        judges.fell_at is not null as has_judge_fallen,
        unscored.alarm_at as unscored_alarm_at,
        falls.system_alarm_at is null and {{ judge_anchor._is_building_up('products.log_evidence') }} as is_fall_building,
        judges.alarm_at is null and {{ judge_anchor._is_building_up('judges.log_evidence') }} as is_judge_building,
        judges.alarm_at is null and {{ judge_anchor._is_building_up('judges.log_uncounted_evidence') }} as is_judge_suspect,
        unscored.alarm_at is null and {{ judge_anchor._is_building_up('unscored.log_evidence') }} as is_unscored_building,
        coalesce(anchor_counts.anchor_count, 0) as anchor_count,
        coalesce(anchor_counts.unit_count, 0) as unit_count,
        2 * judges.fresh_anchor_count >= sum(anchor_counts.anchor_count) {{ in_rubric }} as is_half_rescored,
        2 * judges.counted_anchor_count >= sum(anchor_counts.anchor_count) {{ in_rubric }} as is_half_counted,
        judges.last_rescored_at,
        max(traffic.last_scored_at) {{ in_rubric }} as last_scored_at,
        {{ judge_anchor._is_much_unscored('traffic.unscored_count', 'traffic.scored_count') }} as is_much_unscored,
        case when replays.evidence = 'same_cases'
            or replays.replayed_at >= {{ judge_anchor._time_plus('falls.system_alarm_at', -1, 'day') }} then
            ' In this segment: ' || replays.headline
        end as replay_text
    from cells
    inner join sets on cells.anchor_set = sets.anchor_set
    left join bars on {{ judge_anchor._same_keys('cells', 'bars', cell) }}
    left join traffic on {{ judge_anchor._same_keys('cells', 'traffic', cell) }}
    left join anchor_counts on {{ judge_anchor._same_keys('cells', 'anchor_counts', cell) }}
    left join falls on {{ judge_anchor._same_keys('cells', 'falls', cell) }}
    left join alarms as products on {{ judge_anchor._same_keys('cells', 'products', cell) }} and products.monitor = 'system'
    left join alarms as unscored on {{ judge_anchor._same_keys('cells', 'unscored', cell) }} and unscored.monitor = 'unscored'
    left join alarms as judges on {{ judge_anchor._same_keys('cells', 'judges', ['anchor_set', 'rubric']) }} and judges.monitor = 'anchor'
    left join replays on {{ judge_anchor._same_keys('cells', 'replays', cell) }}
),

verdicts as (
    select
        *,
        case when set_status <> 'tampered' then {{ judge_anchor._verdict() }} end as verdict,
        -- A re-score that is not counted yet vouches for the judge, unless it suggests that the judge moved.
        coalesce(
            is_half_counted or (is_half_rescored and not coalesce(is_judge_suspect, false))
            or coalesce(cleared_at, blamed_at) >= {{ judge_anchor._anchors_fresh_from() }},
            false
        ) as is_judge_verified,
        coalesce(is_fall_building or is_judge_building or is_judge_suspect or is_unscored_building, false) as is_evidence_building,
        coalesce(last_scored_at <= {{ judge_anchor._time_plus(now, -judge_anchor.setting('stale_after_hours'), 'hour') }}, true)
            as has_stale_traffic,
        coalesce(last_rescored_at < {{ judge_anchor._anchors_fresh_from() }}, false) as has_stale_anchors
    from findings
)

select
    anchor_set,
    app,
    rubric,
    segment,
    verdict,
    case
        when verdict is null then null
        when judge_alarm_at <= coalesce(guard_ended_at, judge_alarm_at) then 'judge'
        when system_alarm_at is null then 'none'
        -- This rule takes the anchor monitor's silence for evidence, so it must have had answers to count.
        when guard_ended_at is not null and (is_half_counted or cleared_at is not null) then 'system'
        else 'pending'
    end as guard_verdict,
    system_alarm_at,
    judge_alarm_at,
    unscored_alarm_at,
    cleared_at as judge_cleared_at,
    epoch_start,
    last_scored_at,
    last_rescored_at,
    {{ judge_anchor._cast_as('anchor_count', 'bigint') }} as anchor_count,
    score_level as baseline_score,
    bar,
    is_judge_verified,
    has_stale_traffic or (has_stale_anchors and not is_judge_verified) as is_stale,
    is_evidence_building,
    {{ judge_anchor._verdict_summary() }} as summary,
    case
        when verdict is null then 'tampered'
        when has_stale_traffic then 'stale'
        when bar is null then 'no_baseline'
        when not is_judge_verified then case when is_half_rescored then 'judge_suspect' else 'judge_unverified' end
        when is_much_unscored then 'partial'
        else 'ok'
    end as status
from verdicts
