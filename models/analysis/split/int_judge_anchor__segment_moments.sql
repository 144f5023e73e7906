-- One row per comparison, sample, metric and segment, with all that the split needs: the count, weight,
-- effective size, mean and mean square of each side. The differences share the pairs' weights.
-- Each row comes again as `is_alone`, for the interval that a segment has by itself.
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
),

rules as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__judge_rules') }}
),

metrics as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}
),

sides as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__samples') }}
),

side_totals as (
    select
        sides.comparison_id,
        sides.sample_name,
        metrics.metric,
        sides.segment,
        sides.side,
        {{ judge_anchor._cast_as('round(sum(row_count))', 'bigint') }} as row_count,
        sum(weight_sum) as weight,
        {{ judge_anchor._effective_size('sum(weight_sum)', 'sum(weight_square_sum)') }} as size,
        sum({{ judge_anchor._metric_value('metric', 'pass_sum', 'score_sum') }}) / sum(weight_sum) as mean,
        sum({{ judge_anchor._metric_value('metric', 'pass_square_sum', 'score_square_sum') }}) / sum(weight_sum) as square
    from sides
    inner join comparisons on sides.comparison_id = comparisons.comparison_id
    inner join metrics on comparisons.rubric = metrics.rubric
    group by 1, 2, 3, 4, 5
),

moments as (
    select
        comparison_id,
        sample_name,
        metric,
        segment,
        max(case when side = 'unscored' then row_count else 0 end) as unscored_count
        {%- for side in ['later', 'earlier', 'pair'] %},
        max(case when side = '{{ side }}' then row_count else 0 end) as {{ side }}_count,
        max(case when side = '{{ side }}' then weight else 0 end) as {{ side }}_weight,
        max(case when side = '{{ side }}' then size end) as {{ side }}_size
        {%- endfor %}
        {%- for side in ['later', 'earlier', 'pair', 'difference'] %},
        max(case when side = '{{ side }}' then mean end) as {{ side }}_mean,
        max(case when side = '{{ side }}' then square end) as {{ side }}_square
        {%- endfor %}
    from side_totals
    group by comparison_id, sample_name, metric, segment
)

select
    moments.comparison_id,
    moments.sample_name,
    copies.is_alone,
    moments.metric,
    moments.segment,
    moments.unscored_count,
    {%- for side in ['later', 'earlier', 'pair'] %}
    {{ side }}_count, {{ side }}_weight, {{ side }}_size, {{ side }}_mean, {{ side }}_square,
    {%- endfor %}
    difference_mean,
    difference_square,
    moments.sample_name in ('replays', 'replayed_traffic') or coalesce(rules.rule_name in ('measured', 'borrowed'), false) as has_rescore,
    -- The judge's shift is 0 without any pairs.
    coalesce(rules.rule_name = 'assumed' and rules.anchor_set is null, false) as is_assumed,
    -- The pairs are not of the baseline's outputs.
    moments.sample_name in ('traffic', 'shared_cases') and coalesce(rules.rule_name = 'borrowed', false) as is_borrowed
from moments
cross join (
    select false as is_alone
    union all
    select true as is_alone
) as copies
left join rules on moments.comparison_id = rules.comparison_id
where not copies.is_alone or moments.sample_name <> 'replayed_traffic'
