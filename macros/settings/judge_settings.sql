{% macro _judge_settings() %}
    {{ return({
        'judges': {'kind': 'list', 'default': [], 'of': {'kind': 'entry', 'keys': {
            'version': {'kind': 'text', 'required': 'the name in the judge_version column'},
            'live_from': {'kind': 'time'},
            'rubrics': {'kind': 'list', 'default': [], 'of': {'kind': 'text'}},
            'model': {'kind': 'text'},
            'parameters': {'kind': 'mapping', 'default': {}, 'expected': '{max_completion_tokens: 500}'},
            'prompt_file': {'kind': 'text'},
            'system_prompt_file': {'kind': 'text'},
            'prompt_hash': {'kind': 'text', 'pattern': '^[0-9a-f]{64}$', 'expected': 'the 64 hex digits of the prompt\'s SHA-256'},
            'function': {'kind': 'text', 'pattern': '^[\\w.]+:[\\w.]+$', 'expected': 'module:function'},
            'base_url': {'kind': 'text', 'pattern': '^https?://', 'expected': 'an address such as http://localhost:8000/v1'},
            'api_key_env': {'kind': 'text', 'default': 'OPENAI_API_KEY'},
            'api_version': {'kind': 'text', 'expected': 'Azure\'s api-version, such as "2024-10-21"'},
            'headers': {'kind': 'mapping', 'default': {}, 'expected': '{X-Team: evals}'},
            'headers_env': {'kind': 'mapping', 'default': {}, 'expected': '{X-Gateway-Key: GATEWAY_KEY}'},
            'score_field': {'kind': 'text', 'default': 'score'},
            'score_pattern': {'kind': 'text'},
            'input_price': {'kind': 'number', 'at_least': 0},
            'output_price': {'kind': 'number', 'at_least': 0},
            'accepted': {'kind': 'text', 'expected': 'the reason why this version may move the number'},
        }}},
        'rescore_every_days': {'kind': 'integer', 'default': 7, 'at_least': 1, 'at_most': 36500},
    }) }}
{% endmacro %}


{# The registry. #}
{% macro _judges() %}
    {% set judges = judge_anchor.setting('judges') %}
    {% for judge in judges if execute %}
        {% if judge.version in judges[:loop.index0] | map(attribute='version') %}
            {% do judge_anchor._refuse(
                'judge_anchor__judges[' ~ loop.index0 ~ '].version', judge.version, 'a name that no other judge has') %}
        {% endif %}
    {% endfor %}
    {{ return(judges) }}
{% endmacro %}


{# The judge version of an answer: as stated, else the registered version live then, else unknown. #}
{% macro _judge_version_at(stated_version, scored_at, rubric='rubric') -%}
    {%- set judges = judge_anchor._judges() | selectattr('live_from') | sort(attribute='live_from', reverse=true) -%}
    coalesce(
        {{ stated_version }},
        {%- for judge in judges %}
        case when {{ scored_at }} >= {{ judge_anchor._literal(judge.live_from, 'timestamp') }}
            {%- if judge.rubrics %} and {{ judge_anchor._is_among(rubric, judge.rubrics) }}{% endif %}
            then {{ judge_anchor._quote_text(judge.version) }} end,
        {%- endfor %}
        'unknown'
    )
{%- endmacro %}


{% macro _is_among(expression, names) -%}
    {%- if names -%}
    {{ expression }} in ({% for name in names %}{{ judge_anchor._quote_text(name) }}{{ ', ' if not loop.last }}{% endfor %})
    {%- else -%}
    false
    {%- endif -%}
{%- endmacro %}
