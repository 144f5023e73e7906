{# How many test cases show a gap of `margin` with the given power, where one case has `variance`,
   `z` is the test's normal quantile and `spread` the variance of its statistic. z * z / 2 more cases
   pay for Student's t (Guenther). However alike the cases are, _variance_floor leaves about 6 / n^3.
   Null where there is no gap to speak of. #}
{% macro _sample_size(margin, variance, z, power=0.8, spread=1) -%}
    {%- set power_z = 0.8416212335729143 if power == 0.8 else judge_anchor._normal_quantile(1 - power) -%}
    {%- set count -%}
        ceil(greatest(
            power(({{ z }} + {{ power_z }} * sqrt({{ spread }})) / ({{ margin }}), 2) * ({{ variance }}) + power({{ z }}, 2) / 2,
            power(6 * power(({{ z }} + {{ power_z }}) / ({{ margin }}), 2), 0.333333333)
        ))
    {%- endset -%}
    case when {{ margin }} > 1e-4 then {{ judge_anchor._cast_as(count, 'bigint') }} end
{%- endmacro %}


{# The test cases that would show a loss beyond the tolerance, if the candidate differs from its base
   as an earlier pair of releases did. `shift` and `mean_square` are the mean of that pair's
   differences by case and of their squares, and `noise` is any variance to add, such as 2W/k.

   The loss takes `depth` from each case that it hits: 1 where whole cases break. What the pair's
   differences hold beyond their own shift is churn, and stays. Where broken cases are most of the
   variance, the standard error grows with their number, which steadies the test (Mertens). #}
{% macro _cases_for_loss(loss, shift, mean_square, depth, z, tolerance=0, noise=0, power=0.8) -%}
    {%- set margin = '(' ~ loss ~ ' - ' ~ tolerance ~ ')' -%}
    {%- set reach = 'greatest(' ~ depth ~ ', ' ~ loss ~ ', 1e-9)' -%}
    {%- set churn = 'greatest(' ~ mean_square ~ ' - ' ~ depth ~ ' * abs(' ~ shift ~ '), 0)' -%}
    {%- set variance = '(' ~ loss ~ ' * (' ~ reach ~ ' - ' ~ loss ~ ') + ' ~ churn ~ ' + ' ~ noise ~ ' + 1e-12)' -%}
    {%- set broken_share = margin ~ ' * (' ~ reach ~ ' - ' ~ loss ~ ') / ' ~ variance -%}
    {%- set steadying = '(1 - 0.25 / power(1 - least(' ~ loss ~ ' / ' ~ reach ~ ', 0.5), 2))' -%}
    {{ judge_anchor._sample_size(margin, variance, z, power, '1 - power(' ~ broken_share ~ ', 2) * ' ~ steadying) }}
{%- endmacro %}


{# How much of a case a shift took where it hit: 1 for passes that became fails, or with no shift. #}
{% macro _shift_depth(shift, mean_square) -%}
    case when {{ mean_square }} < abs({{ shift }}) then {{ mean_square }} / abs({{ shift }}) else 1 end
{%- endmacro %}


{# The test cases, with as many repeats as now, that would show `loss` four times in five, from a
   comparison's own shift, standard error and number of cases. `loss` is positive. #}
{% macro _cases_needed(loss, shift, se, case_count, z, tolerance=0) -%}
    {%- set mean_square = '(power(' ~ se ~ ', 2) * (' ~ case_count ~ ' - 1) + power(' ~ shift ~ ', 2))' -%}
    case when {{ se }} is not null then
        {{ judge_anchor._cases_for_loss(loss, shift, mean_square, judge_anchor._shift_depth(shift, mean_square), z, tolerance) }}
    end
{%- endmacro %}


{# For a row of int_judge_anchor__findings: the test cases that would show its own estimate four times in five,
   or a loss of 10 points where that is larger or there is no interval. #}
{% macro _cases_to_be_sure(tolerance) -%}
    {%- set count = "case when evidence in ('same_cases', 'replay') then shared_case_count else scored_count end" -%}
    {%- set loss = 'least(greatest(abs(product_shift), 0.1 + ' ~ tolerance ~ '), 1)' -%}
    greatest({{ count }} + 1, coalesce({{ judge_anchor._cases_needed(
        loss, 'product_shift', 'coalesce(product_shift_se, 0)', count, '(t_z * coalesce(reach / t, 1))', tolerance
    ) }}, 0))
{%- endmacro %}
