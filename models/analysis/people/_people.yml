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
