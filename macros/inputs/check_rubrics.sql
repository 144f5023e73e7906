{# A post-hook of the daily sums: stops where the settings do not fit the rubrics that there are. #}
{% macro _check_counted_rubrics() %}
    {% set counts = ref('judge_anchor', 'fct_judge_anchor__score_counts') %}
    {% if judge_anchor._is_recording() %}
        {% set rubrics = run_query('select distinct rubric from ' ~ this ~ ' where rubric is not null order by 1').columns[0].values() | list %}
        {% do judge_anchor._refuse_unmatched(rubrics) %}
        {% do judge_anchor._ask_for_directions(rubrics, counts) %}
        {% do judge_anchor._check_counted_scales(counts) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{# A misspelt entry would leave its rubric on the default scale and direction. #}
{% macro _refuse_unmatched(rubrics) %}
    {% for entry in judge_anchor.setting('rubrics') if rubrics and entry.name | lower not in rubrics | map('lower') %}
        {% do judge_anchor._stop('judge_anchor__rubrics declares ' ~ entry.name ~ ', and no score has that rubric. Did you mean '
            ~ judge_anchor._nearest(entry.name, rubrics) ~ '? The rubrics are ' ~ rubrics[:30] | join(', ') ~ '. Correct the name, or remove the entry.') %}
    {% endfor %}
{% endmacro %}


{# Tools disagree on which way a harm runs, so it is never inferred. The words pass and fail say it themselves. #}
{% macro _ask_for_directions(rubrics, counts) %}
    {% set stated = [] %}
    {% for entry in judge_anchor.setting('rubrics') if entry.unit or (entry.higher_is_better is not none and not entry.judge_version) %}
        {% do stated.append(entry.name | lower) %}
    {% endfor %}
    {% for name in rubrics if name | lower not in stated and judge_anchor._is_harm(name) %}
        {% set versions = [] %}
        {% for entry in judge_anchor.setting('rubrics') if entry.higher_is_better is not none and entry.name | lower == name | lower %}
            {% do versions.append(entry.judge_version) %}
        {% endfor %}
        {% if judge_anchor._has_rows(counts ~ ' where rubric = ' ~ judge_anchor._quote_text(name) ~ ' and not ' ~ judge_anchor._is_among('judge_version', versions)
            ~ " and pass_value is not null and coalesce(score_label, '') not in ('pass', 'fail')") %}
            {% set word = name if modules.re.fullmatch('[\\w./-]+', name) else "'" ~ name | replace("'", "'\\''") ~ "'" %}
            {% do judge_anchor._stop('Is a high score for ' ~ name ~ ' good or bad? Say so once, with --lower-is-better ' ~ word ~ ' or --higher-is-better ' ~ word
                ~ ', or under judge_anchor__rubrics with {name: ' ~ tojson(name) ~ ', higher_is_better: false} or true.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}
