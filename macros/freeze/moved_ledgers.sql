{# Stops a first freeze when this same target keeps one of the sets in another schema, as after a change of
   +schema. Another target's ledgers are its own. Those of an earlier format do not say whose they are, and
   go by dbt's rule for naming schemas. #}
{% macro _refuse_moved_ledgers(due, seals) %}
    {% if judge_anchor._has_rows(seals) %}{{ return('') }}{% endif %}
    {% for schema in judge_anchor._schemas_with(seals) if schema | lower != seals.schema | lower %}
        {% set other = seals.incorporate(path={'schema': schema}) %}
        {% set builder = judge_anchor._builder_of(schema) %}
        {% set is_named_alike = (schema | lower ~ '_').startswith(target.schema | lower ~ '_') %}
        {% if (builder == judge_anchor._target_name() if builder else is_named_alike) %}
            {% for (name,) in run_query('select anchor_set from ' ~ other ~ ' where '
                ~ judge_anchor._is_among('anchor_set', due | map(attribute='name') | list) ~ ' order by 1 limit 1').rows %}
                {% do judge_anchor._stop('The schema ' ~ schema ~ ' holds the anchor set ' ~ name ~ ', and this target now builds in ' ~ seals.schema
                    ~ ', where another set would be frozen under that name. To move the ledgers, put the old schema back, run judge-anchor export FOLDER, '
                    ~ 'change the schema again, and run judge-anchor restore FOLDER. To start afresh, drop ' ~ other ~ '.') %}
            {% endfor %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The target that last built a schema's ledgers, or none. Earlier releases noted it in a table of the freeze. #}
{% macro _builder_of(schema) %}
    {% set versions = judge_anchor._ledger_relation('ledger_judge_anchor__versions') %}
    {% for identifier, order in {versions.identifier: 'first_written_at desc nulls last', 'int_judge_anchor__freeze': '1'}.items() %}
        {% set table = versions.incorporate(path={'identifier': identifier}) %}
        {% if schema in judge_anchor._schemas_with(table) %}
            {% set rows = judge_anchor._fetch_rows('select * from ' ~ table.incorporate(path={'schema': schema}) ~ ' order by ' ~ order ~ ' limit 1') %}
            {% if rows and rows[0].get('built_by') %}{{ return(rows[0].built_by) }}{% endif %}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
