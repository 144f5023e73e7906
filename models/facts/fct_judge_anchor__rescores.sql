-- One row per anchor, rubric, judge version and run, from the user's scores or the runner's ledger.
{%- set items = ref('judge_anchor', 'ledger_judge_anchor__anchor_items') %}
{%- set paid = ref('judge_anchor', 'ledger_judge_anchor__judge_answers') %}
{%- set scores = ref('judge_anchor', 'ledger_judge_anchor__scores') %}
{%- set answer = 'output_id, rubric, judge_version, run_id, scored_at, served_model' %}
{%- set superseded = [] %}
{%- for entry in judge_anchor.setting('superseded_sets') %}
    {%- do superseded.append({'name': entry.name, 'superseded_at': entry.at}) %}
{%- endfor %}
with frozen_verdicts as (
    {{ judge_anchor._first_verdicts(ref('judge_anchor', 'ledger_judge_anchor__anchor_verdicts')) }}
),

apps as (
    select
        anchor_set,
        min(app) as app
    from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_seals') }}
    group by anchor_set
),

anchor_rows as (
    select * from {{ scores }}
    where {{ judge_anchor._on_rescored_days() }} and output_id in (select frozen_verdicts.output_id from frozen_verdicts)
),

live_versions as (
    select distinct app, rubric, judge_version from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'live'
),

later_scores as (
    select
        scores.*,
        coalesce(apps.app, '') as app,
        {{ judge_anchor._rescores_anchor('scores', 'frozen_verdicts') }} as is_rescore
    from ({{ judge_anchor._placed_scores('anchor_rows') }}) as scores
    inner join frozen_verdicts on {{ judge_anchor._same_keys('scores', 'frozen_verdicts', ['output_id', 'rubric']) }}
    left join apps on frozen_verdicts.anchor_set = apps.anchor_set
    where
        {{ judge_anchor._rescores_anchor('scores', 'frozen_verdicts') }}
        -- A frozen panel's members have answered already, for whichever of them goes live.
        or (
            coalesce(scores.role, 'live') = 'live' and scores.scored_at = frozen_verdicts.scored_at
            and scores.judge_version <> frozen_verdicts.judge_version
        )
),

{% set kept = ['app', 'output_id', 'rubric', 'scored_at', 'stated_run_id', 'served_model', 'score_number', 'score_label', 'epoch'] -%}
members as (
    select
        later_scores.*,
        panels.panel,
        {%- set version, rubric = ('later_scores.judge_version', 'later_scores.rubric') %}
        {{ judge_anchor._score_value(judge_anchor._read_score(version=version, rubric=rubric), version, rubric) }} as own_score_value
    from later_scores
    inner join ({{ judge_anchor._panels('select * from later_scores where is_rescore') }}) as panels
        on {{ judge_anchor._same_keys('later_scores', 'panels', ['output_id', 'rubric', 'scored_at']) }}
    inner join live_versions
        on {{ judge_anchor._same_keys('later_scores', 'live_versions', ['app', 'rubric']) }} and panels.panel = live_versions.judge_version
),

recorded as (
    select {{ judge_anchor._columns_of('later_scores', kept + ['judge_version', 'score_id']) }}
    from later_scores
    left join live_versions on {{ judge_anchor._same_keys('later_scores', 'live_versions', ['app', 'rubric', 'judge_version']) }}
    where later_scores.is_rescore or live_versions.app is not null
    union all
    -- Judges that re-score together speak for their panel too, where that is a live judge.
    select
        {%- for column in kept %}
        {{ judge_anchor._as_panels(column) }} as {{ column }},
        {%- endfor %}
        panel as judge_version,
        judge_version || coalesce(score_id, '') as score_id
    from members
),

format_1_answers as (
    select
        *,
        {{ judge_anchor._judge_version_at('stated_version', 'scored_at') }} as judge_version,
        row_number() over (partition by output_id, rubric, stated_version, run_id order by recorded_at desc) as recency
    from ({{ judge_anchor._format_1_rows('source_rescores') }}) as source_rescores
),

dated_runs as (
    {{ judge_anchor._dated_runs('recorded', 'format_1_answers') }}
),

-- What the runner was told of a text that has since been replaced under the same id.
outdated_runs as (
    select paid.output_id, paid.run_id
    from ({{ judge_anchor._literal_rows({'name': 'text', 'superseded_at': 'timestamp'}, superseded) }}) as sets
    inner join (select * from {{ items }}) as earlier on sets.name = earlier.anchor_set
    inner join (
        select * from {{ items }}
        where not {{ judge_anchor._is_superseded() }}
    ) as later on earlier.output_id = later.output_id
    inner join (select * from {{ paid }}) as paid on earlier.output_id = paid.output_id
    where
        {%- for text in judge_anchor._erasable_fields() %}
        {{ 'or ' if not loop.first }}earlier.{{ text }} is distinct from later.{{ text }}
        {%- endfor %}
    group by paid.output_id, paid.run_id, sets.superseded_at
    having min(coalesce(paid.read_at, paid.scored_at)) < sets.superseded_at
),

answers as (
    select
        {{ answer }}, score_number, score_label, score_id, epoch,
        0 as duplicate_count,
        false as is_candidate
    from (
        select recorded.*, coalesce(recorded.stated_run_id, dated_runs.run_id) as run_id
        from recorded
        left join dated_runs
            on
                {{ judge_anchor._same_keys('recorded', 'dated_runs', ['app', 'rubric', 'judge_version']) }}
                and {{ judge_anchor._date_text('recorded.scored_at') }} = dated_runs.run_date
    ) as named
    union all
    select {{ answer }}, score_number, score_label, null as score_id, null as epoch, duplicate_count, false as is_candidate
    from format_1_answers
    where
        recency = 1 and not exists (
            select 1 from anchor_rows
            where {{ judge_anchor._same_keys('anchor_rows', 'format_1_answers', ['output_id', 'rubric', 'scored_at']) }}
        )
    union all
    select {{ answer }}, {{ judge_anchor._score_from_text('score') }}, null as score_id, null as epoch, 0 as duplicate_count, is_candidate
    from ({{ judge_anchor._latest_readings(paid) }}) as readings
    where
        output_id in (select frozen_verdicts.output_id from frozen_verdicts)
        and not exists (
            select 1 from outdated_runs
            where {{ judge_anchor._same_keys('outdated_runs', 'readings', ['output_id', 'run_id']) }}
        )
),

read_answers as (
    select
        *,
        {{ judge_anchor._read_score(label='known_score_label') }} as score,
        run_id as stated_run_id,
        1 as sample_probability
    from ({{ judge_anchor._with_known_labels('select * from answers') }}) as known
    where not {{ judge_anchor._is_among('run_id', judge_anchor.setting('excluded_runs')) }}
),

{% set run = ['output_id', 'rubric', 'judge_version', 'run_id'] -%}
ranked_answers as (
    select
        *,
        sum(duplicate_count + case when is_duplicate and not is_candidate then 1 else 0 end) over (partition by {{ run | join(', ') }})
            as left_out_count,
        count(case when not is_candidate then 1 end) over (partition by {{ run | join(', ') }}) as real_count
    from ({{ judge_anchor._with_repeats('read_answers', run + ['is_candidate']) }}) as with_repeats
)

-- Like the frozen verdict that it is held against, a re-score is one of its repeats.
{{ judge_anchor._declared_select('*', {
    'duplicate_count': 'left_out_count', 'score_value': 'own_score_value', 'pass_value': judge_anchor._pass_value(),
}) }}
from ranked_answers
where is_picked and (not is_candidate or real_count = 0)
