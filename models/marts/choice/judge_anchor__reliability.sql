-- One row per app, rubric, release and k: the chance that k trials of a test case all pass, and that any does.
{% set most_trials = 100 %}
{%- set key = 'app, rubric, release, k' %}
{%- set names = {'all_pass_rate': 'pass_count', 'any_pass_rate': '(trial_count - pass_count)'} %}
{%- if not judge_anchor._is_built('int_judge_anchor__case_sums') %}
{{ judge_anchor._declared_select() }}
{{ judge_anchor._from_nothing() }}
{%- else %}
with cases as (
    select * from ({{ judge_anchor._rows_of('int_judge_anchor__case_sums') }}) as case_sums
    where basis = 'release' and is_case and not {{ judge_anchor._is_measure() }}
),

-- C(c, k) / C(n, k) is a running product, taken as a sum of logarithms.
chances as (
    select
        trial_count,
        pass_count,
        k
        {%- for name, count in names.items() %},
        {{ '1 - ' if loop.last }}case when k > {{ count }} then 0 else exp(
            sum(ln({{ judge_anchor.safe_ratio('greatest(' ~ count ~ ' - k + 1, 1)', 'trial_count - k + 1') }}))
                over (partition by trial_count, pass_count order by k rows unbounded preceding)
        ) end as {{ name }}
        {%- endfor %}
    from ({{ judge_anchor._with_integers(
        'select distinct trial_count, pass_count from cases', 'k', 1, 'least(trial_count, ' ~ most_trials ~ ')'
    ) }}) as draws
),

clusters as (
    select
        cases.app, cases.rubric, cases.label as release, chances.k, {{ judge_anchor._cast_as('count(*)', 'double') }} as n
        {%- for name in names %},
        sum(chances.{{ name }}) as {{ name }}
        {%- endfor %}
    from cases
    inner join chances on {{ judge_anchor._same_keys('cases', 'chances', ['trial_count', 'pass_count']) }}
    group by cases.app, cases.rubric, cases.label, chances.k, cases.cluster_id
),

means as (
    select
        {{ key }}, sum(n) as n, count(*) as cluster_count, count(*) - 1 as df
        {%- for name in names %},
        least(sum({{ name }}) / sum(n), 1) as {{ name }},
        abs(sum(power({{ name }}, 2)) - 2 * sum({{ name }} * n) * sum({{ name }}) / sum(n) + sum(n * n)
            * power(sum({{ name }}) / sum(n), 2))
        / power(sum(n), 2) * count(*) / nullif(count(*) - 1, 0) as {{ name }}_variance
        {%- endfor %}
    from clusters
    group by {{ key }}
)

select
    {{ judge_anchor._columns_of('means', key.split(', ')) }},
    {{ judge_anchor._cast_as('n', 'bigint') }} as case_count,
    {%- for name in names %}
    {%- set variance = 'greatest(' ~ name ~ '_variance, ' ~ name ~ ' * (1 - ' ~ name ~ ') / power(cluster_count, 2))' %}
    {{ name }},
    sqrt({{ name }}_variance) as {{ name }}_se,
    {{ judge_anchor._rate_bound(name, variance, 'cluster_count', '-t') }} as {{ name }}_lower,
    {{ judge_anchor._rate_bound(name, variance, 'cluster_count', 't') }} as {{ name }}_upper,
    {%- endfor %}
    coalesce(noise.flaky_case_count, 0) as flaky_case_count,
    noise.trial_variance,
    noise.judge_variance,
    case when noise.has_repeated_answers then
        {{ judge_anchor._clipped(judge_anchor.safe_ratio('noise.judge_variance', 'noise.trial_variance'), 0, 1) }}
    end as judge_noise_share
from ({{ judge_anchor._with_t('select * from means', judge_anchor._interval_tail()) }}) as means
left join ({{ judge_anchor._rows_of('int_judge_anchor__noise') }}) as noise
    on {{ judge_anchor._same_keys('means', 'noise', ['app', 'rubric', 'release']) }}
{%- endif %}
