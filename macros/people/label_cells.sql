{# One row per app, rubric, metric, day, release, segment, verdict of the judge and group of clusters:
   the sums of the judge's live scores, and of people's on the outputs that they labelled at random.
   It covers only the periods and releases that have such labels. #}
{% macro _label_cells() -%}
    {%- set place = 'app, rubric, day_start, release, segment, cluster_group' %}
    {%- set period_start = judge_anchor._start_of(judge_anchor.setting('period'), 'day_start') -%}
    with labelled as (
        select answers.*, verdicts.human_pass_value, verdicts.human_score_value
        from ({{ judge_anchor._rows_of('fct_judge_anchor__output_answers') }}) as answers
        inner join ({{ judge_anchor._human_verdicts(judge_anchor._is_random_label()) }}) as verdicts
            on {{ judge_anchor._same_keys('answers', 'verdicts', ['output_id', 'rubric']) }}
        where answers.role = 'live'
    ),

    sides as (
        select
            {{ place }},
            {{ judge_anchor._is_pass() }} as is_pass,
            'label' as side,
            1 as row_count,
            weight,
            human_pass_value as pass_value,
            human_score_value as score_value
        from labelled
        union all
        select
            {{ place }},
            {{ judge_anchor._is_pass() }} as is_pass,
            'judge' as side,
            row_count,
            1 / sample_probability as weight,
            pass_value,
            score_value
        from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}
        where role = 'live' and problem is null and pass_value is not null and rubric in (select labelled.rubric from labelled)
    ),

    sums as (
        select
            {{ place }},
            {{ period_start }} as period_start,
            is_pass,
            side,
            sum(row_count) as row_count,
            {{ judge_anchor._weighted_sums() }}
        from sides
        group by {{ place }}, is_pass, side
    ),

    by_metric as (
        select
            sums.*,
            metrics.metric,
            {{ judge_anchor._metric_value('metrics.metric', 'pass_sum', 'score_sum') }} as total,
            {{ judge_anchor._metric_value('metrics.metric', 'pass_square_sum', 'score_square_sum') }} as square,
            count(case when side = 'label' then 1 end) over (partition by sums.app, sums.rubric, sums.period_start)
            + count(case when side = 'label' then sums.release end) over (partition by sums.app, sums.rubric, sums.release) > 0 as has_labels
        from sums
        inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics on sums.rubric = metrics.rubric
    )

    select
        {{ place }},
        metric,
        period_start,
        is_pass
        {%- for side in ['judge', 'label'] %},
        {{ judge_anchor._cast_as("sum(case when side = '" ~ side ~ "' then row_count else 0 end)", 'double') }} as {{ side }}_count,
        sum(case when side = '{{ side }}' then weight_sum else 0 end) as {{ side }}_weight,
        sum(case when side = '{{ side }}' then weight_square_sum else 0 end) as {{ side }}_weight_square,
        sum(case when side = '{{ side }}' then total else 0 end) as {{ side }}_total,
        sum(case when side = '{{ side }}' then square else 0 end) as {{ side }}_square
        {%- endfor %}
    from by_metric
    where has_labels
    group by {{ place }}, metric, period_start, is_pass
{%- endmacro %}


{% macro _label_sums() %}
    {{ return([
        'judge_count', 'judge_weight', 'judge_weight_square', 'judge_total', 'judge_square',
        'label_count', 'label_weight', 'label_weight_square', 'label_total', 'label_square',
    ]) }}
{% endmacro %}
