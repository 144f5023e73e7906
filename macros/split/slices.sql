{# A slice is a period or a release. A comparison holds a later slice against an earlier one, or
   against an anchor set's baseline. #}
{% macro _step_keys() %}{{ return(['app', 'rubric', 'basis', 'label']) }}{% endmacro %}


{# The rows of a relation with period_start and release, once for each slice that they lie in. #}
{% macro _by_slice(relation) -%}
    select {{ judge_anchor._literal('period') }} as basis, {{ judge_anchor._date_text('period_start') }} as label, * from {{ relation }}
    union all
    select 'release', release, * from {{ relation }} where release is not null
{%- endmacro %}


{# The rows of a relation with a segment, twice: for the whole, whose `part` is empty, and for the
   part that is their segment. #}
{% macro _by_part(relation) -%}
    select case when copies.is_whole then '' else {{ relation }}.segment end as part, {{ relation }}.*
    from {{ relation }}
    cross join (select true as is_whole union all select false as is_whole) as copies
{%- endmacro %}


{# The conditions that join a comparison to the rows of its later slice, and of its earlier one. #}
{% macro _is_later(comparisons, slices) -%}
    {{ judge_anchor._same_keys(comparisons, slices, judge_anchor._step_keys()) }}
{%- endmacro %}

{% macro _is_earlier(comparisons, slices) -%}
    {{ judge_anchor._same_keys(comparisons, slices, ['app', 'rubric', 'basis']) }} and {{ comparisons }}.previous_label = {{ slices }}.label
{%- endmacro %}


{# The same for rows that also have the basis anchor_set, and then a set's name as their label. #}
{% macro _is_baseline(comparisons, slices) -%}
    {{ judge_anchor._same_keys(comparisons, slices, ['app', 'rubric']) }}
    and case when {{ comparisons }}.kind = 'anchor_set' then 'anchor_set' else {{ comparisons }}.basis end = {{ slices }}.basis
    and coalesce({{ comparisons }}.baseline_set, {{ comparisons }}.previous_label) = {{ slices }}.label
{%- endmacro %}


{# The rows of a relation with a slice and a day_start, for each comparison and `side` that they count
   on: `later` or `earlier`. #}
{% macro _by_side(comparisons, sliced) -%}
    select sides.comparison_id, sides.side, sides.is_live, {{ sliced }}.*
    from (
        select comparison_id, {{ judge_anchor._literal('later') }} as side, is_live, app, rubric, basis, label,
            {{ judge_anchor._literal(none, 'timestamp') }} as cut_at
        from {{ comparisons }}
        union all
        select comparison_id, 'earlier' as side, is_live, app, rubric, basis, previous_label as label, previous_cut_at as cut_at
        from {{ comparisons }}
    ) as sides
    inner join {{ sliced }} on {{ judge_anchor._is_later('sides', sliced) }}
    where coalesce({{ sliced }}.day_start < sides.cut_at, true)
{%- endmacro %}


{# The sums that rates are made of, by day. The judge version is null for answers that could not be
   read, and (none) for a measure, which no judge takes. #}
{% macro _live_sums() -%}
    select
        app, rubric, period_start, release, day_start, bucket_start, segment,
        reading = 'scored' as is_scored,
        case when reading <> 'scored' then null when role = 'live' then judge_version else '(none)' end as judge_version,
        row_count, {{ judge_anchor._sum_columns() | join(', ') }}, first_scored_at, last_scored_at
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role in ('live', '(measure)') and problem is null
{%- endmacro %}


{# The counts behind those sums, each with its period and weight. #}
{% macro _weighted_counts() -%}
    select *, {{ judge_anchor._start_of(judge_anchor.setting('period'), 'day_start') }} as period_start, 1 / sample_probability as weight
    from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}
    where role in ('live', '(measure)') and problem is null and pass_value is not null
{%- endmacro %}


{# The sums of _live_sums by group of clusters too. The group is null where an app has no clusters. #}
{% macro _live_cells() -%}
    {%- set place = 'app, rubric, period_start, release, day_start, segment' -%}
    {%- set clustered_apps -%}
        select sums.app from (select * from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}) as sums where sums.has_clusters
    {%- endset -%}
    select
        {{ place }}, case when role = 'live' then judge_version else '(none)' end as judge_version, cluster_group, true as is_scored,
        sum(row_count) as row_count, {{ judge_anchor._weighted_sums() }}
    from ({{ judge_anchor._weighted_counts() }}) as counts
    where app in ({{ clustered_apps }})
    group by 1, 2, 3, 4, 5, 6, 7, 8
    union all
    select {{ place }}, judge_version, null as cluster_group, is_scored, row_count, {{ judge_anchor._sum_columns() | join(', ') }}
    from ({{ judge_anchor._live_sums() }}) as live_sums
    where not is_scored or app not in ({{ clustered_apps }})
{%- endmacro %}


{# What the sliced rows of _live_sums add up to, for each value of `keys`. A period spans its own days,
   and a release those on which it was scored. #}
{% macro _slice_totals(sums, keys) -%}
    select
        {{ keys }},
        {%- for name, test in {'scored': 'is not null', 'unscored': 'is null'}.items() %}
        {{ judge_anchor._cast_as('sum(case when judge_version ' ~ test ~ ' then row_count else 0 end)', 'bigint') }} as {{ name }}_count,
        sum(case when judge_version {{ test }} then weight else 0 end) as {{ name }}_weight,
        {%- endfor %}
        sum(case when judge_version is not null then pass_sum end) as pass_sum,
        sum(case when judge_version is not null then score_sum end) as score_sum,
        {{ judge_anchor._sorted_concat('judge_version', ', ') }} as judge_versions,
        case when count(judge_version) = 1 then min(judge_version) end as only_version,
        min(case when judge_version is not null then first_day end) as first_scored_day,
        max(last_scored_at) as last_scored_at,
        coalesce(min(period_start), {{ judge_anchor._start_of('day', 'min(first_scored_at)') }}) as span_start,
        coalesce(
            {{ judge_anchor._time_plus('min(period_start)', 1, judge_anchor.setting('period')) }},
            {{ judge_anchor._time_plus(judge_anchor._start_of('day', 'max(last_scored_at)'), 1, 'day') }}
        ) as span_end
    from (
        select
            {{ keys }}, judge_version, sum(row_count) as row_count, sum(weight_sum) as weight, sum(pass_sum) as pass_sum,
            sum(score_sum) as score_sum, min(day_start) as first_day, min(case when basis = 'period' then period_start end) as period_start,
            min(first_scored_at) as first_scored_at, max(last_scored_at) as last_scored_at
        from {{ sums }}
        group by {{ keys }}, judge_version
    ) as versions
    group by {{ keys }}
{%- endmacro %}


{# One row per app, release and day on which it served. The days are numbered among those with traffic,
   so that a quiet weekend parts nothing. #}
{% macro _release_days() -%}
    select
        app,
        release,
        day_start,
        min(period_start) as period_start,
        sum(row_count) as output_count,
        sum(sum(row_count)) over (partition by app, day_start) as day_count,
        min(first_created_at) as first_created_at,
        dense_rank() over (partition by app order by day_start) as day_number
    from {{ ref('judge_anchor', 'fct_judge_anchor__daily_sums') }}
    where role = 'output' and problem is null and release is not null
    group by app, release, day_start
{%- endmacro %}


{# What judge-anchor compare asks for, of the models that it builds in memory: its `pairs`,
   the gate's limits, and whether it `has_files` and so no anchors or settings to advise on.
   A user's project has no pairs, and these limits. #}
{% macro _compared() %}
    {{ return(dict(
        {'pairs': none, 'tolerance': 0, 'segment_tolerance': 0.05, 'max_missing': 0.05, 'measures': {}, 'randomised': false,
        'has_files': false}, **var('_judge_anchor__compared', {})
    )) }}
{% endmacro %}


{% macro _compared_pairs() -%}
    {{ judge_anchor._literal_rows({'app': 'text', 'base': 'text', 'candidate': 'text'}, judge_anchor._compared().pairs) }}
{%- endmacro %}
