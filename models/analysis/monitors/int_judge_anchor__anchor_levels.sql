-- One row per anchor, rubric and baseline: the score that the anchor's later answers are held against.
-- The first baseline is the mean of its first passes, and each acknowledged change of judge takes another.
-- With one pass and no such change the frozen verdicts serve, and this table is not built.
{%- set has_new_judge = judge_anchor._acknowledgements() | selectattr('reason', 'eq', 'judge_changed') | list %}
{{ judge_anchor._needs(
    judge_anchor._is_built('int_judge_anchor__monitor_epochs') and (has_new_judge or judge_anchor.setting('baseline_passes') > 1)
) }}
with baselines as (
    select distinct
        anchor_set,
        app,
        rubric,
        rebased_from,
        rebased_at
    from {{ ref('judge_anchor', 'int_judge_anchor__monitor_epochs') }}
    where monitor = 'anchor'
),

anchors as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__anchors') }}
    where score_value is not null
),

pairs as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}
    where is_paired and not is_candidate and scored_at <= {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }}
),

live_judges as (
    {{ judge_anchor._live_judges(ref('judge_anchor', 'fct_judge_anchor__daily_sums')) }}
),

repeats as (
    select
        *,
        row_number() over (
            partition by anchor_set, rubric, output_id
            order by scored_at, {{ judge_anchor._byte_order('run_id') }}
        ) + 1 as pass_number
    from pairs
    where judge_version = original_version and {{ judge_anchor.setting('baseline_passes') }} > 1
),

first_passes as (
    select anchor_set, rubric, segment, output_id, cluster_id, score_value, scored_at from anchors
    union all
    select anchor_set, rubric, segment, output_id, cluster_id, new_score_value, scored_at from repeats
    where pass_number <= {{ judge_anchor.setting('baseline_passes') }}
),

passes as (
    select
        first_passes.*,
        baselines.rebased_at
    from first_passes
    inner join baselines on {{ judge_anchor._same_keys('first_passes', 'baselines', ['anchor_set', 'rubric']) }}
    where baselines.rebased_from is null
    union all
    select
        {{ judge_anchor._columns_of('pairs', [
            'anchor_set', 'rubric', 'segment', 'output_id', 'cluster_id', 'new_score_value', 'scored_at',
        ]) }},
        baselines.rebased_at
    from baselines
    inner join live_judges
        on
            {{ judge_anchor._same_keys('baselines', 'live_judges', ['app', 'rubric']) }}
            and baselines.rebased_at >= live_judges.live_from and baselines.rebased_at < live_judges.live_before
    inner join pairs
        on
            {{ judge_anchor._same_keys('baselines', 'pairs', ['anchor_set', 'rubric']) }}
            and live_judges.judge_version = pairs.judge_version
            and baselines.rebased_from <= pairs.scored_at and baselines.rebased_at > pairs.scored_at
)

select
    anchor_set,
    rubric,
    rebased_at,
    segment,
    output_id,
    coalesce(cluster_id, output_id) as unit_id,
    count(*) as pass_count,
    avg(score_value) as anchor_level,
    max(scored_at) as settled_at
from passes
group by anchor_set, rubric, rebased_at, segment, output_id, cluster_id
