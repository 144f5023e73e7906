-- One row per readable answer to an output that people labelled or may be asked to label, with
-- their verdict. The anchors' re-scores are not among them.
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
{%- set outputs = ref('judge_anchor', 'ledger_judge_anchor__outputs') %}
{%- set scores = ref('judge_anchor', 'ledger_judge_anchor__scores') %}
{%- set sums = ref('judge_anchor', 'fct_judge_anchor__daily_sums') %}
{%- set slices = judge_anchor._queued_slices(sums, ref('judge_anchor', 'ledger_judge_anchor__source_reads')) %}
{%- set plan = judge_anchor._picking_plan(sums, slices) %}
{%- set is_picked = ' and output_id in (select picked_ids.output_id from picked_ids)' %}
{%- set period = judge_anchor.setting('period') %}
with verdicts as (
    {{ judge_anchor._human_verdicts() }}
),

picked_ids as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__picked_ids') }}
),

picked_outputs as (
    {{ judge_anchor._placed_outputs(outputs, 'created_at >= ' ~ plan.created_from ~ is_picked) }}
),

picked_scores as (
    {{ judge_anchor._placed_scores(scores, 'scored_at >= ' ~ plan.scored_from ~ is_picked) }}
),

{{ judge_anchor._place_answers(
    'select * from picked_outputs', 'select * from picked_scores', ref('judge_anchor', 'ledger_judge_anchor__anchor_verdicts'), plan
) }},

read_answers as (
    select
        placed_answers.*,
        verdicts.human_verdict,
        coalesce(picked_ids.is_drawn, false) as is_drawn,
        {{ judge_anchor._read_score(rubric='placed_answers.rubric') }} as score
    from placed_answers
    left join verdicts on {{ judge_anchor._same_keys('placed_answers', 'verdicts', ['output_id', 'rubric']) }}
    left join picked_ids on placed_answers.output_id = picked_ids.output_id
    where placed_answers.problem is null or placed_answers.problem = 'rescore_without_anchor'
)

{{ judge_anchor._declared_select('*', dict(
    judge_anchor._answer_values(),
    period_start=judge_anchor._start_of(period, 'bucket_start'),
    day_start=judge_anchor._start_of('day', 'bucket_start'),
    weight="case when role = 'live' then 1 / sample_probability end"
)) }}
from read_answers
where score is not null and role <> '(measure)' and role <> '(member)' and (human_verdict is not null or (is_drawn and role = 'live'))
