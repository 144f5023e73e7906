-- One row per readable answer to an output that people labelled or may be asked to label. The anchors'
-- re-scores are not among them.
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
{{ judge_anchor._needs(judge_anchor.setting('enable_labels')) }}
{%- set outputs = ref('judge_anchor', 'ledger_judge_anchor__outputs') %}
{%- set scores = ref('judge_anchor', 'ledger_judge_anchor__scores') %}
{%- set sums = ref('judge_anchor', 'fct_judge_anchor__daily_sums') %}
{%- set slices = judge_anchor._queued_slices(sums, ref('judge_anchor', 'ledger_judge_anchor__source_reads')) %}
{%- set plan = judge_anchor._picking_plan(sums, slices) %}
{%- set period = judge_anchor.setting('period') %}
{%- set picks %}
    select output_id, max(draws) = 1 as is_drawn
    from (
        select outputs.output_id, 1 as draws
        from (
            select output_id, app, created_at, {{ judge_anchor._queue_slice(judge_anchor._start_of(period, 'created_at')) }}
            from ({{ judge_anchor._placed_outputs(outputs, 'created_at >= ' ~ plan.first_day) }}) as recent_outputs
        ) as outputs
        inner join ({{ slices }}) as slices on {{ judge_anchor._same_keys('outputs', 'slices', ['app', 'basis', 'label']) }}
        where
            outputs.created_at >= slices.first_day and {{ judge_anchor._label_draw('outputs.output_id') }} < slices.share
            and outputs.output_id not in (select erasures.output_id
                from (select * from {{ ref('judge_anchor', 'ledger_judge_anchor__erasures') }}) as erasures)
        union all
        select output_id, 0 as draws from ({{ judge_anchor._labels() }}) as labels where score is not null and output_id is not null
    ) as picks
    group by output_id
{%- endset %}
{%- set picked_ids = judge_anchor._held('picked_ids', picks) %}
{%- set is_picked = ' and output_id in (select picked.output_id from (' ~ picked_ids ~ ') as picked)' %}
with picked_outputs as (
    {{ judge_anchor._held('picked_outputs', judge_anchor._placed_outputs(outputs, 'created_at >= ' ~ plan.created_from ~ is_picked)) }}
),

picked_scores as (
    {{ judge_anchor._held('picked_scores', judge_anchor._placed_scores(scores, 'scored_at >= ' ~ plan.scored_from ~ is_picked)) }}
),

{{ judge_anchor._place_answers(
    'select * from picked_outputs', 'select * from picked_scores', ref('judge_anchor', 'ledger_judge_anchor__anchor_verdicts'), plan
) }},

read_answers as (
    select
        placed_answers.*,
        verdicts.human_verdict,
        picked_ids.is_drawn,
        {{ judge_anchor._read_score(rubric='placed_answers.rubric') }} as score
    from placed_answers
    left join ({{ judge_anchor._human_verdicts() }}) as verdicts
        on {{ judge_anchor._same_keys('placed_answers', 'verdicts', ['output_id', 'rubric']) }}
    inner join ({{ picked_ids }}) as picked_ids on placed_answers.output_id = picked_ids.output_id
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
