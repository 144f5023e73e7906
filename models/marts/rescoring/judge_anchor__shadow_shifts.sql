-- One row per app, rubric, metric, period, live version and shadow version.
{% set comparisons %}
    select distinct
        sets.anchor_set,
        shifts.rubric,
        shifts.shadow_version as from_version,
        shifts.judge_version as to_version,
        {{ judge_anchor._literal(none) }} as to_run_id
    from shifts
    inner join sets on shifts.app = sets.app
    where shifts.shadow_version <> shifts.judge_version
{%- endset %}
{%- set estimates = ['pair_count', 'shift', 'shift_se', 'shift_lower', 'shift_upper'] %}
with shifts as (
    select * from ({{ judge_anchor._paired_shifts() }}) as paired_shifts
    where anchor_set is null and segment is null
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

-- Of an app's sets, the one with the most anchors answered by both versions, and then the newest.
anchor_shifts as (
    select
        sets.app,
        {{ judge_anchor._columns_of('version_shifts', ['anchor_set', 'rubric', 'metric', 'from_version', 'to_version']) }},
        {%- for estimate in estimates %}
        version_shifts.{{ estimate }} as anchor_{{ estimate }},
        {%- endfor %}
        row_number() over (
            partition by sets.app, rubric, metric, from_version, to_version
            order by pair_count desc, sets.window_before desc, {{ judge_anchor._byte_order('sets.anchor_set') }}
        ) as set_rank
    from ({{ judge_anchor._version_shifts(comparisons) }}) as version_shifts -- noqa: PRS
    inner join sets on version_shifts.anchor_set = sets.anchor_set
    where segment is null and pair_count > 0
)

select
    shifts.app,
    shifts.rubric,
    shifts.metric,
    {{ judge_anchor._cast_as('shifts.period_start', 'date') }} as period_start,
    shifts.judge_version as live_version,
    shifts.shadow_version,
    {{ judge_anchor._shift_columns() }},
    anchor_shifts.anchor_set,
    {%- for estimate in estimates %}
    anchor_shifts.anchor_{{ estimate }},
    {%- endfor %}
    shifts.status
from shifts
left join anchor_shifts
    on
        {{ judge_anchor._same_keys('shifts', 'anchor_shifts', ['app', 'rubric', 'metric']) }}
        and shifts.shadow_version = anchor_shifts.from_version
        and shifts.judge_version = anchor_shifts.to_version
        and anchor_shifts.set_rank = 1
