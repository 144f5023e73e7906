{# The tables that the package creates outside dbt's materializations: ledgers and working tables.
   Each takes its encryption key, location and properties from a model's config. #}

{# Creates a ledger unless it exists. In the ledger's own model the adapter writes the statement, on
   the engines where it has options to add. DuckDB writes and searches ids twice as fast when it does
   not try to compress them. #}
{% macro _create_ledger(relation, columns, node) -%}
    {% call statement() %}
        {% if model.name == node.name and relation.identifier == node.alias and target.type in ['bigquery', 'databricks', 'trino'] %}
        {{ judge_anchor._create_if_absent(relation, judge_anchor._no_rows(columns)) }}
        {% else %}
        create table if not exists {{ relation }} ({{ judge_anchor._column_definitions(columns) }})
        {{ judge_anchor._table_options(relation, node, is_kept=true) }}
        {% endif %}
    {% endcall %}
{%- endmacro %}


{# The adapter's create_table_as, reworded so that it can never replace a table. dbt's list of the
   tables that exist may be out of date, or empty for want of a right to list them. #}
{% macro _create_if_absent(relation, query) -%}
    {% set opening = '(?i)create\\s+(or\\s+replace\\s+)?table\\s+(?=' ~ modules.re.escape(relation | string) ~ ')' %}
    {% set sql, count = modules.re.subn(opening, 'create table if not exists ', create_table_as(false, relation, query)) %}
    {% if count != 1 %}
        {% do judge_anchor._stop('The statement that create_table_as gives for ' ~ relation ~ ' does not start with "create table" or '
            ~ '"create or replace table", so it might replace the table. Nothing was stored. Remove your override of that macro.') %}
    {% endif %}
    {{ return(sql) }}
{%- endmacro %}


{% macro _column_definitions(columns) -%}
    {%- for name, kind in columns.items() %}
    {{ name }} {{ judge_anchor._sql_type(kind) }}
    {{- ' using compression uncompressed' if name == 'output_id' and target.type == 'duckdb' }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# Creates a working table in place of any of its name. It holds a query's rows, or else is empty
   with the given {name: kind} columns. Databricks would take up what an earlier table left at its location. #}
{% macro _create_working_table(relation, node, query=none, columns=none) -%}
    {% set can_replace = target.type in ['bigquery', 'databricks', 'snowflake'] %}
    {% do judge_anchor._execute_sql('drop table if exists ' ~ relation) if not can_replace %}
    {% call statement() %}
        create {{ 'or replace ' if can_replace }}table {{ relation }} {{ '(' ~ judge_anchor._column_definitions(columns) ~ ')' if columns }}
        {{ judge_anchor._table_options(relation, node) }} {{ 'as ' ~ query if query }}
    {% endcall %}
{%- endmacro %}


{# The clauses that give a table the options of the model `node`. One that `is_kept` outlasts the run. #}
{% macro _table_options(relation, node, is_kept=false) -%}
    {{ return(adapter.dispatch('table_options', 'judge_anchor')(relation, node, is_kept)) }}
{%- endmacro %}

{% macro default__table_options(relation, node, is_kept) -%}{%- endmacro %}

{# An operation has no `config`, so the adapter gets the two members that it reads. #}
{% macro bigquery__table_options(relation, node, is_kept) -%}
    {%- if is_kept and relation.identifier == node.alias %}
    {{ partition_by(adapter.parse_partition_by(node.config.get('partition_by'))) }}
    {{ cluster_by(node.config.get('cluster_by')) }}
    {%- endif %}
    {{ bigquery_table_options(namespace(get=node.config.get, persist_relation_docs=dict), node, not is_kept) }}
{%- endmacro %}

{# Spark would default to Hive's text files. It leaves the files of a dropped table that has a
   location, and then refuses to write there, so its working tables get none. #}
{% macro spark__table_options(relation, node, is_kept) -%}
    using {{ node.config.get('file_format') or ('delta' if target.type == 'databricks' else 'parquet') }}
    {%- for clause in ['options', 'tblproperties'] if node.config.get(clause) %}
    {{ clause }} ({% for key, value in node.config[clause].items() %}'{{ key }}' = '{{ value }}'{{ ', ' if not loop.last }}{% endfor %})
    {%- endfor %}
    {%- if node.config.get('location_root') and (is_kept or target.type == 'databricks') %}
    {%- set folders = [relation.database, relation.schema] if node.config.get('include_full_name_in_path') else [] %}
    location '{{ ([node.config.location_root.rstrip('/')] + folders + [relation.identifier]) | join('/') }}'
    {%- endif %}
{%- endmacro %}


{# The model that builds a relation. Any other table of the package goes by the ledger of versions. #}
{% macro _node_of(relation) %}
    {% set nodes = judge_anchor._package_models() | selectattr('alias', 'eq', relation.identifier) %}
    {{ return(nodes | first | default(judge_anchor._ledger_node('ledger_judge_anchor__versions'))) }}
{% endmacro %}


{# Lifts any expiry from a table, and stops if it lacks the encryption key of the model `node`. #}
{% macro _keep_for_good(relation, node=none) -%}
    {{ return(adapter.dispatch('keep_for_good', 'judge_anchor')(relation, node)) }}
{%- endmacro %}

{% macro default__keep_for_good(relation, node) -%}{%- endmacro %}

{# A new table takes its dataset's default expiries, for itself and for its partitions. #}
{% macro bigquery__keep_for_good(relation, node) -%}
    {% set table = adapter.get_bq_table(relation) %}
    {% set options = ['expiration_timestamp = null'] if table.expires else [] %}
    {% do options.append('partition_expiration_days = null') if table.time_partitioning and table.time_partitioning.expiration_ms %}
    {% do judge_anchor._execute_sql('alter table ' ~ relation ~ ' set options (' ~ options | join(', ') ~ ')') if options %}

    {% set key = node.config.get('kms_key_name') if node %}
    {% if key and not table.encryption_configuration %}
        {% set name = relation.database ~ ':' ~ relation.schema ~ '.' ~ relation.identifier %}
        {% do judge_anchor._stop(relation ~ ' was created without your kms_key_name, so nothing more is stored in it. Only a copy can add the key:\n'
            ~ '  bq cp --force --destination_kms_key ' ~ key ~ ' ' ~ name ~ ' ' ~ name) %}
    {% endif %}
{%- endmacro %}
