{# Stops when an undeclared rubric is plainly not on the default scale, and prints the entry to add.
   `live_answers` is a query of rubric, judge_version, score_number, score_label and row_count.

   An answer that only says "no answer" is no evidence about the scale. One judge version is enough
   to stop the build once it has given 20 answers. `history` is a query for _check_slice_scales, whose
   finding comes first. #}
{% macro _check_scales(live_answers, history=none) %}
    {% set query %}
        with answers as (
            select
                *,
                {{ judge_anchor._read_score() }} is null and (
                    score_number is not null
                    or coalesce(score_label is not null and not {{ judge_anchor._is_among('score_label', judge_anchor._no_answer_words()) }}, false)
                ) as is_off_scale
            from ({{ live_answers }}) as live_answers
            where not {{ judge_anchor._is_rubric('rubric', judge_anchor._entries_with_scales()) }}
            {%- for entry in judge_anchor.setting('rubrics') if entry.judge_version %}
                and not ({{ judge_anchor._is_rubric('rubric', [entry]) }} and judge_version = {{ judge_anchor._quote_text(entry.judge_version) }})
            {%- endfor %}
        ),

        versions as (
            select
                rubric,
                judge_version,
                sum(row_count) as answer_count,
                sum(case when is_off_scale then row_count else 0 end) as off_scale_count,
                min(score_number) as lowest,
                max(score_number) as highest,
                {%- set label = 'case when ' ~ judge_anchor._is_hidden('score_label') ~ " then '<a long text>' else score_label end" %}
                min(case when is_off_scale then {{ label }} end) as first_label,
                max(case when is_off_scale then {{ label }} end) as last_label
            from answers
            group by rubric, judge_version
        ),

        rubrics as (
            select
                *,
                sum(off_scale_count) over (partition by rubric) * 5
                > sum(answer_count) over (partition by rubric) as is_rubric_off_scale,
                -- A score of 1 fits most scales, so it does not show that a version is on this one.
                min(case when coalesce(lowest, 0) < 1 then off_scale_count end) over (partition by rubric) = 0 as has_version_on_scale,
                min(lowest) over (partition by rubric) as rubric_lowest,
                max(highest) over (partition by rubric) as rubric_highest
            from versions
        )

        select * from rubrics
        where {{ judge_anchor._is_too_often('off_scale_count', 'answer_count') }} and (is_rubric_off_scale or answer_count >= 20)
        order by rubric, judge_version
    {% endset %}
    {% set entries = [] %}
    {% set findings = [] %}
    {% set markers = [] %}
    {% for row in judge_anchor._fetch_rows(query) %}
        {% set keys = ['name: ' ~ tojson(row.rubric)] %}
        {% if row.has_version_on_scale %}
            {% do keys.append('judge_version: ' ~ tojson(row.judge_version)) %}
        {% endif %}
        {% set lowest, highest = (row.lowest, row.highest) if row.has_version_on_scale else (row.rubric_lowest, row.rubric_highest) %}
        {% set marker = judge_anchor._error_marker(live_answers, row) if row.lowest is not none %}
        {% if marker %}
            {% do markers.append('\nThe score ' ~ judge_anchor._plain_number(marker.value) ~ ' of ' ~ row.rubric
                ~ ' lies far from the rest, so it was taken to mark a failed call, and the entry leaves it unscored. '
                ~ 'If it is a real score, widen the scale to take it in.') %}
            {% set lowest, highest = marker.scale %}
        {% endif %}
        {% if row.lowest is not none and (row.lowest < 0 or row.highest > 1) %}
            {% do keys.append(judge_anchor._scale_keys(lowest, highest)) %}
        {% else %}
            {% do keys.append('labels: {' ~ tojson(row.first_label) ~ ': <0 or 1>'
                ~ (', ' ~ tojson(row.last_label) ~ ': <0 or 1>' if row.last_label != row.first_label else '') ~ '}') %}
        {% endif %}
        {% do keys.extend(judge_anchor._direction_keys(row.rubric)) %}
        {% do entries.append('    - {' ~ keys | join(', ') ~ '}') %}
        {% do findings.append(row.off_scale_count | int ~ ' of ' ~ row.answer_count | int ~ ' answers for ' ~ row.rubric
            ~ ' by ' ~ row.judge_version) %}
    {% endfor %}
    {% if entries %}
        {% do judge_anchor._check_slice_scales(history) if history %}
        {% do judge_anchor._stop(findings | join('; ') ~ ' cannot be read on the default scale of 0 to 1. '
            ~ 'Declare the scale, checking these values against your rubric:\n  judge_anchor__rubrics:\n'
            ~ entries | unique | join('\n') ~ markers | unique | join
            ~ '\nIf the scale is 0 to 1 and those answers are errors, declare the rubric with its name alone, or with pass_at: 0.5.') %}
    {% endif %}
{% endmacro %}


{# A lone number that lies far from a rubric's others, as `value`, with the `scale` of those others.
   That is the only negative one, unless the scale is symmetric, or one over five times the next. #}
{% macro _error_marker(live_answers, row) %}
    {% set numbers %}
        select distinct score_number from ({{ live_answers }}) as live_answers
        where score_number is not null and rubric = {{ judge_anchor._quote_text(row.rubric) }}
            {{ 'and judge_version = ' ~ judge_anchor._quote_text(row.judge_version) if row.has_version_on_scale }}
    {% endset %}
    {% set low = run_query(numbers ~ ' order by 1 limit 3').columns[0].values() | map('float') | list %}
    {% set high = run_query(numbers ~ ' order by 1 desc limit 3').columns[0].values() | map('float') | list %}
    {% if low | length < 3 %}{{ return(none) }}{% endif %}
    {% if low[0] < 0 <= low[1] and (high[0] != -low[0] or high[1] > 0) %}
        {{ return({'value': low[0], 'scale': [low[1], high[0]]}) }}
    {% elif high[0] > 5 * [high[1], -low[0], 2] | max %}
        {{ return({'value': high[0], 'scale': [low[0], high[1]]}) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro _is_too_often(off_scale_count, answer_count) -%}
    5 * {{ off_scale_count }} > {{ answer_count }}
{%- endmacro %}


{# The general entries that settle a scale. One that only gives a direction leaves it to be checked. #}
{% macro _entries_with_scales() %}
    {% set entries = [] %}
    {% for entry in judge_anchor.setting('rubrics') if not entry.judge_version
        and ((entry.higher_is_better is none and not entry.description) or entry.unit or entry.labels or entry.pass_at is not none or (entry.min, entry.max) != (0, 1)) %}
        {% do entries.append(entry) %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{% macro _plain_number(number) %}
    {{ return((number | int if number == number | int else number | float | round(6)) | string) }}
{% endmacro %}


{% macro _scale_keys(lowest, highest) -%}
    min: {{ judge_anchor._plain_number(lowest) }}, max: {{ judge_anchor._plain_number(highest) }}, pass_at: {{ judge_anchor._plain_number((lowest + highest) / 2) }}
{%- endmacro %}


{% macro _direction_keys(rubric) %}
    {% for entry in judge_anchor.setting('rubrics') if entry.name | lower == rubric | lower and entry.higher_is_better is not none %}
        {{ return(['higher_is_better: ' ~ entry.higher_is_better | lower]) }}
    {% endfor %}
    {{ return([]) }}
{% endmacro %}


{# The daily sums, which are `this`, show which rubrics are worth a look at the counts. #}
{% macro _check_counted_scales(counts) %}
    {% set query %}
        select distinct rubric from {{ this }}
        where role = 'live' and problem is null
        group by rubric, judge_version, release, case when release is null then period_start end
        having {{ judge_anchor._is_too_often("sum(case when reading in ('out_of_range', 'unknown_label') then row_count else 0 end)", 'sum(row_count)') }}
            or ({{ judge_anchor._is_rubric('rubric', judge_anchor.setting('rubrics') | selectattr('max', 'gt', 1) | list) }} and release is not null)
    {% endset %}
    {% set rubrics = run_query(query).columns[0].values() %}
    {% if rubrics %}
        {% set answers = 'select *, bucket_start as created_at from ' ~ counts ~ " where role = 'live' and problem is null and " ~ judge_anchor._is_among('rubric', rubrics) %}
        {% do judge_anchor._check_slice_scales(answers) %}
        {% do judge_anchor._check_scales(answers) %}
    {% endif %}
{% endmacro %}
