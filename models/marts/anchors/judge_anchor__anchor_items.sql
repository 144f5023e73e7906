-- One row per declared anchor set and anchor.
{{ config(tags='judge_anchor_text') }}
with sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

items as (
    select * from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
),

erasures as (
    select distinct output_id from {{ ref('judge_anchor', 'ledger_judge_anchor__erasures') }}
)

select
    sets.anchor_set,
    sets.app,
    items.output_id,
    items.segment,
    items.created_at,
    items.input_text,
    items.output_text,
    items.judge_context,
    erasures.output_id is not null as is_erased,
    sets.status
from sets
inner join items on sets.anchor_set = items.anchor_set
left join erasures on items.output_id = erasures.output_id
