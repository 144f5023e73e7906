-- One row per app, rubric, judge version and time at which anchors showed that it had moved under its name.
-- The judge was still as before at `unmoved_at`, and had moved by `moved_by`. The run at `seen_at` showed it.
{%- set pairs = ref('judge_anchor', 'fct_judge_anchor__pairs') %}
{%- set judge = ['app', 'rubric', 'judge_version'] %}
{%- set key = judge | join(', ') %}
{%- set gap = judge + ['unmoved_at', 'seen_at'] %}
{%- set microseconds = judge_anchor._epoch_microseconds %}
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
        greatest(abs(sum(pass_sum)), abs(sum(score_sum))) / sum(answer_count) as move_size,
        sum(score_sum) / sum(answer_count) as score_move
    from units
    group by anchor_set, {{ key }}, run_id
    having
        {%- for total in ['pass_sum', 'score_sum'] %}
        {{ 'or ' if not loop.first }}abs(sum({{ total }})) > greatest(3 * sqrt(sum({{ total }} * {{ total }})), 0.02 * sum(answer_count))
        {%- endfor %}
),

-- Where two sets saw one move, the one that was scored more often knows better when it came.
moves as (
    select {{ judge_anchor._columns_of('shown', gap) }}, max(shown.move_size) as move_size, avg(shown.score_move) as score_move
    from shown
    inner join shown as others on {{ judge_anchor._same_keys('shown', 'others', judge) }}
    group by {{ judge_anchor._columns_of('shown', gap) }}
    having count(case
        when others.unmoved_at > shown.unmoved_at and others.unmoved_at < shown.seen_at
            and others.seen_at < {{ judge_anchor._time_plus('shown.seen_at', 1, 'day') }} then 1
        when others.unmoved_at = shown.unmoved_at and others.seen_at < shown.seen_at then 1
    end) = 0
),

-- The live scores around a move, each day's as a difference from the mean of its release and segment.
{% set in_cell = 'partition by ' ~ gap | join(', ') ~ ', release, segment' -%}
days as (
    select
        *,
        score_sum - weight * sum(score_sum) over ({{ in_cell }}) / sum(weight) over ({{ in_cell }}) as excess,
        sum(weight) over ({{ in_cell }}) as cell_weight,
        sum(weight) over ({{ in_cell }} order by scored_day rows unbounded preceding) as weight_so_far
    from (
        select
            {{ judge_anchor._columns_of('moves', gap + ['score_move']) }}, sums.release, sums.segment,
            {{ judge_anchor._start_of('day', 'sums.last_scored_at') }} as scored_day,
            sum(sums.row_count) as weight, sum(sums.score_sum / sums.weight_sum * sums.row_count) as score_sum
        from moves
        inner join ({{ judge_anchor._live_sums() }}) as sums on {{ judge_anchor._same_keys('moves', 'sums', judge) }}
        where
            sums.last_scored_at >= {{ judge_anchor._time_plus('moves.unmoved_at', -7, 'day') }}
            and sums.last_scored_at < {{ judge_anchor._time_plus('moves.seen_at', 7, 'day') }}
        group by 1, 2, 3, 4, 5, 6, 7, 8, 9
    ) as sums_by_day
),

-- How much better they fit with a step of the move's size at the start of each day, as a log likelihood ratio.
-- From one day to the next, that changes only by the terms of the day between them.
steps as (
    select
        {{ gap | join(', ') }},
        scored_day,
        sum(sum(
            -4 * score_move * excess - 2 * score_move * score_move * weight * (cell_weight - 2 * weight_so_far + weight) / cell_weight
        )) over (partition by {{ gap | join(', ') }} order by scored_day rows between unbounded preceding and 1 preceding) as log_fit
    from days
    group by {{ gap | join(', ') }}, scored_day
),

-- A step that fits a thousand times better than none dates the move. One at the start of a release cannot be seen.
dated as (
    select *, row_number() over (partition by {{ gap | join(', ') }} order by log_fit desc, scored_day asc) as fit_rank from steps
    where log_fit > ln(1000) and scored_day > unmoved_at and scored_day < seen_at
)

select
    {{ judge_anchor._columns_of('moves', judge + ['seen_at', 'move_size']) }},
    coalesce(dated.scored_day, moves.unmoved_at) as unmoved_at,
    coalesce({{ judge_anchor._time_plus('dated.scored_day', 1, 'day') }}, moves.seen_at) as moved_by,
    coalesce(
        {{ microseconds('dated.scored_day') }}, ({{ microseconds('moves.unmoved_at') }} + {{ microseconds('moves.seen_at') }})
        / {{ judge_anchor._double_text(2) }}
    ) as likeliest_microseconds
from moves
left join dated on {{ judge_anchor._same_keys('moves', 'dated', gap) }} and dated.fit_rank = 1
