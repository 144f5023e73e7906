-- One row per app, rubric and output to label next. Each place goes to the verdict where one more
-- label takes most off the variance of people's rate (Wright's exact optimal allocation).
{% set step = judge_anchor._step_keys() %}
{%- set slice = step | join(', ') %}
{%- set wanted = judge_anchor.setting('labels_per_period') %}
{%- set mean = judge_anchor._padded_mean('sum(human_pass_value)', 'count(*)', 'count(*)') %}
with answers as (
    select
        answers.*,
        verdicts.human_verdict,
        verdicts.human_pass_value,
        {{ judge_anchor._queue_slice() }},
        {{ judge_anchor._is_pass() }} as is_pass
    from (select * from {{ ref('judge_anchor', 'fct_judge_anchor__output_answers') }}) as answers
    -- An output with only an override stays in the draw, or the sample would lack the judge's mistakes.
    left join ({{ judge_anchor._human_verdicts(judge_anchor._is_random_label()) }}) as verdicts
        on {{ judge_anchor._same_keys('answers', 'verdicts', ['output_id', 'rubric']) }}
    where answers.role = 'live' and (answers.is_drawn or verdicts.human_verdict is not null)
),

slices as (
    select * from ({{ judge_anchor._judge_rates() }}) as rates
    where metric = 'pass_rate'
),

-- The rubric's labels of any slice hint at where people disagree with the judge. That only steers
-- the queue, and enters no estimate.
spreads as (
    select
        app,
        rubric,
        is_pass,
        sqrt({{ mean }} * (1 - {{ mean }})) as spread
    from answers
    where human_verdict is not null
    group by app, rubric, is_pass
),

numbered as (
    select
        answers.*,
        slices.started_at,
        slices.step_number,
        case when answers.is_pass then slices.judge_rate else 1 - slices.judge_rate end as share,
        coalesce(spreads.spread, 0.5) as spread,
        count(answers.human_verdict) over (partition by {{ judge_anchor._columns_of('answers', step) }}) as label_count,
        row_number() over (
            partition by {{ judge_anchor._columns_of('answers', step + ['is_pass']) }}
            order by answers.human_verdict is null, {{ judge_anchor._label_draw() }}, {{ judge_anchor._byte_order('output_id') }}
        ) as label_number
    from answers
    inner join slices on {{ judge_anchor._same_keys('answers', 'slices', step) }}
    left join spreads on {{ judge_anchor._same_keys('answers', 'spreads', ['app', 'rubric', 'is_pass']) }}
),

-- Each verdict gets a quarter of its proportional share, however many labels the other has.
{% set is_owed = 'label_number <= greatest(1, floor(' ~ wanted ~ ' * share / 4 + 1e-9))' -%}
ranked as (
    select
        *,
        {{ is_owed }} as is_owed,
        row_number() over (
            partition by {{ slice }}
            order by
                label_number > 1, not {{ is_owed }},
                floor(1e9 * power(share * spread, 2) / (label_number + 1) / (label_number + 2) + 0.3) desc, label_number, is_pass
        ) as slice_position
    from numbered
    where human_verdict is null
)

select
    app,
    rubric,
    output_id,
    basis,
    label,
    segment,
    {{ judge_anchor._cast_as(
        'row_number() over (partition by app, rubric order by started_at desc, basis desc, step_number desc, slice_position)', 'bigint'
    ) }} as queue_position
from ranked
where is_owed or slice_position + label_count <= {{ wanted }}
