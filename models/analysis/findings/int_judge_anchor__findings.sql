-- One row per comparison, metric and part: what its split may claim (`finding`), what the gate makes of that
-- (`decision`), and the sentences that say so. Every mart and command shows these, and decides nothing itself.
{%- set compared = judge_anchor._compared() %}
{%- set family = 'partition by ' ~ ('' if compared.pairs else 'app, kind, baseline_set, label, ') ~ "part = ''" %}
{%- set whole = 'partition by comparison_id, metric' %}
{%- set series = 'partition by app, rubric, metric, kind, baseline_set, part, is_lacking' %}
{%- set tolerance = judge_anchor._double_text(compared.tolerance) %}
{%- set segment_tolerance = judge_anchor._double_text(compared.segment_tolerance) %}
-- The rubrics and metrics of one slice share alpha, and their segments share a fifth of it more. A measure has its own.
with tests as {{ judge_anchor._computed_once() }}(
    select
        splits.*,
        evidence in ('same_cases', 'randomised', 'replay') as is_about_product,
        coalesce(evidence = 'segments' and shared_case_count > 0, false) as has_few_shared_cases,
        coalesce(evidence = 'segments' and 2 * timing_variance > product_shift_variance, false) as is_timing_in_doubt,
        -- Scores fell where the evidence cannot see: after the shared days, or in segments that took the place of others.
        coalesce(
            (is_side_by_side and later_fall is not null)
            or (is_live and evidence = 'segments' and new_share > 0.2 and unsupported_share > 0.2
                and total_shift_upper < 0 and mix_shift < 0),
            false
        ) as has_unseen_fall,
        greatest(case when unit is null then count(case when unit is null then product_shift_se end) over ({{ family }}) else 1 end, 1)
            as family_size
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__splits') }}) as splits
    {%- if compared.pairs %}
    inner join ({{ judge_anchor._compared_pairs() }}) as pairs
        on splits.kind = 'release' and splits.app = pairs.app and splits.label = pairs.candidate
    {%- endif %}
    where (kind <> 'anchor_set' or (is_after_baseline and status <> 'no_baseline')) and (part = '' or segment_count > 1)
),

{% set tail = '(' ~ judge_anchor._shared_tail() ~ " / case when part = '' then 1 else 5 end)" -%}
margins as (
    select comparison_id, metric, part, t, t_z, {{ judge_anchor._reach('t', 'product_shift_variance', 't_z', tail) }} as reach
    from ({{ judge_anchor._with_t('select comparison_id, metric, part, df, family_size, is_open, product_shift_variance from tests',
        tail) }}) as with_t
),

judged as (
    select tests.*, margins.t, margins.t_z, margins.reach, margins.reach * tests.product_shift_se as margin
    from tests
    inner join margins on {{ judge_anchor._same_keys('tests', 'margins', ['comparison_id', 'metric', 'part']) }}
),

-- Where people's shift is beyond noise, it is the claim. Otherwise the judge's is.
claims as {{ judge_anchor._computed_once() }}(
    {{ judge_anchor._with_claims('judged', judge_anchor._peoples_shifts('tests')) }}
),

findings as {{ judge_anchor._computed_once() }}(
    select
        *,
        {%- for end, sign in {'lower': '-', 'upper': '+'}.items() %}
        {{ judge_anchor._clipped('product_shift ' ~ sign ~ ' margin', 'least(product_shift, -unit_size)',
            'greatest(product_shift, unit_size)') }}
            as shared_{{ end }},
        {{ judge_anchor._clipped('claimed_shift ' ~ sign ~ ' claimed_margin', 'least(claimed_shift, -1)', 'greatest(claimed_shift, 1)') }}
            as claimed_{{ end }},
        {%- endfor %}
        case
            when baseline_rate is null and status <> 'tampered' then null
            when claimed_shift is null then 'unknown'
            when has_changed_inputs then 'changed_inputs'
            when claimed_margin is null then 'too_few'
            when abs(claimed_shift) <= claimed_margin then 'no_change'
            when unit is not null then case when direction * product_shift > 0 then 'better' else 'worse' end
            when has_few_shared_cases and (claimed_shift > 0 or not coalesce(shared_cases_upper < 0, false)) then 'missing_cases'
            when is_overstated and not is_by_people then 'disputed'
            -- The answers that did not change account for most of it, and the others show nothing.
            when
                rule_name = 'assumed' and not is_by_people
                and same_answer_shift / nullif(product_shift, 0) > 0.5 and abs(product_shift - same_answer_shift) <= margin
                then 'same_answers'
            when claimed_shift < 0 then case when is_about_product then 'worse' else 'fell' end
            -- Counted as fails, the missing cases or the added unscored answers would leave no gain.
            when claimed_shift - claimed_margin <= coalesce(missing_shift, raw_rate * unscored_shift) then 'missing_cases'
            when is_about_product then 'better'
            when missing_case_count > 0 then 'missing_cases'
            else 'rose'
        end as finding
    from claims
),

-- A loss that people's labels do not bear out is undecided. For a segment, only its own labels can say so.
doubts as {{ judge_anchor._computed_once() }}(
    select
        *,
        coalesce(case
            when part = '' then finding = 'disputed' and -product_shift - margin > {{ tolerance }}
            else is_refuted and finding in ('worse', 'fell') and -product_shift - margin > {{ segment_tolerance }}
        end, false) as is_loss_in_doubt
    from findings
),

-- What the gate asks of each row.
losses as {{ judge_anchor._computed_once() }}(
    select
        *,
        case
            when finding is null then null
            when part = '' then {{ judge_anchor._allowed_loss() }}
            when unit is null then {{ segment_tolerance }}
        end as allowed_loss,
        case when finding in ('worse', 'fell', 'same_answers') and not is_loss_in_doubt then greatest(
            -direction * claimed_shift - claimed_margin,
            coalesce(case when not is_overstated then -direction * product_shift - margin end, 0)
        ) end as shown_loss,
        count(case when part <> '' and is_loss_in_doubt then 1 end) over ({{ whole }}) as doubted_segment_count,
        is_loss_in_doubt or (part = '' and not is_lacking and (
            finding in ('unknown', 'changed_inputs') or has_unseen_fall
            or count(case when is_loss_in_doubt then 1 end) over ({{ whole }}) > 0
        )) as is_unknown,
        case
            when part <> '' then null
            when is_lacking then 1
            else coalesce({{ judge_anchor.safe_ratio('missing_case_count', 'missing_case_count + shared_case_count') }}, unscored_shift)
        end as missing_share,
        case when part = '' and evidence = 'segments' and unit is null then -shared_cases_upper end as shared_loss,
        case when part = '' and unit is null and finding not in ('same_answers', 'disputed') then -claimed_shift end as estimated_loss
    from doubts
),

{% set worst = 'over (' ~ whole ~ ' order by is_segment_loss desc, '
    ~ "case when part <> '' and is_loss_in_doubt then product_shift end nulls last, shown_loss desc nulls last, "
    ~ judge_anchor._byte_order('part')
    ~ ' rows between unbounded preceding and unbounded following)' -%}
segment_losses as (
    select
        *,
        part = '' and count(case when is_segment_loss then 1 end) over ({{ whole }}) > 0 as has_segment_loss,
        count(case when is_segment_loss then 1 end) over ({{ whole }}) as lost_segment_count
        {%- for column in ['part', 'is_about_product', 'is_by_people', 'claimed_shift', 'claimed_lower', 'claimed_upper'] %},
        first_value({{ column }}) {{ worst }} as worst_{{ column }}
        {%- endfor %}
    from (
        select *, coalesce(part <> '' and shown_loss > allowed_loss and finding <> 'same_answers', false) as is_segment_loss from losses
    ) as marked
),

decisions as {{ judge_anchor._computed_once() }}(
    select
        *,
        case when unit is null and finding in ('too_few', 'no_change') and not is_timing_in_doubt
            then {{ judge_anchor._cases_to_be_sure(tolerance) }} end as cases_needed,
        -- The smallest loss that would be shown four times in five.
        case
            when unit is null then {{ judge_anchor._clipped(tolerance ~ ' + ' ~ judge_anchor._detectable_shift("'product'",
                'product_shift_se', 1, 'reach'), 0, 1) }}
        end as detectable_loss,
        -- A period that has only begun, and shows nothing yet, leaves the lead to the one before it.
        coalesce(
            basis = 'period' and next_started_at is null and not has_segment_loss
            and (finding in ('too_few', 'no_change') or (finding = 'unknown' and scored_count + unscored_count < 30))
            and 2 * (scored_count + unscored_count) < lag(case
                when finding is not null then scored_count end) over ({{ series }} order by step_number)
            and (
                {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }} < span_end
                or 2 * {{ judge_anchor._epoch_microseconds('last_scored_at') }}
                < {{ judge_anchor._epoch_microseconds('span_start') }} + {{ judge_anchor._epoch_microseconds('span_end') }}
            ),
            false
        ) as is_young
    from ({{ judge_anchor._with_decision('select * from segment_losses') }}) as decided
),

worded as {{ judge_anchor._computed_once() }}(
    select
        *,
        row_number() over ({{ series }} order by is_young asc, started_at desc, step_number desc) = 1 as is_lead,
        {{ judge_anchor._headline() }} as headline,
        {{ judge_anchor._caveats() }} as caveats
    from decisions
)

select *, {{ judge_anchor._summary() }} as summary from worded
