# These tables are not built without input, and their readers then need to know their columns.
models:
  - name: int_judge_anchor__judge_differences
    columns:
      - {name: comparison_id, data_type: bigint}
      - {name: anchor_set, data_type: text}
      - {name: is_own, data_type: boolean}
      - {name: output_id, data_type: text}
      - {name: case_key, data_type: text}
      - {name: segment, data_type: text}
      - {name: cluster_group, data_type: bigint}
      - {name: weight, data_type: double}
      - {name: pass_value, data_type: double}
      - {name: pass_difference, data_type: double}
      - {name: score_value, data_type: double}
      - {name: score_difference, data_type: double}

  - name: int_judge_anchor__judge_moves
    columns:
      - {name: app, data_type: text}
      - {name: rubric, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: unmoved_at, data_type: timestamp}
      - {name: seen_at, data_type: timestamp}
      - {name: moved_by, data_type: timestamp}
      - {name: move_size, data_type: double}
      - {name: likeliest_microseconds, data_type: double}

  - name: int_judge_anchor__measuring_sets
    columns:
      - {name: comparison_id, data_type: bigint}
      - {name: anchor_set, data_type: text}
      - {name: is_own, data_type: boolean}
      - {name: app, data_type: text}
      - {name: rubric, data_type: text}
      - {name: kind, data_type: text}
      - {name: is_live, data_type: boolean}
      - {name: previous_cut_at, data_type: timestamp}
      - {name: side, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: day_start, data_type: timestamp}
      - {name: share, data_type: double}
      - {name: span_start, data_type: timestamp}
      - {name: span_end, data_type: timestamp}
      - {name: side_end, data_type: timestamp}
      - {name: window_from, data_type: timestamp}
      - {name: is_in_window, data_type: boolean}
      - {name: is_frozen, data_type: boolean}
      - {name: is_earlier_version, data_type: boolean}
      - {name: is_frozen_version, data_type: boolean}
      - {name: has_one_frozen_version, data_type: boolean}

  - name: int_judge_anchor__standing_runs
    columns:
      - {name: comparison_id, data_type: bigint}
      - {name: anchor_set, data_type: text}
      - {name: is_own, data_type: boolean}
      - {name: side, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: day_start, data_type: timestamp}
      - {name: app, data_type: text}
      - {name: rubric, data_type: text}
      - {name: is_live, data_type: boolean}
      - {name: previous_cut_at, data_type: timestamp}
      - {name: run_id, data_type: text}
      - {name: run_at, data_type: timestamp}
      - {name: judge_from_microseconds, data_type: double}
      - {name: unplaced_move_size, data_type: double}
      - {name: run_count, data_type: bigint}
      - {name: share, data_type: double}
      - {name: period_start, data_type: timestamp}
      - {name: has_old_name, data_type: boolean}
      - {name: has_frozen_answers, data_type: boolean}
      - {name: ground, data_type: text}
