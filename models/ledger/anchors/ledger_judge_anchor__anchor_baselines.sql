-- One row per anchor set and kind of live answer in its window.
-- The freeze writes it: see anchor_items.
{{ judge_anchor._guard_ledger() }}
{{ judge_anchor._no_new_rows() }}
