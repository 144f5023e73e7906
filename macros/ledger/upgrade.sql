{# The hook of the ledger of versions. On the first run of a release it clears away what earlier ones
   left. On any later run it finds its own row, and does nothing. #}
{% macro _upgrade_once() %}
    {% if not judge_anchor._is_building() %}{{ return('') }}{% endif %}
    {% set rows = judge_anchor._fetch_rows('select * from ' ~ this ~ ' order by first_written_at desc nulls last') %}
    {% set retired_count = judge_anchor._retired_tables() | length %}
    {% set current = [judge_anchor._format_version(), retired_count, judge_anchor._target_name()] %}
    {% if rows | rejectattr('format_version', 'le', current[0]) | list %}
        {% do judge_anchor._refuse_newer_format(this, this.schema) %}
    {% elif judge_anchor._is_recording() and not (rows and [rows[0].format_version, rows[0].retired_count, rows[0].built_by] == current) %}
        {% do judge_anchor._drop_retired_tables() %}
        {% do judge_anchor._open_format_1_ledgers() %}
        {% do judge_anchor._note_version(retired_count) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{% macro _note_version(retired_count) %}
    {% set row %}
        select
            {{ judge_anchor._wall_clock() }} as first_written_at,
            {{ judge_anchor._literal(retired_count, 'bigint') }} as retired_count,
            {{ judge_anchor._literal(judge_anchor._target_name()) }} as built_by
    {% endset %}
    {% do judge_anchor._execute_sql(judge_anchor._append_sql('ledger_judge_anchor__versions', row)) %}
{% endmacro %}


{% macro _target_name() %}{{ return(target.name ~ ' ' ~ target.schema) }}{% endmacro %}
