-- One row per readable answer of the live judge to an anchor, with its difference from the anchor's
-- own baseline. Human labels would cancel out of that difference, so none are needed.
{%- set pairs = ref('judge_anchor', 'fct_judge_anchor__pairs') %}
{{ judge_anchor._needs(
    judge_anchor._is_built('int_judge_anchor__monitor_epochs') and judge_anchor._finds_any('select 1 as one from ' ~ pairs)
) }}
with epochs as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_epochs') }}
    where monitor = 'anchor'
),

anchors as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    where score_value is not null
),

pairs as (
    select * from {{ pairs }}
    where is_paired and not is_candidate and scored_at <= {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }}
),

-- A unit is a cluster, or an anchor that has none.
levels as (
    {%- if judge_anchor._is_built('int_judge_anchor__anchor_levels') %}
    select * from {{ ref('judge_anchor', 'int_judge_anchor__anchor_levels') }}
    {%- else %}
    select
        {{ judge_anchor._columns_of('anchors', ['anchor_set', 'rubric', 'segment', 'output_id']) }},
        epochs.rebased_at,
        coalesce(anchors.cluster_id, anchors.output_id) as unit_id,
        1 as pass_count,
        anchors.score_value as anchor_level,
        anchors.scored_at as settled_at
    from anchors
    inner join epochs on {{ judge_anchor._same_keys('anchors', 'epochs', ['anchor_set', 'rubric']) }} and epochs.is_first
    {%- endif %}
),

{% set baseline = 'partition by anchor_set, rubric, rebased_at' -%}
counted_levels as (
    select
        *,
        count(*) over ({{ baseline }}) as anchor_count,
        max(unit_number) over ({{ baseline }}) as unit_count,
        max(segment_unit_number) over ({{ baseline }}, segment) as segment_unit_count
    from (
        select
            *,
            dense_rank() over ({{ baseline }} order by unit_id) as unit_number,
            dense_rank() over ({{ baseline }}, segment order by unit_id) as segment_unit_number
        from levels
    ) as numbered
),

live_judges as (
    {{ judge_anchor._live_judges(ref('judge_anchor', 'fct_judge_anchor__daily_sums')) }}
),

-- An answer given ahead of a rollout counts from the bucket in which its version went live.
answers as (
    select
        pairs.*,
        greatest(
            {{ judge_anchor._start_of(judge_anchor.setting('monitor_bucket'), 'pairs.scored_at') }}, live_judges.live_from
        ) as bucket_start,
        live_judges.live_before = {{ judge_anchor._end_of_time() }} as is_current_judge
    from pairs
    inner join live_judges
        on
            {{ judge_anchor._same_keys('pairs', 'live_judges', ['app', 'rubric', 'judge_version']) }}
            and pairs.scored_at >= live_judges.answers_from and pairs.scored_at < live_judges.live_before
),

differences as (
    select
        {{ judge_anchor._columns_of('answers', [
            'anchor_set', 'rubric', 'segment', 'output_id', 'judge_version', 'run_id', 'scored_at', 'bucket_start', 'is_current_judge'
        ]) }},
        {{ judge_anchor._columns_of('epochs', ['epoch_start', 'rebased_at', 'calibration_z']) }},
        {{ judge_anchor._columns_of('levels', ['unit_id', 'pass_count', 'anchor_count', 'unit_count', 'segment_unit_count']) }},
        -- The bucket in which the baseline's window ends is never counted, but its answers still check the judge.
        answers.bucket_start < epochs.epoch_start as is_early,
        -- An answer that went into the baseline says nothing against it.
        case when answers.scored_at > levels.settled_at then answers.new_score_value - levels.anchor_level end as difference
    from answers
    inner join epochs
        on
            {{ judge_anchor._same_keys('answers', 'epochs', ['anchor_set', 'rubric']) }}
            and answers.bucket_start < epochs.epoch_end
            and (answers.bucket_start >= epochs.epoch_start or (epochs.is_first and answers.scored_at >= epochs.epoch_start))
    inner join counted_levels as levels
        on
            {{ judge_anchor._same_keys('answers', 'levels', ['anchor_set', 'rubric', 'output_id']) }}
            and epochs.rebased_at = levels.rebased_at
),

-- Each anchor's first answer estimates the noise in its baseline, which after n passes carries
-- 1 / (n + 1) of the variance of a difference from it.
with_first_answers as (
    select
        *,
        case
            when not is_early and row_number() over (
                {{ baseline }}, output_id
                order by is_early, difference is null, bucket_start, scored_at, {{ judge_anchor._byte_order('run_id') }}
            ) = 1 then difference * difference / (pass_count + 1)
        end as first_square
    from differences
)

select
    *,
    avg(first_square) over ({{ baseline }} order by bucket_start) as baseline_variance
from with_first_answers
