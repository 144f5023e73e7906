-- One row per anchor set and anchor whose input today's product should answer again.
{{ config(tags='judge_anchor_text') }}
with needs as (
    select
        *,
        row_number() over (partition by anchor_set order by basis desc, label desc) as need_rank
    from {{ ref('judge_anchor', 'int_judge_anchor__replay_needs') }}
    where reason is not null
),

anchors as (
    select distinct anchor_set, output_id, segment from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    where score is not null
)

select
    needs.anchor_set,
    needs.app,
    anchors.output_id,
    anchors.segment,
    items.input_text,
    case when needs.basis = 'release' then needs.label end as release,
    {{ judge_anchor._cast_as('needs.reason', 'text') }} as reason
from needs
inner join anchors on needs.anchor_set = anchors.anchor_set
inner join (select * from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}) as items
    on {{ judge_anchor._same_keys('anchors', 'items', ['anchor_set', 'output_id']) }}
where needs.need_rank = 1
