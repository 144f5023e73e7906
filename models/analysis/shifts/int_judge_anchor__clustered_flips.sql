-- One row per comparison and segment, and one with a null segment for the whole comparison: the flip
-- statistics again, with every error and p-value taken by cluster where the pairs have clusters.
{{ judge_anchor._needs(judge_anchor._has_clusters()) }}
with independent as (
    select * from {{ judge_anchor._twin('int_judge_anchor__flip_statistics') }}
),

pairs as (
    select comparison_id, segment, cluster_group, weight * row_count as weight, new_value - original_value as difference
    from {{ ref('judge_anchor', 'int_judge_anchor__pair_counts') }}
),

-- Each pair counts once in its segment, and once in the whole, whose part has no name.
parts as (
    select comparison_id, segment as part, cluster_group, weight, difference from pairs
    union all
    select comparison_id, '' as part, cluster_group, weight, difference from pairs
),

clustered as (
    {{ judge_anchor._clustered_shifts('select * from parts', ['comparison_id', 'part']) }}
),

both_ways as (
    select independent.*, clustered.cluster_se, clustered.cluster_df, clustered.cluster_p_value
    from independent
    left join clustered
        on independent.comparison_id = clustered.comparison_id and coalesce(independent.segment, '') = clustered.part
),

with_t as (
    {{ judge_anchor._with_t('select * from both_ways', judge_anchor._interval_tail(), 'cluster_df') }}
),

with_holm as (
    {{ judge_anchor._with_holm('select * from with_t', 'comparison_id, segment is null', 'segment', 'cluster_p_value') }}
)

select
    comparison_id,
    segment,
    pair_count,
    fail_to_pass_count,
    pass_to_fail_count,
    unchanged_count,
    unscored_count,
    original_rate,
    rescored_rate,
    shift,
    case when cluster_df is null then shift_se else cluster_se end as shift_se,
    {{ judge_anchor._bound_with_clusters('shift', '-t', 'shift_lower') }} as shift_lower,
    {{ judge_anchor._bound_with_clusters('shift', 't', 'shift_upper') }} as shift_upper,
    case when cluster_df is null then p_value else cluster_p_value end as p_value,
    case when cluster_df is null then p_value_holm else holm_p_value end as p_value_holm,
    churn_rate,
    case
        when cluster_df is null then detectable_shift
        else {{ judge_anchor._detectable_shift("'clustered'", 'cluster_se', 1, 't') }}
    end as detectable_shift
from with_holm
