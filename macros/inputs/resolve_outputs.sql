{# The ids that `outputs`, a query of output_id, created_at, app and segment, holds more than once. #}
{% macro _repeated_ids(outputs) -%}
    select output_id
    from ({{ outputs }}) as outputs
    group by output_id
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
    where output_id in (select output_id from repeated_ids)

    union all

    select output_id, created_at, app, segment, false as is_duplicate
    from ({{ outputs }}) as outputs
    where not exists (select 1 from repeated_ids where outputs.output_id = repeated_ids.output_id)
{%- endmacro %}
