-- One row per comparison, metric and kind of evidence that has enough labels: the shift that people
-- would give, its variance, and the variance of what the judge's figure differs from it by. Labels
-- in pairs give the same for each segment, which is then the `part`.
{{ judge_anchor._needs(judge_anchor._has_labels()) }}
{%- set key = ['comparison_id', 'evidence', 'metric'] %}
{%- set in_stratum = 'over (partition by comparison_id, evidence, metric, segment, shared_day)' %}
{%- set columns = 'human_shift, human_variance, favour_variance, df' %}
{%- set pairs %}
    select
        pairs.*,
        metrics.metric,
        case when parts.is_whole then '' else pairs.segment end as part,
        case when cell <> 'same' then {{ judge_anchor._metric_value('metrics.metric', 'pass_difference', 'score_difference') }} end
            as difference
    from (
        select *, sum(label_count) over (partition by comparison_id) as comparison_label_count
            from ({{ judge_anchor._labelled_pairs() }}) as labelled
    ) as pairs
    inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}) as comparisons
        on pairs.comparison_id = comparisons.comparison_id
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics on comparisons.rubric = metrics.rubric
    cross join (select true as is_whole union all select false as is_whole) as parts
    where comparison_label_count > 0 and (parts.is_whole or pairs.segment <> '')
{%- endset %}
with labelled_pairs as (
    {{ judge_anchor._held('labelled_pairs', pairs) }}
),

label_cells as (
    {{ judge_anchor._held('label_cells', judge_anchor._label_cells()) }}
),

-- Labels that are not in pairs give each side's human_rate, on the days and segments of the product's shift.
strata as (
    select sides.*, kinds.evidence, case when kinds.evidence = 'same_days' then sides.day_start end as shared_day
    from ({{ judge_anchor._by_labelled_side('label_cells') }}) as sides
    cross join (
        select {{ judge_anchor._literal('segments') }} as evidence
        union all
        select 'same_days' as evidence
    ) as kinds
    left join (
        select distinct comparison_id, day_start from ({{ judge_anchor._rows_of('int_judge_anchor__shared_days') }}) as days
    ) as shared on {{ judge_anchor._same_keys('sides', 'shared', ['comparison_id', 'day_start']) }}
    where case kinds.evidence when 'segments' then not sides.is_cut else shared.comparison_id is not null end
),

-- With the sides' weights a and b, a segment counts by a, and a segment of a shared day by a * b / (a + b).
mixed as (
    select *, case evidence when 'segments' then a else a * b / (a + b) end / case side when 'earlier' then a else b end as mix
    from (
        select
            *,
            sum(case when side = 'earlier' then judge_weight end) {{ in_stratum }} as a,
            sum(case when side = 'later' then judge_weight end) {{ in_stratum }} as b
        from strata
    ) as weighed
    where a > 0 and b > 0
),

mixed_cells as (
    select
        {{ key | join(', ') }}, side, coalesce(release, '') as release, is_pass, cluster_group
        {%- for name in ['judge', 'label'] %},
        {{ name }}_count,
        mix * {{ name }}_weight as {{ name }}_weight,
        mix * mix * {{ name }}_weight_square as {{ name }}_weight_square,
        mix * {{ name }}_total as {{ name }}_total,
        mix * {{ name }}_square as {{ name }}_square
        {%- endfor %}
    from mixed
),

weighted_cells as (
    {{ judge_anchor._weighted_label_cells('mixed_cells', key + ['side']) }}
),

unpaired as (
    select
        {{ key | join(', ') }},
        sum(case when side = 'later' then human_rate else -human_rate end) as human_shift,
        sum(rate_variance) as human_variance,
        sum(gap_variance) as favour_variance,
        min(df) as df
    from ({{ judge_anchor._human_estimates('weighted_cells', key + ['side']) }}) as rates
    where status = 'ok'
    group by {{ key | join(', ') }}
    having count(*) = 2
),

-- The two rates stand for the shared cases only where those are nearly all there are.
whole_test_sets as (
    select comparison_id from ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as case_pairs
    where is_paired and is_case
    group by comparison_id
    having count(case when is_shared then 1 end) >= 0.95 * greatest(count(*), max(later_case_count))
),

offers as (
    select {{ key | join(', ') }}, part, {{ columns }}, case when is_mostly_paired then 1 else 3 end as preference
    from ({{ judge_anchor._paired_human_shifts('labelled_pairs') }}) as paired
    union all
    select
        unpaired.comparison_id, kinds.evidence, metric, '' as part, {{ columns }}, 2 as preference
    from unpaired
    inner join (
        select {{ judge_anchor._literal('segments') }} as measured_by, {{ judge_anchor._literal('segments') }} as evidence
        union all
        select 'segments' as measured_by, 'same_cases' as evidence
        union all
        select 'same_days' as measured_by, 'same_days' as evidence
        union all
        select 'same_days' as measured_by, 'randomised' as evidence
    ) as kinds on unpaired.evidence = kinds.measured_by
    left join whole_test_sets on unpaired.comparison_id = whole_test_sets.comparison_id
    where kinds.evidence <> 'same_cases' or whole_test_sets.comparison_id is not null
),

best_offers as (
    select * from (
        select *, row_number() over (partition by {{ key | join(', ') }}, part order by preference) as offer_rank from offers
        where coalesce(df >= 1, true)
    ) as ranked
    where offer_rank = 1
)

select
    {{ key | join(', ') }},
    {{ judge_anchor._cast_as('part', 'text') }} as part,
    human_shift,
    human_variance,
    favour_variance,
    {{ judge_anchor._cast_as('df', 'double') }} as human_df,
    t as human_t
from ({{ judge_anchor._with_t('select * from best_offers', judge_anchor._interval_tail()) }}) as with_t
