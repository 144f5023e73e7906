{# What limits a row of int_judge_anchor__findings, and what would lift each limit. #}
{% macro _caveats() -%}
    {%- set count, percent = (judge_anchor._count_text, judge_anchor._percent_text) -%}
    {%- set earlier = 'coalesce(baseline_set, previous_label)' -%}
    {%- set has_project = (not judge_anchor._compared().has_files) | lower -%}
    {%- set sentences -%}
        case when assumed_versions = 'unknown' then 'The scores name no judge version, so the judge is assumed unchanged.' end,
        case when status = 'tampered' then first_break end,
        case when status = 'needs_rescore' and {{ has_project }} then
            'To tell judge from product, re-score the anchor set ' || anchor_set || ' with judge version '
            || coalesce(missing_versions, judge_versions) || '.' || case when is_retired then ' It is retired, so the queue does not ask.'
            else '' end
        end,
        case when status = 'needs_anchors' then
            case
                when previous_judge_versions = judge_versions then 'The judge moved under its name'
                else 'The judge went from ' || previous_judge_versions || ' to ' || judge_versions
            end || case when not {{ has_project }} then '.' else
                ', and no anchor set was drawn from ' || previous_label
                || '. Add this entry to judge_anchor__anchor_sets, and re-score it: ' || {{ judge_anchor._entry_for_previous() }}
            end
        end,
        case when assumed_versions <> 'unknown' and not is_withheld then
            'This assumes that judge version ' || assumed_versions || ' has not changed'
            || coalesce('; re-score the anchor set ' || baseline_set || ' with it to check.', '.')
        end,
        case when is_live and not is_serving then label || ' no longer serves.' end,
        case when finding = 'same_answers' then 'Re-score the earlier answers to measure the judge.' end,
        case when rule_name = 'borrowed' then
            'The judge kept its name, and its shift comes from re-scores of the older anchor set ' || anchor_set || '.'
        end,
        'The judge was last checked on ' || {{ judge_anchor._date_text('old_check_at') }}
            || ', before these scores, and its name would not show a change since.',
        case when timing_variance > 0 then 'The judge moved between two re-scores, and the intervals allow for any day between them.' end,
        case when finding in ('rose', 'fell', 'better', 'worse') and not is_about_product then case
            when split_check = 'undeclared'
                then 'If the traffic was split at random, say so with --randomised, or in judge_anchor__randomised_releases.'
            when {{ has_project }} and unit is null then 'A replay of the inputs of the anchors tells which.'
        end end,
        case split_check
            when 'uneven_segments' then 'The split was not random: within a day, the two releases got different shares of the segments.'
            when 'shared_clusters' then 'The split was not random by cluster: over a tenth of the clusters met both releases on one day.'
        end,
        case when evidence = 'replay' then
            'Of the mix, ' || {{ judge_anchor._shift_text('within_segment_shift') }} || ' lies within the segments. The replay of '
                || replayed_set
            || ' was made on ' || {{ judge_anchor._date_text('replayed_at') }} || '.'
        end,
        case when unsupported_share > 0 and mix_shift is not null and evidence = 'segments' then
            'Segments that make up ' || {{ percent('unsupported_share') }} || ' of ' || coalesce(previous_label, 'the baseline')
            || ' have no scores now or no re-scored anchors, and were filled in.'
        end,
        case when status = 'source_differs' then
            'The ' || {{ judge_anchor._measure_text() }} || ' of ' || coalesce(
                label || ' is ' || {{ percent('raw_rate') }} || ' with the rows that left and ' || {{ percent('source_rate') }},
                {{ earlier }} || ' is ' || {{ percent('baseline_rate') }} || ' with the rows that left and '
                    || {{ percent('previous_source_rate') }}
            ) || ' without. If they were purged, set judge_anchor__keep_purged_rows: true. If they were left out on purpose, set '
            || 'judge_anchor__trust_source_from to a date before them.'
        end,
        case when finding = 'changed_inputs' then
            'If they are test cases all the same, give --column case_id=<your column>, or set judge_anchor__trust_case_ids: true.'
        end,
        case when product_shift is not null and product_shift_se is null then
            'There is no interval, because it would rest on too few ' || case when is_clustered then 'clusters.' else 'outputs.' end
        end,
        case when missing_case_count + new_case_count > 0 and not is_lacking then
            {{ count('shared_case_count') }} || ' test cases were scored on both sides, ' || {{ count('missing_case_count') }}
            || ' only in ' || {{ earlier }} || ' and ' || {{ count('new_case_count') }} || ' only in ' || label || '.'
        end,
        case when not is_side_by_side and (
            {{ judge_anchor._is_much_unscored('unscored_weight', 'scored_weight') }}
                or {{ judge_anchor._is_much_unscored('unscored_count', 'scored_count') }}
        ) then
            {{ count('unscored_count') }} || ' of the ' || {{ count('scored_count + unscored_count') }}
                || ' later answers are unscored, so their '
            || {{ judge_anchor._measure_text() }} || ' could be anywhere from ' || {{ percent('worst_case_rate') }} || ' to '
            || {{ percent('best_case_rate') }} || '.'
        end,
        case when {{ judge_anchor._is_much_unscored('rescore_unscored_count', 'rescored_count') }} then
            {{ count('rescore_unscored_count') }} || ' of ' || {{ count('rescored_count + rescore_unscored_count') }}
            || {{ judge_anchor._quote_text(" re-scores are unscored, so the anchors' new ") }} || {{ judge_anchor._measure_text() }}
            || ' could be anywhere from '
            || {{ percent(judge_anchor._rate_if_unscored('rescored_rate', 'rescored_count', 'rescore_unscored_count', 0)) }}
            || ' to ' || {{ percent(judge_anchor._rate_if_unscored('rescored_rate', 'rescored_count', 'rescore_unscored_count', 1)) }}
            || '.'
        end,
        case when lacks_clusters and status <> 'tampered' and (pair_count > 0 or baseline_set is not null)
            then {{ judge_anchor._lacks_clusters_text('anchor_set') }} end
    {%- endset -%}
    case when part = '' then {{ judge_anchor._joined_texts(' ', sentences) }} else '' end
{%- endmacro %}


{# The anchor set entry that would draw from the slice before, as YAML. #}
{% macro _entry_for_previous() -%}
    '{name: ' || {{ judge_anchor._yaml_text("case when app = 'default' then '' else app || '_' end || 'from_' || previous_label") }}
    || case when app = 'default' then '' else ', app: ' || {{ judge_anchor._yaml_text('app') }} end
    || case
        when basis = 'period'
            then ', from: "' || previous_label || '", before: "' || {{ judge_anchor._date_text('previous_span_end') }} || '"'
        else ', release: ' || {{ judge_anchor._yaml_text('previous_label') }}
    end
    || case when previous_scored_count <= 1000 then ', size: all}' else '}' end
{%- endmacro %}


{% macro _yaml_text(text) -%}
    {%- set slash = judge_anchor._quote_text('\\') -%}
    ('"' || replace(replace({{ text }}, {{ slash }}, {{ slash }} || {{ slash }}), '"', {{ slash }} || '"') || '"')
{%- endmacro %}
