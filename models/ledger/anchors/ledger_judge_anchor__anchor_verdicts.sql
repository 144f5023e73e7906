-- One row per anchor and rubric. The freeze writes it: see anchor_items.
{{ judge_anchor._guard_ledger() }}
{{ judge_anchor._no_new_rows() }}
