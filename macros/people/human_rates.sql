{# People's rate, post-stratified on the judge's verdict (Tenenbein's double sampling). It assumes
   that the labels are random within each verdict, and in a period within each release. #}

{# Rows of _label_cells with `factor`, the further weight of their labels.

   The releases of a period may have been labelled at unequal rates, and then each stands for its
   own outputs. Labels that are few and evenly spread, by a chi-squared test at about 5%, stay
   pooled, as weights would only add noise. `is_unlabelled` marks a release that was left out. #}
{% macro _weighted_label_cells(cells, keys) -%}
    {%- set part = keys + ['is_pass', 'release'] -%}
    {%- set verdict = 'over (partition by ' ~ (keys + ['is_pass']) | join(', ') ~ ')' -%}
    {%- set df = '(count(*) ' ~ verdict ~ ' - 1)' -%}
    select
        cells.*,
        case when parts.is_uneven then coalesce(parts.judge_weight / nullif(parts.label_weight, 0), 0) else 1 end as factor,
        parts.is_uneven and parts.label_count = 0 as is_unlabelled
    from (select * from {{ cells }}) as cells
    inner join (
        select
            *,
            {{ df }} > 0 and coalesce(
                min(label_count) {{ verdict }} >= 10
                or sum(power(label_count - even_count, 2) / nullif(even_count, 0)) {{ verdict }} > {{ df }} + 2 * sqrt(2 * {{ df }}),
                false
            ) as is_uneven
        from (
            select *, sum(label_count) {{ verdict }} * judge_count / nullif(sum(judge_count) {{ verdict }}, 0) as even_count
            from (
                select {{ part | join(', ') }}
                    {%- for name in ['judge_count', 'judge_weight', 'label_count', 'label_weight'] %}, sum({{ name }}) as {{ name }}{% endfor %}
                from (select * from {{ cells }}) as cells
                group by {{ part | join(', ') }}
            ) as counted
        ) as expected
    ) as parts on {{ judge_anchor._same_keys('cells', 'parts', part) }}
{%- endmacro %}


{# A mean of `size` labels after adding one made-up pass and one fail. It serves for squares too. #}
{% macro _padded_mean(total, weight, size) -%}
    ((coalesce({{ size }} * {{ total }} / nullif({{ weight }}, 0), 0) + 1) / (coalesce({{ size }}, 0) + 2))
{%- endmacro %}


{# One row per key of those cells: human_rate, the `centre` of its interval, the variances of it and
   of the gap, df, and a `status` that says whether the labels are enough. With clusters, a variance
   is the jackknife's where that is larger. #}
{% macro _human_estimates(cells, keys) -%}
    {%- set key = keys | join(', ') -%}
    {%- set whole = '(partition by ' ~ key ~ ')' -%}
    with cluster_groups as (
        select
            {{ key }}, is_pass, cluster_group,
            sum(judge_count) as judge_count,
            sum(judge_weight) as judge_weight,
            sum(judge_weight_square) as judge_weight_square,
            sum(judge_total) as judge_total,
            sum(judge_square) as judge_square,
            sum(label_count) as label_count,
            sum(factor * label_weight) as label_weight,
            sum(factor * factor * label_weight_square) as label_weight_square,
            sum(factor * label_total) as label_total,
            sum(factor * label_square) as label_square,
            sum(case when is_unlabelled then judge_weight else 0 end) as unlabelled_weight
        from {{ cells }}
        group by {{ key }}, is_pass, cluster_group
    ),

    verdict_sums as (
        select
            {{ key }}, is_pass
            {%- for column in judge_anchor._label_sums() + ['unlabelled_weight'] %},
            sum({{ column }}) as {{ column }}
            {%- endfor %},
            {{ judge_anchor._effective_size('sum(label_weight)', 'sum(label_weight_square)') }} as label_size
        from cluster_groups
        group by {{ key }}, is_pass
    ),

    verdicts as (
        select
            *,
            judge_weight / nullif(sum(judge_weight) over {{ whole }}, 0) as share,
            sum(judge_total) over {{ whole }} / nullif(sum(judge_weight) over {{ whole }}, 0) as judge_mean,
            {{ judge_anchor._padded_mean('label_total', 'label_weight', 'label_size') }} as mean,
            {{ judge_anchor._padded_mean('label_square', 'label_weight', 'label_size') }} as mean_square
        from verdict_sums
    ),

    -- Each verdict's sums without one group of clusters.
    remainders as (
        select
            {{ judge_anchor._columns_of('own', keys) }}, own.cluster_group,
            sum(own.label_count) > 0 as has_labels,
            max(verdicts.label_size / nullif(verdicts.label_weight, 0)) as size_per_weight
            {%- for column in ['judge_weight', 'judge_total', 'label_weight', 'label_total'] %},
            max(verdicts.{{ column }}) - sum(case when own.is_pass = verdicts.is_pass then own.{{ column }} else 0 end) as {{ column }}
            {%- endfor %}
        from cluster_groups as own
        inner join verdict_sums as verdicts on {{ judge_anchor._same_keys('own', 'verdicts', keys) }}
        where own.cluster_group is not null
        group by {{ judge_anchor._columns_of('own', keys) }}, own.cluster_group, verdicts.is_pass
    ),

    {% set remaining_mean = judge_anchor._padded_mean('label_total', 'label_weight', '(size_per_weight * label_weight)') -%}
    without_each as (
        select
            {{ key }}, has_labels,
            {{ judge_anchor._share_of('sum(judge_total)', 'sum(judge_weight)') }} as judge_mean,
            {{ judge_anchor._share_of('sum(judge_weight * ' ~ remaining_mean ~ ')', 'sum(judge_weight)') }} as centre
        from remainders
        group by {{ key }}, cluster_group, has_labels
    ),

    clustered as (
        select {{ key }}, sum(rate_term * rate_term) as rate_variance, sum(gap_term * gap_term) as gap_variance,
            count(case when has_labels then 1 end) - 1 as df
        from (
            select *, {{ judge_anchor._jackknife_term('centre', whole) }} as rate_term,
                {{ judge_anchor._jackknife_term('(judge_mean - centre)', whole) }} as gap_term
            from without_each
        ) as terms
        group by {{ key }}
    ),

    totals as (
        select
            {{ key }},
            sum(judge_count) as judge_count,
            sum(case when is_pass then label_count else 0 end) as pass_label_count,
            sum(case when is_pass then 0 else label_count end) as fail_label_count,
            count(case when is_pass and label_count = 0 then 1 end) > 0 as lacks_passes,
            count(case when not is_pass and label_count = 0 then 1 end) > 0 as lacks_fails,
            sum(share * coalesce(label_total / nullif(label_weight, 0), 0)) as human_rate,
            sum(share * mean) as centre,
            sum(share * share * (mean_square - mean * mean) / (coalesce(label_size, 0) + 2)) as label_variance,
            -- Of one output: how people's mean varies with the verdict, and how the judge's score varies with that.
            abs(sum(share * mean * mean) - power(sum(share * mean), 2)) as verdict_spread,
            (sum(judge_square) - 2 * sum(mean * (judge_total - judge_weight * judge_mean))) / nullif(sum(judge_weight), 0)
                - power(max(judge_mean), 2) as judge_spread,
            {{ judge_anchor._effective_size('sum(judge_weight)', 'sum(judge_weight_square)') }} as size,
            -- People might give the releases without labels any rate at all.
            sum(unlabelled_weight) / nullif(sum(judge_weight), 0) as unlabelled_share,
            sum(unlabelled_weight * mean) / nullif(sum(judge_weight), 0) as unlabelled_part
        from verdicts
        group by {{ key }}
    )

    select
        {{ judge_anchor._columns_of('totals', keys) }},
        pass_label_count, fail_label_count, human_rate, centre, unlabelled_share, unlabelled_part, clustered.df,
        greatest(coalesce(label_variance + verdict_spread / size, 0), coalesce(clustered.rate_variance, 0)) as rate_variance,
        greatest(
            coalesce(label_variance + greatest(coalesce((verdict_spread + judge_spread) / size, 0), 0), 0), coalesce(clustered.gap_variance, 0)
        ) as gap_variance,
        case
            when pass_label_count + fail_label_count < least({{ judge_anchor._fewest_labels() }}, judge_count) then 'needs_labels'
            when lacks_passes then 'needs_pass_labels'
            when lacks_fails then 'needs_fail_labels'
            when clustered.df < 1 then 'needs_clusters'
            when unlabelled_share > 0 then 'partial'
            else 'ok'
        end as status
    from totals
    left join clustered on {{ judge_anchor._same_keys('totals', 'clustered', keys) }}
{%- endmacro %}
