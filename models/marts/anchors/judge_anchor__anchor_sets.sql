-- One row per declared anchor set.
with sets as (
    select * from {{ ref('judge_anchor', 'fct_judge_anchor__sets') }}
),

-- From the settings, so that a new pin shows without checking every seal again.
pins as (
    select anchor_set from ({{ judge_anchor._declared_sets(ref('judge_anchor', 'ledger_judge_anchor__anchor_seals')) }}) as declared
    where pinned_digest is not null
),

items as (
    {{ judge_anchor._with_erased_id(
        ref('judge_anchor', 'ledger_judge_anchor__anchor_items'), ref('judge_anchor', 'ledger_judge_anchor__erasures')
    ) }}
),

item_counts as (
    select
        anchor_set,
        count(*) as item_count,
        count(erased_id) as erased_count
    from items
    group by anchor_set
),

text_counts as (
    select
        anchor_set,
        count(*) as text_count
    from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
    where coalesce(output_text, input_text, judge_context) is not null
    group by anchor_set
)

select
    sets.anchor_set,
    sets.app,
    sets.window_from,
    sets.window_before,
    sets.eligible_count,
    coalesce(item_counts.item_count, 0) as item_count,
    coalesce(item_counts.erased_count, 0) as erased_count,
    text_counts.text_count is not null as has_text,
    sets.digest,
    pins.anchor_set is not null as is_pinned,
    sets.frozen_at,
    sets.release,
    sets.series,
    sets.is_retired,
    case sets.status
        when 'tampered' then sets.first_break || ' {{ judge_anchor._repair_hint() }}'
        when 'waiting' then 'It will be frozen by the first run after its window closes.'
        when 'too_few_outputs'
            then
                coalesce('The release ' || sets.release, 'Its window') || ' holds '
                || coalesce('fewer than ' || {{ judge_anchor._count_text('sets.size') }}, 'no') || ' outputs of the app '
                || sets.app || ' with a readable live score. Widen the window or lower size.'
        else
            'It matches its seal.' || case
                when text_counts.text_count is null
                    then ' It has no text, so judge-anchor rescore cannot score it.'
                else ''
            end
            || case when sets.is_superseded then ' Its outputs have since been replaced or removed, so it measures nothing.' else '' end
            || case when sets.lacks_clusters then ' ' || {{ judge_anchor._lacks_clusters_text('sets.anchor_set') }} else '' end
    end as summary,
    sets.status
from sets
left join pins on sets.anchor_set = pins.anchor_set
left join item_counts on sets.anchor_set = item_counts.anchor_set
left join text_counts on sets.anchor_set = text_counts.anchor_set
