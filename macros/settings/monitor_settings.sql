{% macro _monitor_settings() %}
    {{ return({
        'monitor_bucket': {'kind': 'choice', 'default': 'day', 'choices': ['day', 'hour']},
        'monitor_delay_hours': {'kind': 'integer', 'default': 0, 'at_least': 0, 'at_most': 8760},
        'tolerance': {'kind': 'number', 'default': 0.05, 'at_least': 0, 'below': 1},
        'guard_window': {'kind': 'integer', 'default': 300, 'at_least': 0},
        'baseline_passes': {'kind': 'integer', 'default': 1, 'at_least': 1, 'at_most': 10},
        'min_sample_probability': {'kind': 'number', 'default': 0.1, 'at_least': 0.0001, 'at_most': 1},
        'stale_after_hours': {'kind': 'integer', 'default': 48, 'at_least': 1, 'at_most': 87600},
        'alert_severity': {'kind': 'choice', 'default': 'warn', 'choices': ['warn', 'error']},
        'acknowledgements': {'kind': 'list', 'default': [], 'of': {'kind': 'entry', 'keys': {
            'anchor_set': {'kind': 'text'},
            'release': {'kind': 'text'},
            'app': {'kind': 'text'},
            'reason': {
                'kind': 'choice',
                'choices': ['product_fixed', 'product_accepted', 'judge_fixed', 'judge_changed', 'unscored_fixed', 'unscored_accepted'],
                'required': 'product_fixed, product_accepted, judge_fixed, judge_changed, unscored_fixed or unscored_accepted',
            },
            'at': {'kind': 'time', 'required': 'the UTC time from which to monitor afresh, such as "2026-05-04"'},
            'from': {'kind': 'time'},
            'rubric': {'kind': 'text'},
            'segment': {'kind': 'text'},
            'note': {'kind': 'text'},
        }}},
    }) }}
{% endmacro %}


{# The acknowledgements that are in force, checked against the anchor sets. One with a `release` concerns no monitor. #}
{% macro _acknowledgements(with_releases=false) %}
    {% set entries = judge_anchor.setting('acknowledgements') if execute else [] %}
    {% for entry in entries %}
        {% set where = 'judge_anchor__acknowledgements[' ~ loop.index0 ~ ']' %}
        {% set named = judge_anchor._anchor_sets() | rejectattr('every') | selectattr('name', 'eq', entry.anchor_set) | list %}
        {% set is_new_level = entry.reason in ['product_accepted', 'judge_changed', 'unscored_accepted'] %}
        {% if entry.release %}
            {% if entry.anchor_set or entry['from'] or not entry.reason.startswith('product') %}
                {% do judge_anchor._stop(where ~ ' names a release, so its reason is product_fixed or product_accepted, and it has no anchor_set or from.') %}
            {% endif %}
        {% elif not entry.anchor_set %}
            {% do judge_anchor._stop(where ~ '.anchor_set is not set. Set it to the name of the anchor set that alarmed, or name the release that lost.') %}
        {% elif not named %}
            {% do judge_anchor._refuse(where ~ '.anchor_set', entry.anchor_set, 'the name of a declared anchor set') %}
        {% elif named[0].before and entry.at <= named[0].before %}
            {% do judge_anchor._refuse(where ~ '.at', entry.at | string, 'a time after the set\'s window, which ends ' ~ named[0].before) %}
        {% elif is_new_level and not (entry['from'] and entry['from'] < entry.at) %}
            {% do judge_anchor._stop(where ~ ' is ' ~ entry.reason ~ ', so it needs a from earlier than its at. The '
                ~ ('re-scores' if entry.reason == 'judge_changed' else 'live scores') ~ ' between the two give the new level.') %}
        {% elif entry['from'] and not is_new_level %}
            {% do judge_anchor._stop(where ~ ' is ' ~ entry.reason ~ ', which keeps the old level. Remove its from.') %}
        {% elif entry.segment and entry.reason.startswith('judge') %}
            {% do judge_anchor._stop(where ~ ' is ' ~ entry.reason ~ ', which holds for a whole rubric. Remove its segment.') %}
        {% endif %}
    {% endfor %}
    {% set in_force = entries | selectattr('at', 'le', judge_anchor._as_of()) | list %}
    {{ return(in_force if with_releases else in_force | rejectattr('release') | list) }}
{% endmacro %}


{# The same, as a query. A null rubric or segment stands for all of them. #}
{% macro _acknowledgement_rows(with_releases=false) %}
    {% set rows = [] %}
    {% for entry in judge_anchor._acknowledgements(with_releases) %}
        {% do rows.append(dict(entry, measured_from=entry['from'], acknowledged_at=entry.at)) %}
    {% endfor %}
    {{ return(judge_anchor._literal_rows({
        'anchor_set': 'text', 'release': 'text', 'app': 'text', 'rubric': 'text', 'segment': 'text', 'reason': 'text', 'note': 'text',
        'measured_from': 'timestamp', 'acknowledged_at': 'timestamp',
    }, rows)) }}
{% endmacro %}


{# Whether the user wrote the setting down. A default promises nothing, so it raises no alert. #}
{% macro _is_declared(name) %}
    {{ return(var('judge_anchor__' ~ name, none) is not none) }}
{% endmacro %}
