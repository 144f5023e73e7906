{# The rows of fct_judge_anchor__labels, which is not built while there are none. #}
{% macro _labels() -%} {{ judge_anchor._rows_of('fct_judge_anchor__labels') }} {%- endmacro %}

{% macro _has_labels() %}{{ return(judge_anchor._is_built('fct_judge_anchor__labels')) }}{% endmacro %}


{# One row per output and rubric that people labelled, however many did, from the labels that meet
   the condition. Its verdict is that of the mean label. In a rate, an output on which they split
   evenly counts as half a pass. With `by_pick`, labels that were picked differently stay apart. #}
{% macro _human_verdicts(condition='true', by_pick=false) -%}
    {%- set no_version = judge_anchor._literal(none) -%}
    {%- set verdict = judge_anchor._pass_value(version=no_version) -%}
    {%- set grain = 'output_id, rubric, picked_as' if by_pick else 'output_id, rubric' -%}
    select
        {{ grain }},
        {{ verdict }} as human_verdict,
        case when is_split then 0.5 else {{ verdict }} end as human_pass_value,
        {{ judge_anchor._score_value(version=no_version) }} as human_score_value
    from (
        select {{ grain }}, avg(score) as score, 2 * sum({{ verdict }}) = count(*) as is_split
        from ({{ judge_anchor._labels() }}) as labels
        where score is not null and ({{ condition }})
        group by {{ grain }}
    ) as mean_labels
{%- endmacro %}


{# Conditions on a label's `picked_as`. An override was made because the judge was wrong, and the
   sheets for two releases or for several judges dwell on the hard outputs. So each of those serves
   only the estimate that knows how it was drawn. #}
{% macro _is_random_label() -%} picked_as is null {%- endmacro %}

{% macro _serves_pairs() -%} (picked_as is null or substr(picked_as, 1, 4) = 'pair') {%- endmacro %}

{% macro _serves_judges() -%} (picked_as is null or picked_as = 'judges') {%- endmacro %}


{# A sheet names an output by a key: k, 16 hex digits of its id's MD5, 6 of its rubric's, then x and
   8 of its answer's if it has text, and then a dash and how it was picked, unless that was at random.
   _store/loading/labels.py writes them. #}
{% macro _is_sheet_key(text, rubric='rubric') -%}
    (substr({{ text }}, 1, 1) = 'k' and substr({{ text }}, 18, 6) = substr({{ judge_anchor._md5_hex(rubric) }}, 1, 6))
{%- endmacro %}

{% macro _picked_as_in(key, rubric='rubric') -%}
    case when {{ judge_anchor._is_sheet_key(key, rubric) }} then nullif(substr({{ key }}, case when substr({{ key }}, 24, 1) = 'x' then 34 else 25 end), '') end
{%- endmacro %}


{# The judge's verdict, by which labels are drawn and weighted. With repeats it is the usual one. #}
{% macro _is_pass(pass_value='pass_value') -%} ({{ pass_value }} >= 0.5) {%- endmacro %}


{# Fewer labels give no human rate, unless every output has one. #}
{% macro _fewest_labels() %}{{ return(20) }}{% endmacro %}


{# One row per slice, rubric and metric, with the judge's own rate. #}
{% macro _judge_rates() -%}
    {%- set step = judge_anchor._step_keys() -%}
    select
        {{ judge_anchor._columns_of('steps', step + ['started_at', 'scored_count']) }}, metrics.metric,
        {{ judge_anchor._cast_as('steps.step_number', 'bigint') }} as step_number,
        {{ judge_anchor._metric_value('metrics.metric', 'steps.pass_sum', 'steps.score_sum') }} / nullif(steps.scored_weight, 0) as judge_rate
    from (select * from {{ ref('judge_anchor', 'int_judge_anchor__slices') }}) as steps
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics on steps.rubric = metrics.rubric
    where metrics.unit is null
{%- endmacro %}
