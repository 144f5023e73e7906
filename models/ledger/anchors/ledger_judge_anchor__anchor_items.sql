-- One row per anchor. The hook freezes the sets that are due, and writes their items, verdicts,
-- baselines and seals in one transaction: see macros/freeze/freeze.sql.
{{ config(tags='judge_anchor_text', post_hook="{{ judge_anchor._freeze_due_sets() }}") }}
{{ judge_anchor._guard_ledger() }}
{{ judge_anchor._no_new_rows() }}
