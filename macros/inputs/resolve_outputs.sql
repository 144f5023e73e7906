{# The hashes of the ids that `outputs`, a query of output_id, created_at, app and segment, holds more than once. #}
{% macro _repeated_ids(outputs) -%}
    select {{ judge_anchor.fast_hash(['output_id']) }} as id_hash
    from ({{ outputs }}) as outputs
    group by 1
    having count(*) > 1
{%- endmacro %}


{# Those outputs with `is_duplicate` marked on all but the earliest row of an id. It reads a CTE
   called repeated_ids, so that only the few repeated rows are sorted. #}
{% macro _resolved_outputs(outputs) -%}
    select
        output_id,
        created_at,
        app,
        segment,
        row_number() over (
            partition by output_id
            order by created_at, {{ judge_anchor.byte_order('app') }}, {{ judge_anchor.byte_order('segment') }}
        ) > 1 as is_duplicate
    from ({{ outputs }}) as outputs
    inner join repeated_ids on {{ judge_anchor.fast_hash(['output_id']) }} = repeated_ids.id_hash

    union all

    select output_id, created_at, app, segment, false as is_duplicate
    from ({{ outputs }}) as outputs
    left join repeated_ids on {{ judge_anchor.fast_hash(['output_id']) }} = repeated_ids.id_hash
    where repeated_ids.id_hash is null
{%- endmacro %}
