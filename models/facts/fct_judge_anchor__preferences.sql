-- One row per pairwise verdict. They are read from the source each time, as no ledger keeps them.
{{ judge_anchor._needs(judge_anchor._is_declared('preferences')) }}
with verdicts as (
    select
        *,
        {{ judge_anchor._judge_version_at('stated_version', 'scored_at') }} as judge_version,
        -- A release may itself be called first or tie, so its own name comes first.
        case
            when winner = first_release then 1
            when winner = second_release then 0
            when lower(winner) in ('first', lower(first_release)) then 1
            when lower(winner) in ('second', lower(second_release)) then 0
            when lower(winner) = 'tie' then 0.5
        end as first_score
    from {{ ref('judge_anchor', 'stg_judge_anchor__preferences') }}
)

{{ judge_anchor._declared_select('*', {'problem': "case
    when case_id is null or coalesce(first_release = second_release, true) then 'preference_without_pair'
    when first_score is null then 'unreadable_winner'
end"}) }}
from verdicts
