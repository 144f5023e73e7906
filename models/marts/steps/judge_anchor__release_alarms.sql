-- One row per release, rubric, metric and segment with a loss to its base that is still live, is beyond noise and the
-- tolerance, and that nobody has acknowledged. It is the finding of judge_anchor__changes, and no second test.
{%- set key = ['comparison_id', 'metric', 'part'] %}
{%- set tolerance = judge_anchor._double_text(judge_anchor.setting('tolerance')) %}
with steps as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__findings') }}
    where kind = 'release' and is_live and unit is null
),

{% set is_loss = "finding in ('worse', 'fell') and shown_loss > " ~ tolerance -%}
{% set in_order = 'partition by ' ~ key | join(', ') ~ ' order by step_number' -%}
-- For a loss whose release has ended, the releases that came after it.
successors as (
    select
        {{ judge_anchor._columns_of('lost', key) }},
        lost.step_number as lost_step_number,
        lost.product_shift as lost_shift,
        {{ judge_anchor._columns_of('later',
            ['step_number', 'previous_step_number', 'label', 'is_serving', 'finding', 'last_scored_at']) }},
        coalesce(later.product_shift, later.total_shift, 0) as shift
    from (
        select * from steps
        where {{ is_loss }} and not is_serving
    ) as lost
    inner join steps as later
        on {{ judge_anchor._same_keys('lost', 'later', ['app', 'rubric', 'metric', 'part']) }} and lost.step_number < later.step_number
),

-- Those that build on it, with what is left of the loss. One that was rolled back is passed over by a later one's base.
heirs as (
    select *, lost_shift + sum(shift) over ({{ in_order }} rows unbounded preceding) as left_shift
    from (
        select
            *,
            min(previous_step_number) over ({{ in_order }} rows unbounded preceding) as earliest_base,
            min(previous_step_number) over ({{ in_order }} rows between 1 following and unbounded following) as earliest_later_base
        from successors
    ) as linked
    where earliest_base >= lost_step_number and coalesce(earliest_later_base >= step_number, true)
),

-- A hotfix that fixes nothing closes no alarm.
inherited as (
    select
        {{ key | join(', ') }},
        min(case when is_serving and left_shift < -{{ tolerance }} then {{ judge_anchor._byte_order('label') }} end) as live_release,
        max(last_scored_at) as last_scored_at
    from heirs
    group by {{ key | join(', ') }}
    having count(case when finding in ('better', 'rose') and left_shift >= -{{ tolerance }} then 1 end) = 0
),

losses as (
    select
        steps.*,
        coalesce(inherited.live_release, steps.label) as live_release,
        coalesce(inherited.last_scored_at, steps.last_scored_at) as newest_scored_at
    from steps
    left join inherited on {{ judge_anchor._same_keys('steps', 'inherited', key) }}
    where {{ is_loss }} and (steps.is_serving or inherited.live_release is not null)
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

acknowledgements as (
    select entries.*, sets.app as set_app
    from ({{ judge_anchor._acknowledgement_rows(with_releases=true) }}) as entries
    left join sets on entries.anchor_set = sets.anchor_set
    where entries.reason in ('product_fixed', 'product_accepted')
),

-- An entry for a monitor's alarm closes this one too, if it came while the release served.
closings as (
    select
        losses.comparison_id, losses.metric, losses.part,
        min(losses.app) as app, min(losses.rubric) as rubric, min(losses.live_release) as label,
        max(case when entries.reason = 'product_accepted' then entries.acknowledged_at end) as cut_at,
        max(entries.acknowledged_at) as fixed_at
    from losses
    cross join acknowledgements as entries
    where
        losses.rubric = coalesce(entries.rubric, losses.rubric)
        and (losses.part = coalesce(entries.segment, losses.part) or losses.segment_count = 1)
        and losses.app = coalesce(entries.app, entries.set_app, losses.app)
        and coalesce(entries.release in (losses.label, losses.live_release), entries.acknowledged_at >= losses.started_at)
    group by losses.comparison_id, losses.metric, losses.part
),

-- A fix holds until the scores since are clearly below the level that the release should have.
since_fixes as (
    select
        {{ judge_anchor._columns_of('losses', key) }},
        sum({{ judge_anchor._metric_value('losses.metric', 'sums.pass_sum', 'sums.score_sum') }}) / sum(sums.weight_sum)
        + 1.5 / sqrt(sum(sums.row_count)) < min(losses.raw_rate - losses.product_shift) - {{ tolerance }} as is_still_low
    from losses
    inner join closings on {{ judge_anchor._same_keys('losses', 'closings', key) }}
    inner join ({{ judge_anchor._live_sums() }}) as sums
        on {{ judge_anchor._same_keys('losses', 'sums', ['app', 'rubric']) }} and sums.release in (losses.label, losses.live_release)
    where sums.is_scored and losses.part in ('', sums.segment) and sums.first_scored_at >= closings.fixed_at
    group by {{ judge_anchor._columns_of('losses', key) }}
),

-- An accepted loss holds until the scores since are clearly below the level that was accepted.
since_acceptances as (
    {{ judge_anchor._change_since('select * from closings') }}
)

select
    losses.app,
    losses.rubric,
    losses.metric,
    losses.label as release,
    nullif(losses.part, '') as segment,
    previous_label as previous_release,
    live_release,
    started_at,
    newest_scored_at as last_scored_at,
    closings.fixed_at,
    baseline_rate as previous_rate,
    raw_rate as observed_rate,
    losses.product_shift,
    shared_lower as product_shift_lower,
    shared_upper as product_shift_upper,
    evidence,
    finding,
    headline
from losses
left join closings on {{ judge_anchor._same_keys('losses', 'closings', key) }}
left join since_fixes on {{ judge_anchor._same_keys('losses', 'since_fixes', key) }}
left join since_acceptances on {{ judge_anchor._same_keys('losses', 'since_acceptances', key) }}
where case
    when closings.comparison_id is null then true
    when closings.cut_at is null then since_fixes.is_still_low
    else since_acceptances.highest_shift < -{{ tolerance }}
end
