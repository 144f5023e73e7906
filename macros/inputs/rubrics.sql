{# Raw scores are stored, and read on the rubric's scale only when they are used. So a changed
   pass_at applies to both sides of every comparison.

   Each macro takes column names. A rubric's entry for one judge version beats its general entry,
   and an undeclared rubric runs from 0 to 1. An entry's name matches in any letter case. A measure,
   which has a unit, keeps its number. #}

{# The score as a number on its scale; null when it is unreadable. A number that misses an end by
   no more than rounding, even in four bytes, is that end, unless `is_exact`. #}
{% macro _read_score(number='score_number', label='score_label', version='judge_version', rubric='rubric', is_exact=false) -%}
    {% call(scale) judge_anchor._for_each_scale(rubric, version) -%}
        {%- set inside, outside = ((scale.max - scale.min) * 1e-12, (scale.max - scale.min) * 2e-7) -%}
        case
            {%- if scale.unit %}
            when abs({{ number }}) >= 1e-30 then {{ number }}
            {%- endif %}
            {%- for end, low, high in [(scale.min, outside, inside), (scale.max, inside, outside)] if not is_exact %}
            when {{ number }} between {{ judge_anchor._double_text(end - low) }} and {{ judge_anchor._double_text(end + high) }} then {{ end }}
            {%- endfor %}
            {#- Postgres raises an error where the square of a tiny probability underflows. #}
            when {{ number }} between {{ scale.min }} and {{ scale.max }}
                then case when abs({{ number }}) < 1e-30 then 0 else {{ number }} end
            {%- for name, score in scale.labels.items() %}
            when {{ label }} = {{ judge_anchor._quote_text(name[:64]) }} then {{ score }}
            {%- endfor %}
        end
    {%- endcall %}
{%- endmacro %}


{# A score from read_score, rescaled to run from 0 (worst) to 1 (best). #}
{% macro _score_value(score='score', version='judge_version', rubric='rubric') -%}
    {% call(scale) judge_anchor._for_each_scale(rubric, version) -%}
        {%- if scale.unit -%}
        {{ score }}
        {%- else -%}
        abs({{ score }} - ({{ scale.worst }})) / ({{ scale.max }} - ({{ scale.min }}))
        {%- endif -%}
    {%- endcall %}
{%- endmacro %}


{# 1 when a score from read_score passes, 0 when it fails, null when it is unscored. The margin
   keeps an average such as (3 + 4 + 5) / 3 from failing on rounding. #}
{% macro _pass_value(score='score', version='judge_version', rubric='rubric') -%}
    {% call(scale) judge_anchor._for_each_scale(rubric, version) -%}
        case
            when {{ '' if scale.higher_is_better else '-' }}({{ score }} - ({{ scale.pass_at }})) >= -1e-9 then 1
            when {{ score }} is not null then 0
        end
    {%- endcall %}
{%- endmacro %}


{# A column of a member's row, as it stands under the name of its `panel`. A member with a scale of
   its own has its score put on the panel's. The row has the columns of _with_repeats. #}
{% macro _as_panels(column) -%}
    {%- set own_scales = judge_anchor.setting('rubrics') | selectattr('judge_version') | list -%}
    {%- if column == 'judge_version' -%}
        coalesce(panel, judge_version)
    {%- elif own_scales and column in ['score_number', 'score_label'] -%}
        case
            when panel is null or not (
                {%- for entry in own_scales %}
                {{ 'or' if not loop.first }} {{ judge_anchor._is_rubric('rubric', [entry]) }} and judge_version = {{ judge_anchor._quote_text(entry.judge_version) }}
                {%- endfor %}
            ) then {{ column }}
            {%- if column == 'score_number' %}
            else {% call(scale) judge_anchor._for_each_scale('rubric', 'panel') -%}
                {{ scale.worst }} + own_score_value * ({{ scale.min + scale.max - 2 * scale.worst }})
            {%- endcall %}
            {%- endif %}
        end
    {%- else -%}
        {{ column }}
    {%- endif -%}
{%- endmacro %}


{% macro _is_between_ends(score_value) -%} ({{ score_value }} > 0 and {{ score_value }} < 1) {%- endmacro %}


{# The value that a metric averages. #}
{% macro _metric_value(metric, pass_value, score_value) -%}
    case when {{ metric }} = 'pass_rate' then {{ pass_value }} else {{ score_value }} end
{%- endmacro %}


{% macro _for_each_scale(rubric, version) -%}
    {%- set entries = judge_anchor.setting('rubrics') -%}
    {%- set undeclared = {'name': '', 'min': 0, 'max': 1, 'pass_at': none, 'higher_is_better': true, 'labels': {}, 'unit': none} -%}
    cast(
        {%- for entry in entries | selectattr('judge_version') | list + entries | rejectattr('judge_version') | list %}
        {{ 'case' if loop.first }}
        when {{ judge_anchor._is_rubric(rubric, [entry]) }}
            {%- if entry.judge_version %} and {{ version }} = {{ judge_anchor._quote_text(entry.judge_version) }}{% endif %}
            then {{ caller(judge_anchor._scale(entry)) }}
        {{ 'else' if loop.last }}
        {%- endfor %}
        {{ caller(judge_anchor._scale(undeclared)) }}
        {{ 'end' if entries }}
    as {{ judge_anchor._sql_type('double') }})
{%- endmacro %}


{# True and yes are the top of the scale, good or bad; pass is whichever end is good. #}
{% macro _scale(entry) %}
    {% set is_higher_better = entry.higher_is_better is not sameas false %}
    {% set best, worst = (entry.max, entry.min) if is_higher_better else (entry.min, entry.max) %}
    {% set labels = {} if entry.unit else {
        'pass': best, 'fail': worst, 'true': entry.max, 'false': entry.min, 'yes': entry.max, 'no': entry.min
    } %}
    {% do labels.update(entry.labels) %}
    {% set pass_at = (entry.min + entry.max) / 2 if entry.pass_at is none else entry.pass_at %}
    {{ return(dict(entry, worst=worst, labels=labels, pass_at=pass_at, higher_is_better=is_higher_better)) }}
{% endmacro %}


{# Whether a rubric is that of one of the entries. Both sides are folded by the engine, as engines differ on some letters. #}
{% macro _is_rubric(rubric, entries) -%}
    {%- if entries -%}
    lower({{ rubric }}) in ({% for entry in entries %}lower({{ judge_anchor._quote_text(entry.name) }}){{ ', ' if not loop.last }}{% endfor %})
    {%- else -%}
    false
    {%- endif -%}
{%- endmacro %}


{% macro _measures() %}{{ return(judge_anchor.setting('rubrics') | selectattr('unit') | list) }}{% endmacro %}

{% macro _is_measure(rubric='rubric') -%} {{ judge_anchor._is_rubric(rubric, judge_anchor._measures()) }} {%- endmacro %}


{# A measure's values are counted under a role of their own, so that no rate or monitor takes them for scores. #}
{% macro _counted_role() -%}
    {%- if judge_anchor._measures() -%}
    case when role = 'live' and {{ judge_anchor._is_measure() }} then '(measure)' else role end
    {%- else -%}
    role
    {%- endif -%}
{%- endmacro %}
