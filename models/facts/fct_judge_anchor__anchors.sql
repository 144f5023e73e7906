-- One row per anchor set, anchor and rubric, with its frozen verdict. Erased anchors are left out,
-- and a tampered set's verdicts read as unscored.
{%- set has_clusters = judge_anchor._finds_any('select app from ' ~ ref('judge_anchor', 'fct_judge_anchor__daily_sums')
    ~ ' where has_clusters') %}
with sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where not is_superseded
),

items as (
    select distinct
        anchor_set,
        output_id,
        created_at,
        segment,
        cluster_id
    from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
),

verdicts as (
    select
        *,
        {{ judge_anchor._read_score(label='known_score_label') }} as score
    from ({{ judge_anchor._with_known_labels('select * from ' ~ ref('judge_anchor', 'ledger_judge_anchor__anchor_verdicts')) }}) as known
    where not {{ judge_anchor._is_measure() }}
),

-- No seal holds a test case, so it comes from the history.
cases as (
    select
        output_id,
        min({{ judge_anchor._byte_order('case_id') }}) as case_id
    from ({{ judge_anchor._placed_outputs(
        ref('judge_anchor', 'ledger_judge_anchor__outputs'),
        'case_id is not null and output_id in (select items.output_id from items)' if has_clusters else 'false'
    ) }}) as outputs
    group by output_id
),

erasures as (
    select * from {{ ref('judge_anchor', 'ledger_judge_anchor__erasures') }}
),

clustered_sets as (
    select distinct anchor_set from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_baselines') }}
    where cluster_group is not null
),

anchors as (
    select
        sets.anchor_set,
        sets.app,
        verdicts.output_id,
        verdicts.rubric,
        items.created_at,
        items.segment,
        items.cluster_id,
        cases.case_id,
        clustered_sets.anchor_set is not null as has_clusters,
        verdicts.judge_version,
        verdicts.served_model,
        verdicts.scored_at,
        case when sets.status = 'intact' then verdicts.score end as score,
        case when sets.status = 'intact' then 1 / verdicts.sample_probability end as weight
    from sets
    inner join verdicts on sets.anchor_set = verdicts.anchor_set
    inner join items
        on verdicts.anchor_set = items.anchor_set and verdicts.output_id = items.output_id
    left join cases on items.output_id = cases.output_id
    left join clustered_sets on sets.anchor_set = clustered_sets.anchor_set
    where not exists (
        select 1 from erasures
        where erasures.output_id = items.output_id
    )
)

{{ judge_anchor._declared_select('*', {
    'score_value': judge_anchor._score_value(),
    'pass_value': judge_anchor._pass_value(),
    'cluster_group': 'case when has_clusters then ' ~ judge_anchor._cluster_group() ~ ' end',
}) }}
from anchors
