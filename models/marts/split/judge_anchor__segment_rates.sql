-- One row per anchor set, rubric, metric, period and segment.
{% set period = ['comparison_id', 'metric'] %}
with moments as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__segment_moments') }}
    where sample_name = 'traffic' and not is_alone
),

terms as (
    select * from {{ judge_anchor._twin('int_judge_anchor__segment_split') }}
),

periods as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__splits') }}
    where kind = 'anchor_set' and part = ''
),

{% set whole = 'over (partition by ' ~ judge_anchor._columns_of('moments', period) ~ ')' -%}
parts as (
    select
        moments.*,
        {{ judge_anchor._columns_of('periods', ['anchor_set', 'app', 'rubric', 'span_start', 'status']) }},
        split.share,
        split.earlier_share as baseline_share,
        split.paired_shift as judge_contribution,
        -- What the evidence does not give to the product is the traffic's.
        {%- set product = "case when periods.product_shift is null then null"
            " when periods.evidence = 'replay' then own.paired_shift else coalesce(own.unexplained_shift, 0) end" %}
        {%- set mix = 'split.share_shift + coalesce(split.unexplained_shift - ' ~ product ~ ', 0)' %}
        {{ mix }} as mix_contribution,
        {{ product }} as product_contribution,
        {{ mix }} - (split.share - split.earlier_share) * periods.raw_rate as relative_mix_contribution,
        case when moments.earlier_count > 0 then alone.paired_shift_variance end as judge_variance,
        -- In the total, the seen segments also stand for those that the period lacks.
        case
            when periods.evidence = 'replay' then own_alone.paired_shift_variance
            when periods.evidence = 'same_cases' then own_alone.unexplained_shift_variance
            when moments.later_mean is not null and moments.earlier_count > 0 then alone.unexplained_shift_variance * power(
                sum(case when moments.later_mean is not null then split.earlier_share end) {{ whole }}, 2
            )
        end as product_variance,
        -- Of the change of share, and of the rate's distance from the overall rate.
        split.share * (1 - split.share) / nullif(sum(moments.later_size) {{ whole }}, 0)
        + split.earlier_share * (1 - split.earlier_share) / nullif(sum(moments.earlier_size) {{ whole }}, 0) as share_variance,
        power(1 - split.share, 2) / moments.later_size
        * {{ judge_anchor._padded_variance('moments.later_mean', 'moments.later_square', 'moments.later_size', 1, 0) }}
        + greatest(coalesce(sum(split.later_rate_variance) {{ whole }} - split.later_rate_variance, 0), 0) as distance_variance,
        moments.later_mean - periods.raw_rate as distance,
        -- Each part is widened as clusters widened its whole, and takes the same quantile.
        {%- for part in ['judge', 'mix', 'product'] %}
        {%- set se = 'periods.' ~ part ~ '_shift_se' %}
        case when {{ se }} is not null then greatest(coalesce(
            {{ judge_anchor.safe_ratio('power(' ~ se ~ ', 2)', 'sum(' ~ (
                "case when periods.evidence = 'replay' then own.paired_shift_variance else own.unexplained_shift_variance end"
                if part == 'product' else 'split.' ~ ('paired' if part == 'judge' else 'share') ~ '_shift_variance'
            ) ~ ') ' ~ whole) }}, 1
        ), 1) end as {{ part }}_widening,
        -- An error of 0 may come out as rounding.
        case when {{ se }} > 1e-6 then periods.{{ part }}_shift_reach end as {{ part }}_t
        {{- ',' if not loop.last }}
        {%- endfor %}
    from moments
    inner join terms as split on {{ judge_anchor._same_keys('moments', 'split', period + ['sample_name', 'is_alone', 'segment']) }}
    inner join terms as alone on {{ judge_anchor._same_keys('moments', 'alone', period + ['segment']) }} and alone.sample_name = 'traffic'
        and alone.is_alone
    inner join periods on {{ judge_anchor._same_keys('moments', 'periods', period) }}
    {%- for name in ['own', 'own_alone'] %}
    left join terms as {{ name }}
        on {{ judge_anchor._same_keys('moments', name, period + ['segment']) }}
            and {{ judge_anchor._product_sample('periods.evidence') }} = {{ name }}.sample_name
            and {{ 'not ' if loop.first }}{{ name }}.is_alone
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
    later_count as scored_count,
    unscored_count,
    earlier_count as baseline_count,
    case when status <> 'tampered' then share end as share,
    baseline_share,
    case when status <> 'tampered' then later_mean end as rate,
    earlier_mean as baseline_rate,
    mix_contribution,
    {%- for part, name in {'judge': 'judge', 'product': 'product', 'mix': 'relative_mix'}.items() %}
    {{ judge_anchor._with_interval(name ~ '_contribution', part ~ '_variance * ' ~ part ~ '_widening', part ~ '_t', -1) }},
    {%- endfor %}
    status
from with_mix
