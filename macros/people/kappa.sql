{# Aggregate: Cohen's kappa of two columns of 0 and 1, over the rows where neither is null. Null
   when both give one and the same verdict throughout. #}
{% macro _kappa(first, second) -%}
    {%- set both = 'sum(' ~ first ~ ' * ' ~ second ~ ')' -%}
    {%- set only_first = 'sum(' ~ first ~ ' * (1 - ' ~ second ~ '))' -%}
    {%- set only_second = 'sum((1 - ' ~ first ~ ') * ' ~ second ~ ')' -%}
    {%- set neither = 'sum((1 - ' ~ first ~ ') * (1 - ' ~ second ~ '))' -%}
    {{ judge_anchor.safe_ratio(
        '2 * (%s * %s - %s * %s)' % (both, neither, only_first, only_second),
        '(%s + %s) * (%s + %s) + (%s + %s) * (%s + %s)' % (
            both, only_first, only_first, neither, both, only_second, only_second, neither)) }}
{%- endmacro %}
