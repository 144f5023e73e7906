{% macro _split_estimates() %}
    {{ return({
        'raw_rate': 0, 'standardised_rate': 0, 'judge_adjusted_rate': 0,
        'total_shift': -1, 'judge_shift': -1, 'mix_shift': -1, 'product_shift': -1,
    }) }}
{% endmacro %}


{# Each segment's term in each rate, each shift and each variance of a split. `moments` holds the
   keys, segment, _side_moments, has_rescore, is_assumed (d is 0 without pairs) and is_borrowed (the
   pairs are not of the baseline's outputs). The letters are those of docs/methods.md.
   The segments share one padding, unless `each_alone` asks for terms that hold without the others. #}
{% macro _segment_terms(moments, keys, also=[], each_alone=false) -%}
    {%- set padding = 1 if each_alone else 'w0' -%}
    {%- set whole = 'over (partition by ' ~ keys | join(', ') ~ ')' -%}
    with shares as (
        select
            *,
            period_mean is not null as is_seen,
            {{ judge_anchor.safe_ratio('baseline_weight', 'sum(baseline_weight) ' ~ whole) }} as w0,
            {{ judge_anchor.safe_ratio('period_weight', 'sum(period_weight) ' ~ whole) }} as w1,
            {{ judge_anchor.safe_ratio('pair_weight', 'sum(pair_weight) ' ~ whole) }} as pair_share,
            count(case when period_mean is null and baseline_mean is not null then 1 end) {{ whole }} > 0 as has_gaps
            {%- for side in ['period', 'baseline', 'pair', 'difference'] %}
            {%- set counted = 'pair' if side == 'difference' else side %}
            {%- for moment in ['mean', 'square'] %},
            {{ judge_anchor.safe_ratio(
                'sum(' ~ counted ~ '_weight * ' ~ side ~ '_' ~ moment ~ ') ' ~ whole, 'sum(' ~ counted ~ '_weight) ' ~ whole
            ) }} as pooled_{{ side }}_{{ moment }}
            {%- endfor %},
            sum({{ counted }}_size) {{ whole }} as pooled_{{ side }}_size
            {%- endfor %}
        from {{ moments }}
    ),

    spreads as (
        select
            *,
            coalesce(baseline_mean, 0) as p0,
            coalesce(difference_mean, pooled_difference_mean, case when is_assumed then 0 end) as d,
            -- The seen segments stand for those that the period lacks.
            case when not has_gaps then w0 * case when is_seen then 1 else 0 end
                else {{ judge_anchor.safe_ratio('case when is_seen then w0 else 0 end', 'sum(case when is_seen then w0 end) ' ~ whole) }}
            end as e,
            -- A segment without pairs is as uncertain as if one pair, from anywhere, spoke for it.
            coalesce(pair_size, 1) as n,
            {{ judge_anchor._segment_spread('period', 'period_size', 1 if each_alone else 'greatest(w1, coalesce(w0, 0))') }} as s1,
            {{ judge_anchor._segment_spread('baseline', 'baseline_size', padding) }} as s0,
            case when has_rescore then {{ judge_anchor._segment_spread('pair', 'pair_size', padding) }} end as sr,
            case when has_rescore then coalesce(
                {{ judge_anchor._segment_spread('difference', 'pair_size', padding, -1) }}, {{ judge_anchor._pooled_spread('difference', -1) }}
            ) end as sd
        from shares
    ),

    -- v0, v1, vd and vr are the variances of p0, p1, d and p0 + d.
    errors as (
        select
            *,
            case when w1 is not null then coalesce(
                period_mean, p0 + coalesce(d, 0) + coalesce(sum(e * (period_mean - p0 - coalesce(d, 0))) {{ whole }}, 0)
            ) end as p1,
            coalesce(s0 / baseline_size, 0) as v0,
            coalesce(s1 / period_size, 0) as v1,
            coalesce(sd / n, 0) as vd,
            case
                when is_borrowed then coalesce(s0 / baseline_size, 0) + coalesce(sd / n, 0)
                else coalesce(coalesce(sr, s0) / baseline_size, 0) + coalesce(sd * greatest(1 / n - 1 / baseline_size, 0), 0)
            end as vr
            {#- The segments without pairs all take the pooled d, and so share its error. #}
            {%- for w in ['w0', 'e'] %},
            case when pair_count > 0 then {{ w }} + pair_share * sum(case when pair_count = 0 then {{ w }} else 0 end) {{ whole }} else 0 end as {{ w }}_of_d
            {%- endfor %}
        from spreads
    ),

    -- The shares are estimates too: each adds the spread of the segments' rates around the whole.
    share_errors as (
        select
            *,
            case when is_seen then v1 else vr end as vp,
            -- A thinly sampled segment has a noisy share and a noisy rate, and mix is their product.
            {%- for w, side in {'w1': 'period', 'w0': 'baseline'}.items() %}
            coalesce(power(1 - {{ w }}, 2) * greatest(
                {{ w }} * {{ w }} / {{ side }}_size - {{ w }} / nullif(sum({{ side }}_count) {{ whole }}, 0), 0
            ), 0) as {{ w }}_thinness,
            {%- endfor %}
            {%- for w in ['w0', 'e'] %}
            {{ w }} * greatest(sum(({{ w }}_of_d * {{ w }}_of_d - {{ w }} * {{ w }}) * vd) {{ whole }}, 0) as {{ w }}_pooling_error,
            {%- endfor %}
            coalesce(w1 * w1 / period_size * power(p1 - sum(w1 * p1) {{ whole }}, 2), 0) as w1_error,
            coalesce(w0 * w0 / baseline_size * power(p1 - sum(w0 * p1) {{ whole }}, 2), 0) as w0_error,
            coalesce(w0 * w0 / baseline_size * power(p0 - sum(w0 * p0) {{ whole }}, 2), 0) as baseline_error,
            -- With no segment in common, nothing tells the product from the mix.
            case when e is not null then p1 end as comparable_p1
        from errors
    )

    select
        {{ (keys + ['segment'] + also) | join(', ') }},
        w1 as share,
        w0 as baseline_share,
        w0 * p0 as baseline_rate,
        w1 * p1 as raw_rate,
        w0 * comparable_p1 as standardised_rate,
        w0 * (comparable_p1 - d) as judge_adjusted_rate,
        w0 * d as judge_shift,
        (w1 - w0) * comparable_p1 as mix_shift,
        w0 * (comparable_p1 - p0 - d) as product_shift,
        w1 * p1 - w0 * p0 as total_shift,
        case when is_seen and (pair_count > 0 or pooled_difference_mean is null) then 0 * w0 else w0 end as unsupported_share,
        case when has_gaps then e * e / period_size end as fill_square,
        w1 * w1 * v1 + w1_error as raw_rate_variance,
        e * e * v1 + power(w0 - e, 2) * vr as standardised_rate_variance,
        e * e * (v1 + vd) + power(w0 - e, 2) * v0 + e_pooling_error as judge_adjusted_rate_variance,
        case when has_rescore then w0 * w0 * vd + w0_pooling_error end as judge_shift_variance,
        power(w1 - e, 2) * v1 + power(w0 - e, 2) * vr + (w1_thinness + w0_thinness) * vp + w1_error + w0_error as mix_shift_variance,
        e * e * (v1 + vr) + e_pooling_error as product_shift_variance,
        w1 * w1 * v1 + w1_error + w0 * w0 * v0 + baseline_error as total_shift_variance
    from share_errors
{%- endmacro %}


{# A segment's own variance. Where the period lacks segments, the others tend to have only a score
   or two, and those take the variance of the whole side. #}
{% macro _segment_spread(side, size, padding, lowest=0) -%}
    case
        when has_gaps and {{ size }} < 2.5 then {{ judge_anchor._pooled_spread(side, lowest) }}
        else {{ judge_anchor._padded_variance(side ~ '_mean', side ~ '_square', size, padding, lowest) }}
    end
{%- endmacro %}


{% macro _pooled_spread(side, lowest) -%}
    {{ judge_anchor._padded_variance('pooled_' ~ side ~ '_mean', 'pooled_' ~ side ~ '_square', 'pooled_' ~ side ~ '_size', 1, lowest) }}
{%- endmacro %}


{# The variance of a segment's change of share times its rate's distance from the overall rate: that
   of a product of two independent estimates. It reads the relations moments, split and periods. #}
{% macro _relative_mix_variance(whole) -%}
    {%- set shares = '(split.share * (1 - split.share) / nullif(sum(moments.period_size) @, 0)'
        ~ ' + split.baseline_share * (1 - split.baseline_share) / nullif(sum(moments.baseline_size) @, 0))' -%}
    {%- set own = judge_anchor._padded_variance('moments.period_mean', 'moments.period_square', 'moments.period_size', 1, 0) -%}
    {%- set distance = '(power(1 - split.share, 2) * ' ~ own ~ ' / moments.period_size'
        ~ ' + greatest(sum(split.raw_rate_variance) @ - split.raw_rate_variance, 0))' -%}
    {{ (shares ~ ' * (power(moments.period_mean - periods.raw_rate, 2) + ' ~ distance ~ ')'
        ~ ' + power(split.share - split.baseline_share, 2) * ' ~ distance) | replace('@', whole) }}
{%- endmacro %}
