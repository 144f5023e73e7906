-- One row per series and closed bucket, and another each time the bucket grows.
-- int_judge_anchor__monitor_bets writes it.
{{ judge_anchor._guard_ledger() }}
{{ judge_anchor._no_new_rows() }}
