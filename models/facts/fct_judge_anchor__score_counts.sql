-- Counts by bucket, place, rubric, role and kind of answer: the history with its
-- roles and duplicates settled. It is a cache, and a run counts only the days that new rows change.
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
{{ config(pre_hook="{{ judge_anchor._planner_settings(['enable_sort']) }}") }}
{%- set ledgers = {
    'reads': ref('judge_anchor', 'ledger_judge_anchor__source_reads'),
    'verdicts': ref('judge_anchor', 'ledger_judge_anchor__anchor_verdicts'),
} %}
{%- for name in ['outputs', 'scores', 'erasures'] %}
    {%- do ledgers.update({name: ref('judge_anchor', 'ledger_judge_anchor__' ~ name)}) %}
{%- endfor %}
{%- set plan = judge_anchor._counting_plan(ledgers) %}
{%- set days = none if plan.is_whole else plan.days %}
{{ judge_anchor._replaces_days(days) }}

{%- if judge_anchor._is_building() and not plan.days %}
{{ judge_anchor._declared_select() }}
{{ judge_anchor._from_nothing() }}
{%- else %}
{%- set rows = judge_anchor._stale_rows(ledgers, plan) if not plan.is_whole else {
    'outputs': judge_anchor._placed_outputs(ledgers.outputs), 'scores': judge_anchor._placed_scores(ledgers.scores),
} %}
{%- set place = {'day_start': judge_anchor._start_of('day', 'bucket_start'), 'counted_at': judge_anchor._wall_clock()} %}
{%- set counted = ['bucket_start', 'app', 'segment', 'rubric', 'role', 'problem', 'row_count', 'example_id'] %}
{%- set answer = [
    'judge_version', 'served_model', 'score_number', 'score_label', 'sample_probability', 'first_scored_at',
    'last_scored_at', 'paired_judge_version', 'paired_sample_probability',
] %}
with {{ judge_anchor._place_answers(rows.outputs, rows.scores, ledgers.verdicts, plan) }},

answer_counts as (
    {{ judge_anchor._answer_counts(plan.is_ungrouped) }}
),

output_counts as (
    select
        {{ judge_anchor._start_of(judge_anchor.setting('monitor_bucket'), 'created_at') }} as bucket_start,
        app,
        segment,
        release,
        case when is_duplicate then 'duplicate_output' end as problem,
        count(*) as row_count,
        min(created_at) as first_created_at,
        min(case when is_duplicate then {{ judge_anchor._byte_order('output_id') }} end) as example_id
    from ({{ judge_anchor._resolved_outputs(rows.outputs) }}) as outputs
    where replay_of is null
    group by 1, app, segment, release, is_duplicate
),

recorded_counts as (
    {{ judge_anchor._declared_select(
        counted + answer + judge_anchor._case_columns() + ['release', 'repeat_count', 'paired_score_value', 'paired_pass_value'],
        dict(place, **judge_anchor._answer_values())
    ) }}
    from (select *, {{ judge_anchor._read_score() }} as score from answer_counts) as read_counts
    union all
    {{ judge_anchor._declared_select(counted + ['release', 'first_created_at'], dict(place, role="'output'", rubric='null')) }}
    from output_counts
    {%- for input in ['outputs', 'scores'] %}
    union all
    {{ judge_anchor._declared_select(counted, dict(place, role="'unplaced'", app="''", segment='null')) }}
    from ({{ judge_anchor._unplaced_rows(input, ledgers[input], days) }}) as unplaced
    {%- endfor %}
)

select * from recorded_counts
where
    {{ judge_anchor._on_days('day_start', days) }}
    {%- if judge_anchor._format_1_relation('traffic') %}
    and not exists (
        select 1 from ({{ judge_anchor._format_1_counts() }}) as format_1_counts
        where {{ judge_anchor._same_keys('format_1_counts', 'recorded_counts', ['day_start', 'app']) }}
    )
union all
{{ judge_anchor._format_1_score_counts(days, counted + answer, place) }}
    {%- endif %}
union all
{{ judge_anchor._declared_select(['day_start'], {
    'role': "'day'", 'row_count': 0, 'counted_at': place.counted_at, 'history_state': judge_anchor._literal(plan.state),
}) }}
from ({{ judge_anchor._day_rows(plan.days) }}) as counted_days
{%- endif %}
