-- One row per anchor set, rubric, metric, period and group of clusters: the split without that group.
{%- set period = ['anchor_set', 'rubric', 'period_start'] %}
{%- set sets = ref('judge_anchor', 'fct_judge_anchor__sets') %}
{%- set cluster_sums = ref('judge_anchor', 'int_judge_anchor__cluster_sums') %}
{%- set differences = ref('judge_anchor', 'int_judge_anchor__period_differences') %}
{%- set judges = ref('judge_anchor', 'int_judge_anchor__period_judges') %}
{%- if not judge_anchor._has_clusters() %}
{{ judge_anchor._nothing_left_out({'anchor_set': 'text', 'rubric': 'text', 'metric': 'text', 'period_start': 'timestamp'}) }}
{%- else %}
with traffic as (
    select
        sets.anchor_set,
        sums.*
    from {{ cluster_sums }} as sums
    inner join {{ sets }} as sets on sums.app = sets.app
    where sets.series is null
),

periods as (
    select distinct {{ period | join(', ') }} from traffic
),

baselines as (
    select
        anchor_set,
        rubric,
        segment,
        cluster_group,
        {{ judge_anchor._cluster_totals() }}
    from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
    where pass_value is not null
    group by anchor_set, rubric, segment, cluster_group
),

sides as (
    select {{ period | join(', ') }}, segment, cluster_group, '1' as side, weight, pass_total, score_total from traffic
    union all
    select {{ judge_anchor._columns_of('periods', period) }}, segment, cluster_group, '0' as side, weight, pass_total, score_total
    from periods
    inner join baselines on periods.anchor_set = baselines.anchor_set and periods.rubric = baselines.rubric
    union all
    select
        {{ judge_anchor._columns_of('periods', period) }}, segment, cluster_group, 'd' as side, weight,
        weight * pass_difference as pass_total, weight * score_difference as score_total
    from periods
    inner join {{ judges }} as judges on {{ judge_anchor._same_keys('periods', 'judges', period) }}
    inner join {{ differences }} as differences on {{ judge_anchor._same_keys('periods', 'differences', period) }}
    where judges.has_rescore and judges.missing_versions is null
)

select * from ({{ judge_anchor._left_out(judge_anchor._by_metric('select * from sides'), period + ['metric']) }}) as left_out
{%- endif %}
