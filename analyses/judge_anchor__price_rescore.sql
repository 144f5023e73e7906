-- One row per intact anchor set: the calls, tokens and cost of scoring every anchor once on each
-- rubric. Tokens are estimated at four characters each, and prices are per million tokens.
{%- set price = {'kind': 'number', 'at_least': 0} %}
{%- set input_price = judge_anchor._analysis_argument('input_price', 'double', price) %}
{%- set output_price = judge_anchor._analysis_argument('output_price', 'double', price) %}
{%- set prompt_tokens = judge_anchor._analysis_argument('prompt_tokens', 'double', dict(price, default=500)) %}
{%- set answer_tokens = judge_anchor._analysis_argument('answer_tokens', 'double', dict(price, default=100)) %}
with texts as (
    select
        anchor_set,
        count(*) as anchor_count,
        sum(length({{ judge_anchor._joined_texts('', 'input_text, output_text, judge_context') }}))
        / {{ judge_anchor._double_text(4) }} as text_tokens
    from {{ ref('judge_anchor', 'judge_anchor__anchor_items') }}
    where status = 'intact' and not is_erased
    group by anchor_set
),

rubrics as (
    select
        anchor_set,
        count(distinct rubric) as rubric_count
    from {{ ref('judge_anchor', 'judge_anchor__segment_rates') }}
    where baseline_count > 0 and {{ judge_anchor._analysis_scope() }}
    group by anchor_set
),

usage as (
    select
        texts.anchor_set,
        texts.anchor_count * rubrics.rubric_count as call_count,
        (texts.text_tokens + texts.anchor_count * {{ prompt_tokens }}) * rubrics.rubric_count as input_tokens,
        texts.anchor_count * rubrics.rubric_count * {{ answer_tokens }} as output_tokens
    from texts
    inner join rubrics on texts.anchor_set = rubrics.anchor_set
)

select
    *,
    (input_tokens * {{ input_price }} + output_tokens * {{ output_price }}) / 1e6 as cost
from usage
order by anchor_set
