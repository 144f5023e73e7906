-- One row per comparison with shared days, metric and part. A cell is a day, segment and judge version in which both
-- releases have scores. With their weights a and b it counts by a * b / (a + b), so the judge and the calendar cancel.
{%- set keys = ['comparison_id', 'metric', 'part'] %}
{%- set key = keys | join(', ') %}
{%- set in_cell = 'over (partition by ' ~ key ~ ', day_start, segment, judge_version)' %}
{%- set in_part = 'over (partition by ' ~ key ~ ')' %}
{%- set sides = {'earlier': 'a', 'later': 'b'} %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__shared_days')) }}
with shared_days as (
    {{ judge_anchor._rows_of('int_judge_anchor__shared_days') }}
),

comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
),

before_and_after as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__estimates') }}
    where sample_name = 'traffic' and part = ''
),

measured as (
    select
        parts.comparison_id, metrics.metric, part, day_start, segment, judge_version, cluster_group
        {%- for side, letter in sides.items() %},
        {{ side }}_row_count as count_{{ letter }},
        {{ side }}_weight_sum as weight_{{ letter }},
        {{ side }}_weight_square_sum as weight_square_{{ letter }},
        {{ judge_anchor._metric_value('metrics.metric', side ~ '_pass_sum', side ~ '_score_sum') }} / unit_size as total_{{ letter }},
        {{ judge_anchor._metric_value('metrics.metric', side ~ '_pass_square_sum', side ~ '_score_square_sum') }} / unit_size / unit_size
            as square_{{ letter }}
        {%- endfor %}
    from ({{ judge_anchor._by_part('shared_days') }}) as parts
    inner join comparisons on parts.comparison_id = comparisons.comparison_id
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics on comparisons.rubric = metrics.rubric
    where judge_version is not null
),

-- Each row has its cell's weights a and b, and totals ya and yb.
cells as (
    select *, a * b / (a + b) as w
    from (
        select *, sum(weight_a) {{ in_cell }} as a, sum(weight_b) {{ in_cell }} as b, sum(total_a) {{ in_cell }} as ya,
            sum(total_b) {{ in_cell }} as yb
        from measured
    ) as with_cells
    where a > 0 and b > 0
),

-- A cell is often too small to give a variance, so a segment's days share one.
segments as (
    select
        {{ key }},
        sum(w * weight_a / a) as w
        {%- for letter in sides.values() %},
        sum(count_{{ letter }}) as count_{{ letter }},
        sum(w * total_{{ letter }} / {{ letter }}) as total_{{ letter }},
        sum(w * w * weight_square_{{ letter }} / {{ letter }} / {{ letter }}) * {{ judge_anchor._padded_variance(
            'sum(total_' ~ letter ~ ') / sum(weight_' ~ letter ~ ')', 'sum(square_' ~ letter ~ ') / sum(weight_' ~ letter ~ ')',
            judge_anchor._effective_size('sum(weight_' ~ letter ~ ')', 'sum(weight_square_' ~ letter ~ ')'), 1, 0
        ) }} as variance_{{ letter }}
        {%- endfor %}
    from cells
    group by {{ key }}, segment
),

-- Without a group of clusters, only that group's own cells change.
left_out as (
    select
        {{ key }},
        sum(weight_a) as weight_a,
        sum(weight_b) as weight_b,
        {{ judge_anchor._share_of(
            'sum(sum(w * (total_b / b - total_a / a))) ' ~ in_part ~ ' + sum(rest_difference - w * (yb / b - ya / a))',
            '(sum(sum(w * weight_a / a)) ' ~ in_part ~ ' + sum(rest_w - w))'
        ) }} as product_shift
    from (
        select
            *,
            coalesce({{ judge_anchor._share_of('(a - weight_a) * (b - weight_b)', '(a + b - weight_a - weight_b)') }}, 0) as rest_w,
            coalesce({{ judge_anchor._share_of(
                '(a - weight_a) * (yb - total_b) - (b - weight_b) * (ya - total_a)', '(a + b - weight_a - weight_b)'
            ) }}, 0) as rest_difference
        from cells
        where cluster_group is not null
    ) as rests
    group by {{ key }}, cluster_group
),

clustered as (
    select
        {{ key }},
        least(count(case when weight_a > 0 then 1 end), count(case when weight_b > 0 then 1 end)) - 1 as df,
        case when count(term) = count(*) then greatest(
            coalesce(sum(term * term), 0),
            {{ judge_anchor._variance_floor(judge_anchor._cluster_padding('sum(weight_b)', 'sum(weight_b * weight_b)'),
                judge_anchor._varying_count('term')) }}
        ) end as variance
    from (select *, {{ judge_anchor._jackknife_term('product_shift', '(partition by ' ~ key ~ ')') }} as term from left_out) as terms
    group by {{ key }}
),

shifts as (
    select
        {{ judge_anchor._columns_of('segments', keys) }},
        {{ judge_anchor._cast_as('sum(count_a)', 'bigint') }} as earlier_count,
        {{ judge_anchor._cast_as('sum(count_b)', 'bigint') }} as later_count,
        sum(total_a) / sum(w) as earlier_rate,
        sum(total_b) / sum(w) as later_rate,
        sum(total_b - total_a) / sum(w) as product_shift,
        coalesce(clustered.df, floor(least(sum(count_a), sum(count_b)) + 1e-9) - 1) as df,
        case when clustered.df is null then sum(variance_a + variance_b) / power(sum(w), 2) else clustered.variance end as variance
    from segments
    left join clustered on {{ judge_anchor._same_keys('segments', 'clustered', keys) }}
    group by {{ judge_anchor._columns_of('segments', keys) }}, clustered.df, clustered.variance
),

-- Each score's `excess` is 1 in the later release, less that release's share of the day. Under a random split the
-- excess of each segment is about 0, and its square over its variance adds up to a chi-square.
imbalances as (
    select comparison_id, sum(excess * excess / nullif(variance, 0)) as chi_square, count(*) - 1 as df
    from (
        select comparison_id, sum(excess) as excess, sum(case when cluster_group is null then variance else excess * excess end) as variance
        from (
            select
                comparison_id, segment, cluster_group,
                sum(later_weight_sum * (1 - share) - earlier_weight_sum * share) as excess,
                sum(later_weight_square_sum * power(1 - share, 2) + earlier_weight_square_sum * share * share) as variance
            from (
                select *, sum(later_weight_sum) over (partition by comparison_id, day_start)
                    / sum(earlier_weight_sum + later_weight_sum) over (partition by comparison_id, day_start) as share
                from shared_days
            ) as shares
            group by comparison_id, segment, cluster_group
        ) as cluster_groups
        group by comparison_id, segment
    ) as by_segment
    group by comparison_id
),

splits as (
    select
        shared_days.comparison_id,
        case
            when not is_declared_random then 'undeclared'
            when chi_square > {{ judge_anchor._chi_square_at_one_in_a_thousand('nullif(imbalances.df, 0)') }} then 'uneven_segments'
            when crossing_share > 0.1 then 'shared_clusters'
            else 'random'
        end as split_check,
        sum(later_row_count) as later_count,
        {%- for side in sides %}
        {{ '- ' if loop.first else '+ ' }}sum(case
            when judge_version is null then {{ side }}_weight_sum else 0 end) / nullif(sum({{ side }}_weight_sum), 0)
        {%- endfor %} as unscored_shift
    from shared_days
    inner join imbalances on shared_days.comparison_id = imbalances.comparison_id
    group by 1, 2
),

changes_since as (
    {{ judge_anchor._change_after('select comparison_id, max(day_start) as ended_at from shared_days group by comparison_id') }}
)

{% set margin = 'shifts.t * sqrt(shifts.variance) * ' ~ judge_anchor._any_time_widening('shifts.variance', 'shifts.t_z',
    judge_anchor._interval_tail()) -%}
select
    {{ judge_anchor._columns_of('shifts', keys) }},
    {{ judge_anchor._cast_as("case when splits.split_check = 'random' then 'randomised' else 'same_days' end", 'text') }} as evidence,
    -- A few stragglers must not replace a precise answer with a vague one.
    coalesce(
        2 * splits.later_count >= comparisons.scored_count + comparisons.unscored_count
        or abs(shifts.product_shift) > {{ margin }}
        or abs(shifts.product_shift - before_and_after.unexplained_shift) > {{ margin }}
        or shifts.variance < before_and_after.unexplained_shift_variance,
        false
    ) as is_usable,
    shifts.product_shift,
    case when shifts.df >= 1 then shifts.variance end as product_variance,
    {{ judge_anchor._cast_as('shifts.df', 'double') }} as product_df,
    shifts.t as product_t,
    {{ judge_anchor._literal(0, 'double') }} as mix_shift,
    {{ judge_anchor._literal(none, 'double') }} as within_segment_shift,
    {{ judge_anchor._literal(none, 'double') }} as mix_variance,
    {{ judge_anchor._literal(none, 'double') }} as within_segment_variance,
    shifts.t as mix_t,
    {{ judge_anchor._columns_of('shifts', ['earlier_count', 'later_count', 'earlier_rate', 'later_rate']) }},
    splits.unscored_shift,
    -- It may have broken after the shared days, as under the full load.
    case when {{ judge_anchor._would_be_a_loss('changes_since.highest_shift', 'shifts.product_shift') }}
        then changes_since.shift end as later_fall,
    {{ judge_anchor._cast_as('splits.split_check', 'text') }} as split_check
from ({{ judge_anchor._with_t('select * from shifts', judge_anchor._interval_tail()) }}) as shifts
inner join comparisons on shifts.comparison_id = comparisons.comparison_id
inner join splits on shifts.comparison_id = splits.comparison_id
inner join before_and_after on {{ judge_anchor._same_keys('shifts', 'before_and_after', keys[:2]) }}
left join changes_since on {{ judge_anchor._same_keys('shifts', 'changes_since', keys) }}
