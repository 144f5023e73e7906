{# The rows of int_judge_anchor__trends' `runs`, each with the sums of the runs that lead to it. Not every engine has
   recursion. So in each round a row takes in the row that its `link` names, and that row's link, which doubles its reach. #}
{% macro _joined_branches(runs, line, splits) -%}
    {%- set key = line | join(', ') -%}
    {%- set linked = 'over (partition by ' ~ key ~ ', case when is_target then step_number else link end)' -%}
    {%- set branches -%}
        select count(*) from {{ splits }}
        where part = '' and kind = 'release' and previous_step_number < step_number - 1
        group by {{ key }} order by 1 desc limit 1
    {%- endset -%}
    {%- set found = run_query(branches).rows if judge_anchor._is_building() else [[1]] -%}
    {%- set round_count = '{:b}'.format(found[0][0] | int) | length if found else 0 -%}
    {%- for round in range(round_count) %}
    select * from (
        select
            {{ key }}, comparison_id, step_number, is_open, is_target as is_copy,
            max(case when is_target then link end) {{ linked }} as link,
            coalesce(max(case when is_target then trend_start end) {{ linked }}, trend_start) as trend_start,
            coalesce(least(df, max(case when is_target then df end) {{ linked }}), df, max(case when is_target then df end) {{ linked }})
                as df
            {%- for name in ['trend_rate', 'errorless_count', 'variance'] %},
            {{ name }} + coalesce(max(case when is_target then {{ name }} end) {{ linked }}, 0) as {{ name }}
            {%- endfor %}
        from (
    {%- endfor %}
    select * from {{ runs }}
    {%- for round in range(round_count) %}
        ) as reached
        cross join (select true as is_target union all select false as is_target) as roles
    ) as joined
    where not is_copy
    {%- endfor %}
{%- endmacro %}
