# These tables are not built without input, and their readers then need to know their columns.
models:
  - name: int_judge_anchor__left_out
    columns:
      - {name: comparison_id, data_type: bigint}
      - {name: sample_name, data_type: text}
      - {name: metric, data_type: text}
      - {name: part, data_type: text}
      - {name: cluster_group, data_type: bigint}
      - {name: has_ungrouped, data_type: boolean}
      - {name: w0, data_type: double}
      - {name: w1, data_type: double}
      - {name: wd, data_type: double}
      - {name: later_rate, data_type: double}
      - {name: standardised_rate, data_type: double}
      - {name: adjusted_rate, data_type: double}
      - {name: total_shift, data_type: double}
      - {name: paired_shift, data_type: double}
      - {name: share_shift, data_type: double}
      - {name: unexplained_shift, data_type: double}
      - {name: unpaired_shift, data_type: double}
