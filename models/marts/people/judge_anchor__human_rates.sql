-- One row per app, rubric, metric, basis and label: the rate that people would give the slice.
{% set step = judge_anchor._step_keys() %}
{%- set slice = step + ['metric'] %}
{%- set percent, count = (judge_anchor._percent_text, judge_anchor._count_text) %}
with estimates as (
    {{ judge_anchor._rows_of('int_judge_anchor__label_rates') }}
),

slices as (
    select
        {{ judge_anchor._columns_of('splits', slice + ['step_number', 'started_at', 'scored_count']) }},
        splits.judge_rate,
        {{ judge_anchor._cast_as('coalesce(pass_label_count, 0)', 'bigint') }} as pass_label_count,
        {{ judge_anchor._cast_as('coalesce(fail_label_count, 0)', 'bigint') }} as fail_label_count,
        {%- for column in ['human_rate', 'centre', 'rate_variance', 'gap_variance'] %}
        case when estimates.status in ('ok', 'partial') then estimates.{{ column }} end as {{ column }},
        {%- endfor %}
        {{ judge_anchor._columns_of('estimates', ['t', 'unlabelled_share', 'unlabelled_part', 'example']) }},
        case when splits.scored_count = 0 then 'no_scores' else coalesce(estimates.status, 'needs_labels') end as status
    from ({{ judge_anchor._judge_rates() }}) as splits
    left join estimates on {{ judge_anchor._same_keys('splits', 'estimates', slice) }}
),

-- An interval lies around the padded `centre`, and allows any rate for a release that lacks labels.
reaches as (
    select
        *,
        pass_label_count + fail_label_count as label_count,
        judge_rate - human_rate as gap,
        sqrt(rate_variance) as human_rate_se,
        sqrt(gap_variance) as gap_se,
        centre - unlabelled_part as lowest_centre,
        centre - unlabelled_part + unlabelled_share as highest_centre
    from slices
),

intervals as (
    select
        *,
        {{ judge_anchor._clipped('lowest_centre - t * human_rate_se', 0, 'human_rate') }} as human_rate_lower,
        {{ judge_anchor._clipped('highest_centre + t * human_rate_se', 'human_rate', 1) }} as human_rate_upper,
        {{ judge_anchor._clipped('judge_rate - highest_centre - t * gap_se', -1, 'gap') }} as gap_lower,
        {{ judge_anchor._clipped('judge_rate - lowest_centre + t * gap_se', 'gap', 1) }} as gap_upper
    from reaches
)

select
    app, rubric, metric, basis, label, step_number, started_at, scored_count, label_count, pass_label_count, fail_label_count, judge_rate,
    human_rate, human_rate_se, human_rate_lower, human_rate_upper, gap, gap_se, gap_lower, gap_upper,
    case status
        when 'no_scores' then 'No estimate, because there is no readable score.'
        when 'needs_labels'
            then
                'No estimate from ' || {{ count('label_count') }} || ' labelled outputs. Label at least '
                || {{ count('least(' ~ judge_anchor._fewest_labels() ~ ', scored_count) - label_count') }}
                || {{ judge_anchor._quote_text(" more, drawn at random from both the judge's passes and its fails.") }}
        when 'needs_pass_labels' then
            {{ judge_anchor._quote_text(
                "No estimate, because only the judge's fails have labels. Label some of its passes, drawn at random."
            ) }}
        when 'needs_fail_labels' then
            {{ judge_anchor._quote_text(
                "No estimate, because only the judge's passes have labels. Label some of its fails, drawn at random."
            ) }}
        when 'needs_clusters' then 'No estimate, because all the labels lie in one cluster. Label outputs of other clusters.'
        else
            'People would give a ' || {{ judge_anchor._measure_text() }} || ' of ' || {{ percent('human_rate') }}
            || ' (' || {{ percent('human_rate_lower') }} || ' to ' || {{ percent('human_rate_upper') }} || '), from '
            || {{ count('label_count') }} || ' labelled outputs. The judge gives ' || {{ percent('judge_rate') }} || case
                when gap_lower > 0 then ', so it is more lenient than people: '
                when gap_upper < 0 then ', so it is stricter than people: '
                else ', and the labels cannot tell that apart: '
            end || {{ judge_anchor._points_text('gap') }} || ' points ' || {{ judge_anchor._interval_text('gap') }} || '.' || coalesce(
                ' The intervals allow any rate for the ' || {{ percent('unlabelled_share') }}
                || ' of outputs whose release lacks labels for their verdict. Label outputs of ' || example || '.',
                ''
            )
    end as summary,
    status
from intervals
