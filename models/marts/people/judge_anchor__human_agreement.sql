-- One row per intact anchor set, rubric, judge version and run that answered a labelled anchor.
{% set run = ['anchor_set', 'app', 'rubric', 'judge_version', 'run_id'] %}
{%- set grain = run | join(', ') %}
with labelled_answers as (
    select
        answers.*,
        labels.human_verdict
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__anchor_answers') }}) as answers
    inner join ({{ judge_anchor._human_verdicts() }}) as labels
        on answers.output_id = labels.output_id and answers.rubric = labels.rubric
    where answers.pass_value is not null
),

influences as (
    {{ judge_anchor._with_kappa_influence('select * from labelled_answers', run, 'pass_value', 'human_verdict') }}
),

moments as (
    select
        {{ grain }},
        min(scored_at) as run_at,
        count(case when not is_candidate then 1 end) = 0 as is_candidate,
        count(*) as label_count,
        avg(human_verdict) as human_rate,
        avg(pass_value) as judge_rate,
        avg(agrees) as agreement_rate,
        min(kappa) as kappa,
        -- One made-up agreement and one disagreement, or a judge that always agreed would have no error.
        2 / nullif(power(count(*) * (1 - min(chance)), 2), 0) as kappa_padding,
        avg(case when human_verdict = 1 then pass_value end) as true_positive_rate,
        avg(case when human_verdict = 0 then 1 - pass_value end) as true_negative_rate,
        avg(original_pass_value - human_verdict) as original_gap
    from influences
    group by {{ grain }}
),

originals as (
    select {{ grain }}, min(kappa) as original_kappa
    from ({{ judge_anchor._with_kappa_influence(
        'select * from labelled_answers where original_pass_value is not null', run, 'original_pass_value', 'human_verdict'
    ) }}) as with_kappa
    group by {{ grain }}
),

differences as (
    select {{ grain }}, cluster_group, {{ judge_anchor._literal('gap') }} as measure, pass_value - human_verdict as difference
    from influences
    union all
    select {{ grain }}, cluster_group, 'kappa' as measure, influence as difference from influences
    union all
    select
        {{ grain }}, cluster_group, 'agreement' as measure,
        agrees - {{ judge_anchor._agrees('original_pass_value', 'human_verdict') }} as difference
    from influences
    where not is_frozen
),

measures as (
    {{ judge_anchor._paired_measures('differences', run) }}
),

estimates as (
    select
        moments.*,
        originals.original_kappa,
        kappas.shift_se as kappa_se,
        kappas.t * sqrt(power(kappas.shift_se, 2) + moments.kappa_padding) as kappa_margin,
        {%- for suffix in ['', '_se', '_lower', '_upper'] %}
        gaps.shift{{ suffix }} as gap{{ suffix }},
        agreements.shift{{ suffix }} as agreement_shift{{ suffix }},
        {%- endfor %}
        agreements.pair_count
    from moments
    left join originals on {{ judge_anchor._same_keys('moments', 'originals', run) }}
    {%- for measure in ['gap', 'kappa', 'agreement'] %}
    left join measures as {{ measure }}s
        on {{ judge_anchor._same_keys('moments', measure ~ 's', run) }} and {{ measure }}s.measure = '{{ measure }}'
    {%- endfor %}
)

select
    {{ grain }},
    run_at,
    is_candidate,
    label_count,
    human_rate,
    judge_rate,
    agreement_rate,
    kappa,
    true_positive_rate,
    true_negative_rate,
    gap,
    gap_se,
    gap_lower,
    gap_upper,
    original_kappa,
    original_gap,
    case when human_rate in (0, 1) then 'one_sided_labels' else 'ok' end as status,
    kappa_se,
    {{ judge_anchor._clipped('kappa - kappa_margin', -1, 1) }} as kappa_lower,
    {{ judge_anchor._clipped('kappa + kappa_margin', -1, 1) }} as kappa_upper,
    agreement_shift,
    agreement_shift_se,
    agreement_shift_lower,
    agreement_shift_upper,
    coalesce(
        {{ judge_anchor._closer_sentence("'the frozen verdicts'", 'judge_version', 'pair_count') }},
        'The judge agrees with people on ' || {{ judge_anchor._percent_text('agreement_rate') }} || ' of '
        || {{ judge_anchor._count_text('label_count') }} || ' labelled anchors.'
    ) as summary
from estimates
