-- One row per anchor set and the slice that a replay of it, made now, would stand for: each app's newest
-- release, or those that serve live traffic, and its newest period. `reason` is null where no finding asks for one.
with findings as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where unit is null and part = ''
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where status = 'intact'
),

own_sets as (
    select distinct comparison_id, anchor_set from ({{ judge_anchor._rows_of('int_judge_anchor__standing_runs') }}) as runs
    where is_own and ground <> 'baseline'
),

replayed_once as (
    select comparison_id from ({{ judge_anchor._rows_of('int_judge_anchor__replay_pairs') }}) as pairs
    group by comparison_id
    having count(case when is_repeated then 1 end) = 0
),

alarms as (
    {%- if judge_anchor.setting('enable_monitors') %}
    select distinct anchor_set from ({{ judge_anchor._rows_of('int_judge_anchor__open_falls') }}) as falls
    where is_current
    {%- else %}
    {{ judge_anchor._no_rows({'anchor_set': 'text'}) }}
    {%- endif %}
),

needs as (
    select
        findings.*,
        sets.anchor_set as own_set,
        sets.is_retired as is_set_retired,
        alarms.anchor_set is not null and findings.kind = 'anchor_set' as has_alarm,
        -- The replay shows nothing, but it leans the same way as the traffic.
        replayed_once.comparison_id is not null and findings.evidence = 'replay' and findings.finding = 'no_change'
        and abs(findings.product_shift) > findings.product_shift_se
        and findings.product_shift * (findings.product_shift + findings.within_segment_shift) > 0 as is_leaning,
        -- One set is enough for a step.
        dense_rank() over (
            partition by findings.comparison_id
                order by sets.is_retired, sets.size desc nulls first, {{ judge_anchor._byte_order('sets.anchor_set') }}
        ) as set_rank,
        max(findings.started_at) over (partition by findings.app, findings.basis) as newest_at
    from findings
    inner join own_sets on findings.comparison_id = own_sets.comparison_id
    inner join sets on own_sets.anchor_set = sets.anchor_set
    left join replayed_once on findings.comparison_id = replayed_once.comparison_id
    left join alarms on sets.anchor_set = alarms.anchor_set
)

select
    own_set as anchor_set,
    app,
    basis,
    label,
    count(case when not is_about_product then 1 end) > 0 as is_open,
    min(case
        when is_set_retired or (basis = 'period' and not is_serving) then null
        when (is_leaning or has_unseen_fall) and is_live and basis = 'release' then 'suspected'
        when is_about_product then null
        when has_alarm then 'alarm'
        when finding in ('rose', 'fell') or has_segment_loss then 'finding'
        -- A replay can settle what daily looks at the traffic would take weeks to show.
        when is_live and evidence = 'segments' and (abs(product_shift) > z * product_shift_se or is_timing_in_doubt) then 'suspected'
    end) as reason
from needs
where
    set_rank = 1 and case
        when is_live then is_serving
        else (next_started_at is null and started_at = newest_at)
            or (is_lead and {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }} <= {{ judge_anchor._time_plus('span_end', 7,
                'day') }})
    end
group by own_set, app, basis, label
