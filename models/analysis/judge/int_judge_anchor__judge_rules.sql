-- One row per comparison that has both sides: which anchor set measures its judge shift, and by which rule.
--   measured    the later judge re-scored the earlier side's own anchors
--   borrowed    the judge kept its name, and re-scored an older set for each side
--   assumed     the judge kept its name, and nothing shows that it moved
--   missing, tampered, no_anchors    the shift is unknown
{%- set use = 'comparison_id, anchor_set, is_own' %}
{%- set answer_sums = ['rescored_count', 'rescore_unscored_count', 'rescored_pass_sum', 'rescored_score_sum'] %}
with comparisons as (
    select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}
    where coalesce(previous_label, baseline_set) is not null and scored_count > 0
),

runs as (
    {{ judge_anchor._rows_of('int_judge_anchor__standing_runs') }}
),

moves as (
    {{ judge_anchor._rows_of('int_judge_anchor__judge_moves') }}
),

sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

-- A benchmark may send each case to a judge of its own.
same_judges as (
    select comparison_id from ({{ judge_anchor._rows_of('int_judge_anchor__case_pairs') }}) as case_pairs
    where has_same_judges
    union distinct
    select comparisons.comparison_id
    from comparisons
    left join moves
        on
            {{ judge_anchor._same_keys('comparisons', 'moves', ['app', 'rubric']) }} and comparisons.only_version = moves.judge_version
            and comparisons.previous_span_start <= moves.unmoved_at and comparisons.span_end > moves.seen_at
    where comparisons.has_one_judge and moves.app is null
),

run_answers as (
    select
        standing.comparison_id,
        standing.anchor_set,
        count(new_pass_value) as rescored_count,
        count(*) - count(new_pass_value) as rescore_unscored_count,
        sum(new_pass_value) as rescored_pass_sum,
        sum(new_score_value) as rescored_score_sum
    from (
        select distinct comparison_id, anchor_set, rubric, judge_version, run_id from runs
        where is_own and side = 'later'
    ) as standing
    inner join (select * from {{ ref('judge_anchor', 'fct_judge_anchor__pairs') }}) as pairs
        on {{ judge_anchor._same_keys('standing', 'pairs', ['anchor_set', 'rubric', 'judge_version', 'run_id']) }}
    where not pairs.is_candidate and pairs.original_score is not null
    group by standing.comparison_id, standing.anchor_set
),

versions as (
    select
        {{ use }},
        is_live,
        judge_version,
        count(case when ground = 'missing' then 1 end) > 0 as is_missing,
        count(case when ground = 'assumed' then 1 end) = count(*) as is_assumed,
        max(case when has_old_name and side = 'later' then run_at end) as checked_at,
        count(distinct run_id) as run_count,
        count(*) as row_count,
        sum(share / run_count * unplaced_move_size) as unplaced_shift
    from runs
    group by {{ use }}, is_live, judge_version
),

uses as (
    select
        {{ judge_anchor._columns_of('versions', use.split(', ')) }},
        {{ judge_anchor._sorted_concat('case when is_missing then judge_version end', ', ') }} as missing_versions,
        {{ judge_anchor._sorted_concat('case when is_assumed then judge_version end', ', ') }} as assumed_versions,
        min(case when is_own and checked_at < comparisons.span_start then checked_at end) as old_check_at,
        sum(unplaced_shift) as unplaced_shift,
        sum(run_count) > 0 as has_rescore
    from versions
    inner join comparisons on versions.comparison_id = comparisons.comparison_id
    group by {{ judge_anchor._columns_of('versions', use.split(', ') + ['is_live']) }}
    -- A run that stands for both sides cannot show a difference between them.
    having versions.is_own or sum(run_count) = sum(row_count)
        or (versions.is_live and sum(run_count) > 1 and count(case when is_missing then 1 end) = 0)
),

choices as (
    select
        uses.*,
        {{ judge_anchor._columns_of('sets', ['is_retired', 'size', 'window_before']) }},
        case
            when not is_own then 'borrowed'
            when sets.status = 'tampered' then 'tampered'
            when missing_versions is not null then 'missing'
            when has_rescore then 'measured'
            else 'assumed'
        end as rule_name
    from uses
    inner join sets on uses.anchor_set = sets.anchor_set
),

ranked_choices as (
    select
        *,
        row_number() over (
            partition by comparison_id
            order by
                rule_name <> 'measured', rule_name = 'tampered', rule_name <> 'borrowed',
                assumed_versions is not null, rule_name = 'missing' and is_retired,
                size desc nulls first, window_before desc, {{ judge_anchor._byte_order('anchor_set') }}
        ) as choice_rank
    from choices
)

select
    comparisons.comparison_id,
    comparisons.kind,
    {{ judge_anchor._columns_of('choices', ['is_own', 'missing_versions', 'old_check_at', 'is_retired']) }},
    {{ judge_anchor._columns_of('run_answers', answer_sums) }},
    coalesce(comparisons.baseline_set, case when choices.rule_name <> 'assumed' then choices.anchor_set end) as anchor_set,
    case
        when choices.rule_name in ('measured', 'assumed') then choices.assumed_versions
        when choices.rule_name is null and same_judges.comparison_id is not null then comparisons.judge_versions
    end as assumed_versions,
    -- The judge moved at an unknown time between two re-scores, and each time in between is as likely.
    coalesce(power(choices.unplaced_shift, 2) / 12, 0) as timing_variance,
    coalesce(choices.rule_name, case when same_judges.comparison_id is not null then 'assumed' else 'no_anchors' end) as rule_name
from comparisons
left join same_judges on comparisons.comparison_id = same_judges.comparison_id
left join ranked_choices as choices on comparisons.comparison_id = choices.comparison_id and choices.choice_rank = 1
left join run_answers on {{ judge_anchor._same_keys('choices', 'run_answers', ['comparison_id', 'anchor_set']) }} and choices.is_own
