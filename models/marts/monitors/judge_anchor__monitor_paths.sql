-- One row per monitor, rubric, segment and counted bucket.
with evidence as (
    select
        *,
        max(item_count - scored_count) over (partition by anchor_set, monitor, rubric, segment) > 0 as has_unscored
    from ({{ judge_anchor._rows_of('int_judge_anchor__monitor_evidence') }}) as evidence
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
)

select
    evidence.anchor_set,
    sets.app,
    evidence.monitor,
    evidence.rubric,
    nullif(evidence.segment, '') as segment,
    {{ judge_anchor._counted_from('evidence') }} as bucket_start,
    evidence.counted_at as bucket_end,
    evidence.epoch_start,
    evidence.scored_count,
    case when evidence.monitor <> 'anchor' then evidence.bound end as bar,
    case when evidence.monitor = 'anchor' then evidence.bound end as slack,
    evidence.log_evidence,
    evidence.log_threshold,
    case when evidence.monitor = 'system' then evidence.log_suspicion end as log_suspicion,
    max(case when evidence.log_evidence >= evidence.log_threshold then 1 else 0 end) over (
        partition by {{ judge_anchor._columns_of('evidence', ['anchor_set', 'monitor', 'rubric', 'segment', 'epoch_start']) }}
        order by evidence.counted_at rows unbounded preceding
    ) = 1 as is_alarmed,
    {{ judge_anchor._is_building_up('evidence.log_evidence') }} as is_evidence_building
from evidence
inner join sets on evidence.anchor_set = sets.anchor_set
where evidence.monitor <> 'unscored' or evidence.has_unscored
