{# Whether a judge's shift is concentrated among the anchors that have some value of an attribute.
   It gives one row per run, attribute and value.

   Under any change of judge, a frozen fail can only flip up, and a score near the pass mark flips more
   easily. So each anchor is compared only with those of the same frozen score, its `level`, as in a
   Mantel-Haenszel test. Its `residual` is its difference less its level's mean. Residuals are weighted
   by how much their level moved, so that passes which stood still do not drown a signal among the
   fails. Shuffling values within a level leaves that weight as it is, so the test stays valid.

   `pairs` has the columns in `run`, output_id, cluster_group, level and difference. `traits` has the
   rows of fct_judge_anchor__anchor_traits. A `unit` is a group of clusters, or else one anchor. #}
{% macro _driver_moments(pairs, traits, run) -%}
    {%- set key = run | join(', ') -%}
    {%- set value_key = key ~ ', attribute, attribute_value' -%}
    {%- set same_level, same_value = ('over (partition by ' ~ key ~ ', level)', 'over (partition by ' ~ value_key ~ ')') -%}
    with residuals as (
        select *, count(*) {{ same_level }} as level_count, sum(residual * residual) {{ same_level }} as level_square
        from (
            select
                *,
                coalesce({{ judge_anchor._cast_as('cluster_group', 'text') }}, output_id) as unit,
                avg(abs(difference)) {{ same_level }} as weight,
                difference - avg(difference) {{ same_level }} as plain_residual,
                (difference - avg(difference) {{ same_level }}) * avg(abs(difference)) {{ same_level }} as residual
            from {{ pairs }}
        ) as centred
    ),

    units as (
        select {{ key }}, unit, {{ judge_anchor._cast_as('count(*)', 'double') }} as unit_count, sum(difference) as unit_total,
            sum(residual) as unit_residual, sum(residual * residual) as unit_square,
            sum(weight * abs(difference)) as unit_movement, count(case when difference <> 0 then 1 end) as moved_count
        from residuals
        group by {{ key }}, unit
    ),

    -- The design effect is how much the residuals of one cluster agreeing widens the variance.
    runs as (
        select
            {{ key }}, count(*) as run_unit_count, sum(unit_count) as run_count, sum(unit_total) as run_total,
            sum(unit_count * unit_count) as count_square, sum(unit_count * unit_total) as count_total, sum(unit_total * unit_total) as total_square,
            sum(unit_movement) / greatest(sum(moved_count), 1) as flip_size,
            case when sum(unit_square) > 1e-12 then greatest(sum(unit_residual * unit_residual) / sum(unit_square), 1) else 1 end as design_effect
        from units
        group by {{ key }}
    ),

    -- Each anchor once for each of its values. `share` is the part of its level that has that value.
    members as (
        select *, {{ judge_anchor.safe_ratio('count(*) over (partition by ' ~ value_key ~ ', level)', 'level_count') }} as share
        from (
            select residuals.*, traits.attribute, traits.attribute_value, traits.value_range
            from residuals
            inner join {{ traits }} as traits on {{ judge_anchor._same_keys('residuals', 'traits', ['anchor_set', 'rubric', 'output_id']) }}
        ) as with_traits
    ),

    -- One row per value and unit. `excess` is how much more it moved than its levels would suggest.
    cells as (
        select
            {{ value_key }}, value_range, unit, cluster_group,
            {{ judge_anchor._cast_as('count(*)', 'double') }} as n, sum(difference) as total, sum(difference * difference) as square,
            sum(plain_residual) as excess,
            sum(residual) as weighted_excess,
            sum(1 - share) as reach,
            sum((1 - share) * level_square / greatest(level_count - 1, 1)) as shuffled_variance,
            sum((1 - share) * residual) as own_term,
            sum(share * (level_square / level_count - share * residual * residual)) as others_square
        from members
        group by {{ value_key }}, value_range, unit, cluster_group
    ),

    with_means as (
        select
            *,
            sum(n) {{ same_value }} as value_count,
            sum(total) {{ same_value }} / sum(n) {{ same_value }} as shift,
            nullif(run_count - sum(n) {{ same_value }}, 0) as other_count,
            (run_total - sum(total) {{ same_value }}) / nullif(run_count - sum(n) {{ same_value }}, 0) as other_shift
        from (
            select cells.*, unit_count, unit_total, run_unit_count, run_count, run_total, count_square, count_total, total_square, design_effect, flip_size
            from cells
            inner join units on {{ judge_anchor._same_keys('cells', 'units', run + ['unit']) }}
            inner join runs on {{ judge_anchor._same_keys('cells', 'runs', run) }}
        ) as with_units
    )

    select
        {{ value_key }}, value_range, sum(n) as n, min(shift) as shift, sum(square) / sum(n) as mean_square,
        min(other_count) as other_count, min(other_shift) as other_shift,
        case when sum(reach) > 1e-9 then sum(excess) / sum(reach) end as adjusted_difference,
        -- The variance of shift - other_shift is the sum of each unit's squared influence on it. The min()
        -- sums that as if no unit had this value, and the sum() corrects it for the units that do.
        case when min(run_unit_count) - count(case when n = unit_count then 1 end) > 1 then greatest(
            sum(power((total - n * shift) / value_count - (unit_total - total - (unit_count - n) * other_shift) / other_count, 2)
                - power((unit_total - unit_count * other_shift) / other_count, 2))
            + min((total_square - 2 * other_shift * count_total + other_shift * other_shift * count_square) / power(other_count, 2)),
            0
        ) + {{ judge_anchor._cluster_padding('sum(n)', 'sum(n * n)') }}
        + {{ judge_anchor._cluster_padding('min(other_count)', 'min(count_square) - sum(power(unit_count, 2) - power(unit_count - n, 2))') }}
        end as difference_variance,
        -- With the variance under shuffling alone, two flips in a small group would be a finding. So the
        -- variance is two thirds that and one third the observed squares, as in Delyon's inequality for
        -- self-normalised sums. Half a flip is taken off as a continuity correction, and the score is 0
        -- unless it has the sign of adjusted_difference.
        sign(sum(excess)) * greatest(sign(sum(excess)) * sum(weighted_excess) - min(flip_size) / 2, 0) / sqrt(1e-12 + (
            sum(own_term * own_term) + min(design_effect) * (greatest(sum(others_square), 0) + 2 * sum(shuffled_variance))
        ) / 3) as z_score,
        case when count(cluster_group) > 0 then count(*) - 1 end as cluster_df,
        case when count(cluster_group) > 1 then sqrt(
            sum(power((total - n * shift) / nullif(value_count - n, 0), 2)) * (1 - {{ judge_anchor.safe_ratio(1, 'count(*)') }})
            + {{ judge_anchor._cluster_padding('sum(n)', 'sum(n * n)') }}
        ) end as cluster_se
    from with_means
    group by {{ value_key }}, value_range
{%- endmacro %}
