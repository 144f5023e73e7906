-- One row per human label, read on its rubric's scale, with whether its output is known.
{%- set ledger = judge_anchor._rows_of('ledger_judge_anchor__human_labels') %}
{%- set outputs = ref('judge_anchor', 'ledger_judge_anchor__outputs') %}
{%- set is_keyed = judge_anchor._is_sheet_key('output_id') %}
{%- set has_labels = judge_anchor.setting('enable_labels') and judge_anchor._finds_any(ledger) %}
{%- set has_keys = has_labels and judge_anchor._finds_any('select 1 as one from (' ~ ledger ~ ') as labels where ' ~ is_keyed) %}
{{ judge_anchor._needs(has_labels) }}
with ledger_rows as (
    {{ ledger }}
),

-- An anchor's output may be older than the history, and a replay may be no part of it.
kept_ids as (
    select output_id from {{ ref('judge_anchor', 'ledger_judge_anchor__anchor_items') }}
    union distinct
    select replay_id as output_id from ({{ judge_anchor._rows_of('fct_judge_anchor__replays') }}) as replays
),

recorded as (
    select
        *,
        case when {{ is_keyed }} then substr(output_id, 2, 16) end as id_hash,
        {{ judge_anchor._read_score(version=judge_anchor._literal(none)) }} as score
    from ({{ judge_anchor._current_rows('human_labels', 'ledger_rows') }}) as current_labels
),

-- The labelling page knows an output only by a hash, since its id may name the release.
hashed_ids as (
    select id_hash, min(output_id) as output_id
    from (
        select output_id, substr({{ judge_anchor._md5_hex('output_id') }}, 1, 16) as id_hash
        from (
            select output_id from {{ outputs }}
            union all
            select output_id from kept_ids
        ) as ids
        where {{ 'true' if has_keys else 'false' }}
    ) as hashed
    where id_hash in (select recorded.id_hash from recorded)
    group by id_hash
),

labels as (
    select
        coalesce(hashed_ids.output_id, nullif(recorded.output_id, '')) as output_id,
        {{ judge_anchor._columns_of('recorded', ['rubric', 'labeller', 'picked_as', 'score']) }}
    from recorded
    left join hashed_ids on recorded.id_hash = hashed_ids.id_hash
),

known_ids as (
    select output_id from kept_ids
    union distinct
    select output_id from ({{ judge_anchor._placed_outputs(outputs, 'output_id in (select labels.output_id from labels)') }}) as outputs
)

{{ judge_anchor._declared_select('*', {'output_id': 'labels.output_id', 'has_output': 'known_ids.output_id is not null'}) }}
from labels
left join known_ids on labels.output_id = known_ids.output_id
