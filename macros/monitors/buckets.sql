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


{% macro _end_of_time() -%}{{ judge_anchor._literal('9000-01-01', 'timestamp') }}{%- endmacro %}


{% macro _in_epoch(time, epochs) -%}
    {{ time }} >= {{ epochs }}.epoch_start and {{ time }} < {{ epochs }}.epoch_end
{%- endmacro %}


{# The rows of `buckets` that hold more than the ledger has counted in their epoch, with what it has
   counted as counted_<column>. `buckets` has the ledger's keys, an item_count and a scored_count. #}
{% macro _grown_buckets(buckets, ledger, columns=['item_count', 'scored_count']) -%}
    {%- set keys = ['anchor_set', 'monitor', 'rubric', 'segment', 'epoch_start', 'bucket_start'] -%}
    select
        buckets.*
        {%- for column in columns %},
        coalesce(counted.{{ column }}, 0) as counted_{{ column }}
        {%- endfor %}
    from {{ buckets }} as buckets
    left join (
        select {{ keys | join(', ') }}{% for column in columns %}, sum({{ column }}) as {{ column }}{% endfor %}
        from {{ ledger }}
        group by {{ keys | join(', ') }}
    ) as counted on {{ judge_anchor._same_keys('buckets', 'counted', keys) }}
    where buckets.item_count > coalesce(counted.item_count, 0) or buckets.scored_count > counted.scored_count
{%- endmacro %}


{# One row per app, rubric and stretch of buckets in which one judge version gave most live answers.
   A re-score speaks for the first stretch of its version that ends after it: one made from
   `answers_from` up to `live_before`. #}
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


{# The hooks of int_judge_anchor__count_buckets. The lock keeps two runs from counting a bucket twice. #}
{% macro _lock_buckets() %}
    {% do judge_anchor._lock_ledgers(judge_anchor._ledger_relation('ledger_judge_anchor__monitor_buckets')) if execute %}
    {{ return('') }}
{% endmacro %}


{% macro _append_buckets() %}
    {{ return(judge_anchor._append_sql('ledger_judge_anchor__monitor_buckets', 'select * from ' ~ this) if judge_anchor._is_recording() else '') }}
{% endmacro %}
