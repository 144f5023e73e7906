{% macro _bucket_end(bucket_start) -%}
    {{ judge_anchor._time_plus(bucket_start, 1, judge_anchor.setting('monitor_bucket')) }}
{%- endmacro %}


{# The start of the bucket with which a row of the ledger was counted. #}
{% macro _counted_from(rows) -%}
    case {{ rows }}.bucket_unit
        when 'hour' then {{ judge_anchor._time_plus(rows ~ '.counted_at', -1, 'hour') }}
        else {{ judge_anchor._time_plus(rows ~ '.counted_at', -1, 'day') }}
    end
{%- endmacro %}


{# The end of the latest closed bucket. #}
{% macro _closed_until() -%}
    {%- set time = judge_anchor._as_of() - modules.datetime.timedelta(hours=judge_anchor.setting('monitor_delay_hours')) -%}
    {{ judge_anchor._start_of(judge_anchor.setting('monitor_bucket'), judge_anchor._literal(time, 'timestamp')) }}
{%- endmacro %}


{# A re-score vouches for the judge for twice the cadence. #}
{% macro _anchors_fresh_from() -%}
    {%- set age = modules.datetime.timedelta(days=2 * judge_anchor.setting('rescore_every_days')) -%}
    {{ judge_anchor._literal(judge_anchor._as_of() - age, 'timestamp') }}
{%- endmacro %}


{% macro _end_of_time() -%}{{ judge_anchor._literal('9000-01-01', 'timestamp') }}{%- endmacro %}


{% macro _in_epoch(time, epochs) -%}
    {{ time }} >= {{ epochs }}.epoch_start and {{ time }} < {{ epochs }}.epoch_end
{%- endmacro %}


{# One row per app, rubric and stretch of buckets in which one judge version gave most live answers.
   A version may be live more than once. A re-score belongs to the first stretch of its version that
   ends after it, so a stretch takes those made from `answers_from` up to `live_before`. #}
{% macro _live_judges(traffic) -%}
    with ranked_versions as (
        select
            app,
            rubric,
            bucket_start,
            judge_version,
            row_number() over (
                partition by app, rubric, bucket_start
                order by sum(row_count) desc, max(last_scored_at) desc, {{ judge_anchor._byte_order('judge_version') }}
            ) as version_rank
        from {{ traffic }}
        where role = 'live' and problem is null and bucket_start <= {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }}
        group by app, rubric, bucket_start, judge_version
    ),

    main_versions as (
        select *, lag(judge_version) over (partition by app, rubric order by bucket_start) as earlier_version
        from ranked_versions
        where version_rank = 1
    ),

    stretches as (
        select
            app,
            rubric,
            judge_version,
            bucket_start as live_from,
            coalesce(lead(bucket_start) over (partition by app, rubric order by bucket_start), {{ judge_anchor._end_of_time() }}) as live_before
        from main_versions
        where judge_version is distinct from earlier_version
    )

    select
        *,
        coalesce(lag(live_before) over (partition by app, rubric, judge_version order by live_from), {{ judge_anchor._no_day() }}) as answers_from
    from stretches
{%- endmacro %}
