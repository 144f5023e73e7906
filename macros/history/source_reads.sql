{# The ledger of reads holds, for each input and day, a checksum of the source rows that were last
   recorded. A day whose rows still have that checksum needs no reading. #}

{# The checksum of a day on which the source holds nothing. A null one means "read it again". #}
{% macro _no_rows_checksum() -%} 'none' {%- endmacro %}


{% macro _last_reads(reads, input=none) -%}
    select *
    from (
        select *, row_number() over (partition by input, day_start order by read_at desc) as recency
        from {{ reads }}
        {% if input %}where input = '{{ input }}'{% endif %}
    ) as all_reads
    where recency = 1
{%- endmacro %}


{# The days on which the source held rows of an input when it was last read. #}
{% macro _held_days(reads, input) -%}
    select day_start from ({{ judge_anchor._last_reads(reads, input) }}) as last_reads
    where checksum is distinct from {{ judge_anchor._no_rows_checksum() }} and day_start <> {{ judge_anchor._no_day() }}
{%- endmacro %}


{# The day that retention has reached: the later of the first outputs' and the first scores'. #}
{% macro _first_held_day(reads) -%}
    select greatest(
        {%- for input in ['outputs', 'scores'] %}
        (select coalesce(min(day_start), {{ judge_anchor._end_of_time() }}) from ({{ judge_anchor._held_days(reads, input) }}) as held)
        {{- ',' if not loop.last }}
        {%- endfor %}
    ) as day_start
{%- endmacro %}


{# The day after which a score may be replaced and a label withdrawn, given a query of the days that hold outputs. #}
{% macro _recent_after(output_days) -%}
    {%- if judge_anchor.setting('lookback_days') and not judge_anchor.setting('keep_purged_rows') -%}
    {{ judge_anchor._lookback_start(output_days) }}
    {%- else -%}
    select {{ judge_anchor._end_of_time() }}
    {%- endif -%}
{%- endmacro %}


{% macro _lookback_start(days) -%}
    select coalesce({{ judge_anchor._time_plus('max(day_start)', -judge_anchor.setting('lookback_days'), 'day') }}, {{ judge_anchor._no_day() }})
    from ({{ days }}) as days
    where day_start <= {{ judge_anchor._literal(judge_anchor._as_of(), 'timestamp') }}
{%- endmacro %}


{% macro _trusted_from() -%}
    {{ judge_anchor._literal(judge_anchor.setting('trust_source_from') or '9000-01-01', 'timestamp') }}
{%- endmacro %}


{# The columns of test cases and replays are summed apart, and only on a day that has any. So the
   other days keep the checksums that earlier formats stored. #}
{% macro _day_checksums(history, rows, loaded_at='loaded_at') -%}
    {%- set apart = history.columns | select('in', ['case_id', 'replay_of'] + judge_anchor._text_hashes()) | list -%}
    {%- set marked_id = 'case when coalesce(case_id, replay_of) is not null then output_id end' -%}
    select
        {{ judge_anchor._day_of(history.when) }} as day_start,
        {{ judge_anchor._cast_as('count(*)', 'text') }} || ':' || {{ judge_anchor._checksum(history.columns | reject('in', apart) | list) }}
        {%- if apart %}
        || case when count({{ marked_id }}) > 0 then ':' || {{ judge_anchor._checksum([marked_id] + apart) }} else '' end
        {%- endif %} as checksum,
        max({{ loaded_at }}) as loaded_until
    from ({{ rows }}) as day_rows
    group by 1
{%- endmacro %}


{# The days to read: those whose checksum changed, and those with kept rows that may now be dropped. #}
{% macro _days_to_read(history, source, ledgers) %}
    {% set reads = ledgers.reads %}
    {% set scanned = judge_anchor._scanned_days(history, source, ledgers) %}
    {% set query %}
        select coalesce(held.day_start, last_reads.day_start) as day_start
        from ({{ judge_anchor._day_checksums(history, source ~ ' where ' ~ judge_anchor._is_scanned(history.when, scanned)) }}) as held
        full outer join (
            select * from ({{ judge_anchor._last_reads(reads, history.input) }}) as last_reads
            where {{ judge_anchor._is_scanned('day_start', scanned) }} or checksum is null
        ) as last_reads on held.day_start = last_reads.day_start
        where coalesce(held.checksum, {{ judge_anchor._no_rows_checksum() }}) is distinct from last_reads.checksum
            or last_reads.kept_count > 0 and (
                {{ 'true' if not history.time else 'false' }}
                or last_reads.day_start >= {{ judge_anchor._trusted_from() }}
                {%- if history.input == 'scores' %}
                or last_reads.day_start > ({{ judge_anchor._recent_after(judge_anchor._held_days(reads, 'outputs')) }})
                {%- endif %}
            )
    {% endset %}
    {{ return(judge_anchor._days_in(query)) }}
{% endmacro %}


{# The days whose checksums are taken: a `first` day from which all are, and `late` ones before it.
   None stands for every day. #}
{% macro _scanned_days(history, source, ledgers) %}
    {% if judge_anchor.setting('scan') == 'all' or flags.FULL_REFRESH or not history.time %}{{ return(none) }}{% endif %}
    {% set first = judge_anchor._time_of('select least(' ~ judge_anchor._trusted_from() ~ ', ('
        ~ judge_anchor._lookback_start(judge_anchor._held_days(ledgers.reads, history.input)) ~ '))') %}
    {% set days = 'select ' ~ judge_anchor._day_of(history.time) ~ ' as day_start from (' ~ source ~ ') as source_rows where ' %}
    {% set late_rows %}
        {{ days }} {{ judge_anchor._is_lately_loaded(history.input, ledgers.reads) }}
        {%- if history.input == 'outputs' %}
        {%- set last_score_day = judge_anchor._time_of('select max(day_start) from (' ~ judge_anchor._held_days(ledgers.reads, 'scores')
            ~ ') as days where day_start <= ' ~ judge_anchor._literal(judge_anchor._as_of(), 'timestamp')) %}
        -- A new score may come with an old output.
        union all
        {{ days }} output_id in (
            select output_id from {{ ledgers.staged_scores }} where scored_at >= {{ last_score_day }}
            union distinct
            select output_id from {{ ledgers.staged_scores }} where {{ judge_anchor._is_lately_loaded('scores', ledgers.reads) }}
            {{ dbt.except() }}
            select output_id from {{ ledgers.staged_outputs }} where created_at >= {{ first }}
        )
        {%- endif %}
    {% endset %}
    {{ return({'first': first, 'late': judge_anchor._days_in(late_rows)}) }}
{% endmacro %}


{# A day's margin covers loads that commit out of order. #}
{% macro _is_lately_loaded(input, reads) -%}
    loaded_at >= {{ judge_anchor._time_plus(judge_anchor._time_of('select max(loaded_until) from ' ~ reads ~ " where input = '" ~ input
        ~ "' and loaded_until <= " ~ judge_anchor._wall_clock()), -1, 'day') }}
{%- endmacro %}


{% macro _is_scanned(time, scanned) -%}
    {%- if scanned is none -%} true {%- else -%}
    ({{ time }} >= {{ judge_anchor._start_of('day', scanned.first) }} or {{ judge_anchor._on_days(time, scanned.late) }})
    {%- endif -%}
{%- endmacro %}


{# Appends the rows of a query of day_start, checksum, loaded_until, kept_count and gone_count that
   say something new. #}
{% macro _note_reads(history, reads, query, now) %}
    {% set new_rows %}
        select '{{ history.input }}' as input, found.*, {{ now }} as read_at
        from ({{ query }}) as found
        left join ({{ judge_anchor._last_reads(reads, history.input) }}) as last_reads on found.day_start = last_reads.day_start
        where last_reads.day_start is null
            {%- for column in ['checksum', 'kept_count', 'gone_count'] %}
            or found.{{ column }} is distinct from last_reads.{{ column }}
            {%- endfor %}
    {% endset %}
    {% do judge_anchor._execute_sql(judge_anchor._append_sql('ledger_judge_anchor__source_reads', new_rows)) %}
{% endmacro %}


{# One row per day and input whose recorded rows the source no longer holds in full, with their
   row_count. Up to the source's first day that is retention, and no problem. #}
{% macro _gone_rows() -%}
    {%- set reads = ref('judge_anchor', 'ledger_judge_anchor__source_reads') -%}
    {%- set outputs = ref('judge_anchor', 'ledger_judge_anchor__outputs') -%}
    -- depends_on: {{ ref('judge_anchor', 'ledger_judge_anchor__scores') }}
    select day_start, input, gone_count as row_count
    from ({{ judge_anchor._last_reads(reads) }}) as last_reads
    where gone_count > 0 and day_start > ({{ judge_anchor._first_held_day(reads) }})
    {%- if judge_anchor._format_1_relation('traffic') %}
    union all
    select day_start, input, {{ judge_anchor._cast_as('row_count', 'bigint') }} from ({{ judge_anchor._format_1_losses(reads, outputs) }}) as losses
    {%- endif %}
{%- endmacro %}
