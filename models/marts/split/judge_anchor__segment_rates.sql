-- One row per anchor set, rubric, metric, period and segment.
{% set period = ['comparison_id', 'metric'] %}
with moments as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__segment_moments') }}
    where scope = 'all'
),

terms as (
    select * from {{ judge_anchor._twin('int_judge_anchor__segment_split') }}
),

periods as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__splits') }}
    where kind = 'anchor_set'
),

{% set whole = 'over (partition by ' ~ judge_anchor._columns_of('moments', period) ~ ')' -%}
parts as (
    select
        moments.*,
        {{ judge_anchor._columns_of('periods', ['anchor_set', 'app', 'rubric', 'span_start', 'status']) }},
        split.share,
        split.baseline_share,
        split.judge_shift as judge_contribution,
        -- What the evidence does not give to the product is the traffic's.
        {%- set product = "case when periods.product_shift is null then null"
            " when periods.evidence = 'replay' then own.judge_shift else coalesce(own.product_shift, 0) end" %}
        {%- set mix = 'split.mix_shift + coalesce(split.product_shift - ' ~ product ~ ', 0)' %}
        {{ mix }} as mix_contribution,
        {{ product }} as product_contribution,
        {{ mix }} - (split.share - split.baseline_share) * periods.raw_rate as relative_mix_contribution,
        case when moments.baseline_count > 0 then alone.judge_shift_variance end as judge_variance,
        -- In the total, the seen segments also stand for those that the period lacks.
        case
            when periods.evidence = 'replay' then own_alone.judge_shift_variance
            when periods.evidence = 'same_cases' then own_alone.product_shift_variance
            when moments.period_mean is not null and moments.baseline_count > 0 then alone.product_shift_variance * power(
                sum(case when moments.period_mean is not null then split.baseline_share end) {{ whole }}, 2
            )
        end as product_variance,
        -- Of the change of share, and of the rate's distance from the overall rate.
        split.share * (1 - split.share) / nullif(sum(moments.period_size) {{ whole }}, 0)
        + split.baseline_share * (1 - split.baseline_share) / nullif(sum(moments.baseline_size) {{ whole }}, 0) as share_variance,
        power(1 - split.share, 2) / moments.period_size
        * {{ judge_anchor._padded_variance('moments.period_mean', 'moments.period_square', 'moments.period_size', 1, 0) }}
        + greatest(coalesce(sum(split.raw_rate_variance) {{ whole }} - split.raw_rate_variance, 0), 0) as distance_variance,
        moments.period_mean - periods.raw_rate as distance,
        -- Each part is widened as clusters widened its whole, and takes the same quantile.
        {%- for part in ['judge', 'mix', 'product'] %}
        {%- set se = 'periods.' ~ part ~ '_shift_se' %}
        case when {{ se }} is not null then greatest(coalesce(
            {{ judge_anchor.safe_ratio('power(' ~ se ~ ', 2)', 'sum(' ~ (
                "case when periods.evidence = 'replay' then own.judge_shift_variance else own.product_shift_variance end"
                if part == 'product' else 'split.' ~ part ~ '_shift_variance'
            ) ~ ') ' ~ whole) }}, 1
        ), 1) end as {{ part }}_widening,
        {%- set margin = 'greatest(periods.@_upper - periods.@, periods.@ - periods.@_lower)' | replace('@', part ~ '_shift') %}
        -- An error of 0 may come out as rounding.
        case when {{ se }} > 1e-6 then {{ margin }} / {{ se }} end as {{ part }}_t
        {{- ',' if not loop.last }}
        {%- endfor %}
    from moments
    inner join terms as split on {{ judge_anchor._same_keys('moments', 'split', period + ['scope', 'segment']) }}
    inner join terms as alone on {{ judge_anchor._same_keys('moments', 'alone', period + ['segment']) }} and alone.scope = 'alone_all'
    inner join periods on {{ judge_anchor._same_keys('moments', 'periods', period) }}
    {%- for name, prefix in {'own': '', 'own_alone': 'alone_'}.items() %}
    left join terms as {{ name }}
        on {{ judge_anchor._same_keys('moments', name, period + ['segment']) }}
            and '{{ prefix }}' || {{ judge_anchor._product_scope('periods.evidence') }} = {{ name }}.scope
    {%- endfor %}
),

-- The relative mix is a product of two independent estimates.
with_mix as (
    select
        *,
        share_variance * (distance * distance + distance_variance) + power(share - baseline_share, 2) * distance_variance as mix_variance
    from parts
)

select
    anchor_set,
    app,
    rubric,
    metric,
    cast(span_start as date) as period_start,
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
from with_mix
