{# Opens every ledger model. It follows the ledger of versions and staging, so a newer format or a
   bad input stops the run before it is touched. A project's own config beats the package's, so a top-level
   +materialized would otherwise replace the ledger with an empty table and report success. #}
{% macro _guard_ledger() -%}
    {%- if model.name != 'ledger_judge_anchor__versions' %}
-- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__versions') }}
-- depends_on: {{ ref('judge_anchor', 'stg_judge_anchor__outputs') }}
-- depends_on: {{ ref('judge_anchor', 'stg_judge_anchor__scores') }}
    {%- endif %}
    {%- if execute and model.config.materialized != 'judge_anchor_ledger' %}
        {%- do judge_anchor._stop(model.name ~ ' is a ledger, but your project makes it a ' ~ model.config.materialized
            ~ ', which would wipe it. In dbt_project.yml, move +materialized under your own project\'s name, or add:\n'
            ~ '  models:\n    judge_anchor:\n      ledger:\n        +materialized: judge_anchor_ledger') %}
    {%- endif %}
{%- endmacro %}


{# A pre-hook, because dbt clone runs neither the model nor its materialization. #}
{% macro _refuse_clone_over_ledger() %}
    {% set existing = load_cached_relation(this) if execute and flags.WHICH in ['clone', 'retry'] %}
    {% if existing and not existing.is_view and invocation_args_dict.get('which') == 'clone' %}
        {% do judge_anchor._stop('dbt clone would replace ' ~ this ~ ' with a view, and lose its rows. Add --exclude '
            ~ ('package:judge_anchor, and copy ledgers with judge-anchor export and restore.'
                if model.package_name == 'judge_anchor' else model.name)) %}
    {% endif %}
{% endmacro %}


{% macro _refuse_view(relation) %}
    {% set existing = load_relation(relation) %}
    {% if existing and existing.is_view %}
        {% do judge_anchor._stop(relation ~ ' is a view, as dbt clone leaves it, and a ledger must be a table. '
            ~ 'Drop the ledger_judge_anchor__* views in this schema, then copy the ledgers with judge-anchor export '
            ~ 'and restore. To keep reading the cloned ones, add --exclude package:judge_anchor.') %}
    {% endif %}
{% endmacro %}


{# `versions` is a table like ledger_judge_anchor__versions, and `place` says where it came from. #}
{% macro _refuse_newer_format(versions, place) %}
    {% set newest = run_query('select coalesce(max(format_version), 0) from ' ~ versions).rows[0][0] | int %}
    {% if newest > judge_anchor._format_version() %}
        {% do judge_anchor._stop('The ledgers in ' ~ place ~ ' are in format ' ~ newest ~ ', and this release reads up to '
            ~ judge_anchor._format_version() ~ '. Upgrade the judge_anchor package.') %}
    {% endif %}
{% endmacro %}
