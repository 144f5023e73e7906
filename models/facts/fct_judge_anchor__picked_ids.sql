-- One row per output that people labelled or may be asked to label.
{%- set outputs = ref('judge_anchor', 'ledger_judge_anchor__outputs') %}
{%- set sums = ref('judge_anchor', 'fct_judge_anchor__daily_sums') %}
{%- set slices = judge_anchor._queued_slices(sums, ref('judge_anchor', 'ledger_judge_anchor__source_reads')) %}
{%- set plan = judge_anchor._picking_plan(sums, slices) %}
{%- set period = judge_anchor.setting('period') %}
with drawn_ids as (
    select distinct outputs.output_id
    from (
        select
            output_id,
            app,
            created_at,
            {{ judge_anchor._queue_slice(judge_anchor._start_of(period, 'created_at')) }}
        from ({{ judge_anchor._placed_outputs(outputs, 'created_at >= ' ~ plan.first_day) }}) as recent_outputs
    ) as outputs
    inner join ({{ slices }}) as slices on {{ judge_anchor._same_keys('outputs', 'slices', ['app', 'basis', 'label']) }}
    where outputs.created_at >= slices.first_day and {{ judge_anchor._label_draw('outputs.output_id') }} < slices.share
    {{ dbt.except() }}
    select output_id from {{ ref('judge_anchor', 'ledger_judge_anchor__erasures') }}
),

picks as (
    select output_id, 1 as draws from drawn_ids
    union all
    select output_id, 0 as draws from ({{ judge_anchor._human_verdicts() }}) as verdicts
)

select output_id, max(draws) = 1 as is_drawn
from picks
group by output_id
