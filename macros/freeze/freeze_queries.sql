{# The queries of a freeze, in order. `scratch` names the tables that hold the earlier steps. #}

{% macro _in_any_window(entries) -%}
    created_at >= {{ judge_anchor._literal(entries | map(attribute='from') | min, 'timestamp') }}
    and created_at < {{ judge_anchor._literal(entries | map(attribute='before') | max, 'timestamp') }}
{%- endmacro %}


{% macro _output_details() %}{{ return(['created_at', 'app', 'segment', 'release', 'cluster_id']) }}{% endmacro %}


{# Every score of the windows' outputs. An id's earliest row decides its window, so outputs from
   before the windows are read too. #}
{% macro _window_scores(entries, ledgers, recipe) -%}
    {%- set candidates = judge_anchor._placed_outputs(
        ledgers.outputs, 'created_at < ' ~ judge_anchor._literal(entries | map(attribute='before') | max, 'timestamp')) -%}
    with repeated_ids as ({{ judge_anchor._repeated_ids(candidates) }})

    select
        {{ judge_anchor._columns_of('scores', judge_anchor._score_columns() + ['role']) }},
        {{ judge_anchor._columns_of('outputs', judge_anchor._output_details() | reject('eq', 'cluster_id') | list) }},
        {{ {1: judge_anchor._literal(none), 2: 'outputs.stated_cluster_id', 3: 'outputs.cluster_id'}[recipe] }} as cluster_id
    from ({{ judge_anchor._placed_scores(ledgers.scores) }}) as scores
    inner join ({{ judge_anchor._resolved_outputs(candidates) }}) as outputs on scores.output_id = outputs.output_id
    where not outputs.is_duplicate and outputs.replay_of is null and {{ judge_anchor._in_any_window(entries) }}
        and {{ judge_anchor._is_among('outputs.app', entries | map(attribute='app') | unique(case_sensitive=true) | list) }}
{%- endmacro %}


{% macro _sorted_window_scores(scratch, recipe) -%}
    with {{ judge_anchor._resolved_scores('select * from ' ~ scratch.scores, judge_anchor._output_details(), recipe=recipe) }}

    select * from sorted_scores
{%- endmacro %}


{# The live answers of each set, output and rubric, readable or not. #}
{% macro _window_answers(entries, scratch) -%}
    {%- set columns = (judge_anchor._score_columns() + judge_anchor._output_details()) | join(', ') -%}
    {%- set answers -%}
        select
            {%- for column in columns.split(', ') %}
            {{ judge_anchor._as_panels(column) }} as {{ column }},
            {%- endfor %}
            role, first_scored_at, nullif(repeat_count, 1) as repeat_count, is_picked,
            paired_judge_version as cheap_version, paired_score_number as cheap_number, paired_score_label as cheap_label
        from {{ scratch.sorted }}
        where not is_duplicate
        union all
        select
            {{ columns }}, coalesce(role, 'live'), scored_at, {{ judge_anchor._literal(none, 'bigint') }}, true,
            {{ judge_anchor._literal(none) }}, {{ judge_anchor._literal(none, 'double') }}, {{ judge_anchor._literal(none) }}
        from {{ scratch.scores }} as scores
        where not exists (select 1 from {{ scratch.sorted }} as sorted where {{ judge_anchor._same_keys('scores', 'sorted', ['output_id', 'rubric']) }})
    {%- endset -%}
    {%- set joins = (['answers.release = sets.release'] if entries | selectattr('release') | list else []) + ([
        'sets.release is null and answers.created_at >= sets.window_from and answers.created_at < sets.window_before'
    ] if entries | rejectattr('release') | list else []) -%}
    {%- for is_in_set in joins %}
    select sets.anchor_set, answers.*
    from ({{ answers }}) as answers
    inner join {{ scratch.sets }} as sets on answers.app = sets.app and {{ is_in_set }}
    where answers.role = 'live' and {{ judge_anchor._is_valid_probability('answers.sample_probability') }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# In a set that has clusters, an output without one is a cluster of its own. #}
{% macro _frozen_baselines(scratch) -%}
    {%- set grain = judge_anchor._sealed_fields().baselines | reject('eq', 'output_count') | join(', ') ~ ', repeat_count' -%}
    {%- set clustered = run_query('select distinct anchor_set from ' ~ scratch.answers ~ ' as answers where cluster_id is not null').columns[0].values() -%}
    {%- set is_clustered = judge_anchor._is_among('anchor_set', clustered) %}
    select *, {{ judge_anchor._sealed_hashes('baselines') }} as field_hashes
    from (
        select anchor_set, {{ grain }}, cluster_group, count(*) as output_count, {{ judge_anchor._cast_as('sum(share)', 'bigint') }} as cluster_millionths
        from (
            select
                *,
                {%- if clustered %}
                case when {{ is_clustered }} then {{ judge_anchor._cluster_group() }} end as cluster_group,
                case when {{ is_clustered }} and {{ judge_anchor._read_score() }} is not null then {{ judge_anchor._whole_quotient(1000000,
                    'coalesce(repeat_count, 1) * count(case when is_picked then ' ~ judge_anchor._read_score() ~ ' end) over (partition by anchor_set, rubric, segment, '
                    ~ 'coalesce(cluster_id, output_id), ' ~ judge_anchor._start_of('day', 'created_at') ~ ')') }} end as share
                {%- else %}
                {{ judge_anchor._literal(none, 'bigint') }} as cluster_group,
                {{ judge_anchor._literal(none, 'bigint') }} as share
                {%- endif %}
            from {{ scratch.answers }} as answers
        ) as grouped_answers
        group by anchor_set, {{ grain }}, cluster_group
    ) as baselines
{%- endmacro %}


{# An erased output is never frozen again, and one that the source has lost has no text to freeze. #}
{% macro _eligible_outputs(entries, scratch, ledgers, is_recipe_1) -%}
    {%- set has_lost_rows = judge_anchor.setting('scan') == 'recent' or judge_anchor._has_rows(
        '(' ~ judge_anchor._last_reads(ledgers.reads, 'outputs') ~ ' and kept_count > 0) as lossy_days') -%}
    select distinct answers.anchor_set, answers.output_id, answers.segment
    from {{ scratch.answers }} as answers
    where {{ judge_anchor._read_score(is_exact=is_recipe_1) }} is not null and is_picked
        and not exists (select 1 from {{ ledgers.erasures }} as erasures where erasures.output_id = answers.output_id)
        {%- if has_lost_rows %}
        and exists (
            select 1 from (select * from {{ ledgers.staged_outputs }} where {{ judge_anchor._in_any_window(entries) }}) as held
            where {{ judge_anchor._same_keys('answers', 'held', ['output_id', 'created_at', 'app', 'segment']) }}
        )
        {%- endif %}
{%- endmacro %}


{% macro _frozen_verdicts(scratch) -%}
    select *, {{ judge_anchor._sealed_hashes('verdicts') }} as field_hashes
    from (
        select answers.*
        from {{ scratch.answers }} as answers
        inner join {{ scratch.drawn }} as drawn
            on answers.anchor_set = drawn.anchor_set and answers.output_id = drawn.output_id
        where answers.is_picked
    ) as verdicts
{%- endmacro %}


{# The only query that copies the outputs' text. #}
{% macro _frozen_items(entries, scratch, ledgers) -%}
    {%- set texts = {'input_text': 'text', 'output_text': 'text', 'judge_context': 'text'} -%}
    with anchors as (
        select anchor_set, output_id, created_at, app, segment, cluster_id, count(*) as verdict_count
        from {{ scratch.verdicts }}
        group by anchor_set, output_id, created_at, app, segment, cluster_id
    ),

    {% set key = ['output_id', 'created_at', 'app', 'segment'] -%}
    {%- set outputs = '(select * from ' ~ ledgers.staged_outputs ~ ' where ' ~ judge_anchor._in_any_window(entries) ~ ') as outputs' -%}
    counted as (
        select anchors.*, row_counts.row_count
        from anchors
        inner join (
            select {{ key | join(', ') }}, count(*) as row_count from {{ outputs }}
            where output_id in (select anchors.output_id from anchors)
            group by {{ key | join(', ') }}
        ) as row_counts on {{ judge_anchor._same_keys('anchors', 'row_counts', key) }}
    ),

    -- Sorting long texts takes much memory, so only the anchors that have several rows are sorted.
    -- Where two rows differ in their text alone, the lower hash wins on every engine.
    with_text as (
        select counted.*, {{ texts | join(', ') }}, 1 as text_rank
        from {{ outputs }}
        inner join counted on {{ judge_anchor._same_keys('counted', 'outputs', key) }}
        where counted.row_count = 1
        union all
        select
            counted.*,
            {{ texts | join(', ') }},
            row_number() over (
                partition by counted.anchor_set, counted.output_id
                order by {{ judge_anchor._byte_order(judge_anchor._field_hashes(texts)) }}
            ) as text_rank
        from {{ outputs }}
        inner join counted on {{ judge_anchor._same_keys('counted', 'outputs', key) }}
        where counted.row_count > 1
    )

    select *, {{ judge_anchor._sealed_hashes('items') }} as field_hashes
    from with_text
    where text_rank = 1
{%- endmacro %}


{# A set whose source changed under the freeze, leaving an anchor without its row, gets no seal. #}
{% macro _new_seals(scratch) -%}
    with definitions as (
        select
            sets.*,
            eligible.eligible_count,
            case when sets.release is null and sets.anchor_set not in (
                select anchor_set from {{ scratch.baselines }} where {{ judge_anchor._has_added_fields('baselines') }}
            ) then 1 else 2 end as hash_version,
            {%- for part in ['items', 'verdicts', 'baselines'] %}
            {{ part }}.digest as {{ part }}_digest,
            {%- endfor %}
            {{ judge_anchor._wall_clock() }} as frozen_at
        from {{ scratch.sets }} as sets
        inner join (
            select anchor_set, count(*) as eligible_count from {{ scratch.eligible }} group by anchor_set
        ) as eligible on sets.anchor_set = eligible.anchor_set
        inner join (
            select anchor_set, count(*) as item_count from {{ scratch['items'] }} group by anchor_set
        ) as whole on sets.anchor_set = whole.anchor_set and sets.size = whole.item_count
        {%- for part in ['items', 'verdicts', 'baselines'] %}
        inner join ({{ judge_anchor._rows_digest(scratch[part]) }}) as {{ part }} on sets.anchor_set = {{ part }}.anchor_set
        {%- endfor %}
    ),

    hashed as (
        select *, {{ judge_anchor._sealed_hashes('seals') }} as field_hashes
        from definitions
    )

    select *, {{ judge_anchor._sha256_hex('field_hashes') }} as digest from hashed
{%- endmacro %}
