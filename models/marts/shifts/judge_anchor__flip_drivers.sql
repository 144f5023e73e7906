-- One row per re-score run, metric, attribute and value: the judge's shift on the anchors that have
-- the value, against all the others.
{% set family = 'anchor_set, app, rubric, judge_version, run_id' %}
{%- set run = family.split(', ') + ['metric'] %}
{%- set value = run + ['attribute', 'attribute_value'] %}
{%- set in_order = judge_anchor._byte_order('attribute') ~ ', ' ~ judge_anchor._byte_order('attribute_value') %}
{%- set points = judge_anchor._points_text %}
{%- set alpha = judge_anchor.setting('alpha') %}
with traits as (
    {{ judge_anchor._rows_of('fct_judge_anchor__anchor_traits') }}
),

-- A level holds the anchors with the same frozen verdict, and the same frozen score to a twentieth.
pairs as (
    select
        {{ judge_anchor._columns_of('pairs', family.split(', ') + ['output_id', 'cluster_group', 'segment']) }},
        metrics.metric,
        {{ judge_anchor._cast_as(
            'round(1000 * (pairs.original_pass_value + floor(pairs.original_score_value * 20 + 1e-9)))', 'bigint'
        ) }} as level,
        {{ judge_anchor._metric_value(
            'metrics.metric', 'new_pass_value - original_pass_value', 'new_score_value - original_score_value'
        ) }} as difference
    from (select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}) as pairs
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics on pairs.rubric = metrics.rubric
    where pairs.is_paired
),

moments as (
    select
        *,
        case
            when attribute = 'frozen_score' then 'not_tested'
            when least(n, coalesce(other_count, 0)) < 5 then 'too_few_pairs'
            when adjusted_difference is null then 'nothing_to_compare'
            else 'ok'
        end as status
    from ({{ judge_anchor._driver_moments('pairs', 'traits', run) }}) as driver_moments
),

-- The same test within each segment, which a value that only stands in for a segment fails.
segment_pairs as (
    select
        {{ run | join(', ') }}, output_id, cluster_group, difference,
        level + 100000 * dense_rank() over (partition by {{ run | join(', ') }} order by segment) as level
    from pairs
),

within_segments as (
    select {{ value | join(', ') }}, z_score
    from ({{ judge_anchor._driver_moments('segment_pairs', 'traits', run) }}) as driver_moments
),

tests as (
    select
        with_t.*,
        shift - other_shift as difference,
        {{ judge_anchor._paired_error('shift', 'with_t.metric') }},
        with_t.attribute <> 'segment' and sign(with_t.z_score) * within_segments.z_score < 1.645 as is_stand_in,
        case when status = 'ok' then least(1, {{ judge_anchor._normal_two_sided_p('with_t.z_score') }}) end as p_value
    from ({{ judge_anchor._with_t('select * from moments', judge_anchor._interval_tail(), 'cluster_df') }}) as with_t
    inner join within_segments on {{ judge_anchor._same_keys('with_t', 'within_segments', value) }}
),

-- A run's metrics share one error budget, as they ask nearly the same question.
corrected as (
    select
        *,
        coalesce(holm_p_value < {{ alpha }} and not is_stand_in, false) as is_different,
        shift / greatest(coalesce(shift_se, 1), 1e-6) as own_z_score
    from ({{ judge_anchor._with_holm('select * from tests', family, 'metric, ' ~ in_order) }}) as with_holm
),

-- Where one value moved, every other differs from the rest too. So a driver must itself have moved,
-- and further than the rest, both beyond chance and in the direction in which it differs.
drivers as (
    select
        *,
        coalesce(
            is_different and z_score * shift > 0 and abs(shift) > abs(other_shift) - 1e-9
            and sign(z_score) * difference > t * sqrt(difference_variance)
            and {{ judge_anchor._normal_two_sided_p('own_z_score') }}
            * count(case when is_different then 1 end) over (partition by {{ family }}) < {{ alpha }},
            false
        ) as is_driver,
        -- Rounded, so that a rounding error breaks no tie.
        max(case when status = 'ok' then floor(1e6 * abs(z_score) + 0.3) end) over (
            partition by {{ run | join(', ') }}, attribute
        ) as attribute_strength,
        (n * shift + other_count * other_shift) * z_score > 1e-9 as is_with_whole
    from corrected
)

select
    anchor_set,
    app,
    rubric,
    metric,
    judge_version,
    run_id,
    attribute,
    attribute_value as value,
    value_range,
    {{ judge_anchor._cast_as('n', 'bigint') }} as pair_count,
    shift,
    shift_se,
    {{ judge_anchor._paired_bounds('shift', 'metric') }},
    {{ judge_anchor._with_interval('difference', 'difference_variance', 't', -2, 2) }},
    case when status = 'ok' then adjusted_difference end as adjusted_difference,
    p_value,
    holm_p_value as p_value_holm,
    is_driver,
    coalesce(holm_p_value < {{ alpha }} and is_stand_in, false) as is_stand_in,
    -- The strongest attribute leads, and within it the value that moved the way of the whole.
    case when is_driver then {{ judge_anchor._cast_as(
        'row_number() over (partition by ' ~ run | join(', ') ~ ' order by is_driver desc, attribute_strength desc, is_with_whole desc, '
        ~ 'floor(1e6 * abs(z_score) + 0.3) desc, floor(1e6 * abs(shift) + 0.3) desc, ' ~ in_order ~ ')', 'bigint'
    ) }} end as driver_rank,
    {%- set sentences %}
        case when count(case when is_driver then 1 end) over (partition by {{ run | join(', ') }}) = 0
            and count(p_value) over (partition by {{ run | join(', ') }}) > 0 then 'No driver stands out.' end,
        'Where ' || attribute || ' is ' || attribute_value || coalesce(' (' || value_range || ')', '') || ', the judge moved '
        || {{ points('shift') }} || ' points' || coalesce(', against ' || {{ points('other_shift') }} || ' elsewhere', '') || '.',
        case
            when is_driver
                then
                    'Among anchors with the same frozen score, they differ from the rest by ' || {{ points('adjusted_difference') }}
                    || ' points, which is beyond chance. It shows association, not cause.'
            when status = 'not_tested'
                then 'That is no finding: under any change, fails can only rise, and anchors near the pass mark flip more easily.'
            when status = 'too_few_pairs' then 'There are too few like anchors to compare.'
            when status = 'nothing_to_compare' then 'It cannot be tested: no other anchors have the same frozen scores.'
            when is_different then 'They differ from anchors with the same frozen score, but have not clearly moved more than the rest.'
            when holm_p_value < {{ alpha }} then 'It goes with the segment, and within segments it shows nothing.'
            else 'Chance or the frozen scores could explain that.'
        end
    {%- endset %}
    {{ judge_anchor._joined_texts(' ', sentences) }} as summary,
    status
from drivers
