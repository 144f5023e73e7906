-- One row per row of int_judge_anchor__win_estimates: its intervals, what it may claim, what the gate makes of that, and
-- the sentences that say so. The rubrics and judges of one pair of releases share alpha.
{%- set compared = judge_anchor._compared() %}
{%- set percent, count = (judge_anchor._percent_text, judge_anchor._count_text) %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__win_estimates')) }}
with estimates as (
    select estimates.*
    from ({{ judge_anchor._rows_of('int_judge_anchor__win_estimates') }}) as estimates
    {%- if compared.pairs %}
    inner join ({{ judge_anchor._compared_pairs() }}) as pairs
        on estimates.app = pairs.app and estimates.release = pairs.candidate and estimates.against = pairs.base
    {%- endif %}
),

intervals as (
    select
        app, rubric, judge_version, release, against, case_count, missing_case_count, order_disagreement_rate, df,
        {{ judge_anchor._with_interval('win_rate', 'win_rate_variance', 't', 0) }},
        {{ judge_anchor._with_interval('position_bias', 'position_bias_variance', 't', -0.5, 0.5) }},
        greatest(count(df) over ({{ 'partition by app, release, against' if not compared.pairs }}), 1) as family_size
    from ({{ judge_anchor._with_t('select * from estimates', judge_anchor._interval_tail()) }}) as with_t
),

findings as (
    select
        *,
        {%- for end, sign in {'lower': '-', 'upper': '+'}.items() %}
        {{ judge_anchor._clipped('win_rate ' ~ sign ~ ' t * win_rate_se', 0, 1) }} as shared_{{ end }},
        {%- endfor %}
        {{ judge_anchor._cast_as("case
            when position_bias is null then 'one_order'
            when win_rate_se is null then 'too_few'
            when abs(win_rate - 0.5) <= t * win_rate_se then 'no_change'
            when win_rate > 0.5 then 'wins'
            else 'loses'
        end", 'text') }} as finding
    from ({{ judge_anchor._with_t('select * from intervals', judge_anchor._shared_tail()) }}) as with_t
),

-- What the gate asks of each row.
losses as (
    select
        *,
        {{ judge_anchor._double_text(compared.tolerance) }} as allowed_loss,
        case when finding = 'loses' then 0.5 - shared_upper end as shown_loss,
        false as has_segment_loss,
        finding = 'one_order' as is_unknown,
        {{ judge_anchor.safe_ratio('missing_case_count', 'missing_case_count + case_count') }} as missing_share,
        {{ judge_anchor._literal(none, 'double') }} as shared_loss,
        0.5 - win_rate as estimated_loss,
        case when finding in ('too_few', 'no_change') then greatest(case_count + 1, {{ judge_anchor._sample_size(
            'greatest(abs(win_rate - 0.5), 0.1)', 'coalesce(power(win_rate_se, 2) * case_count, 0.25)', 't_z'
        ) }}) end as cases_needed
    from findings
),

worded as (
    select
        *,
        coalesce(
            'wins ' || {{ percent('win_rate') }} || ' of ' || {{ judge_anchor._counted_text('case_count', 'case') }}
            || coalesce(' (' || {{ percent('shared_lower') }} || ' to ' || {{ percent('shared_upper') }} || ')', '') || case
                when finding = 'wins' then ': it is preferred.'
                when finding = 'loses' then ': it is preferred less often.'
                when finding = 'one_order'
                    then '. That is no verdict: it was always shown in the same place, and judges favour a place.'
                        || ' Judge the other order too.'
                when finding = 'too_few' or gate = 'too_few_cases'
                    then ', too few to be sure. About ' || {{ count('cases_needed') }} || ' would tell.'
                else ', which may be chance.'
            end,
            'has no verdict that could be read.'
        ) || case when gate = 'missing_cases' then ' ' || {{ count('missing_case_count') }} || ' of the cases have no verdict.'
            else '' end as claim
    from ({{ judge_anchor._with_decision('select * from losses') }}) as decided
)

select
    *,
    'It ' || claim as headline,
    {%- set sentences %}
    'Against ' || against || ', ' || release || ' ' || claim,
    case when position_bias_lower > 0 or position_bias_upper < 0 then
        'The judge favours the answer shown ' || case when position_bias > 0 then 'first' else 'second' end || ', by '
        || {{ judge_anchor._one_decimal('position_bias') }} || ' points.'
    end,
    'The two orders disagree on ' || {{ percent('order_disagreement_rate') }} || ' of the cases.'
    {%- endset %}
    {{ judge_anchor._joined_texts(' ', sentences) }} as summary,
    {{ judge_anchor._cast_as("case
        when case_count = 0 then 'no_verdicts' when finding = 'one_order' then 'one_order'
        when finding = 'too_few' then 'too_few_cases' else 'ok'
    end", 'text') }} as status
from worded
