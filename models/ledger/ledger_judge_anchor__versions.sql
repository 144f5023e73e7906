-- One row each time this schema's ledgers were first written by another release or target.
-- The hook writes it, and upgrades the schema: see macros/ledger/upgrade.sql.
{{ config(post_hook="{{ judge_anchor._upgrade_once() }}") }}
{{ judge_anchor._check_settings() }}
{{ judge_anchor._guard_ledger() }}
{{ judge_anchor._no_new_rows() }}
