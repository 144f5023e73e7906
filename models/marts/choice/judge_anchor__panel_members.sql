-- One row per slice, rubric, panel of judges and member.
{% set sums = ref('judge_anchor', 'fct_judge_anchor__daily_sums') %}
{%- set step = judge_anchor._step_keys() %}
{%- set has_panels = not judge_anchor._is_building()
    or judge_anchor._has_rows('(select * from ' ~ sums ~ " where role = '(member)') as members") %}
with answers as (
    select
        *,
        {{ judge_anchor._start_of(judge_anchor.setting('period'), 'day_start') }} as period_start
    from {{ ref('judge_anchor', 'fct_judge_anchor__score_counts') }}
    where role = '(member)' and problem is null and pass_value is not null and {{ has_panels | lower }}
),

members as (
    select
        {{ step | join(', ') }},
        paired_judge_version as panel,
        judge_version,
        {{ judge_anchor._cast_as('sum(row_count)', 'bigint') }} as scored_count,
        sum(row_count * pass_value) / sum(row_count) as pass_rate,
        {{ judge_anchor.safe_ratio('sum(case when abs(paired_pass_value - pass_value) < 1e-9 then row_count else 0 end)',
            'sum(row_count)') }} as agreement_rate
    from ({{ judge_anchor._by_slice('answers') }}) as sliced
    group by {{ step | join(', ') }}, paired_judge_version, judge_version
)

select
    {{ judge_anchor._columns_of('members', step + ['panel', 'judge_version']) }},
    steps.previous_label,
    members.scored_count,
    members.pass_rate,
    members.pass_rate - earlier.pass_rate as total_shift,
    members.agreement_rate
from members
inner join (select * from {{ ref('judge_anchor', 'int_judge_anchor__comparisons') }}) as steps
    on {{ judge_anchor._is_later('steps', 'members') }} and steps.kind <> 'anchor_set'
left join members as earlier
    on {{ judge_anchor._is_earlier('steps', 'earlier') }}
        and {{ judge_anchor._same_keys('members', 'earlier', ['panel', 'judge_version']) }}
