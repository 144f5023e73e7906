-- One row per anchor set, rubric, metric and period after the baseline.
{% set percent, count = (judge_anchor._percent_text, judge_anchor._count_text) %}
{%- set sentences %}
    case when status = 'tampered' then 'No estimate, because the anchors differ from their seal. ' || first_break end,
    case when status <> 'tampered' and scored_count = 0 then 'No estimate, because the period has no readable score.' end,
    {{ judge_anchor._split_sentences('anchor_set') }},
    case when status = 'needs_rescore' then
        'To tell them apart, re-score the anchor set ' || anchor_set || ' with judge version '
        || coalesce(missing_versions, judge_versions) || '.'
    end,
    case when status = 'judge_unverified' then
        'This assumes that judge version ' || assumed_versions || ' has not changed; re-score the anchor set '
        || anchor_set || ' with it to check.'
    end,
    'The judge was last checked on ' || {{ judge_anchor._date_text('old_check_at') }}
    || ', before this period, and its name would not show a change since.',
    case when unsupported_share > 0 and scored_count > 0 and evidence = 'segments' then
        'Segments that make up ' || {{ percent('unsupported_share') }}
        || ' of the baseline have no scores in this period or no re-scored anchors, and were filled in.'
    end,
    {{ judge_anchor._caveat_sentences('anchor_set', 'period') }},
    case when lacks_clusters and status <> 'tampered' then {{ judge_anchor._lacks_clusters_text('anchor_set') }} end,
    case when {{ judge_anchor._is_much_unscored('rescore_unscored_count', 'rescored_count') }} then
        {{ count('rescore_unscored_count') }} || ' of ' || {{ count('rescored_count + rescore_unscored_count') }}
        || {{ judge_anchor._quote_text(" re-scores are unscored, so the anchors' new ") }} || {{ judge_anchor._measure_text() }}
        || ' could be anywhere from '
        || {{ percent(judge_anchor._rate_if_unscored('rescored_rate', 'rescored_count', 'rescore_unscored_count', 0)) }} || ' to '
        || {{ percent(judge_anchor._rate_if_unscored('rescored_rate', 'rescored_count', 'rescore_unscored_count', 1)) }} || '.'
    end
{%- endset %}
select
    anchor_set,
    app,
    rubric,
    metric,
    cast(span_start as date) as period_start,
    judge_versions,
    baseline_count,
    scored_count,
    unscored_count,
    pair_count,
    baseline_rate,
    raw_rate as observed_rate,
    {{ judge_anchor._split_shifts() }},
    unsupported_share,
    is_lead,
    {{ judge_anchor._joined_texts(' ', sentences) }} as summary,
    status
from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
where kind = 'anchor_set'
