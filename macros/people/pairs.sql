{# One row per comparison, `evidence` and case that both sides answered: a shared test case, or a
   replayed anchor. Its `cell` is the judge's two verdicts, or `same` for two answers of one text.
   previous_id and output_id are the answers that people are shown: of several trials, the first. #}
{% macro _answer_pairs() -%}
    {%- set in_order = judge_anchor._byte_order -%}
    select
        comparison_id, evidence, case_key, segment, cluster_key, weight, answer_count, previous_id, output_id,
        case
            when is_same_answer then 'same'
            when {{ judge_anchor._is_pass('previous_pass_value') }} = {{ judge_anchor._is_pass() }}
                then case when {{ judge_anchor._is_pass() }} then 'passes' else 'fails' end
            else case when {{ judge_anchor._is_pass() }} then 'fixed' else 'broken' end
        end as cell
    from (
        select
            comparison_id, {{ judge_anchor._literal('same_cases') }} as evidence, case_key, segment, cluster_id as cluster_key, weight, answer_count,
            least({{ in_order('previous_passing_id') }}, {{ in_order('previous_failing_id') }}) as previous_id,
            least({{ in_order('passing_id') }}, {{ in_order('failing_id') }}) as output_id,
            previous_pass_value, pass_value, is_same_answer
        from ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as case_pairs
        where is_paired and is_case and is_shared
        union all
        select
            comparison_id, 'replay' as evidence, output_id as case_key, segment, {{ judge_anchor._cast_as('cluster_group', 'text') }} as cluster_key,
            weight, 1 as answer_count, {{ in_order('output_id') }} as previous_id, {{ in_order('replay_id') }} as output_id,
            rescored_pass_value as previous_pass_value, replay_pass_value as pass_value, false as is_same_answer
        from ({{ judge_anchor._rows_of('int_judge_anchor__replay_pairs') }}) as replay_pairs
        where replay_id is not null
    ) as pairs
{%- endmacro %}


{# The rows of a relation with a period, a release and a day, for each comparison and `side` whose slice
   or anchor set's window they lie in. `is_cut` marks a base's days after the candidate began. #}
{% macro _by_labelled_side(days) -%}
    select sides.comparison_id, sides.side, coalesce(days.day_start >= sides.cut_at, false) as is_cut, days.*
    from (
        select comparison_id, {{ judge_anchor._literal('later') }} as side, app, rubric, basis, label, {{ judge_anchor._literal(none, 'timestamp') }} as cut_at
        from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
        union all
        select
            comparison_id, 'earlier' as side, app, rubric, case when baseline_set is null then basis else 'anchor_set' end as basis,
            coalesce(baseline_set, previous_label) as label, previous_cut_at as cut_at
        from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
    ) as sides
    inner join (
        {{ judge_anchor._by_slice(days) }}
        union all
        select 'anchor_set' as basis, sets.anchor_set as label, {{ days }}.*
        from {{ days }}
        inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }} where series is null) as sets on {{ days }}.app = sets.app
        where coalesce(
            sets.release = {{ days }}.release,
            sets.release is null and day_start >= {{ judge_anchor._start_of('day', 'sets.window_from') }} and day_start < sets.window_before
        )
    ) as days on {{ judge_anchor._is_later('sides', 'days') }}
{%- endmacro %}


{# The rows of _answer_pairs with what people said: how many of the answers have a label, and where
   both sides have one, the differences. Two labels make a pair only if they were picked together, or
   both at random. The sheets of two other comparisons would share only some kinds of case. #}
{% macro _labelled_pairs() -%}
    {%- set case = ['comparison_id', 'evidence', 'case_key'] -%}
    with comparisons as (
        select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
    ),

    pairs as ({{ judge_anchor._answer_pairs() }}),

    case_answers as (
        select * from ({{ judge_anchor._rows_of('fct_judge_anchor__output_answers') }}) as answers
        where role = 'live' and case_id is not null
    ),

    answers as (
        select comparison_id, {{ judge_anchor._literal('same_cases') }} as evidence, case_id as case_key, side, output_id
        from ({{ judge_anchor._by_labelled_side('case_answers') }}) as sides
        union all
        select
            comparison_id, evidence, case_key, sides.side, case sides.side when 'later' then output_id else previous_id end as output_id
        from pairs
        cross join (select {{ judge_anchor._literal('earlier') }} as side union all select 'later' as side) as sides
        where evidence = 'replay'
    ),

    picks as (
        select
            {{ judge_anchor._columns_of('answers', case) }},
            count(*) as label_count
            {%- for name in ['pass', 'score'] %},
            avg(case when side = 'later' then human_{{ name }}_value end) - avg(case when side = 'earlier' then human_{{ name }}_value end)
                as {{ name }}_difference
            {%- endfor %}
        from answers
        inner join comparisons on answers.comparison_id = comparisons.comparison_id
        inner join ({{ judge_anchor._human_verdicts(judge_anchor._serves_pairs(), by_pick=true) }}) as verdicts
            on answers.output_id = verdicts.output_id and comparisons.rubric = verdicts.rubric
        group by {{ judge_anchor._columns_of('answers', case) }}, verdicts.picked_as
        having verdicts.picked_as is null or count(distinct side) = 2
    )

    select pairs.*, coalesce(labelled.label_count, 0) as label_count, labelled.pass_difference, labelled.score_difference
    from pairs
    left join (
        select {{ case | join(', ') }}, max(label_count) as label_count, avg(pass_difference) as pass_difference, avg(score_difference) as score_difference
        from picks
        group by {{ case | join(', ') }}
    ) as labelled on {{ judge_anchor._same_keys('pairs', 'labelled', case) }}
{%- endmacro %}


{# People's shift from a relation of _labelled_pairs with a metric, a part and its `difference`. It gives one
   row per comparison, evidence, metric and part that has enough labels.

   A cell has the share w, and n of its N cases are labelled, at random. The shift is the sum of
   w * mean(d). The labels' error is the sum of w^2 * s^2 / n * (1 - n / N), which is all there is
   to know about these cases. A claim about the product adds the error of the cases themselves. #}
{% macro _paired_human_shifts(pairs) -%}
    {%- set keys = ['comparison_id', 'evidence', 'metric', 'part'] -%}
    {%- set key = keys | join(', ') -%}
    {%- set labelled_weight = 'case when difference is not null then weight end' -%}
    with cells as (
        select
            {{ key }}, cell,
            count(*) as case_count,
            count(difference) as pair_count,
            sum(case when cell <> 'same' then label_count end) as label_count,
            sum(weight) as weight,
            sum(weight * weight) as weight_square,
            sum({{ labelled_weight }}) as labelled_weight,
            sum(weight) / sum(sum(weight)) over (partition by {{ key }}) as share,
            coalesce(sum(weight * difference) / sum({{ labelled_weight }}), 0) as mean,
            coalesce(sum(weight * difference * difference) / sum({{ labelled_weight }}), 0) as mean_square,
            {{ judge_anchor._effective_size('sum(' ~ labelled_weight ~ ')', 'sum(weight * ' ~ labelled_weight ~ ')') }} as size,
            avg(case when difference is null then 0 else least({{ judge_anchor.safe_ratio('label_count', '2 * answer_count') }}, 1) end) as labelled_share
        from {{ pairs }}
        group by {{ key }}, cell
    ),

    totals as (
        select
            {{ key }},
            sum(share * mean) as human_shift,
            sum(share * mean_square) as mean_square,
            {{ judge_anchor._effective_size('sum(weight)', 'sum(weight_square)') }} as size,
            -- A small cell without labels might have gone either way.
            sum(share * share * case
                when cell = 'same' then 0
                when pair_count = 0 then 1
                else {{ judge_anchor._padded_variance('mean', 'mean_square', 'size', 0.5, -1) }} / size * (1 - labelled_share)
            end) as label_variance,
            sum(pair_count) as pair_count,
            sum(label_count) as label_count,
            sum(case when cell <> 'same' then case_count end) as differing_count,
            sum(case when cell <> 'same' and pair_count = 0 then share else 0 end) as unlabelled_share
        from cells
        group by {{ key }}
    ),

    -- Where cases come in clusters, each cluster's influence on the shift is summed before it is squared.
    clusters as (
        select
            {{ judge_anchor._columns_of('pairs', keys) }},
            count(*) as case_count,
            count(pairs.difference) as pair_count,
            sum(pairs.weight * cells.share * (
                (cells.mean - totals.human_shift) / cells.weight + coalesce((pairs.difference - cells.mean) / cells.labelled_weight, 0)
            )) as influence
        from {{ pairs }} as pairs
        inner join cells on {{ judge_anchor._same_keys('pairs', 'cells', keys + ['cell']) }}
        inner join totals on {{ judge_anchor._same_keys('pairs', 'totals', keys) }}
        where pairs.cluster_key is not null
        group by {{ judge_anchor._columns_of('pairs', keys) }}, pairs.cluster_key
    ),

    clustered as (
        select
            {{ key }},
            sum(influence * influence) * count(*) / greatest(count(*) - 1, 1) as variance,
            count(case when pair_count > 0 then 1 end) - 1 as df
        from clusters
        group by {{ key }}
        having max(case_count) > 1
    )

    select
        {{ judge_anchor._columns_of('totals', keys) }},
        human_shift,
        greatest(
            label_variance + {{ judge_anchor._padded_variance('human_shift', 'mean_square', 'size', 0.5, -1) }} / size, coalesce(clustered.variance, 0)
        ) as human_variance,
        label_variance as favour_variance,
        coalesce(clustered.df, pair_count - 1) as df,
        4 * pair_count >= label_count as is_mostly_paired
    from totals
    left join clustered on {{ judge_anchor._same_keys('totals', 'clustered', keys) }}
    where 2 * pair_count >= least({{ judge_anchor._fewest_labels() }}, 2 * differing_count) and unlabelled_share <= 0.05
{%- endmacro %}
