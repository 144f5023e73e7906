-- Returns every rubric and segment in which a live release has lost to its base, unless that is acknowledged.
{{ config(severity=judge_anchor.setting('alert_severity')) }}
{%- set findings %}
select
    app,
    rubric,
    release,
    segment,
    release || ' against ' || previous_release || ', ' || rubric || coalesce(', ' || segment, '') || ': ' || headline as message
from {{ ref('judge_anchor', 'judge_anchor__release_alarms') }}
{%- endset %}
{%- do judge_anchor._log_findings(findings, fix='Roll the release back, or give it an entry in judge_anchor__acknowledgements.') %}
{{ findings }}
