-- One row per comparison with a test set on its earlier side, metric and part. The product's shift is that of the
-- cases that both sides have, less the judge's on them. It is usable where half of the cases are shared.
{%- set key = ['comparison_id', 'metric', 'part'] %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__case_pairs')) }}
with estimates as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__estimates') }}
),

cases as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as case_pairs
    where is_case and is_test_set
),

left_out as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__left_out') }}) as terms
    where part = '' and sample_name in ('traffic', 'shared_cases')
),

counts as (
    select
        comparison_id,
        part,
        is_paired,
        count(case when is_shared then 1 end) as shared_case_count,
        count(case when not is_shared then 1 end) as missing_case_count,
        case when part = '' then later_case_count - count(case when is_shared then 1 end) end as new_case_count,
        2 * count(case when is_shared then 1 end) < count(case when is_on_both_sides then 1 end) as has_changed_inputs,
        {%- for name in ['pass', 'score'] %}
        sum(case when not is_shared then weight * previous_{{ name }}_value else 0 end) as missing_{{ name }}_sum,
        sum(case when is_shared and is_same_answer then weight * ({{ name }}_value - previous_{{ name }}_value) else 0 end)
            as same_{{ name }}_sum,
        {%- endfor %}
        sum(case when is_shared then weight end) as shared_weight
    from ({{ judge_anchor._by_part('cases') }}) as parts
    group by comparison_id, part, is_paired, later_case_count
),

-- The mix is the traffic's shift less that of the shared cases, and a group of clusters leaves both together.
mix_errors as (
    select comparison_id, metric, part, sum(mix * mix) as mix_variance, sum(power(mix - shares, 2)) as within_segment_variance
    from (
        select
            comparison_id, metric, part,
            sum(case when sample_name = 'traffic' then unpaired_shift else -unpaired_shift end) as mix,
            sum(case when sample_name = 'traffic' then share_shift else 0 end) as shares
        from left_out
        group by comparison_id, metric, part, cluster_group
    ) as terms
    group by comparison_id, metric, part
)

{% set mix_shift = 'traffic.total_shift - shared.total_shift - coalesce(traffic.paired_shift - shared.paired_shift, 0)' -%}
select
    {{ judge_anchor._columns_of('traffic', key) }},
    {{ judge_anchor._literal('same_cases') }} as evidence,
    counts.is_paired as is_usable,
    shared.unexplained_shift as product_shift,
    shared.unexplained_shift_variance as product_variance,
    shared.df as product_df,
    shared.t as product_t,
    {{ mix_shift }} as mix_shift,
    {{ mix_shift }} - traffic.share_shift as within_segment_shift,
    {%- for name in ['mix_variance', 'within_segment_variance'] %}
    case
        when shared.total_shift_variance is not null
            then mix_errors.{{ name }} + case when traffic.has_ungrouped then traffic.total_shift_variance else 0 end
    end as {{ name }},
    {%- endfor %}
    traffic.t as mix_t,
    {{ judge_anchor._columns_of('counts', ['shared_case_count', 'missing_case_count', 'new_case_count', 'has_changed_inputs']) }},
    -- Both as shifts in the shared cases' mean: had the missing cases failed, and from answers that did not change.
    {{ judge_anchor._metric_value('traffic.metric', 'missing_pass_sum', 'missing_score_sum') }} / shared_weight as missing_shift,
    {{ judge_anchor._metric_value('traffic.metric', 'same_pass_sum', 'same_score_sum') }} / shared_weight as same_answer_shift
from estimates as traffic
inner join counts on {{ judge_anchor._same_keys('traffic', 'counts', ['comparison_id', 'part']) }}
left join estimates as shared on {{ judge_anchor._same_keys('traffic', 'shared', key) }} and shared.sample_name = 'shared_cases'
left join mix_errors on {{ judge_anchor._same_keys('traffic', 'mix_errors', key) }}
where traffic.sample_name = 'traffic'
