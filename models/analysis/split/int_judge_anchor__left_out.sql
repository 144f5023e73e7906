-- One row per comparison, sample, metric, part and group of clusters: the split made again without that group,
-- as a _jackknife_term for each estimate. A group leaves both sides and the pairs together, which is what pairs them.
-- w0, w1 and wd are its weights on the earlier side, on the later and in the pairs, and y0, y1 and yd its totals.
{%- set keys = ['comparison_id', 'sample_name', 'metric', 'part'] %}
{%- set key = keys | join(', ') %}
{%- set names = ['w0', 'y0', 'w1', 'y1', 'wd', 'yd'] %}
{%- set sums = names + ['paired_weight', 'paired_total', 'seen_weight', 'seen_unpaired_weight', 'seen_total'] %}
{%- set pooled_d = 'coalesce(' ~ judge_anchor._share_of('yd', 'wd') ~ ', 0)' %}
{{ judge_anchor._needs(judge_anchor._has_clusters()) }}
with segment_cells as (
    select
        samples.comparison_id,
        samples.sample_name,
        metrics.metric,
        samples.segment,
        samples.cluster_group,
        min(samples.segment) over (partition by samples.comparison_id) <> max(samples.segment) over (partition by samples.comparison_id)
            as has_parts
        {%- for letter, side in {'0': 'earlier', '1': 'later', 'd': 'difference'}.items() %},
        sum(case when side = '{{ side }}' then weight_sum else 0 end) as w{{ letter }},
        sum(case when side = '{{ side }}' then {{ judge_anchor._metric_value('metric', 'pass_sum', 'score_sum') }} else 0 end)
            as y{{ letter }}
        {%- endfor %}
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__samples') }}) as samples
    inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}) as comparisons
        on samples.comparison_id = comparisons.comparison_id and comparisons.has_clusters
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics on comparisons.rubric = metrics.rubric
    left join (select * from {{ ref('judge_anchor', 'int_judge_anchor__judge_rules') }}) as rules
        on samples.comparison_id = rules.comparison_id
    where
        side in ('earlier', 'later')
        or (side = 'difference' and (rules.rule_name <> 'assumed' or samples.sample_name in ('replays', 'replayed_traffic')))
    group by 1, 2, 3, 4, 5
),

cells as (
    select * from ({{ judge_anchor._by_part('segment_cells') }}) as parts
    where part = '' or (has_parts and sample_name <> 'replayed_traffic')
),

-- Every estimate follows from a few sums over the segments, so a group changes only its own segments' terms.
-- Each cell has its segment's sums twice: without the group, to add, and with it, to take away.
segments as (
    select
        {{ key }}, cluster_group, ways.direction, cells.w0 as own_w0, cells.w1 as own_w1, cells.wd as own_wd,
        -- One cell of each segment carries it into the sums of the whole.
        ways.direction < 0 and row_number() over (partition by {{ key }}, segment, ways.direction order by cluster_group) = 1 as is_carrier
        {%- for name in names %},
        sum({{ name }}) over (partition by {{ key }}, segment, ways.direction) - case
            when ways.direction > 0 then {{ name }} else 0 end as {{ name }}
        {%- endfor %}
    from cells
    cross join (
        select 1 as direction
        union all
        select -1 as direction
    ) as ways
),

terms as (
    select
        *,
        case when wd > 1e-6 then w0 else 0 end as paired_weight,
        case when wd > 1e-6 then w0 * yd / wd else 0 end as paired_total,
        case when w1 > 1e-6 then w0 else 0 end as seen_weight,
        case when w1 > 1e-6 and wd <= 1e-6 then w0 else 0 end as seen_unpaired_weight,
        case when w1 > 1e-6 then w0 * y1 / w1 - y0 - case when wd > 1e-6 then w0 * yd / wd else 0 end else 0 end as seen_total
    from segments
),

without_group as (
    select
        {{ key }},
        cluster_group,
        count(case when cluster_group is null then 1 end) over (partition by {{ key }}) > 0 as has_ungrouped,
        sum(own_w0) / 2 as own_w0, sum(own_w1) / 2 as own_w1, sum(own_wd) / 2 as own_wd
        {%- for name in sums %},
        sum(sum(case when is_carrier then {{ name }} else 0 end)) over (partition by {{ key }}) + sum(direction * {{ name }}) as {{ name }}
        {%- endfor %}
    from terms
    group by {{ key }}, cluster_group
),

parts as (
    select
        *,
        {{ judge_anchor._share_of('y0', 'w0') }} as earlier,
        {{ judge_anchor._share_of('y1', 'w1') }} as later,
        {{ judge_anchor._share_of('paired_total + (w0 - paired_weight) * ' ~ pooled_d, 'w0') }} as paired,
        {{ judge_anchor._share_of('seen_total - seen_unpaired_weight * ' ~ pooled_d, 'seen_weight') }} as unexplained
    from without_group
    where cluster_group is not null
)

{% set window = '(partition by ' ~ key ~ ')' -%}
select
    {{ key }}, cluster_group, has_ungrouped, own_w0 as w0, own_w1 as w1, own_wd as wd,
    {{ judge_anchor._jackknife_term('later', window) }} as later_rate,
    {{ judge_anchor._jackknife_term('(earlier + paired + unexplained)', window) }} as standardised_rate,
    {{ judge_anchor._jackknife_term('(earlier + unexplained)', window) }} as adjusted_rate,
    {{ judge_anchor._jackknife_term('(later - earlier)', window) }} as total_shift,
    {{ judge_anchor._jackknife_term('paired', window) }} as paired_shift,
    {{ judge_anchor._jackknife_term('(later - earlier - paired - unexplained)', window) }} as share_shift,
    {{ judge_anchor._jackknife_term('unexplained', window) }} as unexplained_shift,
    {{ judge_anchor._jackknife_term('(later - earlier - paired)', window) }} as unpaired_shift
from parts
