-- One row per human label that the source has held, and one more each time such a row is taken back.
-- The hook writes it: see macros/history/record.sql.
{{ config(post_hook="{{ judge_anchor._record('human_labels') }}") }}
{{ judge_anchor._guard_ledger() }}
{%- set staged = ref('judge_anchor', 'stg_judge_anchor__human_labels') %}
{{ judge_anchor._needs(not execute or load_relation(this) or judge_anchor._finds_any('select 1 as one from ' ~ staged)) }}
{{ judge_anchor._no_new_rows() }}
