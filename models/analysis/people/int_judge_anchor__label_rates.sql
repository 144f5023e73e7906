-- One row per slice that has labels, rubric and metric: people's rate with its variances. `example`
-- names a release of the period that lacks labels.
{{ judge_anchor._needs(judge_anchor._has_labels()) }}
{%- set slice = judge_anchor._step_keys() + ['metric'] %}
with label_cells as (
    {{ judge_anchor._held('label_cells', judge_anchor._label_cells()) }}
),

slice_cells as (
    select
        {{ slice | join(', ') }}, coalesce(release, '') as release, is_pass, cluster_group,
        {{ judge_anchor._label_sums() | join(', ') }}
    from ({{ judge_anchor._by_slice('label_cells') }}) as sliced
),

cells as (
    {{ judge_anchor._weighted_label_cells('slice_cells', slice) }}
),

unlabelled as (
    select
        {{ slice | join(', ') }},
        max({{ judge_anchor._byte_order("case when release = '' then 'no release' else 'the release ' || release end") }}) as example
    from cells
    where is_unlabelled
    group by {{ slice | join(', ') }}
)

select
    {{ judge_anchor._columns_of('estimates', slice + [
        'pass_label_count', 'fail_label_count', 'human_rate', 'centre', 'rate_variance', 'gap_variance', 't', 'unlabelled_share',
        'unlabelled_part',
    ]) }},
    unlabelled.example,
    {{ judge_anchor._cast_as('estimates.status', 'text') }} as status
from ({{ judge_anchor._with_t(judge_anchor._human_estimates('cells', slice), judge_anchor._interval_tail()) }}) as estimates
left join unlabelled on {{ judge_anchor._same_keys('estimates', 'unlabelled', slice) }}
