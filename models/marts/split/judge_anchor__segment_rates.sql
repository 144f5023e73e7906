-- One row per anchor set, rubric, metric, period and segment.
{{ judge_anchor._after_ledgers() }}
{% set period = ['anchor_set', 'rubric', 'metric', 'period_start'] %}
with moments as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__segment_moments') }}
),

split as (
    select * from {{ judge_anchor._twin('int_judge_anchor__segment_split') }}
),

alone as (
    select * from ({{ judge_anchor._segment_terms('moments', period, each_alone=true) }}) as terms
),

periods as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__periods') }}
),

{% set whole = 'over (partition by ' ~ judge_anchor._columns_of('moments', period) ~ ')' -%}
parts as (
    select
        moments.*,
        periods.app,
        periods.status,
        split.share,
        split.baseline_share,
        split.judge_shift as judge_contribution,
        split.mix_shift as mix_contribution,
        split.product_shift as product_contribution,
        split.mix_shift - (split.share - split.baseline_share) * periods.raw_rate as relative_mix_contribution,
        case when moments.baseline_count > 0 then alone.judge_shift_variance end as judge_variance,
        -- In the total, the seen segments also stand for those that the period lacks.
        case when moments.period_mean is not null and moments.baseline_count > 0 then alone.product_shift_variance * power(
            sum(case when moments.period_mean is not null then split.baseline_share end) {{ whole }}, 2
        ) end as product_variance,
        {{ judge_anchor._relative_mix_variance(whole) }} as mix_variance,
        -- Each part is widened as clusters widened its whole, and takes the same quantile.
        {%- for part in ['judge', 'mix', 'product'] %}
        {%- set se = 'periods.' ~ part ~ '_shift_se' %}
        case when {{ se }} is not null then greatest(
            {{ judge_anchor.safe_ratio('power(%s, 2)' % se, 'sum(split.%s_shift_variance) %s' % (part, whole)) }}, 1
        ) end as {{ part }}_widening,
        {%- set margin = 'greatest(periods.@_upper - periods.@, periods.@ - periods.@_lower)' | replace('@', part ~ '_shift') %}
        {{ judge_anchor.safe_ratio(margin, se) }} as {{ part }}_t
        {{- ',' if not loop.last }}
        {%- endfor %}
    from moments
    inner join split on {{ judge_anchor._same_keys('moments', 'split', period + ['segment']) }}
    inner join alone on {{ judge_anchor._same_keys('moments', 'alone', period + ['segment']) }}
    inner join periods on {{ judge_anchor._same_keys('moments', 'periods', period) }}
)

select
    anchor_set,
    app,
    rubric,
    metric,
    cast(period_start as date) as period_start,
    segment,
    period_count as scored_count,
    unscored_count,
    baseline_count,
    case when status <> 'tampered' then share end as share,
    baseline_share,
    case when status <> 'tampered' then period_mean end as rate,
    baseline_mean as baseline_rate,
    mix_contribution,
    {%- for part, name in {'judge': 'judge', 'product': 'product', 'mix': 'relative_mix'}.items() %}
    {{ judge_anchor._with_interval(name ~ '_contribution', part ~ '_variance * ' ~ part ~ '_widening', part ~ '_t', -1) }},
    {%- endfor %}
    status
from parts
