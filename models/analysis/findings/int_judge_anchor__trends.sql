-- One row per scored slice and metric: the first rate of its line, plus the product's shifts along the links that
-- lead to it. A slice's noise enters two steps with opposite signs, so the steps' variances cannot simply be added.
-- A `run` is a stretch of slices of which each is held against the one before. A `branch` begins with any other link.
{%- set line = ['app', 'rubric', 'basis', 'metric'] %}
{%- set in_line = 'partition by ' ~ line | join(', ') %}
{%- set slice = ['comparison_id', 'metric'] %}
{%- set run = in_line ~ ', run_start' %}
{%- set so_far = 'over (' ~ run ~ ' order by step_number rows unbounded preceding)' %}
{%- set splits = ref('judge_anchor', 'int_judge_anchor__splits') %}
with splits as (
    select * from {{ splits }}
    where part = '' and scored_count > 0 and unit is null
),

-- After an unknown step, a period goes on from its rate on the scale of the oldest baseline that gives one.
adjusted as (
    select *
    from (
        select
            {{ judge_anchor._columns_of('splits', line + ['label', 'judge_adjusted_rate', 'judge_adjusted_rate_se']) }},
            {{ judge_anchor._date_text(judge_anchor._start_of(judge_anchor.setting('period'), 'sets.window_from')) }} as baseline_label,
            row_number() over (
                partition by {{ judge_anchor._columns_of('splits', line + ['label']) }} order by sets.window_from,
                {{ judge_anchor._byte_order('sets.anchor_set') }}
            ) as age_rank
        from splits
        inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}) as sets on splits.baseline_set = sets.anchor_set
        where splits.is_after_baseline and splits.judge_adjusted_rate is not null
    ) as ranked
    where age_rank = 1
),

steps as (
    select
        splits.*,
        splits.product_shift is null as is_start,
        coalesce(splits.product_shift, adjusted.judge_adjusted_rate, splits.raw_rate) as term,
        case when splits.product_shift is null then coalesce(adjusted.judge_adjusted_rate_se, splits.raw_rate_se)
            else splits.product_shift_se end as term_se,
        coalesce(adjusted.baseline_label, splits.label) as start_label,
        -- These terms do not rest on the slice's own sums, so their variance is added whole.
        splits.is_side_by_side or adjusted.label is not null as stands_alone,
        lag(splits.comparison_id) over (partition by {{ judge_anchor._columns_of('splits', line) }} order by splits.step_number)
            as previous_id,
        splits.product_shift is not null and splits.previous_step_number
        <> lag(splits.step_number) over (partition by {{ judge_anchor._columns_of('splits', line) }} order by splits.step_number)
            as is_branch
    from splits
    left join adjusted on {{ judge_anchor._same_keys('splits', 'adjusted', line + ['label']) }} and splits.product_shift is null
        and splits.previous_label is not null
    where splits.kind <> 'anchor_set'
),

links as (
    select
        *,
        max(case when is_start or is_branch then step_number end) over ({{ in_line }} order by step_number rows unbounded preceding)
            as run_start,
        not (is_start or is_branch) and lag(is_start and not stands_alone) over ({{ in_line }} order by step_number) as follows_start
    from steps
),

terms as (
    -- A replay's shift does not rest on the later slice's own scores.
    select
        {{ judge_anchor._columns_of('terms',
            slice + ['segment', 'earlier_share', 'v0', 'v1', 'vr', 'earlier_error', 'rescore_covariance', 'later_rate_variance']) }},
        case when links.evidence = 'replay' then 0 else terms.e end as e,
        case
            when links.evidence = 'replay' then terms.earlier_share * power(links.product_shift_se, 2) else terms.unexplained_shift_variance
        end as variance
    from (select * from {{ judge_anchor._twin('int_judge_anchor__segment_split') }}) as terms
    inner join links on {{ judge_anchor._same_keys('links', 'terms', slice) }}
    where terms.sample_name = 'traffic' and not terms.is_alone and not links.stands_alone
),

-- Independent outputs. A segment of the earlier slice came in with the weight c, and goes out with e.
independent as (
    select
        {{ slice | join(', ') }},
        sum(later_rate_variance) as start_variance,
        sum(e * e * v1) as open_variance,
        sum(
            variance - e * e * v1 + c * c * v0 + case when follows_start then earlier_error else 0 end
            - 2 * c * e * least(coalesce(rescore_covariance, 0), coalesce(sqrt(v0 * vr), rescore_covariance, 0))
        ) as settled_variance
    from (
        select terms.*, links.follows_start, case when links.follows_start then terms.earlier_share else coalesce(earlier.e, 0) end as c
        from links
        inner join terms on {{ judge_anchor._same_keys('links', 'terms', slice) }}
        left join terms as earlier
            on links.previous_id = earlier.comparison_id and links.metric = earlier.metric and terms.segment = earlier.segment
                and not links.is_branch
    ) as weights
    group by {{ slice | join(', ') }}
),

-- Clusters. Each group's terms add up along a run, and a step adds what their squares gain.
clustered as (
    select
        {{ slice | join(', ') }},
        sum(term * (2 * total - term)) as added_variance,
        {{ judge_anchor._capped_padding('coalesce(' ~ judge_anchor._cluster_padding('sum(wd)', 'sum(wd * wd)') ~ ', 0)',
            'sum(term * term)') }} as anchor_padding,
        {{ judge_anchor._variance_floor(judge_anchor._cluster_padding('sum(w1)', 'sum(w1 * w1)'), judge_anchor._varying_count('term')) }}
            as least_variance
    from (
        select *, sum(term) over ({{ run }}, cluster_group order by step_number rows unbounded preceding) as total
        from (
            select
                {{ judge_anchor._columns_of('links', line + ['comparison_id', 'run_start', 'step_number']) }},
                {{ judge_anchor._columns_of('left_out', ['cluster_group', 'w1', 'wd']) }},
                case
                    when links.is_start then left_out.later_rate
                    when links.evidence = 'replay' then left_out.paired_shift else left_out.unexplained_shift
                end as term
            from links
            inner join ({{ judge_anchor._rows_of('int_judge_anchor__left_out') }}) as left_out
                on
                    {{ judge_anchor._same_keys('links', 'left_out', slice) }}
                    and case when links.is_start then 'traffic'
                    else {{ judge_anchor._product_sample('links.evidence') }} end = left_out.sample_name
            where left_out.part = '' and not links.stands_alone
        ) as group_terms
    ) as totals
    group by {{ slice | join(', ') }}
),

runs as (
    select
        {{ (line + ['comparison_id', 'step_number', 'is_open']) | join(', ') }},
        first_value(case when is_branch then previous_step_number end) {{ so_far }} as link,
        first_value(start_label) {{ so_far }} as trend_start,
        min(case when is_clustered or not is_start then df end) {{ so_far }} as df,
        sum(term) {{ so_far }} as trend_rate,
        count(case when term_se is null then 1 end) {{ so_far }} as errorless_count,
        sum(case when stands_alone then term_se * term_se
            else coalesce(case when evidence = 'segments' and not is_start then timing_variance end, 0) end) {{ so_far }}
        + greatest(
            coalesce(sum(added_variance + case when is_start then 0 else anchor_padding end) {{ so_far }}, 0),
            coalesce(least_variance, 0), 0
        )
        + case
            when count(case when not is_clustered or has_ungrouped then 1 end) {{ so_far }} = 0 then 0
            when is_start then coalesce(start_variance, 0)
            else abs(coalesce(open_variance, 0) + coalesce(sum(case when not is_start then settled_variance end) {{ so_far }}, 0))
        end as variance
    from (
        select
            links.*,
            {{ judge_anchor._columns_of('independent', ['start_variance', 'open_variance', 'settled_variance']) }},
            {{ judge_anchor._columns_of('clustered', ['added_variance', 'anchor_padding', 'least_variance']) }}
        from links
        left join independent on {{ judge_anchor._same_keys('links', 'independent', slice) }}
        left join clustered on {{ judge_anchor._same_keys('links', 'clustered', slice) }}
    ) as joined
),

trends as (
    {{ judge_anchor._joined_branches('runs', line, splits) }}
)

select
    {{ slice | join(', ') }},
    trend_start,
    {{ judge_anchor._with_interval(
        'trend_rate', 'case when errorless_count = 0 then variance end',
        judge_anchor._reach('t', 'variance', 't_z', judge_anchor._interval_tail()), 0
    ) }}
from ({{ judge_anchor._with_t('select * from trends', judge_anchor._interval_tail()) }}) as with_t
