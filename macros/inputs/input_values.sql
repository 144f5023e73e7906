{# Each macro reads one column of an `_input`, whatever its type, as one of the package's types. #}

{% macro _input_text(input, name) -%}
    {%- set column = judge_anchor._input_column(input, name) -%}
    {{ judge_anchor._as_text(column.sql, column.type) }}
{%- endmacro %}


{# An id is exact text, but 7.0 in a numeric column is the id 7. #}
{% macro _input_id(input, name) -%}
    {%- set column = judge_anchor._input_column(input, name) -%}
    {%- set text = judge_anchor._input_text(input, name) -%}
    {%- if column.kind in ['single', 'fraction'] -%}
        case when {{ column.sql }} = floor({{ column.sql }}) and abs({{ column.sql }}) < 9e18
            then {{ judge_anchor._cast_as(judge_anchor._cast_as(column.sql, 'bigint'), 'text') }}
            else {{ text }} end
    {%- else -%}
        nullif({{ text }}, '')
    {%- endif -%}
{%- endmacro %}


{# The hash of a test case's text, which shows whether an input or an answer is still the same.
   Other outputs get none, so that live traffic's text is never read. #}
{% macro _case_text_hash(input, name) -%}
    {%- if 'case_id' in input.columns and name in input.columns -%}
        {%- set text = judge_anchor._input_text(input, name) -%}
        case when {{ judge_anchor._input_id(input, 'case_id') }} is not null
            then {{ judge_anchor._text_hash(text) }} end
    {%- else -%}
        {{ judge_anchor._literal(none) }}
    {%- endif -%}
{%- endmacro %}


{# Line endings, no-break spaces and space at either end do not make another text. Null where it is blank. #}
{% macro _same_text(text) -%}
    {{ judge_anchor._trimmed_long(
        'replace(replace(' ~ text ~ ", chr(13), ''), " ~ judge_anchor._quote_text('\u00a0') ~ ", ' ')"
    ) }}
{%- endmacro %}


{# What two inputs, or two answers, are compared by. #}
{% macro _text_hash(text) -%}
    substr({{ judge_anchor._sha256_hex("'v:' || " ~ judge_anchor._same_text(text)) }}, 1, 16)
{%- endmacro %}


{# Trimmed text, or the default when blank. #}
{% macro _input_name(input, name, default=none) -%}
    {%- if judge_anchor._input_column(input, name).kind == 'absent' -%}
        {{ judge_anchor._literal(default) }}
    {%- else -%}
        coalesce({{ judge_anchor._trimmed(judge_anchor._input_text(input, name)) }}, {{ judge_anchor._literal(default) }})
    {%- endif -%}
{%- endmacro %}


{% macro _input_time(input, name) -%}
    {%- set column = judge_anchor._input_column(input, name) -%}
    {%- if column.kind in ['time', 'absent'] -%}
        {{ judge_anchor._cast_as(column.sql, 'timestamp') }}
    {%- elif column.kind == 'zoned_time' -%}
        {{ judge_anchor._zoned_to_utc(column.sql) }}
    {%- else -%}
        {{ judge_anchor._parse_time(judge_anchor._input_name(input, name)) }}
    {%- endif -%}
{%- endmacro %}


{# A finite number of at most a billion in size, else null. #}
{% macro _input_number(input, name) -%}
    {%- set column = judge_anchor._input_column(input, name) -%}
    {%- if column.kind in ['absent', 'boolean'] -%}
        {{ return(judge_anchor._cast_as('null', 'double')) }}
    {%- elif column.kind in ['integer', 'fraction'] -%}
        {%- set number = judge_anchor._cast_as(column.sql, 'double') -%}
    {%- elif column.kind == 'single' -%}
        {#- By way of text, or a four-byte 0.7 would fall just short of a pass_at of 0.7. -#}
        {%- set number = judge_anchor._cast_as(judge_anchor._input_text(input, name), 'double') -%}
    {%- else -%}
        {%- set number = judge_anchor._parse_number(judge_anchor._input_name(input, name)) -%}
    {%- endif -%}
    {{ judge_anchor._finite(number) }}
{%- endmacro %}


{# NaN sorts above every number on all three engines, so it fails this test too. #}
{% macro _finite(number) -%}
    case when abs({{ number }}) <= 1e9 then {{ number }} end
{%- endmacro %}


{# A raw score is a pair of columns: score_number, or else score_label, or neither. #}
{% macro _input_score(input) -%}
    {%- set number = judge_anchor._input_number(input, 'score') -%}
    {{ number }} as score_number,
    {% if judge_anchor._input_column(input, 'score').kind in ['text', 'boolean'] -%}
        case when {{ number }} is null
            then {{ judge_anchor._label(judge_anchor._input_name(input, 'score')) }} end
    {%- else -%}
        {{ judge_anchor._literal(none) }}
    {%- endif %} as score_label
{%- endmacro %}


{# Cut short, so that a judge's essay is neither stored nor given a row of its own. Words for "no
   answer" become null, as they would be in a numeric column. #}
{% macro _label(trimmed_text) -%}
    {%- set label = 'lower(substr(' ~ trimmed_text ~ ', 1, 64))' -%}
    case when {{ label }} not in ('nan', 'inf', '-inf', 'infinity', '-infinity', 'null')
        then {{ label }} end
{%- endmacro %}


{# The raw score columns for an answer held as text. #}
{% macro _score_from_text(expression) -%}
    {{ judge_anchor._input_score({'columns': {'score': {'sql': expression, 'type': 'text', 'kind': 'text'}}}) }}
{%- endmacro %}
