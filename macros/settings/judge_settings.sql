{% macro _judge_settings() %}
    {{ return({
        'judges': {'kind': 'list', 'default': [], 'of': {'kind': 'entry', 'keys': {
            'version': {'kind': 'text', 'required': 'the name in the judge_version column'},
            'model': {'kind': 'text'},
            'prompt_file': {'kind': 'text'},
            'live_from': {'kind': 'time'},
        }}},
        'rescore_every_days': {'kind': 'integer', 'default': 7, 'at_least': 1},
    }) }}
{% endmacro %}


{# The judge version of an answer: as stated, else the registered version live then, else unknown. #}
{% macro judge_version_at(stated_version, scored_at) -%}
    {%- set judges = judge_anchor.setting('judges') | selectattr('live_from') | sort(attribute='live_from', reverse=true) -%}
    coalesce(
        {{ stated_version }},
        {%- for judge in judges %}
        case when {{ scored_at }} >= {{ judge_anchor.literal(judge.live_from, 'timestamp') }}
            then {{ judge_anchor.quote_text(judge.version) }} end,
        {%- endfor %}
        'unknown'
    )
{%- endmacro %}
