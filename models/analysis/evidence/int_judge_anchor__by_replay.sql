-- One row per replayed comparison, metric and part. The product's shift is the difference between the old and
-- the new answers to the anchors' inputs, under one judge. What the judge and the product leave is the mix.
{%- set key = ['comparison_id', 'metric', 'part'] %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__replay_pairs')) }}
with estimates as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__estimates') }}
),

replay_pairs as (
    {{ judge_anchor._rows_of('int_judge_anchor__replay_pairs') }}
),

counts as (
    select
        comparison_id,
        part,
        min(anchor_set) as replayed_set,
        max(replayed_at) as replayed_at,
        count(replay_id) as shared_case_count,
        count(*) - count(replay_id) as missing_case_count,
        count(case when is_judge_unnamed then 1 end) > 0 as is_judge_unnamed,
        sum(case when replay_id is null then weight * pass_value else 0 end) as missing_pass_sum,
        sum(case when replay_id is null then weight * score_value else 0 end) as missing_score_sum,
        sum(case when replay_id is not null then weight end) as shared_weight
    from ({{ judge_anchor._by_part('replay_pairs') }}) as parts
    group by comparison_id, part
),

changes_since as (
    {{ judge_anchor._change_after('select comparison_id, max(replayed_at) as ended_at from replay_pairs group by comparison_id') }}
)

select
    {{ judge_anchor._columns_of('traffic', key) }},
    {{ judge_anchor._literal('replay') }} as evidence,
    -- A replay cannot clear a release whose scores fell after it was made.
    traffic.paired_shift is not null and not (
        {{ judge_anchor._would_be_a_loss('changes_since.highest_shift', 'replays.paired_shift') }}
        and replays.paired_shift + replays.t * sqrt(replays.paired_shift_variance)
        >= -{{ judge_anchor._double_text(judge_anchor.setting('tolerance')) }}
    ) as is_usable,
    case when counts.shared_case_count > 0 then replays.paired_shift end as product_shift,
    replays.paired_shift_variance as product_variance,
    replays.df as product_df,
    replays.t as product_t,
    traffic.unpaired_shift - replays.paired_shift as mix_shift,
    traffic.unpaired_shift - replays.paired_shift - traffic.share_shift as within_segment_shift,
    replayed_traffic.unpaired_shift_variance as mix_variance,
    replayed_traffic.unexplained_shift_variance as within_segment_variance,
    replayed_traffic.t as mix_t,
    {{ judge_anchor._columns_of('counts',
        ['shared_case_count', 'missing_case_count', 'replayed_set', 'replayed_at', 'is_judge_unnamed']) }},
    -- How far the replayed inputs' mean would fall, had the missing ones failed.
    {{ judge_anchor._metric_value('traffic.metric', 'missing_pass_sum', 'missing_score_sum') }} / shared_weight as missing_shift
from estimates as traffic
inner join counts on {{ judge_anchor._same_keys('traffic', 'counts', ['comparison_id', 'part']) }}
{%- for name in ['replays', 'replayed_traffic'] %}
left join estimates as {{ name }} on {{ judge_anchor._same_keys('traffic', name, key) }} and {{ name }}.sample_name = '{{ name }}'
{%- endfor %}
left join changes_since on {{ judge_anchor._same_keys('traffic', 'changes_since', key) }}
where traffic.sample_name = 'traffic'
