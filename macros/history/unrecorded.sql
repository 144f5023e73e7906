{# A comparison of files keeps no history. These queries stand in for the ledgers that would hold it. #}
{% macro _unrecorded_rows(input) -%}
    {%- set history = judge_anchor._history_of(input) -%}
    select
        {%- for column in history.columns %}
        {{ judge_anchor._cast_as(column, history.kinds[column]) }} as {{ column }},
        {%- endfor %}
        {{ judge_anchor._literal(judge_anchor._utc_now(), 'timestamp') }} as recorded_at,
        {{ judge_anchor._literal(none, 'timestamp') }} as retracts
    from ({{ judge_anchor._rows_to_record(history, ref('judge_anchor', 'stg_judge_anchor__' ~ input), {}) }}) as staged
{%- endmacro %}


{% macro _unrecorded_reads() -%}
    select
        {%- for column, kind in judge_anchor._declared_columns('ledger_judge_anchor__source_reads').items() %}
        {{ judge_anchor._cast_as({'input': 'input', 'day_start': 'day_start', 'read_at': 'recorded_at'}.get(column, 'null'), kind) }} as {{ column }}
        {{- ',' if not loop.last }}
        {%- endfor %}
    from (
        {%- for input, time in {'outputs': 'created_at', 'scores': 'scored_at'}.items() %}
        {{ 'union all' if not loop.first }}
        select distinct '{{ input }}' as input, {{ judge_anchor._day_of(time) }} as day_start, recorded_at
        from {{ ref('judge_anchor', 'ledger_judge_anchor__' ~ input) }}
        {%- endfor %}
    ) as days
{%- endmacro %}
