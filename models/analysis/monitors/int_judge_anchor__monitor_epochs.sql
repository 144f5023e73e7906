-- One row per series and epoch. A series is what one monitor watches: a rubric and segment of the
-- baseline for `system` and `unscored`, and a whole rubric, with an empty segment, for `anchor`. Its
-- first epoch starts when the baseline's window ends, and each acknowledgement starts another.
{%- set in_order = '(partition by anchor_set, monitor, rubric, segment order by epoch_start)' %}
{%- set monitored_sets %}
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
    where is_monitored and status = 'intact'
{%- endset %}
{{ judge_anchor._needs(judge_anchor._finds_any(monitored_sets)) }}
with sets as ({{ monitored_sets }}
),

cells as (
    select distinct
        anchor_set,
        rubric,
        segment
    from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
    where score_value is not null
),

acknowledgements as (
    {{ judge_anchor._acknowledgement_rows() }}
),

cheap_apps as (
    select app from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'cheap'
    union all
    select app from {{ ref('judge_anchor', 'fct_judge_anchor__baselines') }}
    where cheap_score_value is not null
),

monitors as (
    select anchor_set, {{ judge_anchor._literal('system') }} as monitor, rubric, segment from cells
    union all
    select anchor_set, 'unscored' as monitor, rubric, segment from cells
    union all
    select distinct anchor_set, 'anchor' as monitor, rubric, '' as segment from cells
),

series as (
    select
        monitors.*,
        sets.app,
        sets.window_before,
        count(*) over (partition by monitors.anchor_set, monitors.monitor) as series_count
    from monitors
    inner join sets on monitors.anchor_set = sets.anchor_set
),

starts as (
    select
        *,
        window_before as epoch_start,
        {{ judge_anchor._literal(none) }} as reason,
        {{ judge_anchor._literal(none, 'timestamp') }} as measured_from
    from series
    union all
    select
        series.*,
        acknowledgements.acknowledged_at as epoch_start,
        acknowledgements.reason,
        acknowledgements.measured_from
    from series
    inner join acknowledgements
        on
            series.anchor_set = acknowledgements.anchor_set
            and series.rubric = coalesce(acknowledgements.rubric, series.rubric)
            and series.segment = coalesce(acknowledgements.segment, series.segment)
    -- Acknowledging the judge restarts the system monitor too. int_judge_anchor__open_falls carries its alarm over.
    where case
        when acknowledgements.reason like 'unscored%' then series.monitor = 'unscored'
        when acknowledgements.reason like 'judge%' then series.monitor <> 'unscored'
        else series.monitor = 'system'
    end
),

-- Each epoch inherits from the acknowledgements up to its start, and those of one moment open one epoch.
-- The scores between level_from and level_before set an accepted level, the re-scores between
-- rebased_from and rebased_at give the anchors a new baseline, and falls before closed_at are closed.
epochs as (
    select distinct
        anchor_set,
        app,
        monitor,
        rubric,
        segment,
        series_count,
        epoch_start,
        min(starts.reason) over (partition by anchor_set, monitor, rubric, segment, epoch_start) as reason,
        max(case when starts.reason like '%accepted' then measured_from end) over {{ in_order }} as level_from,
        max(case when starts.reason like '%accepted' then epoch_start end) over {{ in_order }} as level_before,
        max(case when starts.reason like 'product%' then epoch_start else window_before end) over {{ in_order }} as closed_at,
        max(case when starts.reason = 'judge_changed' then measured_from end) over {{ in_order }} as rebased_from,
        max(case when starts.reason = 'judge_changed' then epoch_start else window_before end) over {{ in_order }} as rebased_at
    from starts
)

select
    *,
    coalesce(lead(epoch_start) over {{ in_order }}, {{ judge_anchor._end_of_time() }}) as epoch_end,
    lag(epoch_start) over {{ in_order }} is null as is_first,
    lead(epoch_start) over {{ in_order }} is null as is_current,
    -- The system monitor and that of unscored answers share one error budget. They have four arms each,
    -- and a cheap judge gives the system monitor four more.
    {{ judge_anchor._log_threshold(
        "case when monitor <> 'anchor' and app in (select cheap_apps.app from cheap_apps) then 12 else 8 end * series_count"
    ) }} as log_threshold,
    -- The anchor monitor bounds its baseline on both sides.
    {{ judge_anchor._calibration_z("series_count * case when monitor = 'anchor' then 2 else 1 end") }} as calibration_z
from epochs
