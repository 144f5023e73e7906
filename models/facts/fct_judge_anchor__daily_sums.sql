-- One row per bucket, app, segment, release, rubric, role, judge and reading, with the sums that
-- every rate is made of. Unlike the counts, they stay few when scores are continuous. A cache too.
{{ config(post_hook="{{ judge_anchor._check_counted_rubrics() }}") }}
{%- set counts = ref('judge_anchor', 'fct_judge_anchor__score_counts') %}
{%- set period = judge_anchor.setting('period') %}
{%- set days = judge_anchor._days_to_sum(counts, period) %}
{{ judge_anchor._replaces_days(days) }}
{%- set keys = [
    'day_start', 'bucket_start', 'app', 'segment', 'release', 'rubric', 'role', 'problem', 'judge_version',
    'served_model', 'reading', 'is_paired', 'counted_at',
] %}
with counts as (
    select
        *,
        case
            when judge_version is null then null
            when pass_value is not null then 'scored'
            when score_number is not null then 'out_of_range'
            when not {{ judge_anchor._is_among('score_label', judge_anchor._no_answer_words()) }} then 'unknown_label'
            else 'no_answer'
        end as reading,
        paired_judge_version is not null as is_paired,
        case when {{ judge_anchor._is_valid_probability('sample_probability') }} then 1 / sample_probability end as weight
    from {{ counts }}
    where {{ judge_anchor._on_days('day_start', days) }}
),

sums as (
    select
        {{ keys | join(', ') }},
        sum(row_count) as row_count,
        sum(case when is_graded then row_count else 0 end) as graded_count,
        {{ judge_anchor._weighted_sums() }},
        min(sample_probability) as lowest_probability,
        count(cluster_group) > 0 as has_clusters,
        min(first_created_at) as first_created_at,
        min(first_scored_at) as first_scored_at,
        max(last_scored_at) as last_scored_at,
        min({{ judge_anchor._byte_order(
            "case when problem is not null then 'output_id ' || example_id when reading <> 'scored' then "
            ~ judge_anchor._unscored_example() ~ ' end'
        ) }}) as example
    from counts
    group by {{ keys | join(', ') }}
)

{{ judge_anchor._declared_select('*', {
    'period_start': judge_anchor._start_of(period, 'day_start'), 'summed_for': judge_anchor._quote_text(period),
}) }}
from sums
{%- if days %}
union all
{{ judge_anchor._declared_select(['day_start'], {'role': "'day'", 'row_count': 0}) }}
from ({{ judge_anchor._day_rows(days) }}) as summed_days
where not exists (
    select 1 from sums
    where sums.day_start = summed_days.day_start
)
{%- endif %}
