-- One row per app, rubric, metric and candidate of judge-anchor compare that another candidate beats, on the test
-- cases that both have under one judge, at a one-sided alpha / (candidates - 1). Cases of one cluster count as one.
-- That does not count where people's labels show that the judge favours the rival. By their labels, and for arms on
-- live traffic, which share no cases, one is beaten by another whose interval lies wholly above its own.
-- A rival that lacks more of its cases than the gate allows does not beat it.
{%- set pair = 'app, rubric, metric, label, rival' %}
{%- set tail = judge_anchor._double_text(judge_anchor.setting('alpha')) ~ ' / greatest(candidate_count - 1, 1)' %}
{{ judge_anchor._needs((judge_anchor._compared().pairs or []) | length > 1) }}
with candidates as (
    select *, count(*) over (partition by app) as candidate_count from ({{ judge_anchor._compared_pairs() }}) as pairs
),

cases as (
    select
        cases.*, candidates.candidate_count,
        count(cases.pass_value) over (partition by cases.app, cases.rubric, cases.label) as case_count
    from ({{ judge_anchor._rows_of('int_judge_anchor__case_sums') }}) as cases
    inner join candidates on cases.app = candidates.app and cases.label = candidates.candidate
    where cases.basis = 'release'
),

clusters as (
    select
        {{ judge_anchor._columns_of('own', ['app', 'rubric', 'label', 'candidate_count', 'case_count']) }},
        metrics.metric,
        other.label as rival,
        count(other.pass_value - own.pass_value) as shared_count,
        avg({{ judge_anchor._metric_value('metrics.metric', 'other.pass_value - own.pass_value', 'other.score_value - own.score_value') }})
            as difference
    from cases as own
    inner join cases as other
        on {{ judge_anchor._same_keys('own', 'other', ['app', 'rubric', 'case_key', 'judge_version', 'last_judge_version']) }}
            and own.label <> other.label
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics
        on own.rubric = metrics.rubric and metrics.unit is null
    {%- if not judge_anchor.setting('trust_case_ids') %}
    where coalesce(own.input_hash = other.input_hash, true)
    {%- endif %}
    group by own.app, own.rubric, own.label, own.candidate_count, own.case_count, metrics.metric, other.label, own.cluster_id
),

rivals as (
    select
        {{ pair }}, candidate_count, {{ judge_anchor._cast_as('count(*)', 'double') }} as n,
        avg(difference) as shift, avg(difference * difference) as mean_square
    from clusters
    group by {{ pair }}, candidate_count, case_count
    having case_count - sum(shared_count) <= {{ judge_anchor._double_text(judge_anchor._compared().max_missing) }} * case_count
),

findings as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where part = '' and unit is null
)

select rivals.app, rivals.rubric, rivals.metric, rivals.label
from rivals
inner join findings as own on {{ judge_anchor._same_keys('rivals', 'own', ['app', 'rubric', 'metric', 'label']) }}
inner join findings as other on {{ judge_anchor._same_keys('rivals', 'other', ['app', 'rubric', 'metric']) }} and rivals.rival = other.label
where
    {{ judge_anchor._paired_bound("'padded'", 'shift', 'mean_square', 'n', 0, '-(' ~ judge_anchor._normal_quantile(tail) ~ ')') }} > 0
    and not coalesce(other.judge_favour_lower > 0 or own.judge_favour_upper < 0, false)
union distinct
select own.app, own.rubric, own.metric, own.label
from findings as own
inner join findings as other on {{ judge_anchor._same_keys('own', 'other', ['app', 'rubric', 'metric']) }}
where
    other.claimed_lower > own.claimed_upper and (other.is_by_people or not coalesce(other.judge_favour_lower > 0, false))
    and (own.is_by_people or other.is_by_people or (own.is_side_by_side and other.is_side_by_side))
