{# The draw, the freeze and the seal for tables of the user's own. None of it reads a setting. #}

{# A query of the relation's rows for `size` ids, drawn as anchors are. An id that lies in several
   segments counts in the first. There are no rows unless the draw can be made in full. #}
{% macro draw(relation, id_column, size, segment_column=none, min_per_segment=2, salt='') -%}
    {%- for name, value, lowest in [('size', size, 1), ('min_per_segment', min_per_segment, 0)] -%}
        {%- do judge_anchor._checked('The ' ~ name ~ ' of draw', value, {'kind': 'integer', 'at_least': lowest, 'required': 'a number'}) -%}
    {%- endfor -%}
    {%- set segment = judge_anchor._trimmed(judge_anchor._cast_as(segment_column or 'null', 'text')) -%}
    with draw_rows as (select * from {{ relation }}),

    draw_ids as (
        select
            {{ judge_anchor._literal('') }} as anchor_set,
            {{ judge_anchor._cast_as(id_column, 'text') }} as output_id,
            min({{ judge_anchor._byte_order("coalesce(" ~ segment ~ ", '(none)')") }}) as segment
        from draw_rows
        where {{ id_column }} is not null
        group by {{ judge_anchor._cast_as(id_column, 'text') }}
    ),

    draw_plan as (
        {{ judge_anchor._literal_rows(
            {'anchor_set': 'text', 'size': 'bigint', 'min_per_segment': 'bigint', 'salt': 'text'},
            [{'anchor_set': '', 'size': size, 'min_per_segment': min_per_segment, 'salt': salt}]
        ) }}
    ),

    draw_hashes as ({{ judge_anchor._with_zero_counts('select * from draw_ids', 'draw_plan') }})

    select *
    from draw_rows
    where {{ judge_anchor._cast_as(id_column, 'text') }} in (
        select drawn.output_id from ({{ judge_anchor._draw('draw_hashes', 'draw_plan') }}) as drawn
    )
{%- endmacro %}


{# Put this at the top of a model to freeze it. The hook is there because dbt clone skips the
   materialization. #}
{% macro freeze_table() -%}
    {{ config(materialized='judge_anchor_frozen', pre_hook='{{ judge_anchor._refuse_clone_over_ledger() }}') }}
{%- endmacro %}


{# A table that takes its query's rows once, with their hashes, and is never written again. Until
   then it is an empty table without those hashes, so that the models after it still build. #}
{% materialization judge_anchor_frozen, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(relation) %}
    {% set query = 'select * from (\n' ~ sql ~ '\n) as model_rows' %}
    {% if existing and existing.is_view %}
        {% do judge_anchor._stop(relation ~ ' is a view, as dbt clone leaves it, and a frozen model must be a table. '
            ~ 'Drop it to freeze a new one here, or add --exclude ' ~ model.name) %}
    {% endif %}

    {% call judge_anchor._between_hooks(relation, lock=relation.schema) %}
        {% do judge_anchor._create_own_table(relation, query ~ ' where false') if not existing else judge_anchor._keep_for_good(relation, model) %}
        {% if 'frozen_digest' in judge_anchor._column_names(relation) %}
            {% do store_raw_result('main', 'already frozen', 'SKIP', 0) %}
        {% elif judge_anchor._row_count('select 1 as one from ' ~ relation) %}
            {% do judge_anchor._stop(relation ~ ' holds rows without a seal, and freezing would replace them. '
                ~ 'Rename it and select from it to freeze those rows, or else drop it.') %}
        {% elif judge_anchor._is_partial_run() %}
            {% do store_raw_result('main', 'not frozen under --empty or --sample', 'SKIP', 0) %}
        {% else %}
            {% do store_raw_result('main', 'froze ' ~ judge_anchor._freeze_own_table(relation, query) ~ ' row(s)', 'FREEZE', 0) %}
        {% endif %}
        {% do persist_docs(relation, model) %}
    {% endcall %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# Gives the number of rows frozen. #}
{% macro _freeze_own_table(relation, query) %}
    {% do judge_anchor._check_primitives() %}
    {% set plain = [] %}
    {% for column in judge_anchor._query_columns(query) %}
        {% if column.name | lower in judge_anchor._seal_columns() %}
            {% do judge_anchor._stop(model.name ~ ' selects a column called ' ~ column.name ~ ', which the freeze adds itself. Leave it out.') %}
        {% endif %}
        {# An enum or other named type would take its column with it when it is dropped. #}
        {% do plain.append((judge_anchor._as_text(column.sql, column.type) if column.kind == 'text' else column.sql) ~ ' as ' ~ column.sql) %}
    {% endfor %}
    {% set rows = judge_anchor._create_scratch('rows', 'select ' ~ plain | join(', ') ~ ' from (' ~ query ~ ') as typed_rows') %}
    {% set count = judge_anchor._row_count('select 1 as one from ' ~ rows) %}
    {% if count %}
        {% set hashes = judge_anchor._own_field_hashes(judge_anchor._query_columns('select * from ' ~ rows)) %}
        {% set digest = run_query(judge_anchor._own_digest(hashes, rows)).rows[0][0] %}
        {% do judge_anchor._execute_sql('drop table ' ~ relation ~ (' cascade' if judge_anchor._has_transactions() else '')) %}
        {% do judge_anchor._create_own_table(relation, 'select *, ' ~ hashes ~ ' as field_hashes, '
            ~ judge_anchor._literal(digest) ~ ' as frozen_digest from ' ~ rows) %}
        {% do log('judge-anchor: froze ' ~ model.name ~ ': ' ~ count ~ ' rows. Pin it by adding this line to the arguments '
            ~ 'of its never_mutated test:\n      digest: "' ~ digest ~ '"', info=true) %}
    {% else %}
        {% do log('judge-anchor: warning: ' ~ model.name ~ ' is not frozen, as its query gives no rows. A draw gives none when '
            ~ 'there are fewer ids than its size, or more segments than min_per_segment allows.', info=true) %}
    {% endif %}
    {% do judge_anchor._drop_scratch([rows]) %}
    {{ return(count) }}
{% endmacro %}


{# It gets the model's key and properties. It gets no partitions, which could expire before the expiry
   is lifted, and no location, where the files of the empty table before it would be in the way. #}
{% macro _create_own_table(relation, query) %}
    {% set node = {'config': dict(model.config, location_root=none), 'alias': none} %}
    {% do judge_anchor._execute_sql('create table if not exists ' ~ relation ~ ' ' ~ judge_anchor._table_options(relation, node, is_kept=true) ~ ' as ' ~ query) %}
    {% do judge_anchor._keep_for_good(relation) %}
{% endmacro %}
