{# Triggers that refuse update, delete and truncate on a table. The owner can still insert or drop,
   so they only catch accidents: the seal is the real check.

   A DuckDB trigger can do nothing but write to another table, `sink`, which it never gets to. It
   needs a file in the 2.0 storage format. Spark has no triggers. #}
{% macro _protect_table(relation, sink) -%}
    {{ return(adapter.dispatch('protect_table', 'judge_anchor')(relation, sink)) }}
{%- endmacro %}

{% macro default__protect_table(relation, sink) -%}{%- endmacro %}

{% macro duckdb__protect_table(relation, sink) -%}
    {% if relation.identifier != sink.identifier and judge_anchor._duckdb_has_triggers(relation) %}
        {% call statement() %}
            {% for event in ['update', 'delete'] %}
            create trigger if not exists judge_anchor__refuse_{{ event }}
            before {{ event }} on {{ relation }} for each statement
            insert into {{ sink.include(database=false) }} (format_version)
            select error({{ judge_anchor._refusal_text(relation) }});
            {% endfor %}
        {% endcall %}
    {% endif %}
{%- endmacro %}

{% macro postgres__protect_table(relation, sink) -%}
    {% set function = adapter.quote(relation.schema) ~ '.judge_anchor__refuse_change' %}
    {% call statement() %}
        do $install$ begin
            if to_regproc({{ judge_anchor._quote_text(function) }}) is null then
                create function {{ function }}() returns trigger language plpgsql
                as $body$ begin raise exception '%', tg_argv[0]; end $body$;
            end if;
            if not exists (
                select from pg_trigger
                where tgrelid = to_regclass({{ judge_anchor._quote_text(relation.include(database=false)) }})
                    and tgname = 'judge_anchor__refuse_change' and tgenabled <> 'D'
            ) then
                drop trigger if exists judge_anchor__refuse_change on {{ relation }};
                create trigger judge_anchor__refuse_change
                before update or delete or truncate on {{ relation }} for each statement
                execute function {{ function }}({{ judge_anchor._refusal_text(relation) }});
            end if;
        end $install$
    {% endcall %}
{%- endmacro %}


{# Lifts the triggers. Call protect_table again in the same transaction. #}
{% macro _unprotect_table(relation) -%}
    {{ return(adapter.dispatch('unprotect_table', 'judge_anchor')(relation)) }}
{%- endmacro %}

{% macro default__unprotect_table(relation) -%}{%- endmacro %}

{% macro duckdb__unprotect_table(relation) -%}
    {% for event in ['update', 'delete'] if judge_anchor._duckdb_has_triggers(relation) %}
        {% do judge_anchor._execute_sql('drop trigger if exists judge_anchor__refuse_' ~ event ~ ' on ' ~ relation) %}
    {% endfor %}
{%- endmacro %}

{% macro postgres__unprotect_table(relation) -%}
    {% do judge_anchor._execute_sql('drop trigger if exists judge_anchor__refuse_change on ' ~ relation) %}
{%- endmacro %}


{% macro _duckdb_has_triggers(relation) -%}
    {% set query %}
        select 1 from duckdb_databases()
        where database_name = {{ judge_anchor._quote_text(relation.database) }}
            and type = 'duckdb' and tags['storage_version'] >= 'v2'
    {% endset %}
    {{ return(run_query(query).rows | length > 0) }}
{%- endmacro %}


{% macro _refusal_text(relation) -%}
    {{ judge_anchor._quote_text('judge-anchor: ' ~ relation.identifier ~ ' only appends. To remove the text of one output, '
        ~ 'run: dbt run-operation judge_anchor.erase_output. To put a set back, run: judge-anchor restore <folder> --repair') }}
{%- endmacro %}


{# Whether a table has its triggers, or can have none. One query answers for a whole schema and invocation. #}
{% macro _is_protected(relation, sink) %}
    {% set by_schema = judge_anchor._memo('protected') %}
    {% if relation.schema not in by_schema %}
        {% do by_schema.update({relation.schema: adapter.dispatch('protected_tables', 'judge_anchor')(relation, sink)}) %}
    {% endif %}
    {{ return(by_schema[relation.schema] is none or relation.identifier in by_schema[relation.schema]) }}
{% endmacro %}

{% macro default__protected_tables(relation, sink) %}{{ return(none) }}{% endmacro %}

{% macro duckdb__protected_tables(relation, sink) %}
    {% set query %}
        select table_name from duckdb_triggers()
        where database_name = {{ judge_anchor._quote_text(relation.database) }} and schema_name = {{ judge_anchor._quote_text(relation.schema) }}
            and trigger_name like 'judge_anchor__refuse_%'
        group by table_name
        having count(*) = 2
    {% endset %}
    {{ return(run_query(query).columns[0].values() | list + [sink.identifier] if judge_anchor._duckdb_has_triggers(relation) else none) }}
{% endmacro %}

{% macro postgres__protected_tables(relation, sink) %}
    {% set query %}
        select relname from pg_trigger inner join pg_class on tgrelid = pg_class.oid
        where relnamespace = to_regnamespace({{ judge_anchor._quote_text(adapter.quote(relation.schema)) }})
            and tgname = 'judge_anchor__refuse_change' and tgenabled <> 'D'
    {% endset %}
    {{ return(run_query(query).columns[0].values() | list) }}
{% endmacro %}
