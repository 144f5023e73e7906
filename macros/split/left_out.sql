{# What is left of a weight after subtracting all of it may not be exactly 0. #}
{% macro _share_of(total, weight) -%}
    case when {{ weight }} > 1e-6 then ({{ total }}) / {{ weight }} end
{%- endmacro %}
