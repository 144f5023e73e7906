{# A post-hook of each ledger of the history: records what the source now holds.

   It runs in the ledger's transaction and under its lock. Each day is copied from the source in one
   statement, and both the new rows and the day's checksum come from that copy. So a source that
   changes meanwhile is only read again by the next run. #}
{% macro _record(input) %}
    {% set staged = ref('judge_anchor', 'stg_judge_anchor__' ~ input) %}
    {% set ledgers = {
        'reads': judge_anchor._own_ledger('ledger_judge_anchor__source_reads'),
        'staged_outputs': ref('judge_anchor', 'stg_judge_anchor__outputs'),
        'staged_scores': ref('judge_anchor', 'stg_judge_anchor__scores'),
    } %}
    {% if input != 'outputs' %}
        {% do ledgers.update(
            outputs=judge_anchor._own_ledger('ledger_judge_anchor__outputs'),
            erasures=judge_anchor._own_ledger('ledger_judge_anchor__erasures'),
            verdicts=judge_anchor._own_ledger('ledger_judge_anchor__anchor_verdicts')) %}
    {% endif %}
    {# The labels wait for the scores, since not every engine lets two models add to the ledger of reads at once. #}
    {% do judge_anchor._own_ledger('ledger_judge_anchor__scores') if input == 'human_labels' %}
    {% if not judge_anchor._is_recording() or (input == 'human_labels' and not judge_anchor.setting('enable_labels')) %}{{ return('') }}{% endif %}

    {# A selection may start at staging, and leave out the ledger of versions. Every write follows this one. #}
    {% set versions = judge_anchor._ledger_relation('ledger_judge_anchor__versions') %}
    {% do judge_anchor._refuse_newer_format(versions, versions.schema) if input == 'outputs' and load_relation(versions) %}

    {% set history = judge_anchor._history_of(input) %}
    {% do ledgers.update({input: judge_anchor._ledger_relation(history.name), 'staged_' ~ input: staged}) %}
    {% set source = judge_anchor._rows_to_record(history, staged, ledgers) %}
    {% set is_empty = not judge_anchor._has_rows(ledgers[input]) %}
    {% set days = none if is_empty else judge_anchor._days_to_read(history, source, ledgers) %}
    {% if is_empty or days %}
        {% set now = judge_anchor._next_read_at(ledgers.reads) %}
        {% do judge_anchor._record_days(history, source, ledgers, days, now) if days else judge_anchor._record_all(history, source, ledgers, now) %}
        {% do judge_anchor._index_history(ledgers[input], history.time) %}
    {% endif %}
    {% do judge_anchor._upgrade_days(ledgers) if input == 'scores' %}
    {{ return('') }}
{% endmacro %}


{# The staged rows as the ledger holds them, with loaded_at. It takes a where clause. #}
{% macro _rows_to_record(history, staged, ledgers) -%}
    {%- set is_private = 'length(score_label) > ' ~ judge_anchor._longest_plain_label() -%}
    {%- if 'erasures' in ledgers and judge_anchor._has_rows(ledgers.erasures) -%}
        {%- set is_private = is_private ~ ' or output_id in (select erasures.output_id from ' ~ ledgers.erasures ~ ' as erasures)' -%}
    {%- endif -%}
    {%- set changed = {'output_id': "coalesce(output_id, '')", 'score_label': judge_anchor._hidden('score_label', is_private)} -%}
    select * from (
        select
            {%- for column in history.columns %}
            {{ changed.get(column, column) }} as {{ column }},
            {%- endfor %}
            {{ 'loaded_at' if history.time else history.when }} as loaded_at
        from {{ staged }}
    ) as staged_rows
{%- endmacro %}


{# Later than every earlier read, even by a machine whose clock is ahead. #}
{% macro _next_read_at(reads) %}
    {{ return(judge_anchor._time_of('select max(read_at) from (select ' ~ judge_anchor._wall_clock() ~ ' as read_at union all select '
        ~ judge_anchor._time_plus('max(read_at)', 1, 'microsecond') ~ ' from ' ~ reads ~ ') as times')) }}
{% endmacro %}


{# An empty ledger has nothing to compare with, so it is its own copy of the source. #}
{% macro _record_all(history, source, ledgers, now) %}
    {% set loaded_until = judge_anchor._time_of(
        'select max(loaded_at) from (' ~ source ~ ' where loaded_at <= ' ~ now ~ ') as source_rows') %}
    {% do judge_anchor._execute_sql(judge_anchor._append_sql(history.name,
        'select *, ' ~ now ~ ' as recorded_at, ' ~ judge_anchor._literal(none, 'timestamp') ~ ' as retracts from (' ~ source ~ ') as source_rows')) %}
    {% set checksums = judge_anchor._day_checksums(history, 'select * from ' ~ ledgers[history.input], loaded_until) %}
    {% set found %}
        select
            coalesce(checksums.day_start, last_reads.day_start) as day_start,
            coalesce(checksums.checksum, {{ judge_anchor._no_rows_checksum() }}) as checksum,
            checksums.loaded_until, 0 as kept_count, 0 as gone_count
        from ({{ checksums }}) as checksums
        full outer join ({{ judge_anchor._last_reads(ledgers.reads, history.input) }}) as last_reads
            on checksums.day_start = last_reads.day_start
    {% endset %}
    {% do judge_anchor._note_reads(history, ledgers.reads, found, now) %}
{% endmacro %}


{% macro _record_days(history, source, ledgers, days, now) %}
    {% set scratch = judge_anchor._copy_days(history, source, ledgers[history.input], days) %}
    {% set other_days = judge_anchor._linked_days(history, ledgers[history.input], days, scratch) %}
    {% if other_days %}
        {# An id of these days was recorded on others too. Only the source can say if it moved or repeats. #}
        {% do judge_anchor._drop_scratch(scratch.values()) %}
        {% do days.extend(other_days) %}
        {% do scratch.update(judge_anchor._copy_days(history, source, ledgers[history.input], days, follow_links=true)) %}
    {% endif %}
    {% do scratch.update(gone=judge_anchor._create_scratch('gone', judge_anchor._gone_keys(history, scratch, ledgers))) %}
    {% set held = judge_anchor._with_known_hashes(history, scratch) %}
    {% do scratch.update(changed=judge_anchor._create_scratch('changed', judge_anchor._changed_keys(history, held, scratch))) %}

    {% set is_changed = ' where row_key in (select changed.row_key from ' ~ scratch.changed ~ ' as changed)' %}
    {% set new_rows %}
        select {{ history.columns | join(', ') }}, {{ now }} as recorded_at, {{ judge_anchor._literal(none, 'timestamp') }} as retracts
        from {{ held }} {{ is_changed }}
        union all
        {{ judge_anchor._retractions(history, 'select * from ' ~ scratch.recorded ~ is_changed, now) }}
    {% endset %}
    {# The rows go first: without transactions, a checksum must never get ahead of them. #}
    {% do judge_anchor._execute_sql(judge_anchor._append_sql(history.name, new_rows)) %}
    {% do judge_anchor._note_reads(history, ledgers.reads, judge_anchor._reads_of_copy(history, scratch, days, is_changed), now) %}
    {% do judge_anchor._drop_scratch(scratch.values()) %}
{% endmacro %}


{# Two tables: `held`, the source's rows of the days, and `recorded`, the current rows of the days.
   With `follow_links`, both have the rows of the same ids on other days too. #}
{% macro _copy_days(history, source, ledger, days, follow_links=false) %}
    {% set on_days = judge_anchor._on_days(history.when, days) %}
    {% set keyed = 'select *, ' ~ judge_anchor._day_of(history.when) ~ ' as day_start, ' ~ judge_anchor._row_key(history) ~ ' as row_key from ' %}
    {% set recorded = judge_anchor._current_rows(history.input, ledger, on_days) %}
    {% set held %}
        {{ source }} where {{ on_days }}
        {%- if follow_links %}
        union all
        {{ source }} where {{ judge_anchor._is_linked(history, on_days, [source ~ ' where ' ~ on_days, recorded]) }}
        {%- endif %}
    {% endset %}
    {% set held = judge_anchor._create_scratch('held', keyed ~ '(' ~ held ~ ') as held_rows') %}
    {% set linked = judge_anchor._current_rows(
        history.input, ledger, judge_anchor._is_linked(history, on_days, ['select * from ' ~ held, recorded])) %}
    {{ return({
        'held': held,
        'recorded': judge_anchor._create_scratch('recorded', keyed ~ '(' ~ recorded ~ (' union all ' ~ linked if follow_links else '') ~ ') as recorded_rows'),
    }) }}
{% endmacro %}


{# The other days on which the history has an id of the copied rows. It takes a search of the whole
   history, so it reads only ids and times, and nothing where the rows have no id. #}
{% macro _linked_days(history, ledger, days, scratch) %}
    {% set copies = ['select * from ' ~ scratch.held, 'select * from ' ~ scratch.recorded] %}
    {% if not history.time or not judge_anchor._finds_any(judge_anchor._linking_ids(history, copies)) %}{{ return([]) }}{% endif %}
    {% set linked = judge_anchor._current_rows(history.input, ledger, judge_anchor._is_linked(history, judge_anchor._on_days(history.time, days), copies)) %}
    {{ return(judge_anchor._days_in('select ' ~ judge_anchor._day_of(history.time) ~ ' as day_start from (' ~ linked ~ ') as linked')) }}
{% endmacro %}


{# Whether a row lies outside the days and shares its id with a row of one of the queries. #}
{% macro _is_linked(history, on_days, queries) -%}
    not coalesce({{ on_days }}, false) and {{ history.link }} in ({{ judge_anchor._linking_ids(history, queries) }})
{%- endmacro %}


{% macro _linking_ids(history, queries) -%}
    {%- for query in queries %}
    select {{ history.link }} from ({{ query }}) as linking where {{ history.link }} <> '' {{ 'union all' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# The copied rows. One whose text the source has cleared keeps the hashes that were recorded. #}
{% macro _with_known_hashes(history, scratch) -%}
    {%- set hashes = history.columns | select('in', judge_anchor._text_hashes()) | list -%}
    {%- if not hashes %}{{ return(scratch.held) }}{% endif -%}
    (
        select
            {%- for column in history.columns %}
            {{ 'coalesce(held.' ~ column ~ ', known.' ~ column ~ ')' if column in hashes else 'held.' ~ column }} as {{ column }},
            {%- endfor %}
            held.row_key
        from {{ scratch.held }} as held
        left join (
            select row_key, case_id, created_at {%- for column in hashes %}, min({{ column }}) as {{ column }}{% endfor %}
            from {{ scratch.recorded }}
            where case_id is not null
            group by row_key, case_id, created_at
        ) as known on {{ judge_anchor._same_keys('held', 'known', ['row_key', 'case_id', 'created_at']) }}
    ) as held_rows
{%- endmacro %}


{# The keys under which the source and the history differ, apart from gone rows that stay. #}
{% macro _changed_keys(history, held, scratch) -%}
    {%- set columns = (['row_key'] + history.columns) | join(', ') -%}
    select row_key
    from (
        select {{ columns }}, 1 as surplus from {{ held }}
        union all
        select {{ columns }}, -1 as surplus from {{ scratch.recorded }}
    ) as both_sides
    group by {{ columns }}
    having sum(surplus) <> 0
    {{ dbt.except() }}
    select row_key from {{ scratch.gone }} group by row_key having count(case when not is_dropped then 1 end) > 0
{%- endmacro %}


{# What to note of each day that was read. Any other day whose rows changed must be read again. #}
{% macro _reads_of_copy(history, scratch, days, is_changed) -%}
    {%- set is_read = judge_anchor._on_days('day_start', days) -%}
    select
        days.day_start,
        coalesce(checksums.checksum, {{ judge_anchor._no_rows_checksum() }}) as checksum,
        checksums.loaded_until,
        coalesce(kept.kept_count, 0) as kept_count,
        coalesce(kept.gone_count, 0) as gone_count
    from ({{ judge_anchor._day_rows(days) }}) as days
    left join ({{ judge_anchor._day_checksums(history, 'select * from ' ~ scratch.held) }}) as checksums
        on days.day_start = checksums.day_start
    left join (
        select day_start, count(*) as kept_count, count(case when is_reported then 1 end) as gone_count
        from {{ scratch.gone }}
        where not is_dropped
        group by day_start
    ) as kept on days.day_start = kept.day_start
    union all
    select distinct day_start, {{ judge_anchor._literal(none) }}, {{ judge_anchor._literal(none, 'timestamp') }}, 0, 0
    from (
        select day_start, row_key from {{ scratch.held }} union all select day_start, row_key from {{ scratch.recorded }}
    ) as copied
    {{ is_changed }} and not {{ is_read }}
{%- endmacro %}
