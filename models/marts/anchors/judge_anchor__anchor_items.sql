-- One row per declared anchor set and anchor.
{{ config(tags='judge_anchor_text') }}
with sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

items as (
    {{ judge_anchor._with_erased_id(
        ref('judge_anchor', 'ledger_judge_anchor__anchor_items'), ref('judge_anchor', 'ledger_judge_anchor__erasures')
    ) }}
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
    items.erased_id is not null as is_erased,
    sets.status
from sets
inner join items on sets.anchor_set = items.anchor_set
