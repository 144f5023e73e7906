{# The words for a row of int_judge_anchor__findings. A sentence whose numbers are null is null, and drops out. #}

{% macro _measure_text() -%}
    case metric when 'pass_rate' then 'pass rate' when 'mean_score' then 'mean score' else 'mean' end
{%- endmacro %}


{# A rate or a shift of the row: in percent or points, or in its unit. #}
{% macro _level_text(rate) -%}
    case when unit is null then {{ judge_anchor._percent_text(rate) }} else {{ judge_anchor._amount_text(rate) }} || ' ' || unit end
{%- endmacro %}

{% macro _shift_text(shift) -%}
    case
        when unit is null then {{ judge_anchor._points_text(shift) }}
        else case when {{ shift }} < 0 then '' else '+' end || {{ judge_anchor._amount_text(shift) }}
    end
{%- endmacro %}


{# The figures of the split, then the headline and the caveats. #}
{% macro _summary() -%}
    {%- set shift = judge_anchor._shift_text -%}
    {%- set sentences -%}
        'The ' || {{ judge_anchor._measure_text() }} || case when is_side_by_side then ' on the shared days' else '' end || coalesce(
            ' went from ' || {{ judge_anchor._level_text('baseline_rate') }} || ' to ' || {{ judge_anchor._level_text('raw_rate') }}
            || ': ' || {{ shift('total_shift') }} || ' ' || coalesce(unit, 'points') || case
                when is_side_by_side or has_few_shared_cases then ''
                else coalesce(
                    ' = judge ' || {{ shift('judge_shift') }} || ', mix ' || {{ shift('mix_shift') }} || ', product '
                        || {{ shift('product_shift') }},
                    ' = mix ' || {{ shift('mix_shift') }} || ', and ' || {{ shift('total_shift - mix_shift') }}
                        || ' that is judge or product',
                    '. The two share no segment, so the product cannot be told from the mix'
                )
            end,
            case when finding is null then ' is ' || {{ judge_anchor._level_text('raw_rate') }} end
        ) || '.',
        case decision when 'fail' then 'The gate fails.' when 'undecided' then 'The gate is undecided.' end,
        headline,
        nullif(caveats, '')
    {%- endset -%}
    {{ judge_anchor._joined_texts(' ', sentences) }}
{%- endmacro %}


{# Why the gate decided as it did, and who moved the number. It names nothing of the user's but one segment, in
   double quotes, so that a renderer knows what to escape. #}
{% macro _headline() -%}
    {%- set has_claim = "finding in ('better', 'worse', 'rose', 'fell')" -%}
    {%- set sentences -%}
        case when gate = 'segment_loss' then {{ judge_anchor._segment_sentence() }} end,
        {{ judge_anchor._missing_sentence() }},
        case when gate = 'pass' and not {{ has_claim }} then {{ judge_anchor._mover_sentence() }} end,
        {{ judge_anchor._claim_sentence() }},
        {{ judge_anchor._by_whom_sentence() }},
        case when gate = 'loss' and has_segment_loss then {{ judge_anchor._segment_sentence() }} end,
        case when part = '' and doubted_segment_count > 0 and not has_segment_loss then {{ judge_anchor._doubt_sentence() }} end,
        {{ judge_anchor._unseen_sentence() }},
        case when gate <> 'pass' or {{ has_claim }} then {{ judge_anchor._mover_sentence() }} end
    {%- endset -%}
    {{ judge_anchor._joined_texts(' ', sentences) }}
{%- endmacro %}


{% macro _claim_sentence() -%}
    {%- set shift, count = (judge_anchor._shift_text, judge_anchor._count_text) -%}
    {%- set size = "case when unit is null then " ~ judge_anchor._one_decimal('product_shift') ~ " || ' points' else "
        ~ judge_anchor._amount_text('abs(product_shift)') ~ " || ' ' || unit end" -%}
    {%- set points = judge_anchor._points_text('product_shift') ~ " || ' points'" -%}
    {%- set bounds = "' (' || " ~ shift('shared_lower') ~ " || ' to ' || " ~ shift('shared_upper') ~ " || ')'" -%}
    {%- set grounds -%}
        case evidence
            when 'same_cases' then ' on ' || {{ judge_anchor._counted_text('shared_case_count', 'test case') }}
            when 'replay' then ' on ' || {{ judge_anchor._counted_text('shared_case_count', 'replayed input') }}
            when 'randomised' then ' in a random split of the traffic'
            when 'same_days' then ' side by side'
            else ''
        end
    {%- endset -%}
    {%- set proviso = "case when is_judge_unnamed then ', if the judge is the same' else '' end" -%}
    {%- set needed = "coalesce(' About ' || " ~ count('cases_needed') ~ " || ' would tell.', '')" -%}
    {%- set products = judge_anchor._quote_text("product's ") -%}
    case
        when status = 'tampered' then 'There is no estimate: the anchors were changed after they were frozen.'
        when is_lacking then 'Only the base has scores for this rubric.'
        when scored_count = 0 then 'There is no estimate: it has no readable score.'
        when finding is null then 'Nothing before it has scores for this rubric.'
        when status = 'source_differs' then 'There is no verdict: rows have left the middle of the source.'
        when finding = 'unknown' then 'The ' || {{ products }} || 'part in this change is unknown.'
        when finding = 'changed_inputs' then 'Nothing can be said of the product: most ids stand for another input than before.'
        when finding = 'disputed' or (is_by_people and finding <> 'missing_cases') then {{ judge_anchor._peoples_claim(grounds) }}
        when is_timing_in_doubt and finding = 'no_change'
            then 'The estimate is ' || {{ points }} || {{ bounds }} || ', since it is not known on which day the judge moved.'
        when gate = 'too_few_cases'
            then 'The estimate is ' || {{ points }} || case
                when evidence in ('same_cases', 'replay') then {{ grounds }}
                else ' on ' || {{ judge_anchor._counted_text('scored_count', 'score') }}
            end || ', too few to be sure.' || {{ needed }}
        when finding = 'too_few' then 'There are too few scores to tell the ' || {{ products }} || {{ shift('product_shift') }}
        || ' from noise.' || {{ needed }}
        when finding = 'no_change' and has_few_shared_cases then 'No change is shown, and the two share few test cases.'
        when finding = 'no_change'
            then case when has_segment_loss then 'Over all segments, the ' else 'The ' end || {{ products }} || {{ shift('product_shift') }}
                || ' ' || coalesce(unit, 'points') || {{ grounds }} || ' may be noise' || {{ bounds }} || '.'
        when finding = 'missing_cases' and claimed_shift > 0 then 'No gain is shown: what has no score could erase it.'
        when finding = 'missing_cases' then 'No loss is shown: the few test cases that the two share show none.'
        when finding = 'same_answers'
            then 'The ' || {{ points }} || ' rest on answers that did not change, so it is the judge that scored differently.'
        when is_about_product
            then case when gate = 'segment_loss' then 'Over all segments, the' else 'The' end || ' product got ' || finding
                || ', by ' || {{ size }} || {{ grounds }} || {{ bounds }} || {{ proviso }} || '.'
        else
            case when unit is null then 'Scores ' else 'It ' end || case
                when product_shift > 0 then 'rose' else 'fell' end || ' by ' || {{ size }}
            || case when is_side_by_side then {{ grounds }}
            else ' beyond what the judge and the segments explain' end || {{ bounds }} || {{ proviso }}
            || case when is_side_by_side then ': the product differs, or who got it does.'
            else ': the product changed, or its inputs did.' end
    end
{%- endmacro %}


{% macro _segment_sentence() -%}
    'In the segment "' || worst_part || '" ' || case when worst_is_about_product then 'the product got worse, by ' else 'scores fell by ' end
    || {{ judge_anchor._one_decimal('worst_claimed_shift') }} || ' points ' || {{ judge_anchor._interval_text('worst_claimed') }}
    || case when worst_is_by_people then {{ judge_anchor._quote_text(", by people's labels") }} else '' end
    || case when lost_segment_count > 1
        then ', and ' || {{ judge_anchor._counted_text('lost_segment_count - 1', 'other segment') }} || ' lost too.' else '.' end
{%- endmacro %}


{# What the evidence does not speak for, where that is large enough to turn the answer. #}
{% macro _unseen_sentence() -%}
    case
        when unit is not null or part <> '' or product_shift is null then null
        when later_fall is not null and is_side_by_side
            then 'Since the shared days its own scores have fallen by ' || {{ judge_anchor._one_decimal('later_fall') }}
                || ' points, which this does not speak for.'
        when side_by_side_loss is not null
            then 'Yet side by side it is ' || {{ judge_anchor._one_decimal('side_by_side_loss') }}
                || ' points behind: it got harder questions, or it fails only in production.'
        when new_share > 0.2 and evidence = 'segments'
            then {{ judge_anchor._percent_text('new_share') }} || ' of the scores are in new segments, where the product cannot be measured.'
    end
{%- endmacro %}


{% macro _doubt_sentence() -%}
    'In the segment "' || worst_part || '" the judge shows a loss of ' || {{ judge_anchor._one_decimal('worst_claimed_shift') }}
    || ' points, which the labels of that segment do not bear out' || case when doubted_segment_count > 1
        then ', and so in ' || {{ judge_anchor._counted_text('doubted_segment_count - 1', 'other segment') }} else '' end || '.'
{%- endmacro %}


{% macro _missing_sentence() -%}
    case
        when is_lacking then null
        when missing_case_count > 0 and part = ''
            then {{ judge_anchor._count_text('missing_case_count') }} || ' of the '
                || {{ judge_anchor._count_text('missing_case_count + shared_case_count') }}
                || case when evidence = 'replay' then ' replayed inputs' else ' earlier test cases' end
                || case when missing_case_count = 1 then ' has' else ' have' end || ' no score'
        when gate = 'missing_cases' then {{ judge_anchor._count_text('unscored_count') }} || ' of the answers have no score'
    end || case
        when gate = 'missing_cases' and missing_share > {{ judge_anchor._double_text(judge_anchor._compared().max_missing) }}
            then ', and the gate allows {{ judge_anchor._plain_number((100 * judge_anchor._compared().max_missing) | round(6)) }}%.'
        else '.'
    end
{%- endmacro %}


{# The judge or the traffic, where one of them moved the number by over a point and beyond noise. #}
{% macro _mover_sentence() -%}
    case
        when unit is not null or part <> '' or coalesce(side_by_side_loss, later_fall) is not null or new_share > 0.2 then null
        {%- for name, other in [('judge', 'mix'), ('mix', 'judge')] %}
        {%- set shift = name ~ '_shift' %}
        {%- if name == 'mix' %}
        {#- The questions are the same, and some have no score. #}
        when evidence = 'same_cases' and new_case_count = 0 and abs(mix_shift) > abs(judge_shift) then null
        {%- endif %}
        {%- set own, whole = judge_anchor._whole_points(shift), judge_anchor._whole_points('total_shift') %}
        when abs({{ shift }}) > 0.01 and {{ shift }}_lower * {{ shift }}_upper > 0 and (
            abs({{ shift }}) >= abs({{ other }}_shift) or not coalesce({{ other }}_shift_lower * {{ other }}_shift_upper > 0, false)
        ) then case
            when {{ shift }} * total_shift > 0 and {{ own }} <= {{ whole }}
                then {% if name == 'judge' %}'The judge'{% else %}case
                    when mix_shift > 0 then 'Easier' else 'Harder' end || ' questions'{% endif %}
                    || ' made ' || {{ judge_anchor._count_text(own) }}
                    || ' of the ' || {{ judge_anchor._counted_text(whole, 'point') }} || '.'
            {%- if name == 'judge' %}
            else 'The judge got ' || case when judge_shift > 0 then 'kinder' else 'stricter' end
            {%- else %}
            else 'The questions got ' || case when mix_shift > 0 then 'easier' else 'harder' end
            {%- endif %}
                || ' by ' || {{ judge_anchor._one_decimal(shift) }} || ' points.'
        end
        {%- endfor %}
    end
{%- endmacro %}
