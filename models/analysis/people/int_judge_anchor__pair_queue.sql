-- One row per comparison and case whose two answers people should label, with its place in the queue.
-- Only judge-anchor label builds it. It takes two cases from each cell, and then draws at random, with
-- the flipped cells at twice their share. So any first part of it is a random sample of each cell.
{{ judge_anchor._needs(judge_anchor._compared().pairs) }}
{%- set in_cell = 'partition by comparison_id, cell' %}
{%- set at_random = judge_anchor._label_draw('case_key') ~ ', ' ~ judge_anchor._byte_order('case_key') %}
with findings as (
    select comparison_id, app, rubric, evidence from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where part = '' and metric = 'pass_rate'
),

pairs as (
    select labelled.*, findings.app, findings.rubric
    from ({{ judge_anchor._labelled_pairs() }}) as labelled
    inner join findings on {{ judge_anchor._same_keys('labelled', 'findings', ['comparison_id', 'evidence']) }}
    where labelled.cell <> 'same'
),

numbered as (
    select
        *,
        row_number() over ({{ in_cell }} order by pass_difference is null, {{ at_random }}) as pair_number,
        count(*) over ({{ in_cell }}) * case when cell in ('fixed', 'broken') then 2 else 1 end as paced_count
    from pairs
)

select
    app,
    rubric,
    evidence,
    previous_id,
    output_id,
    row_number() over (
        partition by comparison_id
        order by
            least(pair_number, 3),
            case
                when pair_number > 2 then floor(1e9 * {{ judge_anchor.safe_ratio('2 * pair_number - 1', 'paced_count') }} + 0.3)
                else 0
            end,
            {{ at_random }}
    ) as queue_position
from numbered
where pass_difference is null
