-- One row per app, rubric, judge version and time at which anchors showed that it had moved under its name.
-- The judge was still as before at `unmoved_at`, and had moved by `seen_at`.
{%- set pairs = ref('judge_anchor', 'fct_judge_anchor__pairs') %}
{%- set judge = ['app', 'rubric', 'judge_version'] %}
{%- set key = judge | join(', ') %}
{%- set earlier = 'over (partition by anchor_set, rubric, judge_version, output_id order by scored_at, '
    ~ judge_anchor._byte_order('run_id') ~ ')' %}
{{ judge_anchor._needs(judge_anchor._finds_any('
    select anchor_set from ' ~ pairs ~ ' where is_paired and not is_candidate
    group by anchor_set, rubric, judge_version
        having count(distinct run_id) > 1 or count(case when judge_version = original_version then 1 end) > 0
')) }}
-- Each answer is held against the same judge's last one, which may be the frozen verdict.
with answers as (
    select
        anchor_set,
        {{ key }},
        run_id,
        coalesce({{ judge_anchor._cast_as('cluster_group', 'text') }}, output_id) as unit_id,
        scored_at,
        coalesce(lag(scored_at) {{ earlier }}, case when judge_version = original_version then original_scored_at end) as earlier_at,
        new_pass_value - coalesce(lag(new_pass_value) {{ earlier }}, original_pass_value) as pass_difference,
        new_score_value - coalesce(lag(new_score_value) {{ earlier }}, original_score_value) as score_difference
    from {{ pairs }}
    where is_paired and not is_candidate
),

units as (
    select
        anchor_set, {{ key }}, run_id, min(earlier_at) as earlier_at, min(scored_at) as scored_at, count(*) as answer_count,
        sum(pass_difference) as pass_sum, sum(score_difference) as score_sum
    from answers
    where earlier_at is not null
    group by anchor_set, {{ key }}, run_id, unit_id
),

-- A move is at least 2 points and 3 standard errors, so about one run in 370 of an unchanged judge shows one.
shown as (
    select
        {{ key }},
        min(earlier_at) as unmoved_at,
        min(scored_at) as seen_at,
        greatest(abs(sum(pass_sum)), abs(sum(score_sum))) / sum(answer_count) as move_size
    from units
    group by anchor_set, {{ key }}, run_id
    having
        {%- for total in ['pass_sum', 'score_sum'] %}
        {{ 'or ' if not loop.first }}abs(sum({{ total }})) > greatest(3 * sqrt(sum({{ total }} * {{ total }})), 0.02 * sum(answer_count))
        {%- endfor %}
),

moves as (
    select {{ key }}, unmoved_at, seen_at, max(move_size) as move_size from shown
    group by {{ key }}, unmoved_at, seen_at
)

-- Where two sets saw one move, the one that was scored more often knows better when it came.
select
    {{ judge_anchor._columns_of('moves', judge + ['unmoved_at', 'seen_at', 'move_size']) }},
    ({{ judge_anchor._epoch_microseconds('moves.unmoved_at') }} + {{ judge_anchor._epoch_microseconds('moves.seen_at') }}) / 2e0
        as halfway_microseconds
from moves
inner join moves as others on {{ judge_anchor._same_keys('moves', 'others', judge) }}
group by {{ judge_anchor._columns_of('moves', judge + ['unmoved_at', 'seen_at', 'move_size']) }}
having count(case
    when others.unmoved_at > moves.unmoved_at and others.unmoved_at < moves.seen_at
        and others.seen_at < {{ judge_anchor._time_plus('moves.seen_at', 1, 'day') }} then 1
    when others.unmoved_at = moves.unmoved_at and others.seen_at < moves.seen_at then 1
end) = 0
