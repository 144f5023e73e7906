# These tables are not built without input, and their readers then need to know their columns.
models:
  - name: int_judge_anchor__replay_pairs
    columns:
      - {name: comparison_id, data_type: bigint}
      - {name: anchor_set, data_type: text}
      - {name: output_id, data_type: text}
      - {name: segment, data_type: text}
      - {name: cluster_group, data_type: bigint}
      - {name: weight, data_type: double}
      - {name: pass_value, data_type: double}
      - {name: score_value, data_type: double}
      - {name: rescored_pass_value, data_type: double}
      - {name: rescored_score_value, data_type: double}
      - {name: replay_pass_value, data_type: double}
      - {name: replay_score_value, data_type: double}
      - {name: is_judge_unnamed, data_type: boolean}
      - {name: replay_id, data_type: text}
      - {name: replayed_at, data_type: timestamp}
      - {name: is_repeated, data_type: boolean}
