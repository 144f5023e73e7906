{% macro _core_settings() %}
    {% set relation = {'kind': 'text', 'expected': 'a ref or a source'} %}
    {% set needed = {} if judge_anchor._is_declared('preferences') else {'required': '"{{ ref(\'my_project\', \'my_table\') }}" under vars in dbt_project.yml'} %}
    {{ return({
        'outputs': dict(relation, **needed),
        'scores': dict(relation, **needed),
        'human_labels': relation,
        'preferences': relation,
        'anchor_sets': {'kind': 'list', 'default': [], 'of': {'kind': 'entry', 'keys': {
            'name': {'kind': 'text', 'required': 'a name such as jan_2026'},
            'from': {'kind': 'time'},
            'before': {'kind': 'time'},
            'release': {'kind': 'text'},
            'every': {'kind': 'choice', 'choices': ['release', 'week', 'month', 'quarter']},
            'size': {'kind': 'integer', 'default': 300, 'at_least': 1, 'at_most': judge_anchor._largest_set(), 'or': 'all'},
            'app': {'kind': 'text'},
            'min_per_segment': {'kind': 'integer', 'default': 2, 'at_least': 0},
            'salt': {'kind': 'text'},
            'digest': {'kind': 'text', 'pattern': '^[0-9a-f]{64}$', 'expected': 'the 64 hex digits that the freeze logged'},
            'monitor': {'kind': 'boolean', 'default': true},
            'retired': {'kind': 'boolean', 'default': false},
        }}},
        'superseded_sets': {'kind': 'list', 'default': [], 'of': {'kind': 'entry', 'keys': {
            'name': {'kind': 'text', 'required': 'the name of a frozen set whose outputs were replaced'},
            'at': {'kind': 'time', 'required': 'the UTC time at which they were replaced'},
        }}},
        'rubrics': {'kind': 'list', 'default': [], 'of': {'kind': 'entry', 'keys': {
            'name': {'kind': 'text', 'required': 'the name in the rubric column, or overall'},
            'min': {'kind': 'number', 'default': 0, 'at_least': -1000000, 'at_most': 1000000},
            'max': {'kind': 'number', 'default': 1, 'at_least': -1000000, 'at_most': 1000000},
            'pass_at': {'kind': 'number'},
            'higher_is_better': {'kind': 'boolean'},
            'unit': {'kind': 'text', 'pattern': '^\\S.{0,19}$', 'expected': 'a unit such as ms or usd'},
            'labels': {'kind': 'labels', 'default': {}},
            'description': {'kind': 'text', 'expected': 'what the rubric asks, for the people who label'},
            'judge_version': {'kind': 'text'},
        }}},
        'period': {'kind': 'choice', 'default': 'month', 'choices': ['day', 'week', 'month', 'quarter']},
        'alpha': {'kind': 'number', 'default': 0.05, 'at_least': 0.000001, 'at_most': 0.5},
        'stats_engine': {'kind': 'choice', 'default': 'auto', 'choices': ['auto', 'python', 'sql']},
        'as_of': {'kind': 'time'},
        'lookback_days': {'kind': 'integer', 'default': 3, 'at_least': 0, 'at_most': 36500},
        'trust_source_from': {'kind': 'time'},
        'keep_purged_rows': {'kind': 'boolean', 'default': false},
        'scan': {'kind': 'choice', 'default': 'all', 'choices': ['all', 'recent']},
        'trust_case_ids': {'kind': 'boolean', 'default': false},
        'randomised_releases': {'kind': 'list', 'default': [], 'of': {'kind': 'text'}, 'or_boolean': true},
        'enable_monitors': {'kind': 'boolean', 'default': true},
        'enable_labels': {'kind': 'boolean', 'default': true},
        'attributes': {'kind': 'list', 'default': [], 'of': {
            'kind': 'text', 'pattern': '(?i)^(?! *(input_text|output_text|judge_context) *$) *\\S',
            'expected': "a column of the outputs other than their text, such as model",
        }},
        'labels_per_period': {'kind': 'integer', 'default': 100, 'at_least': 0, 'at_most': 100000},
        'excluded_runs': {'kind': 'list', 'default': [], 'of': {'kind': 'text'}},
    }) }}
{% endmacro %}


{# What this repository builds when it is the root project. An installed package never sees these. #}
{% macro _example_setting(name) %}
    {% if name in ['outputs', 'scores'] %}
        {{ return(ref('judge_anchor', 'judge_anchor__example_' ~ name) | string) }}
    {% endif %}
    {{ return({'anchor_sets': [{'name': 'jan_2026', 'from': '2026-01-01', 'before': '2026-02-01'}]}.get(name)) }}
{% endmacro %}


{% macro _check_rubrics() %}
    {% set seen = [] %}
    {% for entry in judge_anchor.setting('rubrics') %}
        {% set where = 'judge_anchor__rubrics[' ~ loop.index0 ~ ']' %}
        {% set on_scale = {'kind': 'number', 'at_least': entry.min, 'at_most': entry.max} %}
        {% if (entry.name | lower, entry.judge_version) in seen %}
            {% do judge_anchor._refuse(where ~ '.name', entry.name, 'a rubric not yet declared, or add a judge_version') %}
        {% elif entry.unit and (entry.judge_version or entry.labels or entry.pass_at is not none or (entry.min, entry.max) != (0, 1)) %}
            {% do judge_anchor._stop(where ~ ' has a unit, so it is a measure, with no scale and no judge. Keep only its name, unit and higher_is_better.') %}
        {% elif entry.max <= entry.min %}
            {% do judge_anchor._refuse(where ~ '.max', entry.max, 'a number above min, ' ~ entry.min) %}
        {% endif %}
        {% for general in judge_anchor.setting('rubrics') if entry.higher_is_better is none
            and general.higher_is_better is sameas false and general.name | lower == entry.name | lower %}
            {% do judge_anchor._stop(where ~ ' does not say which way ' ~ entry.name ~ ' runs, and in another entry lower is better. '
                ~ 'Add higher_is_better: false, or true.') %}
        {% endfor %}
        {% do seen.append((entry.name | lower, entry.judge_version)) %}
        {% do judge_anchor._checked(where ~ '.pass_at', entry.pass_at, on_scale) %}
        {% for label, score in entry.labels.items() %}
            {% do judge_anchor._checked(where ~ '.labels.' ~ label, score, on_scale) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# The properties files enable the Python models; here a choice that cannot work is refused. #}
{% macro _check_stats_engine() %}
    {% if judge_anchor.setting('stats_engine') == 'python' and target.type != 'duckdb' %}
        {% do judge_anchor._refuse('judge_anchor__stats_engine', 'python',
            'auto or sql: dbt cannot run these Python models on ' ~ target.type) %}
    {% endif %}
{% endmacro %}
