-- One row per replayed answer, rubric, judge version and run, from the user's tables or from
-- judge-anchor replay. Replays of an erased anchor are left out.
{{ config(tags='judge_anchor_text') }}
{%- set outputs = ref('judge_anchor', 'ledger_judge_anchor__outputs') %}
{%- set scores = ref('judge_anchor', 'ledger_judge_anchor__scores') %}
{%- set answer = 'output_id, replay_of, release, created_at, rubric, judge_version, run_id, scored_at, served_model' %}
{%- set stored = ref('judge_anchor', 'ledger_judge_anchor__replay_answers') %}
{{ judge_anchor._needs(
    judge_anchor._finds_any('select output_id from ' ~ stored)
        or judge_anchor._finds_any('select output_id from ' ~ outputs ~ ' where replay_of is not null')
) }}
with replay_answers as (
    select * from {{ stored }}
),

erasures as (
    select * from {{ ref('judge_anchor', 'ledger_judge_anchor__erasures') }}
),

recorded_outputs as (
    select
        *,
        row_number() over (
            partition by output_id order by created_at, {{ judge_anchor._byte_order('replay_of') }}
        ) as twin_number
    from ({{ judge_anchor._placed_outputs(outputs, 'replay_of is not null') }}) as replays
),

recorded as (
    select
        scores.*,
        {{ judge_anchor._columns_of('recorded_outputs', ['replay_of', 'app', 'release', 'created_at']) }}
    from ({{ judge_anchor._placed_scores(scores, judge_anchor._is_of_replay(outputs)) }}) as scores
    inner join recorded_outputs on scores.output_id = recorded_outputs.output_id
    where recorded_outputs.twin_number = 1 and coalesce(scores.role, 'live') in ('live', 'rescore')
),

dated_runs as (
    {{ judge_anchor._dated_runs('recorded') }}
),

answers as (
    select {{ answer }}, score_number, score_label, score_id, epoch
    from (
        select recorded.*, coalesce(recorded.stated_run_id, dated_runs.run_id) as run_id
        from recorded
        left join dated_runs
            on
                {{ judge_anchor._same_keys('recorded', 'dated_runs', ['app', 'rubric', 'judge_version']) }}
                and {{ judge_anchor._date_text('recorded.scored_at') }} = dated_runs.run_date
    ) as named
    union all
    select
        {{ answer }}, {{ judge_anchor._score_from_text('score') }},
        {{ judge_anchor._literal(none) }} as score_id, {{ judge_anchor._literal(none) }} as epoch
    from (
        select readings.*, {{ judge_anchor._columns_of('replay_answers', ['replay_of', 'release', 'created_at']) }}
        from ({{ judge_anchor._latest_readings(ref('judge_anchor', 'ledger_judge_anchor__judge_answers')) }}) as readings
        inner join replay_answers on readings.output_id = replay_answers.output_id
        where replay_answers.run_id is not null
    ) as paid_for
),

read_answers as (
    select
        *,
        {{ judge_anchor._read_score(label='known_score_label') }} as score,
        run_id as stated_run_id,
        1 as sample_probability
    from ({{ judge_anchor._with_known_labels('select * from answers') }}) as known
    where
        not {{ judge_anchor._is_among('run_id', judge_anchor.setting('excluded_runs')) }}
        and replay_of not in (select erasures.output_id from erasures)
        and output_id not in (select erasures.output_id from erasures)
),

texts as (
    select
        output_id as replay_id,
        {{ judge_anchor._text_hash('output_text') }} as output_hash,
        output_text,
        row_number() over (partition by output_id order by created_at desc) as recency
    from replay_answers
)

{{ judge_anchor._declared_select('*', {'output_id': 'replay_of', 'replay_id': 'scored.output_id'}) }}
from ({{ judge_anchor._with_repeats('read_answers', ['output_id', 'rubric', 'judge_version', 'run_id']) }}) as scored
left join texts on scored.output_id = texts.replay_id and texts.recency = 1
where scored.is_picked
