-- One row per app, rubric, judge version, release and the release that it was held against.
{%- if judge_anchor._is_built('int_judge_anchor__win_findings') %}
{{ judge_anchor._declared_select('*') }}
from {{ ref('judge_anchor', 'int_judge_anchor__win_findings') }}
{%- else %}
{{ judge_anchor._declared_select() }}
{{ judge_anchor._from_nothing() }}
{%- endif %}
