{# One row per way in which a frozen set differs from its seal: anchor_set, part, item, field,
   problem, and a `message` that names them all. No rows means that every set is whole.

   `ledgers` holds the relations called items, verdicts, baselines, seals and erasures. `sets` is a
   query of the anchor_set and pinned_digest to check. #}
{% macro _seal_breaks(ledgers, sets) -%}
    {%- set fields = judge_anchor._sealed_fields() -%}
    {%- set item_names = {
        'items': 'output_id',
        'verdicts': "output_id || ' (' || coalesce(rubric, '?') || ')'",
        'baselines': "segment || ' (' || coalesce(rubric, '?') || ')'",
        'seals': judge_anchor._literal(none),
    } -%}
    {%- set no_text = judge_anchor._literal(none) -%}
    with sets as ({{ sets }}),

    {% for part in fields -%}
    {{ part }} as (
        select
            anchor_set,
            {{ 'output_id,' if 'output_id' in fields[part] }}
            {%- if part == 'items' %}
            verdict_count,
            erased_id is not null and coalesce({{ judge_anchor._erasable_fields() | join(', ') }}) is not null as is_half_erased,
            {%- endif %}
            {{ 'items_digest, verdicts_digest, baselines_digest, digest,' if part == 'seals' }}
            {{ item_names[part] }} as item,
            field_hashes,
            {{ judge_anchor._edited_fields(
                fields[part], judge_anchor._erasable_fields() if part == 'items' else [], added=judge_anchor._added_fields()[part]
            ) }} as edited_fields
        from ({{ judge_anchor._with_erased_id(ledgers[part], ledgers.erasures) if part == 'items' else 'select * from ' ~ ledgers[part] }}) as ledger
        where anchor_set in (select anchor_set from sets)
    ),

    {% endfor -%}

    membership as (
        select anchor_set, output_id, sum(is_item) as item_count, sum(1 - is_item) as verdict_count, max(sealed_count) as sealed_count
        from (
            select anchor_set, output_id, 1 as is_item, verdict_count as sealed_count from items
            union all
            select anchor_set, output_id, 0 as is_item, 0 as sealed_count from verdicts
        ) as members
        group by anchor_set, output_id
    ),

    seal_counts as (
        select anchor_set, sum(is_seal) as seal_count
        from (
            {%- for part in fields %}
            select anchor_set, {{ 1 if part == 'seals' else 0 }} as is_seal from {{ part }} {{ 'union all' if not loop.last }}
            {%- endfor %}
        ) as all_rows
        group by anchor_set
    ),

    breaks as (
        {%- for part in fields %}
        select anchor_set, '{{ part }}' as part, item, edited_fields as field, 'edited' as problem, 2 as vagueness
        from {{ part }}
        where edited_fields <> ''
        union all
        {%- endfor %}
        select anchor_set, 'items', item, {{ no_text }}, 'listed as erased, but it has text: run erase_output on it', 2
        from items
        where is_half_erased
        union all
        select
            anchor_set,
            case when item_count = 1 and verdict_count > 0 then 'verdicts' else 'items' end,
            output_id,
            {{ no_text }},
            case
                when item_count = 0 then 'deleted'
                when item_count > 1 then 'duplicated'
                when verdict_count = 0 then 'added, or its verdicts were deleted'
                when verdict_count < sealed_count then 'deleted'
                else 'added'
            end,
            1
        from membership
        where item_count <> 1 or verdict_count <> coalesce(sealed_count, -1)
        {%- for part in ['items', 'verdicts', 'baselines'] %}
        union all
        select seals.anchor_set, '{{ part }}', {{ no_text }}, '{{ part }}_digest', 'not the rows that were sealed', 3
        from seals
        left join ({{ judge_anchor._rows_digest(part) }}) as actual on seals.anchor_set = actual.anchor_set
        where seals.{{ part }}_digest is distinct from actual.digest
        {%- endfor %}
        union all
        select anchor_set, 'seals', {{ no_text }}, 'digest', 'edited', 2
        from seals
        where digest is distinct from {{ judge_anchor._sha256_hex('field_hashes') }}
        union all
        select anchor_set, 'seals', {{ no_text }}, {{ no_text }}, case when seal_count = 0 then 'deleted' else 'duplicated' end, 1
        from seal_counts
        where seal_count <> 1
        union all
        select
            sets.anchor_set, 'seals', {{ no_text }}, 'digest',
            coalesce(seals.digest, 'missing') || ', but the pinned digest is ' || sets.pinned_digest, 4
        from sets
        left join seals on sets.anchor_set = seals.anchor_set
        where sets.pinned_digest is not null and sets.pinned_digest is distinct from seals.digest
    )

    select
        *,
        'Anchor set ' || anchor_set || ', ' || part || coalesce(', item ' || item, '')
        || coalesce(', field ' || field, '') || ': ' || problem || '.' as message
    from breaks
{%- endmacro %}


{# The most telling message of each set in a query of seal_breaks. #}
{% macro _first_breaks(breaks) -%}
    select anchor_set, message
    from (
        select
            anchor_set,
            message,
            row_number() over (partition by anchor_set order by vagueness, {{ judge_anchor._byte_order('message') }}) as break_rank
        from ({{ breaks }}) as breaks
    ) as ranked_breaks
    where break_rank = 1
{%- endmacro %}


{# The names of a row's fields that differ from their stored hashes. A row with an erased_id keeps
   the hashes of its `erasable` fields, and no longer their values. An `added` field without a hash
   must be null. #}
{% macro _edited_fields(fields, erasable=[], labels=none, added={}) -%}
    {%- set names %}
        {%- for name, kind in fields.items() | list + added.items() | list %}{{ ',' if not loop.first }}
        case
            {%- if name in added %}
            when {{ name }} is null and length(field_hashes) < {{ 64 * loop.index }} then null
            {%- endif %}
            {%- if name in erasable %}
            when {{ name }} is null and erased_id is not null then null
            {%- endif %}
            {%- set start = 64 * loop.index0 + 1 %}
            when substr(field_hashes, {{ start }}, 64) is distinct from {{ judge_anchor._field_hash(name, kind) }}
                {%- for earlier in judge_anchor._sealed_microseconds(name) if kind == 'timestamp' %}
                and substr(field_hashes, {{ start }}, 64) is distinct from {{ judge_anchor._field_hash(earlier, 'bigint') }}
                {%- endfor %}
                then {{ judge_anchor._quote_text(labels[loop.index0] if labels else name) }}
        end
        {%- endfor %}
    {%- endset -%}
    {{ judge_anchor._joined_texts(', ', names) }}
{%- endmacro %}


{% macro _erasable_fields() %}{{ return(['input_text', 'output_text', 'judge_context']) }}{% endmacro %}


{# The model behind each part that seal_breaks reads. #}
{% macro _verified_ledgers() %}
    {% set names = {'erasures': 'ledger_judge_anchor__erasures'} %}
    {% for part in judge_anchor._sealed_fields() %}
        {% do names.update({part: 'ledger_judge_anchor__anchor_' ~ part}) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# The breaks of the declared sets in this target. A partial run freezes nothing, so there a pinned
   set may be absent. #}
{% macro _declared_seal_breaks() -%}
    {%- set ledgers = {} -%}
    {%- for part, name in judge_anchor._verified_ledgers().items() -%}
        {%- do ledgers.update({part: ref('judge_anchor', name)}) -%}
    {%- endfor -%}
    {%- set sets -%}
        select * from ({{ judge_anchor._declared_sets(ledgers.seals) }}) as declared
        {%- if judge_anchor._is_partial_run() %}
        where anchor_set in (select seals.anchor_set from (select * from {{ ledgers.seals }}) as seals)
        {%- endif %}
    {%- endset -%}
    {{ judge_anchor._seal_breaks(ledgers, sets) }}
{%- endmacro %}


{% macro _repair_hint() -%}
    To put a set back from an export, run: judge-anchor restore <folder> --repair. Without an export, add a set under a new name.
{%- endmacro %}
