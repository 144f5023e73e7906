-- One row per app, rubric, metric, basis and label: the rate that people would give the slice.
{% set step = judge_anchor._step_keys() %}
{%- set slice = step + ['metric'] %}
{%- set percent, count = (judge_anchor._percent_text, judge_anchor._count_text) %}
with cells as (
    {{ judge_anchor._weighted_label_cells(ref('judge_anchor', 'int_judge_anchor__label_cells'), slice) }}
),

estimates as (
    {{ judge_anchor._with_t(judge_anchor._human_estimates('cells', slice), judge_anchor._interval_tail()) }}
),

unlabelled as (
    select
        {{ slice | join(', ') }},
        max({{ judge_anchor._byte_order("case when release = '' then 'no release' else 'the release ' || release end") }}) as example
    from cells
    where is_unlabelled
    group by {{ slice | join(', ') }}
),

slices as (
    select
        {{ judge_anchor._columns_of('splits', slice + ['step_number', 'started_at', 'scored_count']) }},
        splits.judge_rate,
        {{ judge_anchor._cast_as('coalesce(pass_label_count, 0)', 'bigint') }} as pass_label_count,
        {{ judge_anchor._cast_as('coalesce(fail_label_count, 0)', 'bigint') }} as fail_label_count,
        {{ judge_anchor._columns_of('estimates', [
            'human_rate', 'centre', 'rate_variance', 'gap_variance', 't', 'unlabelled_share', 'unlabelled_part',
        ]) }},
        unlabelled.example,
        case
            when splits.scored_count = 0 then 'no_scores'
            when coalesce(pass_label_count + fail_label_count, 0) < least({{ judge_anchor._fewest_labels() }}, splits.scored_count)
                then 'needs_labels'
            when pass_count > 0 and pass_label_count = 0 then 'needs_pass_labels'
            when fail_count > 0 and fail_label_count = 0 then 'needs_fail_labels'
            when estimates.df < 1 then 'needs_clusters'
            when unlabelled_share > 0 then 'partial'
            else 'ok'
        end as status
    from ({{ judge_anchor._judge_rates() }}) as splits
    left join estimates on {{ judge_anchor._same_keys('splits', 'estimates', slice) }}
    left join unlabelled on {{ judge_anchor._same_keys('splits', 'unlabelled', slice) }}
),

intervals as (
    select
        {{ slice | join(', ') }}, step_number, started_at, scored_count, pass_label_count, fail_label_count, judge_rate,
        pass_label_count + fail_label_count as label_count,
        {%- for name, (estimate, centre, below, above, variance, lowest) in {
            'human_rate': ('human_rate', 'centre', 'unlabelled_part', '(unlabelled_share - unlabelled_part)', 'rate_variance', 0),
            'gap': (
                'judge_rate - human_rate', 'judge_rate - centre', '(unlabelled_share - unlabelled_part)', 'unlabelled_part', 'gap_variance', -1
            ),
        }.items() %}
        {%- set margin = 't * sqrt(' ~ variance ~ ')' %}
        {%- for suffix, value in {
            '': estimate, '_se': 'sqrt(' ~ variance ~ ')',
            '_lower': 'greatest(least({} - {} - {}, {}), {})'.format(centre, margin, below, estimate, lowest),
            '_upper': 'least(greatest({} + {} + {}, {}), 1)'.format(centre, margin, above, estimate),
        }.items() %}
        case when status in ('ok', 'partial') then {{ value }} end as {{ name }}{{ suffix }},
        {%- endfor %}
        {%- endfor %}
        unlabelled_share, example, status
    from slices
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
