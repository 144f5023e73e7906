{# A pre-hook. Postgres has no statistics for tables built a moment ago, nor for staging's
   expressions. So it expects one row from a join on several keys and picks nested loops, which are
   quadratic here, or expects billions and sorts the traffic by its text. It would also spend seconds
   compiling our long expressions, and scan on one core because it expects as many groups as rows.
   The settings end with the model's transaction. #}
{% macro _planner_settings(also_off=[]) -%}
    {{ return(adapter.dispatch('planner_settings', 'judge_anchor')(also_off)) }}
{%- endmacro %}

{% macro default__planner_settings(also_off) -%}{%- endmacro %}

{% macro postgres__planner_settings(also_off=[]) -%}
    {% for name in ['enable_nestloop', 'enable_mergejoin', 'jit'] + also_off %}set local {{ name }} = off;{% endfor %}
    set local parallel_tuple_cost = 0;
{%- endmacro %}


{# Goes between a CTE's `as` and its query. Postgres would otherwise copy each of its expressions into every place
   that reads the column, and take seconds to plan a long chain of them. #}
{% macro _computed_once() -%} {{ 'materialized ' if target.type == 'postgres' }} {%- endmacro %}


{# Helps the engine to find a history's newest rows and its retractions without reading it all.
   DuckDB and Spark keep the ranges of each block by themselves. #}
{% macro _index_history(relation, time) -%}
    {{ return(adapter.dispatch('index_history', 'judge_anchor')(relation, time)) }}
{%- endmacro %}

{% macro default__index_history(relation, time) -%}{%- endmacro %}

{% macro postgres__index_history(relation, time) -%}
    {% call statement() %}
        create index if not exists {{ adapter.quote(relation.identifier ~ '_retracts') }}
            on {{ relation }} (retracts) where retracts is not null;
        create index if not exists {{ adapter.quote(relation.identifier ~ '_times') }}
            on {{ relation }} using brin (recorded_at{{ ', ' ~ time if time }}) with (autosummarize = on);
        analyze {{ relation }}
    {% endcall %}
{%- endmacro %}


{# A join of outputs to scores. #}
{% macro _same_id(left, right) -%}
    {{ return(adapter.dispatch('same_id', 'judge_anchor')(left, right)) }}
{%- endmacro %}

{% macro default__same_id(left, right) -%} {{ left }} = {{ right }} {%- endmacro %}

{# Postgres supposes 200 different ids in a union. The second condition changes no result, and
   divides its estimate of the join by 200, so that it counts the rows without sorting them. That
   takes enable_sort off as well: neither is enough alone. #}
{% macro postgres__same_id(left, right) -%}
    {{ left }} = {{ right }} and octet_length({{ left }}) = octet_length({{ right }})
{%- endmacro %}


{# Whether hardly any answers are alike, as with continuous scores or one output for each test case.
   Grouping them then saves nothing, and DuckDB runs out of memory on so many wide groups. #}
{% macro _are_answers_unalike(outputs, scores) -%}
    {{ return(adapter.dispatch('are_answers_unalike', 'judge_anchor')(outputs, scores)) }}
{%- endmacro %}

{% macro default__are_answers_unalike(outputs, scores) -%}{{ return(false) }}{%- endmacro %}

{% macro duckdb__are_answers_unalike(outputs, scores) -%}
    {% set query %}
        (
            select approx_count_distinct(hash({{ judge_anchor._start_of(judge_anchor.setting('monitor_bucket'), 'scored_at') }}, score_number, sample_probability))
                / count(*) as kinds_per_score
            from {{ scores }}
        ) as scores
        cross join (
            select approx_count_distinct(hash(app, segment)) as places, approx_count_distinct(hash(release, cluster_id)) / count(*) as cases_per_output
            from {{ outputs }}
        ) as outputs
        where greatest(kinds_per_score * places, cases_per_output) > 0.5
    {% endset %}
    {{ return(judge_anchor._has_rows(query)) }}
{%- endmacro %}
