-- One row per erased output. The operation erase_output writes it.
{{ judge_anchor.guard_ledger() }}
{{ judge_anchor.no_new_rows() }}
