{# What the run_id of a follow-up pass starts with. #}
{% macro _follow_up_prefix() %}{{ return('follow_up_') }}{% endmacro %}

{% macro _is_follow_up(run_id) -%}
    (substr({{ run_id }}, 1, {{ judge_anchor._follow_up_prefix() | length }}) = '{{ judge_anchor._follow_up_prefix() }}')
{%- endmacro %}


{# How often a follow-up asks for each anchor before it gives up. #}
{% macro _most_follow_up_passes() %}{{ return(15) }}{% endmacro %}


{# Fewer anchors cannot speak for a segment's traffic, however often they are scored. #}
{% macro _fewest_clearing_anchors() %}{{ return(20) }}{% endmacro %}
