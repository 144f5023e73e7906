{# How a judge agrees with people on the outputs that both scored. Verdicts are 0 or 1. #}

{# The rows of a query with Cohen's `kappa` of two verdicts within the keys, the `chance` agreement,
   and each row's `influence` on kappa. The mean square of that, over n, is the variance of Fleiss,
   Cohen and Everitt. #}
{% macro _with_kappa_influence(query, keys, first, second) -%}
    {%- set whole = 'over (partition by ' ~ keys | join(', ') ~ ')' -%}
    select
        *,
        (agrees - agreement - (1 - kappa) * (own_chance - 2 * chance)) / nullif(1 - chance, 0) as influence
    from (
        select *, (agreement - chance) / nullif(1 - chance, 0) as kappa
        from (
            select
                *,
                {{ judge_anchor._agrees('first_rate', 'second_rate') }} as chance,
                {{ judge_anchor._agrees(first, 'second_rate') }} + {{ judge_anchor._agrees('first_rate', second) }} as own_chance,
                {{ judge_anchor._agrees(first, second) }} as agrees,
                avg({{ judge_anchor._agrees(first, second) }}) {{ whole }} as agreement
            from (select *, avg({{ first }}) {{ whole }} as first_rate, avg({{ second }}) {{ whole }} as second_rate from ({{ query }}) as verdicts) as rated
        ) as with_chance
    ) as with_kappa
{%- endmacro %}


{# The chance that two verdicts agree, each given as the chance of a pass. #}
{% macro _agrees(first, second) -%} ({{ first }} * {{ second }} + (1 - {{ first }}) * (1 - {{ second }})) {%- endmacro %}


{# Aggregate: the variance of sum(total) / sum(weight) over independent units, by linearisation. #}
{% macro _weighted_mean_variance(total, weight) -%}
    {%- set mean = '(sum(' ~ total ~ ') / sum(' ~ weight ~ '))' -%}
    abs(sum({{ total }} * {{ total }}) - 2 * {{ mean }} * sum({{ total }} * {{ weight }}) + power({{ mean }}, 2) * sum({{ weight }} * {{ weight }}))
    / power(sum({{ weight }}), 2) * count(*) / greatest(count(*) - 1, 1)
{%- endmacro %}


{# One row per key and `measure` of a query of those, cluster_group and `difference`: the paired `shift`
   with its se and interval, its pair_count, and t. #}
{% macro _paired_measures(differences, keys) -%}
    {%- set grain = keys + ['measure'] -%}
    {%- set moments -%}
        select moments.*, clustered.cluster_se, clustered.cluster_df
        from (
            select {{ grain | join(', ') }}, count(*) as pair_count, {{ judge_anchor._cast_as('count(*)', 'double') }} as n,
                avg(difference) as shift, avg(difference * difference) as mean_square
            from {{ differences }}
            where difference is not null
            group by {{ grain | join(', ') }}
        ) as moments
        left join ({{ judge_anchor._clustered_shifts('select *, 1 as weight from ' ~ differences, grain) }}) as clustered
            on {{ judge_anchor._same_keys('moments', 'clustered', grain) }}
    {%- endset -%}
    with paired_moments as ({{ moments }}),

    with_errors as (
        select *, {{ judge_anchor._paired_error('shift', "'pass_rate'") }}
        from ({{ judge_anchor._with_t('select * from paired_moments', judge_anchor._interval_tail(), 'cluster_df') }}) as with_t
    )

    select *, {{ judge_anchor._paired_bounds('shift', "'pass_rate'") }} from with_errors
{%- endmacro %}


{# Which of two judges the columns of agreement_shift favour, in words. #}
{% macro _closer_sentence(earlier, later, count) -%}
    case
        when agreement_shift_lower > 0 then 'Judge ' || {{ later }} || ' is closer to people than ' || {{ earlier }}
        when agreement_shift_upper < 0 then 'Judge ' || {{ later }} || ' is further from people than ' || {{ earlier }}
        else 'The labels cannot tell whether judge ' || {{ later }} || ' is closer to people than ' || {{ earlier }}
    end || ': its agreement differs by ' || {{ judge_anchor._points_text('agreement_shift') }} || ' points'
    || coalesce(' ' || {{ judge_anchor._interval_text('agreement_shift') }}, '') || ' on ' || {{ judge_anchor._count_text(count) }} || ' labelled outputs.'
{%- endmacro %}
