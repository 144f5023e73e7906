-- One row per rubric, segment, epoch and monitor of live traffic, with its bar: for `system` the mean score
-- to stay above, and for `unscored` the unscored share to stay below. It is null where nothing can be
-- monitored. `intercept` and `slope` predict a live score from a cheap one.
{%- set cell = ['anchor_set', 'rubric', 'segment'] %}
{%- set epoch = cell + ['monitor', 'epoch_start'] %}
{%- set tolerance = judge_anchor._literal(judge_anchor.setting('tolerance'), 'double') %}
{{ judge_anchor._needs(judge_anchor._is_built('int_judge_anchor__monitor_epochs')) }}
with all_epochs as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__monitor_epochs') }}
),

epochs as (
    select * from all_epochs
    where monitor <> 'anchor'
),

baselines as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
),

levels as (
    {{ judge_anchor._rows_of('int_judge_anchor__anchor_levels') }}
),

-- A level comes from the frozen baseline or, once a new one was accepted, from the traffic of that time.
answers as (
    select
        {{ judge_anchor._columns_of('epochs', epoch) }}, score_value, cheap_score_value, cluster_group, sample_probability, row_count,
        coalesce(cluster_count, row_count) as unit_count
    from epochs
    inner join baselines on {{ judge_anchor._same_keys('epochs', 'baselines', cell) }}
    where epochs.level_from is null
    union all
    select
        {{ judge_anchor._columns_of('epochs', epoch) }}, score_value, paired_score_value, cluster_group, sample_probability, row_count,
        {{ judge_anchor._cast_as('row_count', 'double') }} / case
            when cluster_id is null or score_value is null then 1
            else sum(case when score_value is not null then row_count end) over (
                partition by {{ judge_anchor._columns_of('epochs', epoch) }}, bucket_start, cluster_id
            )
        end as unit_count
    from epochs
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}) as traffic
        on
            {{ judge_anchor._same_keys('epochs', 'traffic', ['app', 'rubric', 'segment']) }}
            and epochs.level_from <= traffic.bucket_start
            and epochs.level_before >= {{ judge_anchor._bucket_end('traffic.bucket_start') }}
    where traffic.role = 'live' and traffic.problem is null
),

-- The system monitor bets on clusters' means, so each cluster weighs as one. To the monitor of unscored
-- answers, an answer is worth 1 if it has a score and 0 if not.
calibration as (
    select
        {{ epoch | join(', ') }}, score_value, cheap_score_value, cluster_group,
        unit_count / sample_probability as weight, sample_probability
    from answers
    where monitor = 'system' and score_value is not null
    union all
    select
        {{ epoch | join(', ') }}, case when score_value is null then 0 else 1 end as score_value, null as cheap_score_value,
        null as cluster_group, row_count as weight, 1 as sample_probability
    from answers
    where monitor = 'unscored'
),

moments as (
    {{ judge_anchor._level_moments('calibration', epoch) }}
),

-- Which of the anchors' baselines belongs to the judge that gave those answers.
calibrating_judges as (
    select
        {{ judge_anchor._columns_of('epochs', epoch + ['rebased_at']) }},
        max(judges.rebased_at) as calibrated_at
    from epochs
    inner join all_epochs as judges
        on {{ judge_anchor._same_keys('epochs', 'judges', ['anchor_set', 'rubric']) }} and epochs.rebased_at >= judges.rebased_at
    where judges.monitor = 'anchor' and (judges.rebased_from is null or judges.rebased_from <= epochs.level_from)
    group by {{ judge_anchor._columns_of('epochs', epoch + ['rebased_at']) }}
),

-- A new judge moves the level by its shift on the anchors. A level from its live scores would hide a regression.
bridges as (
    select
        {{ judge_anchor._columns_of('judges', epoch) }},
        avg(later.anchor_level - earlier.anchor_level) as shift,
        -- One made-up flip is added, so that anchors which all held still do not claim to have no error.
        (var_pop(later.anchor_level - earlier.anchor_level) + {{ judge_anchor.safe_ratio(1, 'count(distinct later.unit_id)') }})
        / count(distinct later.unit_id) as shift_variance
    from calibrating_judges as judges
    inner join levels as later on {{ judge_anchor._same_keys('judges', 'later', cell + ['rebased_at']) }}
    inner join levels as earlier
        on {{ judge_anchor._same_keys('later', 'earlier', cell + ['output_id']) }} and judges.calibrated_at = earlier.rebased_at
    where judges.calibrated_at < judges.rebased_at
    group by {{ judge_anchor._columns_of('judges', epoch) }}
    union all
    select {{ epoch | join(', ') }}, 0 as shift, 0 as shift_variance from calibrating_judges
    where calibrated_at = rebased_at
),

fits as (
    select
        epochs.*,
        {{ judge_anchor._columns_of('moments', ['size', 'cheap_mean']) }},
        moments.paired_mean + bridges.shift as paired_level,
        greatest(coalesce(moments.mean_square - moments.mean * moments.mean, 0), 0) as score_variance,
        {{ judge_anchor._clipped('moments.mean + bridges.shift', 0, 1) }} as score_level,
        sqrt(
            power({{ judge_anchor._wilson_gap('moments.mean', 'moments.mean_square', 'moments.size', 'epochs.calibration_z') }}, 2)
            + power(epochs.calibration_z, 2) * bridges.shift_variance
        ) as margin,
        case
            when moments.cheap_square - power(moments.cheap_mean, 2) > 1e-9
                then least(greatest(
                    (moments.product_mean - moments.cheap_mean * moments.paired_mean)
                    / (moments.cheap_square - power(moments.cheap_mean, 2)), 0
                ), 1)
        end as slope
    from epochs
    left join moments on {{ judge_anchor._same_keys('epochs', 'moments', epoch) }}
    left join bridges on {{ judge_anchor._same_keys('epochs', 'bridges', epoch) }}
)

select
    {{ epoch | join(', ') }}, app, epoch_end, is_current, score_level, score_variance, slope,
    paired_level - slope * cheap_mean as intercept,
    {%- set lowest_mean = 'score_level - greatest(coalesce(margin, 0), ' ~ tolerance ~ ')' %}
    case
        when monitor = 'unscored' then 1 - score_level + greatest(coalesce(margin, 0), {{ tolerance }}, 1e-2)
        when {{ lowest_mean }} > 1e-9 then {{ lowest_mean }}
    end as bar
from fits
