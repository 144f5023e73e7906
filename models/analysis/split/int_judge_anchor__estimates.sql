-- One row per comparison, sample, metric and part: the estimates of int_judge_anchor__segment_split with their
-- variances. The part is empty for the whole, or else a segment by itself. With clusters the variances are the
-- jackknife's. Rows that have no group, as in a set frozen without clusters, add their variance as independent outputs.
{%- set keys = ['comparison_id', 'sample_name', 'metric'] %}
{%- set key = keys | join(', ') %}
{%- set estimates = judge_anchor._split_estimates() %}
with terms as (
    select * from {{ judge_anchor._twin('int_judge_anchor__segment_split') }}
),

sums as (
    select
        {{ key }},
        {{ judge_anchor._literal('') }} as part,
        count(*) as segment_count,
        {{ judge_anchor._cast_as('sum(earlier_count)', 'bigint') }} as earlier_count,
        {{ judge_anchor._cast_as('sum(pair_count)', 'bigint') }} as pair_count,
        sum(earlier_rate) as earlier_rate,
        sum(unsupported_share) as unsupported_share,
        sum(case when earlier_count = 0 then share else 0 end) as new_share,
        {%- for estimate in estimates %}
        sum({{ estimate }}) as {{ estimate }},
        sum({{ estimate }}_variance) as {{ estimate }}_independent,
        {%- endfor %}
        -- The outputs behind the shift that fills the gaps, less one.
        floor({{ judge_anchor.safe_ratio(1, 'sum(fill_square)') }} + 1e-9) - 1 as own_df
    from terms
    where not is_alone
    group by {{ key }}
    union all
    -- A segment's terms are weighted by its share, which is taken out again. Nothing fills in for it.
    select
        {{ key }}, segment as part, count(*) over (partition by {{ key }}) as segment_count, earlier_count, pair_count, earlier_mean,
        unsupported_share, 0 as new_share,
        {%- for estimate in estimates %}
        {%- if estimate == 'later_rate' %}
        later_mean as later_rate, v1 as later_rate_independent,
        {%- elif estimate == 'total_shift' %}
        later_mean - earlier_mean as total_shift, v0 + v1 as total_shift_independent,
        {%- elif estimate == 'paired_shift' %}
        paired_shift / nullif(earlier_share, 0) as own_paired_shift,
        paired_shift_variance / nullif(earlier_share * earlier_share, 0) as paired_shift_independent,
        {%- elif estimate == 'unexplained_shift' %}
        case when e > 0 then unexplained_shift / earlier_share end as own_unexplained_shift,
        unexplained_shift_variance / nullif(e * e, 0) as unexplained_shift_independent,
        {%- else %}
        null as {{ estimate }}, null as {{ estimate }}_independent,
        {%- endif %}
        {%- endfor %}
        floor(case when sample_name = 'replays' then coalesce(pair_size, 0) else smaller_size end + 1e-9) - 1 as own_df
    from terms
    where is_alone
),

clustered as (
    select
        {{ key }},
        part,
        {%- for estimate in estimates %}
        case when count({{ estimate }}) = count(*) then sum({{ estimate }} * {{ estimate }}) end as {{ estimate }}_jackknife,
        {{ judge_anchor._varying_count(estimate) }} as {{ estimate }}_varying_count,
        {%- endfor %}
        nullif(least(
            {%- for side in ['w0', 'w1', 'wd'] %}
            coalesce(nullif(count(case when {{ side }} > 0 then 1 end), 0), count(*) + 1){{ ',' if not loop.last }}
            {%- endfor %}
        ), count(*) + 1) - 1 as cluster_df,
        coalesce({{ judge_anchor._cluster_padding('sum(wd)', 'sum(wd * wd)') }}, 0) as pair_padding,
        coalesce({{ judge_anchor._cluster_padding('sum(w1)', 'sum(w1 * w1)') }}, 0) as later_padding,
        count(case when has_ungrouped then 1 end) > 0 as has_ungrouped
    from ({{ judge_anchor._rows_of('int_judge_anchor__left_out') }}) as left_out
    group by {{ key }}, part
),

variances as (
    select
        sums.*,
        {%- for estimate in estimates %}
        {%- set independent, jackknife = (estimate ~ '_independent', estimate ~ '_jackknife') %}
        {%- set padding = 'pair_padding' if estimate in ['paired_shift', 'unexplained_shift', 'adjusted_rate', 'unpaired_shift'] else '0' %}
        case
            {%- if estimate in judge_anchor._filled_estimates() %}
            when own_df < 1 then null
            {%- endif %}
            when cluster_df is null or {{ independent }} is null then {{ independent }}
            when cluster_df > 0 and {{ jackknife }} is not null then
                -- The jackknife does not see the error of a shift that a segment without pairs takes from the others.
                case when has_ungrouped or (sums.part <> '' and pair_count = 0 and paired_shift_independent > 0) then {{ independent }}
                    else 0 end
                {%- set floored %}
                greatest(
                    {{ jackknife }} + {{ judge_anchor._capped_padding(padding, jackknife) }},
                    {{ judge_anchor._variance_floor('greatest(later_padding, ' ~ padding ~ ')', estimate ~ '_varying_count') }}
                )
                {%- endset %}
                {%- if estimate == 'share_shift' %}
                + {{ jackknife }}
                {%- elif estimate == 'paired_shift' %}
                -- Replays measure the product, and are padded as it is in the other samples.
                + case when sums.sample_name = 'replays' then {{ floored }} else {{ jackknife }} + {{ padding }} end
                {%- else %}
                + {{ floored }}
                {%- endif %}
        end as {{ estimate }}_variance,
        {%- endfor %}
        cluster_df is not null as is_clustered,
        has_ungrouped,
        coalesce(least(cluster_df, own_df), cluster_df, own_df) as df
    from sums
    left join clustered
        on {{ judge_anchor._same_keys('sums', 'clustered', keys) }} and case
            when sums.segment_count = 1 then '' else sums.part end = clustered.part
)

-- z is the normal quantile of the intervals, and t that of Student's t where `df` is not null.
select
    {{ key }}, part, segment_count, earlier_count, pair_count, earlier_rate, unsupported_share, new_share,
    is_clustered, has_ungrouped, df, t, t_z as z
    {%- for estimate in estimates %},
    {{ estimate }}, case when {{ estimate }} is not null then {{ estimate }}_variance end as {{ estimate }}_variance
    {%- endfor %}
from ({{ judge_anchor._with_t('select * from variances', judge_anchor._interval_tail()) }}) as with_t
