-- One row per monitored anchor set, rubric and segment.
{% set cell = ['anchor_set', 'rubric', 'segment'] %}
with alarms as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__open_alarms') }}
    where is_current
),

-- An alarm about the judge holds for a segment that the baseline lacks as well.
judge_alarms as (
    select distinct
        anchor_set,
        rubric,
        judge_alarm_at,
        judge_fell_at is not null as has_judge_fallen
    from alarms
),

replays as (
    select anchor_set, rubric, replayed_at, finding, product_shift, shared_lower, shared_upper, evidence
    from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where kind = 'anchor_set' and metric = 'pass_rate' and is_lead and evidence <> 'segments' and product_shift_se is not null
),

findings as (
    select
        cells.*,
        {{ judge_anchor._columns_of('alarms', ['epoch_start', 'system_alarm_at', 'guard_ended_at', 'cleared_at', 'blamed_at']) }},
        {{ judge_anchor._columns_of('judge_alarms', ['judge_alarm_at', 'has_judge_fallen']) }},
        unscored.unscored_alarm_at,
        case when replays.evidence = 'same_cases'
            or replays.replayed_at >= {{ judge_anchor._time_plus('alarms.system_alarm_at', -1, 'day') }} then
            case when replays.evidence = 'replay' then ' On the replayed inputs' else ' On the same test cases' end || ' of all segments, '
            || case when replays.finding in ('better', 'worse') then 'the product got ' || replays.finding
                else 'no change in the product is shown' end
            || ': ' || {{ judge_anchor._points_text('replays.product_shift') }} || ' points '
            || {{ judge_anchor._interval_text('replays.shared') }} || '.'
        end as replay_text
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_cells') }}) as cells
    left join alarms on {{ judge_anchor._same_keys('cells', 'alarms', cell) }}
    left join judge_alarms on {{ judge_anchor._same_keys('cells', 'judge_alarms', ['anchor_set', 'rubric']) }}
    left join replays on {{ judge_anchor._same_keys('cells', 'replays', ['anchor_set', 'rubric']) }}
    left join (
        select * from {{ ref('judge_anchor', 'int_judge_anchor__unscored_alarms') }}
        where is_current
    ) as unscored
        on {{ judge_anchor._same_keys('cells', 'unscored', cell) }}
),

verdicts as (
    select
        *,
        case when set_status = 'tampered' then null else {{ judge_anchor._verdict() }} end as verdict,
        case
            when set_status = 'tampered' then null
            when judge_alarm_at <= coalesce(guard_ended_at, judge_alarm_at) then 'judge'
            when system_alarm_at is null then 'none'
            -- The timer takes the anchors' silence for evidence, so somebody must have asked them.
            when guard_ended_at is not null and (is_judge_verified or cleared_at is not null) then 'system'
            else 'pending'
        end as guard_verdict
    from findings
)

select
    anchor_set,
    app,
    rubric,
    segment,
    verdict,
    guard_verdict,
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
    has_stale_traffic or has_stale_anchors as is_stale,
    {%- set fell = "'Scores fell below the bar by ' || " ~ judge_anchor._date_text('system_alarm_at') %}
    {%- set replay = "coalesce(replay_text, ' A replay tells which: judge-anchor replay.')" %}
    {%- set moved = "'The judge had moved on the anchors by ' || " ~ judge_anchor._date_text('judge_alarm_at') %}
    case
        when verdict is null then 'The anchor set differs from its seal, so nothing is monitored.'
        else
            case
                when verdict = 'none' then 'No alarm.'
                when verdict = 'unscored' then 'No fall is shown.'
                when system_alarm_at is null
                    then {{ moved }} || case when has_judge_fallen then ': it is stricter.' else ': it is more lenient.' end
                when verdict = 'system'
                    then {{ fell }} || ', and the anchors clear the judge: the product changed, or its inputs did.' || {{ replay }}
                when verdict = 'both'
                    then {{ fell }} || ', and the judge does not explain it: the product changed, or its inputs did.' || {{ replay }}
                        || ' ' || {{ moved }} || ' too.'
                when verdict = 'judge'
                    then {{ fell }} || ', and the judge is stricter. The product is unknown until that is acknowledged.'
                when unit_count < {{ judge_anchor._fewest_clearing_anchors() }}
                    then
                        {{ fell }} || '. The segment has ' || {{ judge_anchor._count_text('anchor_count') }}
                        || ' anchors' || case
                            when unit_count < anchor_count then ' in ' || {{ judge_anchor._count_text('unit_count') }} || ' clusters'
                            else ''
                        end
                        || ', too few to clear the judge.'
                else {{ fell }} || ', and the anchors have not said why. Score the re-score queue.'
            end
            || coalesce(' Unscored answers had risen and stayed high by ' || {{ judge_anchor._date_text('unscored_alarm_at') }} || '.', '')
            || case
                when not has_stale_traffic then ''
                else ' Stale: no readable live score' || coalesce(' since ' || {{ judge_anchor._date_text('last_scored_at') }}, '') || '.'
            end
            || case
                when bar is not null then ''
                when score_level is null then ' The product is not monitored here: there is no baseline under this judge.'
                else ' The product is not monitored here: the baseline is too small or too low.'
            end
            || case
                when is_judge_verified or (verdict in ('system', 'judge', 'both') and not has_stale_anchors) then ''
                when has_stale_anchors
                    then ' Judge unverified: no routine re-score since ' || {{ judge_anchor._date_text('last_rescored_at') }} || '.'
                else ' Judge unverified: closed buckets hold a recent re-score by the live judge for under half of the anchors.'
            end
            || case when is_much_unscored then ' Over 5% of the last 7 days of answers are unscored, which can hide a fall.' else '' end
            || case when lacks_clusters then ' ' || {{ judge_anchor._lacks_clusters_text('anchor_set') }} else '' end
    end as summary,
    case
        when verdict is null then 'tampered'
        when has_stale_traffic then 'stale'
        when bar is null then 'no_baseline'
        when not is_judge_verified then 'judge_unverified'
        when is_much_unscored then 'partial'
        else 'ok'
    end as status
from verdicts
