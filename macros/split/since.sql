{# How a live release's own scores changed from a day on, within each segment and judge version. `cuts` is a query of
   comparison_id, metric, part, app, rubric, label and cut_at. `highest_shift` adds three times the largest error that
   a rate can have, since it is looked at every day. #}
{% macro _change_since(cuts) -%}
    select
        comparison_id, metric, part,
        sum(w * shift) / sum(w) as shift,
        sum(w * shift) / sum(w) + 1.5 / sqrt(sum(w)) as highest_shift
    from (
        select
            comparison_id, metric, part,
            1 / (1 / {{ judge_anchor._cast_as('before_count', 'double') }} + 1 / {{ judge_anchor._cast_as('since_count', 'double') }}) as w,
            since_total / since_weight - before_total / before_weight as shift
        from (
            select
                {{ judge_anchor._columns_of('cuts', ['comparison_id', 'metric', 'part']) }}
                {%- for side, sign in {'before': '<', 'since': '>='}.items() %},
                {%- set is_side = 'sums.day_start ' ~ sign ~ ' cuts.cut_at' %}
                sum(case when {{ is_side }} then sums.row_count end) as {{ side }}_count,
                sum(case when {{ is_side }} then sums.weight_sum end) as {{ side }}_weight,
                sum(case when {{ is_side }} then {{ judge_anchor._metric_value('cuts.metric', 'sums.pass_sum', 'sums.score_sum') }} end)
                    as {{ side }}_total
                {%- endfor %}
            from ({{ cuts }}) as cuts
            inner join ({{ judge_anchor._live_sums() }}) as sums
                on {{ judge_anchor._same_keys('cuts', 'sums', ['app', 'rubric']) }} and cuts.label = sums.release
            where sums.is_scored and sums.judge_version <> '(none)' and cuts.part in ('', sums.segment)
            group by cuts.comparison_id, cuts.metric, cuts.part, sums.segment, sums.judge_version
        ) as totals
        where before_count > 0 and since_count > 0
    ) as cells
    group by comparison_id, metric, part
{%- endmacro %}


{# The same for the whole of each live release, after the day on which its evidence ends. `ends` is a query of
   comparison_id and ended_at. #}
{% macro _change_after(ends) -%}
    {%- set cuts -%}
        select
            comparisons.comparison_id, metrics.metric, '' as part, comparisons.app, comparisons.rubric, comparisons.label,
            {{ judge_anchor._time_plus(judge_anchor._start_of('day', 'ends.ended_at'), 1, 'day') }} as cut_at
        from ({{ ends }}) as ends
        inner join {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }} as comparisons on ends.comparison_id = comparisons.comparison_id
        inner join {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }} as metrics on comparisons.rubric = metrics.rubric
        where comparisons.kind = 'release' and comparisons.is_live
    {%- endset -%}
    {{ judge_anchor._change_since(cuts) }}
{%- endmacro %}


{# Whether such a change is a fall that, were it the product's, would make a loss of the product's shift. #}
{% macro _would_be_a_loss(highest_shift, product_shift) -%}
    coalesce({{ highest_shift }} < 0 and {{ product_shift }} + {{ highest_shift }} < -{{ judge_anchor._double_text(judge_anchor.setting('tolerance')) }}, false)
{%- endmacro %}
