{# The caches replace whole days. Each day that they count also gets a row with the role `day`, so
   that a day which has lost all its rows is replaced too. #}

{# Every setting that decides what the counts hold. #}
{% macro _counting_settings() %}
    {% set judges = [] %}
    {% for judge in judge_anchor._judges() if judge.live_from %}
        {% do judges.append([judge.version, judge.live_from, judge.rubrics]) %}
    {% endfor %}
    {{ return([judge_anchor.setting('rubrics'), judges, judge_anchor.setting('monitor_bucket'), judge_anchor._superseded_sets()]) }}
{% endmacro %}


{# What fct_judge_anchor__score_counts must count in this run:

   days            the stale days, and with `is_whole` all days
   state           what was counted: a hash of the settings, each ledger's newest time and size, the kinds of
                   outputs, and the days on which anchors were scored again
   is_new          a condition for each ledger that holds on the rows added since the last state
   scored_from     a time before which no score of a stale day's outputs lies
   clustered_apps  the apps that have clusters
   has_releases    whether any output has a release
   is_ungrouped    whether each answer keeps a row of its own #}
{% macro _counting_plan(ledgers) %}
    {% set is_cached = judge_anchor._is_cached() %}
    {% set plan = {'days': [], 'is_whole': not is_cached, 'state': none, 'clustered_apps': []} %}
    {% if not judge_anchor._is_recording() %}{{ return(plan) }}{% endif %}
    {% do judge_anchor._lock_ledgers(this) if not is_cached %}

    {% set last = judge_anchor._counted_state(this) if is_cached else {} %}
    {% set is_new = {} %}
    {% for input in ['outputs', 'scores'] %}
        {% do is_new.update({input: 'recorded_at > ' ~ judge_anchor._literal(last.get(input, [none])[0] or '1900-01-01', 'timestamp')}) %}
    {% endfor %}

    {% set state = {} %}
    {% set context = [judge_anchor._format_version(), judge_anchor._counting_settings()] %}
    {% set rewritten = [] %}
    {% for row in judge_anchor._fetch_rows(judge_anchor._ledger_sizes(ledgers, is_new)) %}
        {% if row.name in is_new %}
            {% set before = last.get(row.name, [none, 0, 0]) %}
            {% do state.update({row.name: [row.newest or before[0], row.row_count | int, row.future_count | int]}) %}
            {# A restore adds rows that were recorded earlier, and a future time may have come. #}
            {% do rewritten.append(row.name) if [row.row_count - row.new_count, row.future_count - row.new_future_count] != before[1:] %}
        {% else %}
            {% do context.append([row.newest, row.row_count | int]) %}
        {% endif %}
    {% endfor %}

    {% set is_appended = 'kinds' in last and not rewritten %}
    {% set kinds = judge_anchor._kinds_of_outputs(ledgers.outputs, is_new.outputs, last.kinds if is_appended else none) %}
    {% do state.update(kinds=kinds, context=local_md5((context + kinds.clustered_apps) | string)) %}
    {% set is_whole = not is_appended or last.context != state.context or 'rescored_days' not in last %}
    {% set rescored_days = judge_anchor._days_in(judge_anchor._later_anchor_scores(ledgers, 'true' if is_whole else is_new.scores)) %}
    {% do state.update(rescored_days=(rescored_days + ([] if is_whole else last.rescored_days)) | unique | sort) %}
    {% do plan.update(kinds, state=tojson(state)) %}

    {% if is_whole %}
        {% set kinds_of_output = "(select app, segment, release, coalesce(case_id || coalesce(output_hash, ''), cluster_id) as cluster_id from "
            ~ ledgers.outputs ~ ') as outputs' %}
        {% set traffic = judge_anchor._format_1_relation('traffic') %}
        {% do plan.update(
            is_whole=true,
            is_ungrouped=judge_anchor._are_answers_unalike(kinds_of_output, ledgers.scores),
            days=judge_anchor._days_in('select day_start from ' ~ ledgers.reads ~ (' union distinct select day_start from ' ~ traffic if traffic else ''))) %}
    {% elif last != state %}
        {% set days = judge_anchor._days_in(judge_anchor._touched_days(ledgers, is_new)) %}
        {% do plan.update(days=days, is_new=is_new, scored_from=judge_anchor._time_of(
            'select min(first_at) from (select first_scored_at as first_at from ' ~ this ~ ' where ' ~ judge_anchor._on_days('day_start', days)
            ~ ' union all select ' ~ judge_anchor._literal(days[0], 'timestamp') ~ ') as firsts')) %}
    {% endif %}
    {{ return(plan) }}
{% endmacro %}


{% macro _counted_state(counts) %}
    {% set rows = run_query('select history_state from ' ~ counts ~ " where role = 'day' order by counted_at desc limit 1").rows %}
    {{ return(fromjson(rows[0][0]) if rows else {}) }}
{% endmacro %}


{# The day_start of each recorded score that meets the condition and is of an anchor, other than its frozen verdict. #}
{% macro _later_anchor_scores(ledgers, condition) -%}
    select {{ judge_anchor._day_of('scores.scored_at') }} as day_start
    from (
        select *, {{ judge_anchor._judge_version_at('stated_version', 'scored_at') }} as judge_version from {{ ledgers.scores }} where {{ condition }}
    ) as scores
    inner join ({{ judge_anchor._first_verdicts(ledgers.verdicts) }}) as frozen on {{ judge_anchor._same_keys('scores', 'frozen', ['output_id', 'rubric']) }}
    where scores.role = 'rescore' or scores.scored_at <> frozen.scored_at or scores.judge_version <> frozen.judge_version
{%- endmacro %}


{# A condition on scored_at that holds for all such scores, and spares a search of the whole history. #}
{% macro _on_rescored_days() -%}
    {%- set counts = ref('judge_anchor', 'fct_judge_anchor__score_counts') -%}
    {{ judge_anchor._on_days('scored_at', judge_anchor._counted_state(counts).get('rescored_days') if judge_anchor._is_recording() else none) }}
{%- endmacro %}


{# One row for each ledger that the counts rest on. Of the history it reads only the new rows and
   those of the future: engines know the size of a whole table without reading it. #}
{% macro _ledger_sizes(ledgers, is_new) -%}
    {%- for input in is_new %}
    {%- set future_rows = ledgers[input] ~ ' where ' ~ judge_anchor._history_of(input).time ~ ' >= ' ~ judge_anchor._future_from() %}
    select
        '{{ input }}' as name,
        {{ judge_anchor._time_text('max(recorded_at)') }} as newest,
        (select count(*) from {{ ledgers[input] }}) as row_count,
        count(*) as new_count,
        (select count(*) from {{ future_rows }}) as future_count,
        (select count(*) from {{ future_rows }} and {{ is_new[input] }}) as new_future_count
    from {{ ledgers[input] }}
    where {{ is_new[input] }}
    union all
    {%- endfor %}
    select 'verdicts', {{ judge_anchor._checksum(['field_hashes']) }}, count(*), 0, 0, 0 from {{ ledgers.verdicts }}
    union all
    select 'erasures', null, count(*), 0, 0, 0 from {{ ledgers.erasures }}
    {%- for name in ['traffic', 'upgraded_days'] if judge_anchor._format_1_relation(name) %}
    union all
    select '{{ name }}', null, count(*), 0, 0, 0 from {{ judge_anchor._format_1_relation(name) }}
    {%- endfor %}
    order by name
{%- endmacro %}


{# The `clustered_apps` of the outputs, and whether any `has_releases`. Given what was `known` before
   the new rows, it reads only those, unless one of them takes a cluster back. #}
{% macro _kinds_of_outputs(outputs, is_new, known) %}
    {% set is_clustered = '(cluster_id is not null or case_id is not null) and replay_of is null' %}
    {% if known and judge_anchor._has_rows(outputs ~ ' where retracts is not null and ' ~ is_new ~ ' and ' ~ is_clustered) %}
        {% set known = none %}
    {% endif %}
    {% set unread = is_new if known else 'true' %}
    {% set apps = run_query('select distinct app from (' ~ judge_anchor._placed_outputs(outputs, is_clustered ~ ' and ' ~ unread) ~ ') as outputs') %}
    {{ return({
        'clustered_apps': (apps.columns[0].values() | list + (known.clustered_apps if known else [])) | unique(case_sensitive=true) | sort(case_sensitive=true),
        'has_releases': (known and known.has_releases) or judge_anchor._has_rows(outputs ~ ' where release is not null and ' ~ unread),
    }) }}
{% endmacro %}


{# The days that new rows change. A score counts on its output's day, or else on its own. The whole
   history is searched by id only when there is an id to find: not when every new score has a new output. #}
{% macro _touched_days(ledgers, is_new) -%}
    {%- set new_outputs = '(select * from ' ~ ledgers.outputs ~ ' where ' ~ is_new.outputs ~ ') as new_outputs' -%}
    {%- set new_scores = '(select * from ' ~ ledgers.scores ~ ' where ' ~ is_new.scores ~ ') as new_scores' -%}
    {%- set has_orphans = judge_anchor._has_rows(this ~ " where problem = 'score_without_output'") -%}
    {%- set ids_to_find = {
        'outputs': 'select new_scores.output_id from ' ~ new_scores
            ~ ' where not exists (select 1 from ' ~ new_outputs ~ ' where new_outputs.output_id = new_scores.output_id)',
        'scores': 'select new_outputs.output_id from ' ~ new_outputs ~ ('' if has_orphans else ' where new_outputs.retracts is not null'),
    } -%}
    select {{ judge_anchor._day_of('created_at') }} as day_start from {{ new_outputs }}
    union distinct
    select {{ judge_anchor._day_of('scored_at') }} from {{ new_scores }}
    {%- for input, ids in ids_to_find.items() if judge_anchor._finds_any(ids) %}
    union distinct
    select {{ judge_anchor._day_of(judge_anchor._history_of(input).time) }} from {{ ledgers[input] }} where output_id in ({{ ids }})
    {%- endfor %}
{%- endmacro %}


{# Queries of the `outputs` and the `scores` that decide what the stale days hold. #}
{% macro _stale_rows(ledgers, plan) %}
    {% set on_days = judge_anchor._on_days('created_at', plan.days) %}
    {# Ids that may have an output on another day: an earlier twin, or the one that a score lacked. #}
    {% set unsettled_ids = [] %}
    {% for input, problem in {'outputs': 'duplicate_output', 'scores': 'score_without_output'}.items() %}
        {% set days = judge_anchor._days_in(
            'select day_start from ' ~ this ~ " where problem = '" ~ problem ~ "' and " ~ judge_anchor._on_days('day_start', plan.days)) %}
        {% do unsettled_ids.append(
            'select output_id from ' ~ ledgers[input] ~ ' where ' ~ judge_anchor._on_days(judge_anchor._history_of(input).time, days)) if days %}
    {% endfor %}

    {% set outputs %}
        {{ judge_anchor._placed_outputs(ledgers.outputs, on_days) }}
        {%- if unsettled_ids %}
        union all
        {{ judge_anchor._placed_outputs(ledgers.outputs, 'not ' ~ on_days ~ ' and output_id in (' ~ unsettled_ids | join(' union all ') ~ ')') }}
        {%- endif %}
    {% endset %}
    {% set outputs = judge_anchor._held('outputs', outputs) %}
    {% set ids = unsettled_ids + ['select output_id from (' ~ outputs ~ ') as stale_outputs'] %}
    {% for input, is_new in plan.is_new.items() %}
        {% do ids.append('select output_id from ' ~ ledgers[input] ~ ' where ' ~ is_new) %}
    {% endfor %}
    {{ return({'outputs': outputs, 'scores': judge_anchor._held('scores', judge_anchor._placed_scores(
        ledgers.scores, 'scored_at >= ' ~ plan.scored_from ~ ' and output_id in (' ~ ids | join(' union all ') ~ ')'))}) }}
{% endmacro %}


{# The days that a cache of the counts must sum again; none stands for all. `context` is what else
   its rows depend on. #}
{% macro _days_to_sum(counts, context) %}
    {% if not judge_anchor._is_cached() %}{{ return(none) }}{% endif %}
    {% if judge_anchor._is_partial_run() %}{{ return([]) }}{% endif %}
    {% set query %}
        select coalesce(counts.day_start, sums.day_start) as day_start
        from (select day_start, counted_at from {{ counts }} where role = 'day') as counts
        full outer join (select day_start, counted_at, summed_for from {{ this }} where role = 'day') as sums
            on counts.day_start = sums.day_start
        where counts.counted_at is distinct from sums.counted_at and (counts.counted_at is not null or sums.counted_at is not null)
            or sums.summed_for <> {{ judge_anchor._quote_text(context) }}
    {% endset %}
    {{ return(judge_anchor._days_in(query)) }}
{% endmacro %}


{# A select of the model's declared columns, in their types: those given as {name: expression} or
   listed in `same`, and null for the rest. #}
{% macro _declared_select(same=[], given={}) -%}
    select
        {%- for name, kind in judge_anchor._declared_columns(model.name).items() %}
        cast({{ given.get(name, name if same == '*' or name in same else 'null') }} as {{ api.Column.translate_type(kind) }}) as {{ name }}{{ ',' if not loop.last }}
        {%- else %} 1 as unknown_until_run
        {%- endfor %}
{%- endmacro %}
