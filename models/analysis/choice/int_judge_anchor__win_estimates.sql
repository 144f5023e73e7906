-- One row per app, rubric, judge version, release and the release that it was held against. Each order
-- of showing counts for half, and the case is the unit of the errors.
{%- set pair = 'app, rubric, judge_version, release, against' %}
{%- set whole = 'over (partition by ' ~ pair ~ ')' %}
{{ judge_anchor._needs(judge_anchor._is_built('fct_judge_anchor__preferences')) }}
with verdicts as (
    select * from ({{ judge_anchor._rows_of('fct_judge_anchor__preferences') }}) as preferences
    where problem is distinct from 'preference_without_pair'
),

both_ways as (
    select
        app, rubric, judge_version, first_release as release, second_release as against, case_id,
        first_score, {{ judge_anchor._literal(none, 'double') }} as second_score
    from verdicts
    union all
    select
        app, rubric, judge_version, second_release as release, first_release as against, case_id,
        null as first_score, 1 - verdicts.first_score as second_score
    from verdicts
),

cases as (
    select {{ pair }}, avg(first_score) as as_first, avg(second_score) as as_second
    from both_ways
    group by {{ pair }}, case_id
),

terms as (
    select
        *
        {%- for place in ['first', 'second'] %},
        coalesce((as_{{ place }} - avg(as_{{ place }}) {{ whole }}) / nullif(count(as_{{ place }}) {{ whole }}, 0), 0) / 2
            as {{ place }}_term
        {%- endfor %}
    from cases
)

select
    {{ pair }},
    count(coalesce(as_first, as_second)) as case_count,
    count(*) - count(coalesce(as_first, as_second)) as missing_case_count,
    coalesce((avg(as_first) + avg(as_second)) / 2, avg(as_first), avg(as_second)) as win_rate,
    (avg(as_first) - avg(as_second)) / 2 as position_bias,
    avg({{ judge_anchor._cast_as('case when abs(as_first - as_second) > 1e-9 then 1 when as_first + as_second is not null then 0 end',
        'double') }})
        as order_disagreement_rate,
    {%- set fewest = 'least(count(as_first), count(as_second))' %}
    {%- for name, sign in {'win_rate': '+', 'position_bias': '-'}.items() %}
    {%- set term = '(first_term ' ~ sign ~ ' second_term)' %}
    case when {{ fewest }} > 1 then greatest(
        sum({{ term }} * {{ term }}) * {{ fewest }} / ({{ fewest }} - 1),
        {{ judge_anchor._variance_floor(judge_anchor._cluster_padding(fewest, fewest), judge_anchor._varying_count(term)) }}
    ) end as {{ name }}_variance,
    {%- endfor %}
    case when {{ fewest }} > 1 then {{ fewest }} - 1 end as df
from terms
group by {{ pair }}
