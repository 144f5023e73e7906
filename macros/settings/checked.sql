{# A setting's value held against its spec. `where` names it in the error.

   Kinds: text (optional `pattern` and `expected`), number and integer (`at_least`, `above`,
   `at_most`, `below`, and `or`, a word that may stand in), boolean, choice (`choices`), time, labels, mapping (any keys), entry (`keys`,
   each a spec) and list (`of`, a spec, and `or_boolean`, if true may stand for all and false for none). Numbers and booleans may be text, as env_var gives them. #}
{% macro _checked(where, value, spec) %}
    {% if value is none %}
        {% if 'required' in spec and execute %}
            {% do judge_anchor._stop(where ~ ' is not set. Set it to ' ~ spec.required ~ '.') %}
        {% endif %}
        {{ return(spec.get('default')) }}
    {% endif %}
    {# Spelt out, because a generic test is parsed with only the macros that dbt can see called. #}
    {% if spec.kind == 'text' %}{% set read = judge_anchor._read_text(where, value, spec) %}
    {% elif spec.kind in ['number', 'integer'] %}{% set read = judge_anchor._read_number(where, value, spec) %}
    {% elif spec.kind == 'boolean' %}{% set read = judge_anchor._read_boolean(where, value, spec) %}
    {% elif spec.kind == 'choice' %}{% set read = judge_anchor._read_choice(where, value, spec) %}
    {% elif spec.kind == 'time' %}{% set read = judge_anchor._read_time(where, value, spec) %}
    {% elif spec.kind == 'labels' %}{% set read = judge_anchor._read_labels(where, value, spec) %}
    {% elif spec.kind == 'mapping' %}{% set read = judge_anchor._read_mapping(where, value, spec) %}
    {% elif spec.kind == 'entry' %}{% set read = judge_anchor._read_entry(where, value, spec) %}
    {% elif spec.get('or_boolean') and value | string | lower in ['true', 'false'] %}{% set read = value | string | lower == 'true' or [] %}
    {% else %}{% set read = judge_anchor._read_list(where, value, spec) %}
    {% endif %}
    {{ return(spec.get('default') if read is none else read) }}
{% endmacro %}


{# While dbt parses, an error would stop the user's own models too. So a bad value is then none. #}
{% macro _refuse(where, value, expected) %}
    {% do judge_anchor._stop(where ~ ' is ' ~ ([value] | string)[1:-1] ~ '. Set it to ' ~ expected ~ '.') if execute %}
    {{ return(none) }}
{% endmacro %}


{% macro _read_text(where, value, spec) %}
    {% set is_scalar = value is string or (value is not iterable and value is not boolean) %}
    {% if not is_scalar or not modules.re.search(spec.get('pattern', '\\S'), value | string) %}
        {{ return(judge_anchor._refuse(where, value, spec.get('expected', 'some text'))) }}
    {% endif %}
    {{ return(value | string | trim) }}
{% endmacro %}


{% macro _read_number(where, value, spec) %}
    {% if value | string | lower == spec.get('or') %}{{ return(spec['or']) }}{% endif %}
    {% set is_integer = spec.kind == 'integer' %}
    {% set pattern = '-?[0-9]+' if is_integer else '-?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE]-?[0-9]{1,2})?' %}
    {% set number = (value | int if is_integer else value | float)
        if modules.re.fullmatch(pattern, value | string) else none %}
    {% if number is none
        or number < spec.get('at_least', number) or number > spec.get('at_most', number)
        or ('above' in spec and number <= spec.above) or ('below' in spec and number >= spec.below) %}
        {% set expected = ['a whole number' if is_integer else 'a number'] %}
        {% for bound in ['at_least', 'above', 'at_most', 'below'] if bound in spec %}
            {% do expected.append(bound | replace('_', ' ') ~ ' ' ~ spec[bound]) %}
        {% endfor %}
        {{ return(judge_anchor._refuse(where, value, expected | join(', ') ~ (', or ' ~ spec['or'] if 'or' in spec else ''))) }}
    {% endif %}
    {{ return(number) }}
{% endmacro %}


{% macro _read_boolean(where, value, spec) %}
    {{ return({'true': true, 'false': false}.get(judge_anchor._read_choice(where, value, {'choices': ['true', 'false']}))) }}
{% endmacro %}


{% macro _read_choice(where, value, spec) %}
    {% if value | string | lower not in spec.choices %}
        {{ return(judge_anchor._refuse(where, value, 'one of ' ~ spec.choices | join(', '))) }}
    {% endif %}
    {{ return(value | string | lower) }}
{% endmacro %}


{# A datetime in UTC without a zone. Jinja cannot catch an error, so the day is checked first. #}
{% macro _read_time(where, value, spec) %}
    {% set text = value | string | trim %}
    {% set found = modules.re.fullmatch(
        '([12][0-9]{3})-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])'
        ~ '([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+][01][0-9]:[0-5][0-9])?)?', text) %}
    {% set is_real_day = found and (
        modules.datetime.date(found[1] | int, found[2] | int, 1) + modules.datetime.timedelta(found[3] | int - 1)
    ).month == found[2] | int %}
    {% if not is_real_day %}
        {{ return(judge_anchor._refuse(where, text, 'a UTC date or time such as "2026-01-31" or "2026-01-31 18:00"')) }}
    {% endif %}
    {% set time = modules.datetime.datetime.fromisoformat(text | replace('Z', '+00:00')) %}
    {{ return(time.astimezone(modules.pytz.utc).replace(tzinfo=none) if time.tzinfo else time) }}
{% endmacro %}


{# YAML reads the keys yes and no as booleans, so each such key stands for both of its spellings. #}
{% macro _read_labels(where, value, spec) %}
    {% set labels = {} %}
    {% for label, score in (judge_anchor._read_mapping(where, value, {'expected': '{good: 5, bad: 1}'}) or {}).items() %}
        {% set names = (['true', 'yes'] if label else ['false', 'no']) if label is boolean else [label] %}
        {% for name in names %}
            {% do labels.update({
                name | string | trim | lower: judge_anchor._read_number(where ~ '.' ~ name, score, {'kind': 'number'})
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(labels) }}
{% endmacro %}


{% macro _read_mapping(where, value, spec) %}
    {% if value is not mapping %}
        {{ return(judge_anchor._refuse(where, value, 'a mapping such as ' ~ spec.get('expected', '{key: value}'))) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}


{% macro _read_entry(where, value, spec) %}
    {% set keys = spec['keys'] %}
    {% set value = judge_anchor._read_mapping(where, value, {'expected': '{' ~ keys | first ~ ': ...}'}) or {} %}
    {% for key in value if key not in keys and execute %}
        {% do judge_anchor._stop(where ~ ' has the unknown key ' ~ key ~ '. Did you mean '
            ~ judge_anchor._nearest(key, keys) ~ '? The keys are ' ~ keys | join(', ') ~ '.') %}
    {% endfor %}
    {% set entry = {} %}
    {% for key, key_spec in keys.items() %}
        {% do entry.update({key: judge_anchor._checked(where ~ '.' ~ key, value.get(key), key_spec)}) %}
    {% endfor %}
    {{ return(entry) }}
{% endmacro %}


{% macro _read_list(where, value, spec) %}
    {% if value is string or value is mapping or value is not iterable %}
        {{ return(judge_anchor._refuse(where, value, 'a list, with a dash before each entry')) }}
    {% endif %}
    {% set entries = [] %}
    {% for entry in value %}
        {% do entries.append(judge_anchor._checked(
            where ~ '[' ~ loop.index0 ~ ']', entry, dict(spec.of, required='an entry, or remove it'))) %}
    {% endfor %}
    {{ return(entries | reject('none') | list) }}
{% endmacro %}
