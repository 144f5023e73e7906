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


{# The first hook of int_judge_anchor__monitor_bets. The lock keeps two runs from counting a bucket twice. #}
{% macro _lock_buckets() %}
    {% do judge_anchor._lock_ledgers(judge_anchor._ledger_relation('ledger_judge_anchor__monitor_buckets')) if execute %}
    {{ return('') }}
{% endmacro %}


{# Its second hook, which appends to the ledger what each closed bucket has gained since it was last
   counted. What late rows add is counted with the series' next bucket, so that the evidence up to any
   past moment never changes. #}
{% macro _count_buckets() %}
    {% if not judge_anchor._is_recording() %}{{ return('') }}{% endif %}
    {% set name = 'ledger_judge_anchor__monitor_buckets' %}
    {% set ledger = judge_anchor._ledger_relation(name) %}
    {% set unit = judge_anchor.setting('monitor_bucket') %}
    {% set epoch = ['anchor_set', 'monitor', 'rubric', 'segment', 'epoch_start'] %}
    {% set new_rows %}
    with grown_buckets as (
        {{ judge_anchor._grown_buckets(this, ledger, judge_anchor._summed_columns()) }}
    ),

    counted_epochs as (
        select
            {{ epoch | join(', ') }},
            max(counted_at) as last_counted_at,
            -- What an epoch tested in buckets of another length is never tested again.
            max(case when bucket_unit <> '{{ unit }}' then counted_at end) as spent_until
        from {{ ledger }}
        group by {{ epoch | join(', ') }}
    ),

    placed_buckets as (
        select
            buckets.*,
            greatest(
                buckets.bucket_start, {{ judge_anchor._start_of(unit, 'coalesce(counted_epochs.last_counted_at, buckets.bucket_start)') }}
            ) as counted_with
        from grown_buckets as buckets
        left join counted_epochs on {{ judge_anchor._same_keys('buckets', 'counted_epochs', epoch) }}
        where buckets.bucket_start >= coalesce(counted_epochs.spent_until, buckets.epoch_start)
    )

    select
        {{ epoch | join(', ') }},
        bucket_start,
        '{{ unit }}' as bucket_unit,
        {{ judge_anchor._bucket_end('counted_with') }} as counted_at,
        {%- for column in judge_anchor._summed_columns() %}
        {{ column }} - counted_{{ column }} as {{ column }},
        {%- endfor %}
        bound,
        log_threshold
    from placed_buckets
    where counted_with < least(epoch_end, {{ judge_anchor._closed_until() }})
    {% endset %}
    {{ return(judge_anchor._append_sql(name, new_rows)) }}
{% endmacro %}
