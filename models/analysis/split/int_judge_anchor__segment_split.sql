-- One row per comparison, sample, metric and segment: its term in each rate, each shift and each
-- variance. With the letters of docs/methods.md, the later rate less the earlier is the sum of
--   paired_shift        w0 * d, the difference within the pairs
--   share_shift         (w1 - w0) * p1, from the segments' shares
--   unexplained_shift   w0 * (p1 - p0 - d), which is what is left
-- The SQL twin of python_models/int_judge_anchor__segment_split_py.py.
{%- set whole = 'over (partition by comparison_id, sample_name, is_alone, metric)' %}
{%- set sides = {'later': 0, 'earlier': 0, 'pair': 0, 'difference': -1} %}
with shares as (
    select
        *,
        later_mean is not null as is_seen,
        {{ judge_anchor.safe_ratio('earlier_weight', 'sum(earlier_weight) ' ~ whole) }} as w0,
        {{ judge_anchor.safe_ratio('later_weight', 'sum(later_weight) ' ~ whole) }} as w1,
        {{ judge_anchor.safe_ratio('pair_weight', 'sum(pair_weight) ' ~ whole) }} as pair_share,
        count(case when later_mean is null and earlier_mean is not null then 1 end) {{ whole }} > 0 as has_gaps
        {%- for side in sides %}
        {%- set counted = 'pair' if side == 'difference' else side %}
        {%- for moment in ['mean', 'square'] %},
        {{ judge_anchor.safe_ratio(
            'sum(' ~ counted ~ '_weight * ' ~ side ~ '_' ~ moment ~ ') ' ~ whole, 'sum(' ~ counted ~ '_weight) ' ~ whole
        ) }} as pooled_{{ side }}_{{ moment }}
        {%- endfor %},
        sum({{ counted }}_size) {{ whole }} as pooled_{{ side }}_size
        {%- endfor %}
    from {{ ref('judge_anchor', 'int_judge_anchor__segment_moments') }}
),

pools as (
    select
        *,
        -- The segments share one padding, unless each stands alone.
        case when is_alone then 1 else w0 end as padding,
        case when is_alone then 1 else greatest(w1, coalesce(w0, 0)) end as later_padding
        {%- for side, lowest in sides.items() %},
        {{ judge_anchor._padded_variance('pooled_' ~ side ~ '_mean', 'pooled_' ~ side ~ '_square', 'pooled_' ~ side ~ '_size', 1, lowest) }}
            as pooled_{{ side }}_spread
        {%- endfor %}
    from shares
),

spreads as (
    select
        *,
        coalesce(earlier_mean, 0) as p0,
        coalesce(difference_mean, pooled_difference_mean, case when is_assumed then 0 end) as d,
        -- The seen segments stand for those that the later side lacks.
        case
            when not has_gaps then w0 * case when is_seen then 1 else 0 end
            else {{ judge_anchor.safe_ratio('case when is_seen then w0 else 0 end', 'sum(case when is_seen then w0 end) ' ~ whole) }}
        end as e,
        -- A segment without pairs is as uncertain as if one pair, from anywhere, spoke for it.
        coalesce(pair_size, 1) as n,
        {{ judge_anchor._segment_spread('later', 'later_size', 'later_padding') }} as s1,
        {{ judge_anchor._segment_spread('earlier', 'earlier_size', 'padding') }} as s0,
        case when has_rescore then {{ judge_anchor._segment_spread('pair', 'pair_size', 'padding') }} end as sr,
        case when has_rescore then coalesce(
            {{ judge_anchor._segment_spread('difference', 'pair_size', 'padding', -1) }}, pooled_difference_spread
        ) end as sd
    from pools
),

-- v0, v1, vd and vr are the variances of p0, p1, d and p0 + d.
errors as (
    select
        *,
        case when w1 is not null then coalesce(
            later_mean, p0 + coalesce(d, 0) + coalesce(sum(e * (later_mean - p0 - coalesce(d, 0))) {{ whole }}, 0)
        ) end as p1,
        coalesce(s0 / earlier_size, 0) as v0,
        coalesce(s1 / later_size, 0) as v1,
        coalesce(sd / n, 0) as vd,
        case
            when is_borrowed then coalesce(s0 / earlier_size, 0) + coalesce(sd / n, 0)
            else coalesce(coalesce(sr, s0) / earlier_size, 0) + coalesce(sd * greatest(1 / n - 1 / earlier_size, 0), 0)
        end as vr
        {#- The segments without pairs all take the pooled d, and so share its error. #}
        {%- for w in ['w0', 'e'] %},
        case when pair_count > 0 then {{ w }} + pair_share * sum(case when pair_count = 0 then {{ w }} else 0 end) {{ whole }}
            else 0 end as {{ w }}_of_d
        {%- endfor %}
    from spreads
),

-- The shares are estimates too: each adds the spread of the segments' rates around the whole.
share_errors as (
    select
        *,
        case when is_seen then v1 else vr end as vp,
        -- A thinly sampled segment has a noisy share and a noisy rate, and mix is their product.
        {%- for w, side in {'w1': 'later', 'w0': 'earlier'}.items() %}
        coalesce(power(1 - {{ w }}, 2) * greatest(
            {{ w }} * {{ w }} / {{ side }}_size - {{ w }} / nullif(sum({{ side }}_count) {{ whole }}, 0), 0
        ), 0) as {{ w }}_thinness,
        {%- endfor %}
        {%- for w in ['w0', 'e'] %}
        {{ w }} * greatest(coalesce(sum(({{ w }}_of_d * {{ w }}_of_d - {{ w }} * {{ w }}) * vd) {{ whole }}, 0), 0)
            as {{ w }}_pooling_error,
        {%- endfor %}
        coalesce(w1 * w1 / later_size * power(p1 - sum(w1 * p1) {{ whole }}, 2), 0) as w1_error,
        coalesce(w0 * w0 / earlier_size * power(p1 - sum(w0 * p1) {{ whole }}, 2), 0) as w0_error,
        coalesce(w0 * w0 / earlier_size * power(p0 - sum(w0 * p0) {{ whole }}, 2), 0) as earlier_error,
        -- With no segment in common, nothing tells the product from the mix.
        case when e is not null then p1 end as comparable_p1
    from errors
)

select
    comparison_id,
    sample_name,
    metric,
    segment,
    is_alone,
    earlier_count,
    coalesce(least(earlier_size, later_size), earlier_size, later_size) as smaller_size,
    pair_size,
    earlier_mean,
    later_mean,
    case when has_rescore then pair_count else 0 end as pair_count,
    e,
    v0,
    v1,
    vr,
    earlier_error,
    case when is_borrowed or sr is null then v0 else (v0 + (sr - sd) / earlier_size) / 2 end as rescore_covariance,
    w1 as share,
    w0 as earlier_share,
    w0 * p0 as earlier_rate,
    w1 * p1 as later_rate,
    w0 * comparable_p1 as standardised_rate,
    w0 * (comparable_p1 - d) as adjusted_rate,
    w0 * d as paired_shift,
    (w1 - w0) * comparable_p1 as share_shift,
    w0 * (comparable_p1 - p0 - d) as unexplained_shift,
    w1 * p1 - w0 * p0 as total_shift,
    w1 * p1 - w0 * (p0 + d) as unpaired_shift,
    case when is_seen and (share_errors.pair_count > 0 or pooled_difference_mean is null) then 0 * w0 else w0 end as unsupported_share,
    case when has_gaps then e * e / later_size end as fill_square,
    w1 * w1 * v1 + w1_error as later_rate_variance,
    e * e * v1 + power(w0 - e, 2) * vr as standardised_rate_variance,
    e * e * (v1 + vd) + power(w0 - e, 2) * v0 + e_pooling_error as adjusted_rate_variance,
    case when has_rescore then w0 * w0 * vd + w0_pooling_error end as paired_shift_variance,
    power(w1 - e, 2) * v1 + power(w0 - e, 2) * vr + (w1_thinness + w0_thinness) * vp + w1_error + w0_error as share_shift_variance,
    e * e * (v1 + vr) + e_pooling_error as unexplained_shift_variance,
    w1 * w1 * v1 + w1_error + w0 * w0 * vr + w0_pooling_error + w0_error as unpaired_shift_variance,
    w1 * w1 * v1 + w1_error + w0 * w0 * v0 + earlier_error as total_shift_variance
from share_errors
