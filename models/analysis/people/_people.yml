models:
  - name: int_judge_anchor__judge_agreement
    columns:
      - {name: anchor_set, data_type: text}
      - {name: rubric, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: label_count, data_type: bigint}
      - {name: agreement_rate, data_type: double}
      - {name: agreement_rate_se, data_type: double}
      - {name: agreement_rate_lower, data_type: double}
      - {name: agreement_rate_upper, data_type: double}
      - {name: agreement_shift, data_type: double}
      - {name: agreement_shift_se, data_type: double}
      - {name: agreement_shift_lower, data_type: double}
      - {name: agreement_shift_upper, data_type: double}
      - {name: labeller_agreement_rate, data_type: double}
      - {name: is_beaten, data_type: boolean}

  - name: int_judge_anchor__label_rates
    columns:
      - {name: app, data_type: text}
      - {name: rubric, data_type: text}
      - {name: basis, data_type: text}
      - {name: label, data_type: text}
      - {name: metric, data_type: text}
      - {name: pass_label_count, data_type: double}
      - {name: fail_label_count, data_type: double}
      - {name: human_rate, data_type: double}
      - {name: centre, data_type: double}
      - {name: rate_variance, data_type: double}
      - {name: gap_variance, data_type: double}
      - {name: t, data_type: double}
      - {name: unlabelled_share, data_type: double}
      - {name: unlabelled_part, data_type: double}
      - {name: example, data_type: text}
      - {name: status, data_type: text}

  - name: int_judge_anchor__human_shifts
    columns:
      - {name: comparison_id, data_type: bigint}
      - {name: evidence, data_type: text}
      - {name: metric, data_type: text}
      - {name: part, data_type: text}
      - {name: human_shift, data_type: double}
      - {name: human_variance, data_type: double}
      - {name: favour_variance, data_type: double}
      - {name: human_df, data_type: double}
      - {name: human_t, data_type: double}
