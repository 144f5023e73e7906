# These tables are not built without input, and their readers then need to know their columns.
models:
  - name: int_judge_anchor__noise
    columns:
      - {name: app, data_type: text}
      - {name: rubric, data_type: text}
      - {name: release, data_type: text}
      - {name: flaky_case_count, data_type: bigint}
      - {name: trial_variance, data_type: double}
      - {name: has_repeated_answers, data_type: boolean}
      - {name: judge_variance, data_type: double}

  - name: int_judge_anchor__win_estimates
    columns:
      - {name: app, data_type: text}
      - {name: rubric, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: release, data_type: text}
      - {name: against, data_type: text}
      - {name: case_count, data_type: bigint}
      - {name: missing_case_count, data_type: bigint}
      - {name: win_rate, data_type: double}
      - {name: position_bias, data_type: double}
      - {name: order_disagreement_rate, data_type: double}
      - {name: win_rate_variance, data_type: double}
      - {name: position_bias_variance, data_type: double}
      - {name: df, data_type: bigint}
