{# For judge-anchor plan: prints the query of the test cases that would show a loss of `detect`, for each
   app, rubric and number of repeats. With n cases and k repeats the paired shift has the variance
   (B + 2W / k) / n, where W lies within a case and B between the cases' true differences.

   With a `rate` it reads nothing. Otherwise W comes from the newest release's repeats, and B from its
   step. With neither, a third of a verdict's variance is taken to lie within the case. #}
{% macro _print_plan_query(detect, power, rate=none) %}
    {% set loss = judge_anchor._double_text(detect) %}
    {% set results %}
        {%- if rate is not none %}
        select
            'default' as app, 'overall' as rubric, {{ judge_anchor._literal(none) }} as release, {{ judge_anchor._literal(none, 'bigint') }} as case_count,
            {{ judge_anchor._double_text(rate) }} as rate
            {%- for name in ['trial_variance', 'shift', 'mean_square', 'mean_noise', 'pair_count'] %}, {{ judge_anchor._literal(none, 'double') }} as {{ name }}{% endfor %}
        {%- else %}
        select
            steps.app, steps.rubric, steps.label as release, cases.case_count, cases.rate, noise.trial_variance,
            pairs.shift, pairs.mean_square, pairs.mean_noise, pairs.pair_count
        from (select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}) as steps
        inner join (
            select app, rubric, basis, label, count(*) as case_count, avg(pass_value) as rate
            from ({{ judge_anchor._rows_of('int_judge_anchor__case_sums') }}) as case_sums
            group by app, rubric, basis, label
        ) as cases on {{ judge_anchor._is_later('steps', 'cases') }}
        left join ({{ judge_anchor._rows_of('int_judge_anchor__noise') }}) as noise
            on {{ judge_anchor._same_keys('steps', 'noise', ['app', 'rubric']) }} and steps.label = noise.release
        left join (
            select
                comparison_id, count(*) as pair_count, avg(pass_value - previous_pass_value) as shift,
                avg(power(pass_value - previous_pass_value, 2)) as mean_square, avg({{ judge_anchor._double_text(1) }} / trial_count + {{ judge_anchor._double_text(1) }} / previous_trial_count) as mean_noise
            from ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as case_pairs
            where is_shared and is_same_judge
            group by comparison_id
            having count(*) >= 20
        ) as pairs on steps.comparison_id = pairs.comparison_id
        where steps.kind = 'release' and steps.next_started_at is null and not {{ judge_anchor._is_measure('steps.rubric') }}
        {%- endif %}
    {% endset %}
    {% set variances %}
        select
            *,
            -- What the step's differences hold beyond the noise of its trials.
            case when shift is null then 0 else greatest(mean_square - within_variance * mean_noise, shift * shift) end as true_square,
            coalesce(abs(shift) > 3 * sqrt(mean_square / pair_count), false) as has_shift
        from (
            select *, coalesce(trial_variance, case when shift is null then rate * (1 - rate) / 3 else 0 end) as within_variance
            from ({{ results }}) as results
        ) as with_noise
    {% endset %}
    {# Unless the step shows how a loss falls, it is taken to fall on whole cases. #}
    {% set depth = 'case when has_shift then ' ~ judge_anchor._shift_depth('shift', 'true_square') ~ ' else 1 - within_variance / greatest(rate, 1e-9) end' %}
    {% set query %}
        select
            app, rubric, release, case_count, rate, within_variance, trial_variance is not null as has_repeats, shift is not null as has_step, repeats,
            case when rate >= {{ loss }} then {{ judge_anchor._cases_for_loss(
                loss, 'case when has_shift then shift else 0 end', 'true_square', 'depth', judge_anchor._interval_z(), 0, '2 * within_variance / repeats', power
            ) }} end as cases_needed
        from (select *, {{ depth }} as depth from ({{ variances }}) as variances) as depths
        cross join ({% for k in [1, 2, 4, 8, 16] %}select {{ k }} as repeats {{ 'union all ' if not loop.last }}{% endfor %}) as choices
        where repeats = 1 or within_variance > 0
        order by app, rubric, repeats
    {% endset %}
    {% do print(query) %}
{% endmacro %}
