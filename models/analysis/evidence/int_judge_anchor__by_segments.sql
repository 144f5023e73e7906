-- One row per comparison, metric and part. Only the segments' shares are held still, so the product's shift is
-- what the judge and the mix leave unexplained. Every comparison with an earlier side has this evidence.
with traffic as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__estimates') }}
    where sample_name = 'traffic'
),

rules as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__judge_rules') }}
)

select
    traffic.comparison_id,
    traffic.metric,
    traffic.part,
    {{ judge_anchor._literal('segments') }} as evidence,
    true as is_usable,
    traffic.unexplained_shift as product_shift,
    traffic.unexplained_shift_variance + coalesce(rules.timing_variance, 0) as product_variance,
    traffic.df as product_df,
    traffic.t as product_t,
    traffic.share_shift as mix_shift,
    traffic.share_shift_variance as mix_variance,
    {{ judge_anchor._literal(none, 'double') }} as within_segment_shift,
    {{ judge_anchor._literal(none, 'double') }} as within_segment_variance,
    traffic.t as mix_t
from traffic
left join rules on traffic.comparison_id = rules.comparison_id
