-- One row per re-scored set, rubric and judge version that has answered its anchors. Where a version
-- no longer gives its frozen or its live answers, those have a row too, as (frozen) or (live).
{% set judge = ['anchor_set', 'rubric', 'judge_version'] %}
with answers as (
    {{ judge_anchor._competing_answers() }}
),

prices as (
    {{ judge_anchor._literal_rows({'version': 'text', 'input_price': 'double', 'output_price': 'double'}, judge_anchor._judges()) }}
),

calls as (
    select output_id, rubric, judge_version, run_id, max(input_tokens) as input_tokens, max(output_tokens) as output_tokens
    from {{ ref('judge_anchor', 'ledger_judge_anchor__judge_answers') }}
    group by output_id, rubric, judge_version, run_id
),

judges as (
    select
        {{ judge_anchor._columns_of('answers', judge + ['app']) }},
        max(case when answers.is_candidate then answers.run_id end) as trial_run_id,
        count(answers.pass_value) as scored_count,
        -- Prices are for a million tokens.
        avg(calls.input_tokens * prices.input_price + calls.output_tokens * prices.output_price) / 1000 as cost_per_thousand
    from answers
    left join calls
        on
            {{ judge_anchor._same_keys('answers', 'calls', ['output_id', 'rubric', 'run_id']) }}
            and answers.answering_version = calls.judge_version
    left join prices on answers.answering_version = prices.version
    group by {{ judge_anchor._columns_of('answers', judge + ['app']) }}
),

differences as (
    select
        {{ judge_anchor._columns_of('own', judge + ['cluster_group']) }},
        reference.judge_version as measure,
        own.pass_value - reference.pass_value as difference,
        own.judge_version = reference.answering_version as is_its_own
    from answers as own
    inner join answers as reference on {{ judge_anchor._same_keys('own', 'reference', ['anchor_set', 'rubric', 'output_id']) }}
    where {{ judge_anchor._is_reference('reference.judge_version') }}
),

shifts as (
    {{ judge_anchor._paired_measures('differences', judge) }}
),

roles as (
    select
        {{ judge | join(', ') }},
        count(case when is_its_own and measure = '(live)' then 1 end) > 0 as is_live,
        count(case when is_its_own and measure = '(frozen)' then 1 end) > 0 as is_baseline,
        count(case when is_its_own and measure = '(live)' and difference <> 0 then 1 end) as live_change_count,
        count(case when is_its_own and measure = '(frozen)' and difference <> 0 then 1 end) as frozen_change_count
    from differences
    group by {{ judge | join(', ') }}
),

{% set whole = 'over (partition by judges.anchor_set, judges.rubric)' -%}
listed as (
    select
        judges.*,
        roles.is_live or judges.judge_version = '(live)' as is_live,
        roles.is_baseline or judges.judge_version = '(frozen)' as is_baseline,
        max(case when judges.judge_version = '(frozen)' then judges.scored_count end) {{ whole }} as anchor_count,
        case judges.judge_version
            when '(live)' then sum(roles.live_change_count) {{ whole }} > 0
            when '(frozen)' then sum(roles.frozen_change_count) {{ whole }} > 0
            else true
        end as is_shown
    from judges
    inner join roles on {{ judge_anchor._same_keys('judges', 'roles', judge) }}
)

select
    {{ judge_anchor._columns_of('listed', ['anchor_set', 'app', 'rubric', 'judge_version', 'trial_run_id']) }},
    {{ judge_anchor._columns_of('listed', ['is_live', 'is_baseline', 'anchor_count']) }},
    coalesce(agreement.label_count, 0) as label_count,
    {%- for suffix in ['', '_se', '_lower', '_upper'] %}
    agreement.agreement_rate{{ suffix }},
    agreement.agreement_shift{{ suffix }},
    from_live.shift{{ suffix }} as live_shift{{ suffix }},
    from_frozen.shift{{ suffix }} as baseline_shift{{ suffix }},
    {%- endfor %}
    agreement.labeller_agreement_rate,
    1 - {{ judge_anchor.safe_ratio('listed.scored_count', 'listed.anchor_count') }} as unscored_rate,
    listed.cost_per_thousand,
    case
        when not {{ judge_anchor._is_reference('listed.judge_version') }} then not coalesce(agreement.is_beaten, false)
    end as is_contender,
    case when agreement.agreement_rate is null then 'needs_labels' else 'ok' end as status
from listed
left join ({{ judge_anchor._rows_of('int_judge_anchor__judge_agreement') }}) as agreement
    on {{ judge_anchor._same_keys('listed', 'agreement', judge) }}
left join shifts as from_live on {{ judge_anchor._same_keys('listed', 'from_live', judge) }} and from_live.measure = '(live)'
left join shifts as from_frozen on {{ judge_anchor._same_keys('listed', 'from_frozen', judge) }} and from_frozen.measure = '(frozen)'
where listed.is_shown
