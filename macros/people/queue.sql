{# The slice in which an output is queued for a label: its release, or else its period. #}
{% macro _queue_slice(period_start='period_start') -%}
    case when release is null then 'period' else 'release' end as basis,
    coalesce(release, {{ judge_anchor._date_text(period_start) }}) as label
{%- endmacro %}


{# An output's place in the random order, from 0 to 1. It is the same on every run and engine, and
   for every rubric. It seals nothing, so it takes the cheaper hash. #}
{% macro _label_draw(output_id='output_id') -%}
    {{ judge_anchor.safe_ratio(judge_anchor._leading_number(judge_anchor._md5_hex("'label:' || " ~ output_id), 12), 16 ** 12) }}
{%- endmacro %}


{# The slices that the queue serves, each with the `share` of its outputs that holds more than enough
   of every rubric's rarer verdict. Nobody labels a slice that is long past, and finding its outputs
   takes time. So a slice leaves the queue once its app's newer slices hold 250,000 outputs. #}
{% macro _queued_slices(sums, reads) -%}
    {%- set wanted = judge_anchor.setting('labels_per_period') -%}
    select app, basis, label, first_day, share
    from (
        select
            *,
            sum(output_count) over (
                partition by app order by last_day desc, first_day desc, {{ judge_anchor._byte_order('label') }} desc, basis rows unbounded preceding
            ) - output_count as newer_count
        from (
            select
                app, basis, label, max(output_count) as output_count,
                min(first_day) as first_day, max(last_day) as last_day,
                max({{ judge_anchor.safe_ratio(2 * wanted + 50, 'output_count * case when rarer_share > 1e-9 then rarer_share else 1 end') }}) as share
            from (
                select
                    app, {{ judge_anchor._queue_slice() }}, rubric, sum(row_count) as output_count,
                    min(day_start) as first_day, max(day_start) as last_day,
                    0.5 - abs(sum(pass_sum) / sum(weight_sum) - 0.5) as rarer_share
                from {{ sums }}
                where role = 'live' and problem is null and reading = 'scored' and {{ wanted }} > 0
                    -- An output that the source has lost has no text to read.
                    and day_start >= (select min(held.day_start) from ({{ judge_anchor._held_days(reads, 'outputs') }}) as held)
                group by 1, 2, 3, 4
            ) as rubrics
            group by app, basis, label
        ) as slices
    ) as newest_first
    where newer_count < 250000
{%- endmacro %}


{# What fct_judge_anchor__output_answers must read: the outputs from `first_day`, their rows from
   `created_from` and `scored_from`, and what _place_answers asks. Labels and repeated ids may lie anywhere. #}
{% macro _picking_plan(sums, slices) %}
    {% set anywhere = judge_anchor._no_day() %}
    {% set plan = {'first_day': anywhere, 'created_from': anywhere, 'scored_from': anywhere, 'has_releases': true, 'clustered_apps': []} %}
    {% if judge_anchor._is_building() %}
        {% set first_day = judge_anchor._time_of(
            'select coalesce(min(first_day), ' ~ judge_anchor._end_of_time() ~ ') from (' ~ slices ~ ') as slices') %}
        {% do plan.update(first_day=first_day, clustered_apps=run_query('select distinct app from ' ~ sums ~ ' where has_clusters').columns[0].values()) %}
        {% if not judge_anchor._has_labels() and not judge_anchor._has_rows('(select 1 as one from ' ~ sums
            ~ " where problem = 'duplicate_output' and day_start >= " ~ first_day ~ ') as strays') %}
            {% do plan.update(created_from=first_day, scored_from=judge_anchor._time_of(
                'select least(coalesce(min(first_scored_at), ' ~ first_day ~ '), ' ~ first_day ~ ') from ' ~ sums ~ ' where day_start >= ' ~ first_day)) %}
        {% endif %}
    {% endif %}
    {{ return(plan) }}
{% endmacro %}
