-- One row per comparison of two releases that served side by side, shared day, segment, judge version and group of
-- clusters, with the sums of both. The judge version is null for answers that could not be read.
{%- set sums = ['row_count'] + judge_anchor._sum_columns() %}
{%- set randomised = judge_anchor._compared().randomised or judge_anchor.setting('randomised_releases') %}
{{ judge_anchor._needs(
    judge_anchor._finds_any('select app from ' ~ ref('judge_anchor', 'int_judge_anchor__comparisons')
        ~ ('' if randomised else ' where is_live'))
    and judge_anchor._finds_any('select app from (' ~ judge_anchor._release_days() ~ ') as served where output_count < day_count')
) }}
with comparisons as (
    select
        *,
        {%- if randomised is sameas true %}
        true as is_declared_random
        {%- else %}
        -- The setting names the release that joined the other. Of two that began on one day, either will do.
        {%- for name, started_at, other_started_at in [('label', 'started_at', 'previous_started_at'),
            ('previous_label', 'previous_started_at', 'started_at')] %}
        {{ 'or ' if loop.last }}({{ judge_anchor._is_among(name, randomised) }}
            and {{ started_at }} >= {{ judge_anchor._start_of('day', other_started_at) }})
        {%- endfor %} as is_declared_random
        {%- endif %}
    from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
    where kind = 'release' and previous_label is not null
),

served as (
    select
        *,
        coalesce(lag(day_number) over (partition by app, release order by day_number) < day_number - 1, true) as is_arriving,
        coalesce(lead(day_number) over (partition by app, release order by day_number) > day_number + 1, true) as is_leaving
    from ({{ judge_anchor._release_days() }}) as release_days
),

-- On a day when one release merely hands over to the other, the morning would be held against the evening.
days as (
    select {{ judge_anchor._columns_of('comparisons',
        ['comparison_id', 'app', 'rubric', 'label', 'previous_label', 'is_declared_random']) }}, later.day_start
    from comparisons
    inner join served as later on comparisons.app = later.app and comparisons.label = later.release
    inner join served as earlier
        on comparisons.app = earlier.app and comparisons.previous_label = earlier.release and later.day_start = earlier.day_start
    where
        (comparisons.is_live or comparisons.is_declared_random)
        and not (later.is_arriving and earlier.is_leaving and not earlier.is_arriving)
        and not (earlier.is_arriving and later.is_leaving and not later.is_arriving)
),

sides as (
    select comparison_id, app, rubric, day_start, is_declared_random, label as release, true as is_later from days
    union all
    select comparison_id, app, rubric, day_start, is_declared_random, previous_label as release, false as is_later from days
),

-- A random split keeps a conversation or a user with one release.
crossings as (
    select comparison_id, {{ judge_anchor.safe_ratio('count(case when side_count = 2 then 1 end)', 'count(*)') }} as crossing_share
    from (
        select sides.comparison_id, count(distinct sides.release) as side_count
        from sides
        inner join ({{ judge_anchor._weighted_counts() }}) as counts
            on {{ judge_anchor._same_keys('sides', 'counts', ['app', 'rubric', 'release', 'day_start']) }}
        where sides.is_declared_random and counts.cluster_id is not null
        group by sides.comparison_id, sides.day_start, counts.cluster_id
        having count(case when sides.is_later then 1 end) > 0
    ) as clusters
    group by comparison_id
)

select
    sides.comparison_id,
    sides.is_declared_random,
    coalesce(crossings.crossing_share, 0) as crossing_share,
    sides.day_start,
    cells.segment,
    cells.judge_version,
    cells.cluster_group
    {%- for name in sums %},
    sum(case when sides.is_later then 0 else cells.{{ name }} end) as earlier_{{ name }},
    sum(case when sides.is_later then cells.{{ name }} else 0 end) as later_{{ name }}
    {%- endfor %}
from sides
inner join ({{ judge_anchor._live_cells() }}) as cells
    on {{ judge_anchor._same_keys('sides', 'cells', ['app', 'rubric', 'release', 'day_start']) }}
left join crossings on sides.comparison_id = crossings.comparison_id
group by 1, 2, 3, 4, 5, 6, 7
