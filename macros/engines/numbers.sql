{# Text as a double; null unless it spells a plain number. `expression` is already trimmed. #}
{% macro parse_number(expression) -%}
    {#- The lengths keep the number within a double, outside which Postgres raises an error. -#}
    {%- set plain = '([0-9]{1,30}[.]?[0-9]{0,60}|[.][0-9]{1,60})([eE][-+]?0?[0-9]{1,2})?' -%}
    {%- set tiny = '[1-9][.]?[0-9]{0,30}[eE]-[12][0-9]{2}' -%}
    case when {{ judge_anchor.text_matches(expression, '^[-+]?(' ~ plain ~ '|' ~ tiny ~ ')$') }}
        then {{ judge_anchor.cast_as(expression, 'double') }} end
{%- endmacro %}


{# For a select list: one row for each integer from `lowest` to `highest`, with lowest <= highest. #}
{% macro each_integer(lowest, highest) -%}
    {{ return(adapter.dispatch('each_integer', 'judge_anchor')(
        judge_anchor.cast_as(lowest, 'bigint'), judge_anchor.cast_as(highest, 'bigint'))) }}
{%- endmacro %}

{% macro default__each_integer(lowest, highest) -%}
    unnest(generate_series({{ lowest }}, {{ highest }}))
{%- endmacro %}

{% macro postgres__each_integer(lowest, highest) -%}
    generate_series({{ lowest }}, {{ highest }})
{%- endmacro %}

{% macro spark__each_integer(lowest, highest) -%}
    explode(sequence({{ lowest }}, {{ highest }}))
{%- endmacro %}


{# The whole part of a ratio of non-negative integers, without a detour through floats. #}
{% macro whole_quotient(numerator, denominator) -%}
    {{ return(adapter.dispatch('whole_quotient', 'judge_anchor')(
        judge_anchor.cast_as(numerator, 'bigint'), judge_anchor.cast_as(denominator, 'bigint'))) }}
{%- endmacro %}

{% macro default__whole_quotient(numerator, denominator) -%}
    ({{ numerator }} // {{ denominator }})
{%- endmacro %}

{% macro postgres__whole_quotient(numerator, denominator) -%}
    ({{ numerator }} / {{ denominator }})
{%- endmacro %}

{% macro spark__whole_quotient(numerator, denominator) -%}
    ({{ numerator }} div {{ denominator }})
{%- endmacro %}


{# Aggregate: a fast checksum of a group's rows that ignores their order. It notices change on one
   engine and seals nothing. #}
{% macro checksum(columns) -%}
    {{ return(judge_anchor.cast_as(adapter.dispatch('checksum', 'judge_anchor')(columns), 'text')) }}
{%- endmacro %}

{% macro default__checksum(columns) -%} sum(cast(hash({{ columns | join(', ') }}) >> 28 as bigint)) {%- endmacro %}

{% macro postgres__checksum(columns) -%}
    sum(hash_record(row({{ columns | join(', ') }})))
{%- endmacro %}

{% macro spark__checksum(columns) -%} sum(hash({{ columns | join(', ') }})) {%- endmacro %}


{# A fast 64-bit hash of non-null texts. Grouping by it costs a third of grouping by them, so it
   finds the rows that may repeat; a collision only sends two more rows down the slower path. #}
{% macro fast_hash(columns) -%}
    {{ return(adapter.dispatch('fast_hash', 'judge_anchor')(columns)) }}
{%- endmacro %}

{% macro default__fast_hash(columns) -%} hash({{ columns | join(', ') }}) {%- endmacro %}

{% macro postgres__fast_hash(columns) -%}
    {%- for column in columns %}hashtextextended({{ column }}, {% endfor %}0{{ ')' * columns | length }}
{%- endmacro %}

{% macro spark__fast_hash(columns) -%} xxhash64({{ columns | join(', ') }}) {%- endmacro %}
