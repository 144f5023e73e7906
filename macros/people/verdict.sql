{# What people's labels say of the rows of a relation of splits that has `family_size`: human_shift and
   judge_favour with their intervals, and `human_margin`, beyond which people's shift is a finding. #}
{% macro _peoples_shifts(splits) -%}
    {%- set tail, shared_tail = (judge_anchor._interval_tail(), judge_anchor._shared_tail()) -%}
    {%- set labelled -%}
        select
            {{ judge_anchor._columns_of('splits', ['comparison_id', 'metric', 'part', 'family_size', 'is_open', 'z']) }},
            {{ judge_anchor._columns_of('people', ['human_shift', 'human_variance', 'human_df', 'human_t']) }},
            splits.product_shift - people.human_shift as judge_favour,
            -- A change of judge adds its own error, unless it was measured on these very cases.
            people.favour_variance + coalesce(splits.judge_shift_variance * case splits.evidence
                when 'segments' then 1
                when 'same_cases' then 1 - least({{ judge_anchor.safe_ratio('coalesce(splits.pair_count, 0)', 'greatest(splits.shared_case_count, 1)') }}, 1)
            end, 0) as favour_variance
        from {{ splits }} as splits
        inner join ({{ judge_anchor._rows_of('int_judge_anchor__human_shifts') }}) as people
            on {{ judge_anchor._same_keys('splits', 'people', ['comparison_id', 'metric', 'part', 'evidence']) }}
        where splits.unit is null and not splits.is_withheld
    {%- endset -%}
    select
        comparison_id, metric, part,
        {{ judge_anchor._with_interval('human_shift', 'human_variance', judge_anchor._reach('human_t', 'human_variance', 'z', tail), -1) }},
        {{ judge_anchor._with_interval('judge_favour', 'favour_variance', judge_anchor._reach('human_t', 'favour_variance', 'z', tail), -2, 2) }},
        {{ judge_anchor._reach('t', 'human_variance', 't_z', shared_tail) }} * sqrt(human_variance) as human_margin
    from ({{ judge_anchor._with_t(labelled, shared_tail, 'human_df') }}) as with_t
{%- endmacro %}


{# The rows of a relation of splits that has the judge's `margin`, with the claim and the columns of
   `people`, a query of _peoples_shifts.
   Where people's shift is beyond noise it is the claim, and otherwise the judge's is. `is_overstated`
   says that the judge's favour is beyond noise, and in the direction of the judge's own shift.
   A segment's claim is people's only where they show a loss. It `is_refuted` where its own labels show that the judge
   is harder on the later answers there, and show no loss themselves. #}
{% macro _with_claims(splits, people) -%}
    select
        splits.*,
        {%- set is_by_people = "(people.human_shift < -people.human_margin or (splits.part = '' and people.human_shift > people.human_margin))" %}
        {%- for column in judge_anchor._peoples_columns() + ['human_margin'] %}
        case when splits.part = '' or {{ is_by_people }} then people.{{ column }} end as {{ column }},
        {%- endfor %}
        {%- for end, sign in {'lower': '-', 'upper': '+'}.items() %}
        case when splits.part = '' or {{ is_by_people }} then {{ judge_anchor._clipped('people.human_shift ' ~ sign ~ ' people.human_margin', -1, 1) }} end
            as human_shared_{{ end }},
        {%- endfor %}
        coalesce({{ is_by_people }}, false) as is_by_people,
        case when {{ is_by_people }} then people.human_shift else product_shift end as claimed_shift,
        case when {{ is_by_people }} then people.human_margin else margin end as claimed_margin,
        coalesce(
            splits.part = '' and case when product_shift > 0 then people.judge_favour_lower > 0 else people.judge_favour_upper < 0 end, false
        ) as is_overstated,
        coalesce(splits.part <> '' and people.judge_favour_upper < 0 and people.human_shift_upper >= 0, false) as is_refuted
    from {{ splits }} as splits
    left join ({{ people }}) as people on {{ judge_anchor._same_keys('splits', 'people', ['comparison_id', 'metric', 'part']) }}
{%- endmacro %}


{% macro _peoples_columns() %}
    {{ return([
        'human_shift', 'human_shift_se', 'human_shift_lower', 'human_shift_upper',
        'judge_favour', 'judge_favour_se', 'judge_favour_lower', 'judge_favour_upper',
    ]) }}
{% endmacro %}


{# People's figure in a headline, with the interval that shares alpha. #}
{% macro _peoples_bounds_text() -%}
    ' (' || {{ judge_anchor._points_text('human_shared_lower') }}
    || ' to ' || {{ judge_anchor._points_text('human_shared_upper') }} || ')'
{%- endmacro %}


{# The claim of a row that people's labels decide or dispute. `grounds` says what was compared. #}
{% macro _peoples_claim(grounds) -%}
    {%- set size, points, quoted = (judge_anchor._one_decimal, judge_anchor._points_text, judge_anchor._quote_text) -%}
    case
        when finding = 'disputed' then
            {{ quoted("The judge's ") }} || {{ points('product_shift') }} || ' points' || {{ grounds }} || {{ quoted(" are disputed: people's labels give ") }}
            || {{ points('human_shift') }} || {{ judge_anchor._peoples_bounds_text() }} || ', so the judge '
            || case when judge_favour > 0 then 'favours' else 'is harder on' end || ' the later answers by ' || {{ size('judge_favour') }} || ' points.'
        else
            {{ quoted("By people's labels ") }} || case when is_about_product then 'the product got ' || finding || ',' else 'scores ' || finding end
            || ' by ' || {{ size('human_shift') }} || ' points' || {{ grounds }} || {{ judge_anchor._peoples_bounds_text() }}
            || coalesce(', where the judge gives ' || {{ points('product_shift') }}, '') || case
                when is_about_product then '.'
                when is_side_by_side then ': the product differs, or who got it does.'
                else ': the product changed, or its inputs did.'
            end
    end
{%- endmacro %}


{# Whose word a claim is, where people's labels neither decide nor dispute it. #}
{% macro _by_whom_sentence() -%}
    {%- set peoples -%} {{ judge_anchor._points_text('human_shift') }} || {{ judge_anchor._peoples_bounds_text() }} {%- endset -%}
    case
        when is_by_people or finding = 'disputed' or unit is not null or part <> '' then null
        when finding in ('better', 'worse', 'rose', 'fell')
            then {{ judge_anchor._quote_text("That is by the judge's scores") }}
                || coalesce({{ judge_anchor._quote_text("; people's labels give ") }} || {{ peoples }}, '') || '.'
        else {{ judge_anchor._quote_text("People's labels give ") }} || {{ peoples }} || '.'
    end
{%- endmacro %}
