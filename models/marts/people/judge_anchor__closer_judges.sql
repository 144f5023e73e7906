-- One row per app, rubric and pair of judge versions that scored the same labelled outputs, as live,
-- shadow or cheap judges or in a re-score. Each version's latest readable answer counts.
{% set pair = ['app', 'rubric', 'previous_version', 'judge_version'] %}
{%- set answer = 'app, rubric, output_id, cluster_group, judge_version, scored_at, pass_value' %}
with answers as (
    select {{ answer }}, false as is_candidate from {{ ref('judge_anchor', 'fct_judge_anchor__output_answers') }}
    union all
    select {{ answer }}, is_candidate from {{ ref('judge_anchor', 'int_judge_anchor__anchor_answers') }}
),

ranked as (
    select
        answers.*,
        {{ judge_anchor._agrees('answers.pass_value', 'labels.human_verdict') }} as agrees,
        max(answers.cluster_group) over (partition by answers.output_id) as output_group,
        min(answers.scored_at) over (partition by answers.app, answers.rubric, answers.judge_version) as first_scored_at,
        row_number() over (
            partition by answers.output_id, answers.rubric, answers.judge_version
            order by answers.is_candidate asc, answers.scored_at desc, abs(answers.pass_value - 0.5) asc, answers.pass_value asc
        ) as recency
    from answers
    inner join ({{ judge_anchor._human_verdicts() }}) as labels
        on answers.output_id = labels.output_id and answers.rubric = labels.rubric
    where answers.pass_value is not null
),

differences as (
    select
        later.app,
        later.rubric,
        earlier.judge_version as previous_version,
        later.judge_version,
        later.output_group as cluster_group,
        'agreement' as measure,
        later.agrees,
        later.agrees - earlier.agrees as difference
    from ranked as earlier
    inner join ranked as later on {{ judge_anchor._same_keys('earlier', 'later', ['app', 'rubric', 'output_id']) }}
    where
        earlier.recency = 1 and later.recency = 1 and (
            earlier.first_scored_at < later.first_scored_at
            or (
                earlier.first_scored_at = later.first_scored_at
                and {{ judge_anchor._byte_order('earlier.judge_version') }} < {{ judge_anchor._byte_order('later.judge_version') }}
            )
        )
),

estimates as (
    select
        {{ judge_anchor._columns_of('measures', pair) }},
        measures.pair_count as label_count,
        rates.agreement_rate - measures.shift as previous_agreement_rate,
        rates.agreement_rate
        {%- for suffix in ['', '_se', '_lower', '_upper'] %},
        measures.shift{{ suffix }} as agreement_shift{{ suffix }}
        {%- endfor %}
    from ({{ judge_anchor._paired_measures('differences', pair) }}) as measures
    inner join (
        select {{ pair | join(', ') }}, avg(agrees) as agreement_rate from differences
        group by {{ pair | join(', ') }}
    ) as rates on {{ judge_anchor._same_keys('measures', 'rates', pair) }}
)

select
    *,
    case when agreement_shift_lower > 0 then judge_version when agreement_shift_upper < 0 then previous_version end as closer_version,
    {{ judge_anchor._closer_sentence("'judge ' || previous_version", 'judge_version', 'label_count') }} as summary,
    case when agreement_shift_lower > 0 or agreement_shift_upper < 0 then 'ok' else 'cannot_tell' end as status
from estimates
