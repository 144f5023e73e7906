-- One row per anchor, rubric and re-score run. The command judge-anchor rescore writes it.
{{ judge_anchor.guard_ledger() }}
{{ judge_anchor.no_new_rows() }}
