{% macro _monitor_settings() %}
    {{ return({
        'monitor_bucket': {'kind': 'choice', 'default': 'day', 'choices': ['day', 'hour']},
        'tolerance': {'kind': 'number', 'default': 0.05, 'at_least': 0, 'below': 1},
        'guard_window': {'kind': 'integer', 'default': 300, 'at_least': 0},
    }) }}
{% endmacro %}
