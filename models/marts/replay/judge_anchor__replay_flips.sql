-- One row per replayed anchor set, rubric, slice and anchor whose new answer has another verdict.
with pairs as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__replay_pairs') }}) as replay_pairs
    where abs(replay_pass_value - rescored_pass_value) > 1e-9
),

answers as (
    select replay_id, min(output_hash) as output_hash from ({{ judge_anchor._rows_of('fct_judge_anchor__replays') }}) as replays
    group by replay_id
)

select distinct
    pairs.anchor_set,
    {{ judge_anchor._columns_of('comparisons', ['app', 'rubric', 'basis', 'label']) }},
    pairs.output_id,
    pairs.replay_id,
    pairs.segment,
    pairs.pass_value as frozen_pass_rate,
    pairs.rescored_pass_value as previous_pass_rate,
    pairs.replay_pass_value as pass_rate,
    {{ judge_anchor._cast_as("case when replay_pass_value < rescored_pass_value then 'pass_to_fail' else 'fail_to_pass' end", 'text') }}
        as flip,
    {{ judge_anchor._cast_as(
        'case when answers.output_hash = ' ~ judge_anchor._text_hash('items.output_text') ~ " then 'noise' else 'product' end", 'text'
    ) }} as cause
from pairs
inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}) as comparisons
    on pairs.comparison_id = comparisons.comparison_id
inner join answers on pairs.replay_id = answers.replay_id
inner join (select * from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}) as items
    on {{ judge_anchor._same_keys('pairs', 'items', ['anchor_set', 'output_id']) }}
