{# One row per re-scored set, rubric, judge and anchor: the answer that stands for that judge. Beside
   the versions there are two references, the judges (frozen) and (live). #}
{% macro _competing_answers() -%}
    {%- set answers = ref('judge_anchor', 'int_judge_anchor__anchor_answers') -%}
    select
        {{ judge_anchor._columns_of('answers', ['anchor_set', 'app', 'rubric', 'output_id', 'cluster_group', 'run_id', 'is_candidate', 'pass_value']) }},
        case parts.part when 'version' then answers.judge_version else parts.part end as judge_version,
        answers.judge_version as answering_version
    from (select * from {{ answers }} where is_rescored and original_pass_value is not null) as answers
    cross join (select {{ judge_anchor._literal('version') }} as part union all select '(frozen)' union all select '(live)') as parts
    left join (select * from {{ ref('judge_anchor', 'int_judge_anchor__live_versions') }} where version_rank = 1) as live
        on {{ judge_anchor._same_keys('answers', 'live', ['anchor_set', 'rubric', 'judge_version']) }}
    where case parts.part
        when 'version' then answers.is_standing
        when '(frozen)' then answers.is_frozen
        else answers.is_latest and live.judge_version is not null
    end
{%- endmacro %}


{% macro _is_reference(version) -%} {{ version }} in ('(frozen)', '(live)') {%- endmacro %}


{# One row per re-scored set, rubric and anchor, with people's verdict if they gave one.

   Labels are drawn, and weighted, within a `stratum`: the anchors on which every judge agrees, or
   those that were first disputed at one time. A judge that is added later splits only the first of
   these, so the labels that were given stay a random sample of each. #}
{% macro _anchor_strata() -%}
    select
        {{ judge_anchor._columns_of('anchors', ['anchor_set', 'app', 'rubric', 'output_id', 'cluster_group']) }},
        anchors.disputed_since is not null as is_disputed,
        coalesce(anchors.disputed_since, {{ judge_anchor._no_day() }}) as stratum,
        verdicts.human_verdict
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__anchor_answers') }}) as anchors
    left join ({{ judge_anchor._human_verdicts(judge_anchor._serves_judges()) }}) as verdicts
        on {{ judge_anchor._same_keys('anchors', 'verdicts', ['output_id', 'rubric']) }}
    where anchors.is_frozen and anchors.is_rescored and anchors.pass_value is not null
{%- endmacro %}


{# For judge-anchor label --anchors: prints the query of the anchors to label, with their places.

   Only a disputed anchor can tell two judges apart, so those get three places in four, or their own
   share if that is more. The others are needed for the level of agreement. #}
{% macro _print_anchor_queue() %}
    {% set whole = 'over (partition by anchor_set, rubric)' %}
    {% set stratum = 'partition by anchor_set, rubric, stratum' %}
    {% set query %}
        with numbered as (
            select
                *,
                row_number() over (
                    {{ stratum }} order by human_verdict is null, {{ judge_anchor._label_draw() }}, {{ judge_anchor._byte_order('output_id') }}
                ) as label_number,
                count(*) over ({{ stratum }}) as stratum_count,
                count(case when is_disputed then 1 end) {{ whole }} as disputed_count,
                count(case when not is_disputed then 1 end) {{ whole }} as agreed_count
            from ({{ judge_anchor._anchor_strata() }}) as anchors
        ),

        paced as (
            select
                *,
                case when is_disputed and 3 * agreed_count > disputed_count
                    then {{ judge_anchor.safe_ratio('3 * agreed_count', 'disputed_count') }} else 1 end as pace
            from numbered
            where human_verdict is null and disputed_count > 0
        )

        select
            anchor_set, app, rubric, output_id,
            row_number() over (
                partition by anchor_set, rubric
                order by
                    label_number > 1, floor(1e9 * {{ judge_anchor.safe_ratio('label_number - 1', 'stratum_count * pace') }} + 0.3),
                    {{ judge_anchor._label_draw() }}, {{ judge_anchor._byte_order('output_id') }}
            ) as queue_position
        from paced
    {% endset %}
    {% do print(query) %}
{% endmacro %}
