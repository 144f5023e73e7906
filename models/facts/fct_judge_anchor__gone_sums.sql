-- One row per period, app, release and rubric, with the sums of the live scores that left the middle
-- of the source.
{%- set reads = ref('judge_anchor', 'ledger_judge_anchor__source_reads') %}
{%- set ledgers = {} %}
{%- for name in ['outputs', 'scores'] %}
    {%- do ledgers.update({
        name: ref('judge_anchor', 'ledger_judge_anchor__' ~ name), 'staged_' ~ name: ref('judge_anchor', 'stg_judge_anchor__' ~ name),
    }) %}
{%- endfor %}
{%- set verdicts = ref('judge_anchor', 'ledger_judge_anchor__anchor_verdicts') %}
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
{%- set lossy_days = judge_anchor._last_reads(reads) ~ ' and gone_count > 0 and day_start > (' ~ judge_anchor._first_held_day(reads)
    ~ ')' %}

{%- if judge_anchor.setting('keep_purged_rows') or judge_anchor._is_partial_run() or not judge_anchor._finds_any(lossy_days) %}
{{ judge_anchor._declared_select() }}
{{ judge_anchor._from_nothing() }}
{%- else %}
{%- set gone = judge_anchor._held('gone', judge_anchor._lost_scores(ledgers)) %}
{%- set is_gone = 'output_id in (select gone.output_id from (' ~ gone ~ ') as gone)' %}
{%- set outputs = judge_anchor._held('outputs', judge_anchor._placed_outputs(ledgers.outputs, is_gone)) %}
{%- set scores = judge_anchor._held('scores', judge_anchor._placed_scores(ledgers.scores, is_gone)) %}
{%- set values = judge_anchor._answer_values() %}
with gone as (
    {{ gone }}
),

{{ judge_anchor._place_answers(outputs, scores, verdicts, {'has_releases': true}) }},

gone_answers as (
    select
        {{ judge_anchor._start_of(judge_anchor.setting('period'), 'bucket_start') }} as period_start,
        app,
        release,
        rubric,
        1 / sample_probability as weight,
        {{ values.pass_value }} as pass_value,
        {{ values.score_value }} as score_value
    from (
        select placed_answers.*, {{ judge_anchor._read_score(rubric='placed_answers.rubric') }} as score
        from placed_answers
        inner join gone on {{ judge_anchor._same_keys('placed_answers', 'gone', ['output_id', 'rubric']) }}
        where placed_answers.role = 'live' and placed_answers.problem is null
    ) as read_answers
    where score is not null
)

{{ judge_anchor._declared_select('*', {
    'weight_sum': 'sum(weight)', 'pass_sum': 'sum(weight * pass_value)', 'score_sum': 'sum(weight * score_value)',
}) }}
from gone_answers
group by period_start, app, release, rubric
{%- endif %}
