-- One row per re-scored set, rubric and judge that answered a labelled anchor: how often it agrees
-- with people, how much more than the live judge, and whether another version agrees better.
-- A judge gains nothing by declining. An unscored answer counts as a disagreement, and a version with no
-- answer at all for over 5% of the labelled anchors counts as beaten, and beats no other.
{{ judge_anchor._needs(judge_anchor._has_labels()) }}
{%- set anchor = ['anchor_set', 'rubric', 'output_id'] %}
{%- set contest = 'anchor_set, rubric, judge_version, is_whole, rival' %}
{%- set whole = 'over (partition by anchor_set, rubric)' %}
with labellers as (
    select
        output_id,
        rubric,
        -- The chance that two of the people who labelled it agree.
        1 - 2 * {{ judge_anchor._trial_variance('avg(verdict)', 'count(*)') }} as labeller_agreement,
        max(sheet_count) > 0 as is_from_sheet
    from (
        select output_id, rubric, count(picked_as) as sheet_count,
            {{ judge_anchor._pass_value('avg(score)', judge_anchor._literal(none)) }} as verdict
        from ({{ judge_anchor._labels() }}) as labels
        where score is not null and {{ judge_anchor._serves_judges() }}
        group by output_id, rubric, labeller
    ) as verdicts
    group by output_id, rubric
),

counted as (
    select
        anchors.*,
        labellers.labeller_agreement,
        labellers.is_from_sheet,
        {{ judge_anchor.safe_ratio('count(*) over (partition by anchor_set, anchors.rubric, stratum)',
            'count(human_verdict) over (partition by anchor_set, anchors.rubric, stratum)') }} as stratum_weight,
        {{ judge_anchor._cast_as('case when is_disputed then 1 else 0 end', 'double') }} as dispute
    from ({{ judge_anchor._anchor_strata() }}) as anchors
    left join labellers on {{ judge_anchor._same_keys('anchors', 'labellers', ['output_id', 'rubric']) }}
),

-- Labels that dwell on the disputed anchors stand for their own stratum. Others count alike.
weighted as (
    select
        *,
        count(case when is_from_sheet then 1 end) {{ whole }} > 0 or coalesce(
            power(avg(dispute + 0 * human_verdict) {{ whole }} - avg(dispute) {{ whole }}, 2) * count(human_verdict) {{ whole }}
            > 9 * avg(dispute) {{ whole }} * (1 - avg(dispute) {{ whole }}),
            false
        ) as is_uneven,
        count(human_verdict) {{ whole }} as labelled_count,
        1 - {{ judge_anchor.safe_ratio('count(stratum_weight) ' ~ whole, 'count(*) ' ~ whole) }} as unlabelled_share,
        avg(case when is_disputed then case when stratum_weight is null then dispute else 0 end end) {{ whole }} as unlabelled_dispute_share
    from counted
),

agreements as (
    select
        {{ judge_anchor._columns_of('answers', anchor + ['judge_version', 'cluster_group']) }},
        {{ judge_anchor._columns_of('weighted', ['is_disputed', 'labeller_agreement']) }},
        case when weighted.is_uneven then weighted.stratum_weight else 1 end as weight,
        not weighted.is_uneven or weighted.unlabelled_share <= 0.1 as has_level,
        not weighted.is_uneven or coalesce(weighted.unlabelled_dispute_share, 0) <= 0.1 as has_disputes,
        count(*) over (partition by answers.anchor_set, answers.rubric, answers.judge_version)
        >= 0.95 * weighted.labelled_count as is_whole,
        coalesce({{ judge_anchor._agrees('answers.pass_value', 'weighted.human_verdict') }}, 0) as agrees
    from ({{ judge_anchor._competing_answers() }}) as answers
    inner join weighted on {{ judge_anchor._same_keys('answers', 'weighted', anchor) }}
    where weighted.human_verdict is not null
),

-- Against itself a judge has its own agreement, and against a rival the difference of the two.
contests as (
    select
        own.*,
        other.judge_version as rival,
        own.agrees - case when own.judge_version = other.judge_version then 0 else other.agrees end as difference
    from agreements as own
    inner join agreements as other on {{ judge_anchor._same_keys('own', 'other', anchor) }}
    where other.judge_version in (own.judge_version, '(live)') or (other.is_whole and other.judge_version <> '(frozen)')
),

clusters as (
    select
        {{ contest }}, cluster_group, has_level, has_disputes,
        count(*) as label_count,
        sum(weight) as weight,
        sum(weight * difference) as total,
        max(case when is_disputed then weight end) as disputed_weight,
        sum(weight * labeller_agreement) as labeller_total,
        sum(case when labeller_agreement is not null then weight end) as labeller_weight
    from contests
    group by {{ contest }}, cluster_group, has_level, has_disputes, case when cluster_group is null then output_id end
),

means as (
    select
        {{ contest }}, has_level, has_disputes,
        sum(label_count) as label_count,
        nullif(count(cluster_group), 0) - 1 as df,
        sum(total) / sum(weight) as mean,
        {{ judge_anchor._weighted_mean_variance('total', 'weight') }} as variance,
        -- One made-up dispute each way, or two judges that never differed would have no error.
        2 * power(coalesce(avg(disputed_weight), sum(weight) / sum(label_count)) / sum(weight), 2) as padding,
        {{ judge_anchor._effective_size('sum(weight)', 'sum(weight * weight)') }} as size,
        sum(labeller_total) / sum(labeller_weight) as labeller_agreement_rate,
        count(case when not {{ judge_anchor._is_reference('rival') }} then 1 end)
            over (partition by anchor_set, rubric, judge_version) as version_count
    from clusters
    group by {{ contest }}, has_level, has_disputes
),

{% set tail = "case when rival in (judge_version, '(live)') then " ~ judge_anchor._interval_tail()
    ~ ' else 2 * ' ~ judge_anchor._interval_tail() ~ ' / greatest(version_count - 1, 1) end' -%}
bounds as (
    select
        *,
        rival = judge_version and has_level as is_level,
        rival = '(live)' and judge_version <> '(live)' and has_disputes as is_against_live,
        sqrt(variance + padding) as se
    from ({{ judge_anchor._with_t('select * from means', tail) }}) as with_t
)

select
    anchor_set,
    rubric,
    judge_version,
    {{ judge_anchor._cast_as('max(label_count)', 'bigint') }} as label_count,
    max(case when is_level then mean end) as agreement_rate,
    max(case when is_level then sqrt(variance) end) as agreement_rate_se,
    max(case when is_level then {{ judge_anchor._rate_bound('mean', 'variance', 'size', '-t') }} end) as agreement_rate_lower,
    max(case when is_level then {{ judge_anchor._rate_bound('mean', 'variance', 'size', 't') }} end) as agreement_rate_upper,
    max(case when is_against_live then mean end) as agreement_shift,
    max(case when is_against_live then se end) as agreement_shift_se,
    max(case when is_against_live then {{ judge_anchor._clipped('mean - t * se', -1, 1) }} end) as agreement_shift_lower,
    max(case when is_against_live then {{ judge_anchor._clipped('mean + t * se', -1, 1) }} end) as agreement_shift_upper,
    max(case when is_level then labeller_agreement_rate end) as labeller_agreement_rate,
    count(case
        when not is_whole or (rival not in (judge_version, '(live)') and has_disputes and mean + t * se < 0) then 1
    end) > 0 as is_beaten
from bounds
group by anchor_set, rubric, judge_version
