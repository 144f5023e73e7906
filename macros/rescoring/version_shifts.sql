{# Two judge versions compared on the anchors, where neither need be the frozen one.

   `comparisons` is a query of anchor_set, rubric, from_version, to_version and to_run_id. Each side
   is that version's latest answer to each anchor, or the candidate run to_run_id where one is named.
   Without a run, a version is compared with itself by its re-scores and its frozen verdicts.
   With `from_reference`, the earlier side is that of _reference_answers instead.
   Gives one row per comparison and anchor with a readable frozen verdict. #}
{% macro _version_pairs(comparisons, from_reference=false) -%}
    {%- set answers = '(select * from ' ~ ref('judge_anchor', 'int_judge_anchor__anchor_answers') ~ ')' -%}
    {%- set anchor = ['anchor_set', 'rubric', 'output_id'] -%}
    {%- set is_self = '(comparisons.from_version = comparisons.to_version and comparisons.to_run_id is null)' -%}
    select
        comparisons.*,
        anchors.output_id,
        anchors.segment,
        anchors.cluster_group,
        earlier.output_id is not null as has_from_answer,
        later.output_id is not null as has_to_answer,
        earlier.pass_value as from_pass_value,
        earlier.score_value as from_score_value,
        later.pass_value as to_pass_value,
        later.score_value as to_score_value
    from ({{ comparisons }}) as comparisons
    inner join {{ answers }} as anchors
        on {{ judge_anchor._same_keys('comparisons', 'anchors', ['anchor_set', 'rubric']) }}
        and anchors.is_frozen and anchors.pass_value is not null
    {%- if from_reference %}
    left join ({{ judge_anchor._reference_answers() }}) as earlier on {{ judge_anchor._same_keys('anchors', 'earlier', anchor) }}
    {%- else %}
    left join {{ answers }} as earlier
        on {{ judge_anchor._same_keys('anchors', 'earlier', anchor) }}
        and comparisons.from_version = earlier.judge_version
        and case when {{ is_self }} then earlier.is_frozen else earlier.is_latest end
    {%- endif %}
    left join {{ answers }} as later
        on {{ judge_anchor._same_keys('anchors', 'later', anchor) }}
        and comparisons.to_version = later.judge_version
        and coalesce(comparisons.to_run_id = later.run_id, later.is_latest)
        and not ({{ is_self }} and later.is_frozen)
{%- endmacro %}


{# The paired shift of each comparison and metric: one row with a null segment for the whole, and
   one per segment. The segments' intervals share alpha between them (Bonferroni). #}
{% macro _version_shifts(comparisons, from_reference=false) -%}
    {%- set grain = 'anchor_set, rubric, from_version, to_version, metric' -%}
    {%- set tail = judge_anchor.setting('alpha') / 2 ~ ' / count(*) over (partition by ' ~ grain ~ ', segment is null)' -%}
    with differences as (
        select
            pairs.*,
            metrics.metric,
            to_pass_value - from_pass_value as flip,
            {{ judge_anchor._metric_value(
                'metric', 'to_pass_value - from_pass_value', 'to_score_value - from_score_value') }} as difference
        from ({{ judge_anchor._version_pairs(comparisons, from_reference) }}) as pairs
        inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__metrics') }}) as metrics on pairs.rubric = metrics.rubric
    ),

    moments as (
        select
            {{ grain }},
            segment,
            count(*) as anchor_count,
            count(case when has_from_answer then 1 end) as from_answer_count,
            count(case when has_to_answer then 1 end) as to_answer_count,
            count(difference) as pair_count,
            count(case when flip = 1 then 1 end) as fail_to_pass_count,
            count(case when flip = -1 then 1 end) as pass_to_fail_count,
            {{ judge_anchor.safe_ratio('count(*) - count(difference)', 'count(*)') }} as unscored_rate,
            {{ judge_anchor._cast_as('nullif(count(difference), 0)', 'double') }} as n,
            avg(difference) as shift,
            avg(difference * difference) as mean_square,
            avg(abs(flip)) as churn_rate
        from differences
        group by grouping sets (({{ grain }}), ({{ grain }}, segment))
    ),

    {% set pairs = 'cluster_group, 1 as weight, difference from differences' -%}
    clustered as (
        {{ judge_anchor._clustered_shifts(
            'select ' ~ grain ~ ', segment as part, ' ~ pairs ~ ' union all select ' ~ grain ~ ", '' as part, " ~ pairs,
            grain.split(', ') + ['part']
        ) }}
    ),

    with_tails as (
        select counted.*, clustered.cluster_se, clustered.cluster_df
        from (select *, {{ tail }} as tail from moments) as counted
        left join clustered
            on {{ judge_anchor._same_keys('counted', 'clustered', grain.split(', ')) }} and coalesce(counted.segment, '') = clustered.part
    ),

    with_errors as (
        select *, {{ judge_anchor._paired_error('shift', 'metric') }}
        from ({{ judge_anchor._with_t('select * from with_tails', 'tail', 'cluster_df') }}) as with_t
    )

    select *, {{ judge_anchor._paired_bounds('shift', 'metric') }}
    from with_errors
{%- endmacro %}


{# The columns <name>_se and z, from the columns <name>, mean_square, n, cluster_se, cluster_df and t. #}
{% macro _paired_error(name, metric) -%}
    case when cluster_df is null then {{ judge_anchor._paired_se(metric, name, 'mean_square', 'n') }} else cluster_se end as {{ name }}_se,
    t as z
{%- endmacro %}


{# The columns <name>_lower and <name>_upper, from those and the same others. #}
{% macro _paired_bounds(name, metric) -%}
    {%- for end, z in {'lower': '-z', 'upper': 'z'}.items() %}
    {{ judge_anchor._bound_with_clusters(name, z, judge_anchor._paired_bound(metric, name, 'mean_square', 'n', name ~ '_se', z)) }} as {{ name }}_{{ end }}
    {{- ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
