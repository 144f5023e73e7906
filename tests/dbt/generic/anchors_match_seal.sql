{# Fails, and so skips every mart, when a frozen set differs from its seal or its pin. #}
{% test anchors_match_seal(model) %}
    {%- set breaks = judge_anchor.declared_seal_breaks() -%}
    {%- do judge_anchor.log_findings(breaks, order_by='vagueness, message',
        fix='Put the ledger rows back from a backup or with judge-anchor restore, or add a set under a new name.') -%}
    {{ breaks }}
{% endtest %}
