-- One row per comparison, metric and part: the split by the best evidence that there is, with its intervals and its
-- status. The part is empty for the whole, or else a segment, which takes the whole's evidence. A measure is in its unit.
{%- set key = ['comparison_id', 'metric', 'part'] %}
{%- set tail = judge_anchor._interval_tail() %}
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
),

traffic as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__estimates') }}
    where sample_name = 'traffic'
),

{% for kind in ['same_cases', 'same_days', 'replay', 'segments'] -%}
by_{{ kind }} as (
    {{ judge_anchor._rows_of('int_judge_anchor__by_' ~ kind) }}
),

{% endfor -%}
offers as (
    {%- for kind in ['same_cases', 'same_days', 'replay', 'segments'] %}
    {{ 'union all' if not loop.first }}
    select
        {{ key | join(', ') }}, evidence, is_usable, product_shift, product_variance, product_df, product_t,
        mix_shift, mix_variance, within_segment_shift, within_segment_variance, mix_t
    from by_{{ kind }}
    {%- endfor %}
),

-- A replay also goes before a random split after which the release's scores fell.
best as (
    select
        {{ judge_anchor._columns_of('offers', ['comparison_id', 'metric', 'evidence']) }},
        row_number() over (
            partition by offers.comparison_id, offers.metric
            order by case offers.evidence
                when 'same_cases' then 1
                when 'randomised' then case when days.later_fall is null then 2 else 4 end
                when 'replay' then 3
                when 'same_days' then 4
                when 'segments' then 5
            end
        ) as choice_rank
    from offers
    left join by_same_days as days on {{ judge_anchor._same_keys('offers', 'days', key) }}
    where offers.part = '' and offers.is_usable
),

-- A segment that one release took over has no shared days to speak of, and is held against its past.
choices as (
    select
        {{ judge_anchor._columns_of('traffic', key) }},
        case
            when traffic.part <> '' and best.evidence in ('randomised', 'same_days') and coalesce(days.product_df, 0) < 10 then 'segments'
            else best.evidence
        end as evidence
    from traffic
    inner join best on {{ judge_anchor._same_keys('traffic', 'best', key[:2]) }} and best.choice_rank = 1
    left join by_same_days as days on {{ judge_anchor._same_keys('traffic', 'days', key) }}
),

unscored_baselines as (
    select
        anchor_set,
        rubric,
        sum(case when pass_value is null then row_count / sample_probability else 0 end) / sum(row_count / sample_probability) as share
    from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
    group by anchor_set, rubric
),

chosen as (
    select
        {{ judge_anchor._columns_of('traffic', key + ['segment_count', 'unsupported_share', 'is_clustered', 'has_ungrouped', 'z']) }},
        {{ judge_anchor._columns_of('comparisons', [
            'app', 'rubric', 'basis', 'label', 'kind', 'baseline_set', 'previous_label', 'step_number', 'previous_step_number',
            'started_at',
            'next_started_at', 'span_start', 'span_end', 'previous_span_end', 'last_scored_at', 'judge_versions', 'previous_judge_versions',
            'is_live', 'is_serving', 'is_lacking', 'unscored_count', 'scored_weight', 'unscored_weight',
        ]) }},
        {{ judge_anchor._columns_of('metrics', ['unit', 'direction', 'unit_size']) }},
        case when whole.earlier_rate is not null then choices.evidence end as evidence,
        choices.evidence in ('randomised', 'same_days') as is_side_by_side,
        choices.evidence not in ('same_cases', 'replay') and case
            when comparisons.basis = 'period' then {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }} < comparisons.span_end
            else comparisons.is_live
        end as is_open,
        -- Side by side, the rates and counts are those of the shared days, and the judge and the mix are 0.
        coalesce(days.later_count, comparisons.scored_count) as scored_count,
        coalesce(days.earlier_count, comparisons.previous_scored_count) as previous_scored_count,
        traffic.earlier_count as baseline_count,
        case when days.evidence is null then traffic.pair_count else 0 end as pair_count,
        coalesce(days.earlier_rate, traffic.earlier_rate) as earlier_rate,
        coalesce(days.later_rate, traffic.later_rate) as raw_rate_estimate,
        case when days.evidence is null then traffic.later_rate_variance end as raw_rate_variance,
        traffic.standardised_rate as standardised_rate_estimate,
        traffic.standardised_rate_variance,
        traffic.adjusted_rate as judge_adjusted_rate_estimate,
        traffic.adjusted_rate_variance as judge_adjusted_rate_variance,
        coalesce(days.product_shift, traffic.total_shift) as total_shift_estimate,
        case when days.evidence is null then traffic.total_shift_variance else days.product_variance end as total_shift_variance,
        case when days.evidence is null then traffic.paired_shift else 0 end as judge_shift_estimate,
        case when days.evidence is null then traffic.paired_shift_variance + rules.timing_variance end as judge_shift_variance,
        {%- for name in ['product', 'mix', 'within_segment'] %}
        offers.{{ name }}_shift as {{ name }}_shift_estimate,
        case when offers.{{ 'product' if loop.first else 'mix' }}_t is not null
            then offers.{{ name }}_variance end as {{ name }}_shift_variance,
        {%- endfor %}
        offers.product_df as df,
        offers.product_t,
        offers.mix_t,
        traffic.t as filled_t,
        coalesce(days.product_t, case when traffic.is_clustered then traffic.t end, traffic.z) as plain_t,
        {%- for count in ['shared_case_count', 'missing_case_count'] %}
        coalesce(replay.{{ count }}, cases.{{ count }}) as {{ count }},
        {%- endfor %}
        case when replay.evidence is null then cases.new_case_count else 0 end as new_case_count,
        coalesce(replay.missing_shift, case when choices.evidence = 'same_cases' then cases.missing_shift end) as missing_shift,
        case when choices.evidence = 'same_cases' then cases.same_answer_shift end as same_answer_shift,
        cases.product_shift + cases.product_t * sqrt(cases.product_variance) as shared_cases_upper,
        choices.evidence = 'segments' and coalesce(cases.has_changed_inputs, false) as has_changed_inputs,
        replay.replayed_set,
        replay.replayed_at,
        coalesce(rules.assumed_versions = 'unknown' or replay.is_judge_unnamed, false) as is_judge_unnamed,
        days.split_check,
        coalesce(days.later_fall, beside.later_fall) as later_fall,
        case when beside.product_shift + beside.product_t * sqrt(beside.product_variance) < least(replay.product_shift, 0)
            then beside.product_shift end as side_by_side_loss,
        traffic.new_share,
        -- How much more of the later side's answers is unscored than of the earlier side's.
        coalesce(days.unscored_shift, {{ judge_anchor.safe_ratio('unscored_weight', 'scored_weight + unscored_weight') }} - coalesce(
            {{ judge_anchor.safe_ratio('previous_unscored_weight', 'previous_scored_weight + previous_unscored_weight') }},
            unscored_baselines.share
        )) as unscored_shift,
        {%- for side in ['', 'previous_'] %}
        {{ judge_anchor._metric_value('traffic.metric', side ~ 'source_pass_rate', side ~ 'source_score_rate') }} as {{ side }}source_rate,
        {%- endfor %}
        {{ judge_anchor._columns_of('rules',
            ['rule_name', 'missing_versions', 'old_check_at', 'rescored_count', 'rescore_unscored_count', 'timing_variance']) }},
        case when metrics.unit is null then rules.assumed_versions end as assumed_versions,
        {{ judge_anchor._metric_value('traffic.metric', 'rescored_pass_sum', 'rescored_score_sum') }} / rescored_count as rescored_rate,
        {{ judge_anchor._columns_of('sets', ['anchor_set', 'is_retired', 'lacks_clusters', 'first_break']) }},
        coalesce(sets.status = 'tampered', false) as is_tampered,
        comparisons.span_start >= sets.window_before as is_after_baseline
    from traffic
    inner join traffic as whole on {{ judge_anchor._same_keys('traffic', 'whole', key[:2]) }} and whole.part = ''
    inner join comparisons on traffic.comparison_id = comparisons.comparison_id
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics
        on comparisons.rubric = metrics.rubric and traffic.metric = metrics.metric
    inner join choices on {{ judge_anchor._same_keys('traffic', 'choices', key) }}
    left join offers on {{ judge_anchor._same_keys('traffic', 'offers', key) }} and choices.evidence = offers.evidence
    left join by_same_cases as cases on {{ judge_anchor._same_keys('traffic', 'cases', key) }}
    left join by_same_days as days on {{ judge_anchor._same_keys('traffic', 'days', key) }} and choices.evidence = days.evidence
    left join by_same_days as beside on {{ judge_anchor._same_keys('traffic', 'beside', key) }} and choices.evidence = 'replay'
    left join by_replay as replay on {{ judge_anchor._same_keys('traffic', 'replay', key) }} and choices.evidence = replay.evidence
    left join (select * from {{ ref('judge_anchor', 'int_judge_anchor__judge_rules') }}) as rules
        on comparisons.comparison_id = rules.comparison_id and choices.evidence not in ('randomised', 'same_days')
    left join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}) as sets
        on coalesce(comparisons.baseline_set, rules.anchor_set) = sets.anchor_set
    left join unscored_baselines
        on comparisons.baseline_set = unscored_baselines.anchor_set and comparisons.rubric = unscored_baselines.rubric
),

{% set quantiles = {
    'raw_rate': 'plain_t', 'standardised_rate': 'filled_t', 'judge_adjusted_rate': 'filled_t', 'total_shift': 'plain_t',
    'judge_shift': 'plain_t',
    'mix_shift': 'mix_t', 'product_shift': 'product_t', 'within_segment_shift': 'mix_t',
} -%}
-- A tampered set withholds every estimate, and so do rows that left the source. The raw rate needs no anchors.
-- What rounding leaves of a zero would have a sign, and that would depend on the order of the sums.
withheld as (
    select
        *,
        earlier_rate * unit_size as baseline_rate,
        {%- for name, t in quantiles.items() %}
        case
            when {{ 'is_tampered and baseline_set is not null' if name == 'raw_rate' else 'is_withheld' }} then null
            when abs({{ name }}_estimate) < 1e-12 then 0 else {{ name }}_estimate * unit_size
        end as {{ name }},
        {{ judge_anchor._reach(t, name ~ '_variance', 'z', tail) }} as {{ name }}_reach,
        {%- endfor %}
        case
            when is_tampered then 'tampered'
            when baseline_set is not null and earlier_rate is null then 'no_baseline'
            when is_withheld then 'source_differs'
            when scored_count = 0 then 'partial'
            when earlier_rate is null then 'ok'
            when rule_name = 'no_anchors' then 'needs_anchors'
            when judge_shift_estimate is null then 'needs_rescore'
            when assumed_versions is not null then 'judge_unverified'
            when rule_name = 'borrowed' then 'borrowed_anchors'
            when (unsupported_share > 0 and evidence = 'segments') or product_shift_estimate + product_shift_variance is null then 'partial'
            else 'ok'
        end as status
    from (select *, is_tampered or coalesce(source_rate, previous_source_rate) is not null as is_withheld from chosen) as flagged
)

select
    *,
    {%- for name in quantiles %}
    {{ judge_anchor._interval_of(
        name, name ~ '_variance * unit_size * unit_size', name ~ '_reach', '0' if name.endswith('rate') else '-unit_size', 'unit_size'
    ) }},
    {%- endfor %}
    -- With the other shifts that are not null, this adds up to the total.
    case
        when product_shift is null then total_shift - coalesce(judge_shift, 0) - coalesce(mix_shift, 0)
        when total_shift is not null then 0
    end as unattributed_shift
    {%- for name, fill in {'worst': 0, 'best': 1}.items() %},
    case
        when not (is_tampered and baseline_set is not null) and unit is null
            then {{ judge_anchor._rate_if_unscored('raw_rate', 'scored_weight', 'unscored_weight', fill) }}
    end as {{ name }}_case_rate
    {%- endfor %}
from withheld
