{# The stratified draw: anchor_set, output_id and segment of each anchor.

   `eligible` holds anchor_set, output_id and segment, once per id; `sets` holds anchor_set, size,
   min_per_segment and salt. A set with fewer eligible outputs than its size gets no rows.
   `largest_size` is a constant bound, with which an engine can keep the top rows without a sort. #}
{% macro _draw(eligible, sets, largest_size) -%}
    with places as (
        {{ judge_anchor._places(eligible, sets) }}
    ),

    ranked as (
        select
            eligible.anchor_set,
            eligible.output_id,
            eligible.segment,
            places.place_count,
            row_number() over (
                partition by eligible.anchor_set, eligible.segment
                order by {{ judge_anchor.byte_order('eligible.draw_hash') }}
            ) as draw_rank
        from (
            select eligible.*, {{ judge_anchor.sha256_hex("sets.salt || ':' || eligible.output_id") }} as draw_hash
            from {{ eligible }} as eligible
            inner join {{ sets }} as sets on eligible.anchor_set = sets.anchor_set
        ) as eligible
        inner join places
            on eligible.anchor_set = places.anchor_set and eligible.segment = places.segment
    )

    select anchor_set, output_id, segment
    from ranked
    where draw_rank <= {{ largest_size | int }} and draw_rank <= place_count
{%- endmacro %}


{# Each segment's places: its minimum, then a share of the rest by largest remainder, in integers. #}
{% macro _places(eligible, sets) -%}
    with segments as (
        {{ judge_anchor._segment_minimums(eligible, sets) }}
    ),

    claims as (
        select
            anchor_set,
            segment,
            minimum,
            size - sum(minimum) over same_set as open_places,
            eligible_count - minimum as spare_count,
            sum(eligible_count - minimum) over same_set as spare_total
        from segments
        window same_set as (partition by anchor_set)
    ),

    quotas as (
        select
            anchor_set,
            segment,
            minimum,
            open_places,
            {{ judge_anchor.whole_quotient('open_places * spare_count', 'greatest(spare_total, 1)') }} as quota,
            (open_places * spare_count) % greatest(spare_total, 1) as remainder
        from claims
        where open_places between 0 and spare_total
    )

    select
        anchor_set,
        segment,
        minimum + quota + case
            when row_number() over (
                partition by anchor_set
                order by remainder desc, {{ judge_anchor.byte_order(judge_anchor.sha256_hex('segment')) }}
            ) <= open_places - sum(quota) over (partition by anchor_set) then 1
            else 0
        end as place_count
    from quotas
{%- endmacro %}


{% macro _segment_minimums(eligible, sets) -%}
    select
        sets.anchor_set,
        sets.size,
        eligible.segment,
        count(*) as eligible_count,
        least(count(*), sets.min_per_segment) as minimum
    from {{ eligible }} as eligible
    inner join {{ sets }} as sets on eligible.anchor_set = sets.anchor_set
    group by sets.anchor_set, sets.size, sets.min_per_segment, eligible.segment
{%- endmacro %}


{# Stops when the segments' minimums do not fit a set; else gives {anchor_set: eligible count}. #}
{% macro _count_eligible(eligible, sets) %}
    {% set query %}
        select anchor_set, size, count(*) as segment_count, sum(minimum) as needed, sum(eligible_count) as eligible_count
        from ({{ judge_anchor._segment_minimums(eligible, sets) }}) as segments
        group by anchor_set, size
    {% endset %}
    {% set counts = {} %}
    {% for row in judge_anchor.fetch_rows(query) %}
        {% if row.needed > row.size %}
            {% do judge_anchor.stop(row.anchor_set ~ ' has ' ~ row.segment_count | int ~ ' segments, whose min_per_segment places come to '
                ~ row.needed | int ~ ', more than its size of ' ~ row.size | int
                ~ '. Raise size, lower min_per_segment, or group the outputs into fewer segments.') %}
        {% endif %}
        {% do counts.update({row.anchor_set: row.eligible_count | int}) %}
    {% endfor %}
    {{ return(counts) }}
{% endmacro %}
