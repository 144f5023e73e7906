{# The engine's name for one of the package's six types: text, bigint, double, boolean, date and
   timestamp. A timestamp has no zone and holds UTC; a double has eight bytes. #}
{% macro _sql_type(kind) -%}
    {{ return(adapter.dispatch('sql_types', 'judge_anchor')().get(kind, kind)) }}
{%- endmacro %}

{% macro default__sql_types() -%}
    {{ return({'text': 'varchar', 'double': 'double precision', 'timestamp': 'timestamp(6)'}) }}
{%- endmacro %}

{% macro duckdb__sql_types() -%}
    {{ return({}) }}
{%- endmacro %}

{% macro postgres__sql_types() -%}
    {{ return({'double': 'double precision'}) }}
{%- endmacro %}

{% macro snowflake__sql_types() -%}
    {{ return({'text': 'varchar', 'timestamp': 'timestamp_ntz(6)'}) }}
{%- endmacro %}

{% macro bigquery__sql_types() -%}
    {{ return({'text': 'string', 'bigint': 'int64', 'double': 'float64', 'timestamp': 'datetime'}) }}
{%- endmacro %}

{% macro spark__sql_types() -%}
    {{ return({'text': 'string', 'timestamp': 'timestamp_ntz'}) }}
{%- endmacro %}


{% macro _cast_as(expression, kind) -%}
    cast({{ expression }} as {{ judge_anchor._sql_type(kind) }})
{%- endmacro %}


{# A double as a window's partition, which BigQuery takes only as text. #}
{% macro _as_key(double) -%}
    {{ judge_anchor._cast_as(double, 'text') if target.type == 'bigquery' else double }}
{%- endmacro %}


{# No rows, with the given {name: kind} columns. #}
{% macro _no_rows(columns) -%}
    select
        {%- for name, kind in columns.items() %}
        {{ judge_anchor._cast_as('null', kind) }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    {{ judge_anchor._from_nothing() }}
{%- endmacro %}


{# BigQuery takes no where without a from. #}
{% macro _from_one_row() -%} from (select 1 as one) as one_row {%- endmacro %}

{% macro _from_nothing() -%} {{ judge_anchor._from_one_row() }} where false {%- endmacro %}


{# A Jinja value as a typed SQL constant. #}
{% macro _literal(value, kind='text') -%}
    {{ judge_anchor._cast_as('null' if value is none else judge_anchor._quote_text(value), kind) }}
{%- endmacro %}


{# A list of dicts as a query with the given {name: kind} columns. #}
{% macro _literal_rows(columns, rows) -%}
    {{ return(adapter.dispatch('literal_rows', 'judge_anchor')(columns, rows) if rows else judge_anchor._no_rows(columns)) }}
{%- endmacro %}

{% macro default__literal_rows(columns, rows) -%}
    select *
    from (
        values
        {%- for row in rows %}
        ({% for name, kind in columns.items() %}{{ judge_anchor._literal(row[name], kind) }}{{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
        {%- endfor %}
    ) as literal_rows ({{ columns | join(', ') }})
{%- endmacro %}

{% macro bigquery__literal_rows(columns, rows) -%}
    select {% for name in columns %}literal_rows.{{ name }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    from unnest([
        {%- for row in rows %}
        struct({% for name, kind in columns.items() %}{{ judge_anchor._literal(row[name], kind) }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
        {%- endfor %}
    ]) as literal_rows
{%- endmacro %}


{# A Jinja number as a constant that every engine reads as the same double. Snowflake reads 1e0 as an
   exact number, and would round a quotient of two such to a few decimals. #}
{% macro _double_text(number) %}
    {% set digits = number | float | string %}
    {% if target.type == 'snowflake' %}{{ return("cast('" ~ digits ~ "' as double)") }}{% endif %}
    {{ return(digits if 'e' in digits else digits ~ 'e0') }}
{% endmacro %}
