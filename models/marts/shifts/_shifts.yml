models:
  - name: judge_anchor__judge_shifts
    description: >-
      One row per anchor set, rubric, metric, judge version and re-score run, compared pair by pair
      with the frozen verdicts.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: metric
        data_type: string
        description: '{{ doc("judge_anchor__metric") }}'
      - name: judge_version
        data_type: string
        description: '{{ doc("judge_anchor__judge_version") }}'
      - name: run_id
        data_type: string
        description: '{{ doc("judge_anchor__run_id") }}'
      - name: run_at
        data_type: &timestamp "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: The UTC time of the run's first answer. Never null.
      - name: is_candidate
        data_type: boolean
        description: >-
          Whether the run tried a candidate judge, and so counts in no reported rate. Never null.
      - name: missing_count
        data_type: bigint
        description: >-
          Anchors with a readable frozen verdict that the run did not answer. Null when the set is
          tampered.
      - name: pair_count
        data_type: bigint
        description: '{{ doc("judge_anchor__pair_count") }}'
      - name: fail_to_pass_count
        data_type: bigint
        description: '{{ doc("judge_anchor__fail_to_pass_count") }}'
      - name: pass_to_fail_count
        data_type: bigint
        description: '{{ doc("judge_anchor__pass_to_fail_count") }}'
      - name: unchanged_count
        data_type: bigint
        description: '{{ doc("judge_anchor__unchanged_count") }}'
      - name: unscored_count
        data_type: bigint
        description: '{{ doc("judge_anchor__unscored_pair_count") }}'
      - name: original_rate
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: '{{ doc("judge_anchor__original_rate") }}'
      - name: rescored_rate
        data_type: *double
        description: '{{ doc("judge_anchor__rescored_rate") }}'
      - name: shift
        data_type: *double
        description: '{{ doc("judge_anchor__shift") }}'
      - name: shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: p_value
        data_type: *double
        description: '{{ doc("judge_anchor__p_value") }}'
      - name: churn_rate
        data_type: *double
        description: '{{ doc("judge_anchor__churn_rate") }}'
      - name: detectable_shift
        data_type: *double
        description: '{{ doc("judge_anchor__detectable_shift") }}'
      - name: worst_case_rate
        data_type: *double
        description: '{{ doc("judge_anchor__worst_case_rate") }}'
      - name: best_case_rate
        data_type: *double
        description: '{{ doc("judge_anchor__best_case_rate") }}'
      - name: status
        data_type: string
        description: '{{ doc("judge_anchor__shift_status") }}'

  - name: judge_anchor__segment_judge_shifts
    description: One row per anchor set, rubric, metric, judge version, re-score run and segment.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: metric
        data_type: string
        description: '{{ doc("judge_anchor__metric") }}'
      - name: judge_version
        data_type: string
        description: '{{ doc("judge_anchor__judge_version") }}'
      - name: run_id
        data_type: string
        description: '{{ doc("judge_anchor__run_id") }}'
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: pair_count
        data_type: bigint
        description: '{{ doc("judge_anchor__pair_count") }}'
      - name: fail_to_pass_count
        data_type: bigint
        description: '{{ doc("judge_anchor__fail_to_pass_count") }}'
      - name: pass_to_fail_count
        data_type: bigint
        description: '{{ doc("judge_anchor__pass_to_fail_count") }}'
      - name: unchanged_count
        data_type: bigint
        description: '{{ doc("judge_anchor__unchanged_count") }}'
      - name: unscored_count
        data_type: bigint
        description: '{{ doc("judge_anchor__unscored_pair_count") }}'
      - name: original_rate
        data_type: *double
        description: '{{ doc("judge_anchor__original_rate") }}'
      - name: rescored_rate
        data_type: *double
        description: '{{ doc("judge_anchor__rescored_rate") }}'
      - name: shift
        data_type: *double
        description: '{{ doc("judge_anchor__shift") }}'
      - name: shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: p_value
        data_type: *double
        description: '{{ doc("judge_anchor__p_value") }}'
      - name: churn_rate
        data_type: *double
        description: '{{ doc("judge_anchor__churn_rate") }}'
      - name: detectable_shift
        data_type: *double
        description: '{{ doc("judge_anchor__detectable_shift") }}'
      - name: p_value_holm
        data_type: *double
        description: >-
          `p_value` after Holm's correction for testing each of the run's segments, 0 to 1. Null
          without pairs.
      - name: status
        data_type: string
        description: '{{ doc("judge_anchor__shift_status") }}'

  - name: judge_anchor__anchor_flips
    description: >-
      One row per intact anchor set, rubric, judge version, re-score run and anchor that the run
      answered. Erased anchors are left out.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: judge_version
        data_type: string
        description: '{{ doc("judge_anchor__judge_version") }}'
      - name: run_id
        data_type: string
        description: '{{ doc("judge_anchor__run_id") }}'
      - name: output_id
        data_type: string
        description: '{{ doc("judge_anchor__output_id") }}'
      - name: segment
        data_type: string
        description: '{{ doc("judge_anchor__segment") }}'
      - name: original_version
        data_type: string
        description: The judge version of the frozen verdict. Never null.
      - name: scored_at
        data_type: *timestamp
        description: The UTC time of the new answer. Never null.
      - name: original_score
        data_type: *double
        description: >-
          The frozen score on its rubric's own scale; a label is given as its number. Null when
          unreadable.
      - name: new_score
        data_type: *double
        description: >-
          The new score on its rubric's own scale; a label is given as its number. Null when
          unreadable.
      - name: flip
        data_type: string
        description: >-
          `fail_to_pass`, `pass_to_fail`, `unchanged`, or `unscored` when either side is unreadable.
          Never null.
      - name: original_explanation
        data_type: string
        description: >-
          The judge's reasoning for the frozen verdict. It may quote the output. Null without one.
      - name: new_explanation
        data_type: string
        description: What the judge said of its new answer. Null where it gave no explanation.

  - name: judge_anchor__flip_drivers
    description: >-
      One row per anchor set, rubric, metric, judge version, re-score run, attribute and value:
      where the judge's shift is concentrated. It shows association, not cause.
    columns:
      - name: anchor_set
        data_type: string
        description: '{{ doc("judge_anchor__anchor_set") }}'
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: metric
        data_type: string
        description: '{{ doc("judge_anchor__metric") }}'
      - name: judge_version
        data_type: string
        description: '{{ doc("judge_anchor__judge_version") }}'
      - name: run_id
        data_type: string
        description: '{{ doc("judge_anchor__run_id") }}'
      - name: attribute
        data_type: string
        description: >-
          `segment`, `length`, `frozen_score`, or a column in `judge_anchor__attributes`. Never
          null.
      - name: value
        data_type: string
        description: >-
          The anchors' value. Length is `short`, `medium` or `long`, by thirds of the set. A missing
          value is `(none)`, and those beyond the 30 most common are `(other)`. Never null.
      - name: value_range
        data_type: string
        description: The characters that a length stands for. Null for other attributes.
      - name: pair_count
        data_type: bigint
        description: Anchors with the value and a readable score on both sides. Never null.
      - name: shift
        data_type: *double
        description: The judge's shift on them, -1 to 1. Positive means more lenient. Never null.
      - name: shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: difference
        data_type: *double
        description: >-
          `shift` minus the shift on all other anchors, -2 to 2. Null without others.
      - name: difference_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: difference_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: difference_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: adjusted_difference
        data_type: *double
        description: >-
          The same among anchors with the same frozen score. This is what is tested. Null unless
          `status` is `ok`.
      - name: p_value
        data_type: *double
        description: >-
          Two-sided p-value for no adjusted difference, 0 to 1. Null unless `status` is `ok`.
      - name: p_value_holm
        data_type: *double
        description: >-
          `p_value` after Holm's correction for all of the run's values and metrics, 0 to 1. Null as
          it is.
      - name: is_driver
        data_type: boolean
        description: >-
          Whether `p_value_holm` is below `judge_anchor__alpha`, and the value's own `shift` and its
          `difference` are both beyond chance in the direction of `adjusted_difference`. False for a
          stand-in, and where the other anchors moved further. Never null.
      - name: is_stand_in
        data_type: boolean
        description: >-
          Whether it stands out only through the segments that it goes with, and so is no driver.
          Never null.
      - name: driver_rank
        data_type: bigint
        description: >-
          1 for the run's clearest driver, and so on. Null for a value that is no driver.
      - name: summary
        data_type: string
        description: >-
          The row in plain sentences. It opens with "No driver stands out." when the run has none.
          Never null.
      - name: status
        data_type: string
        description: >-
          `ok`; `too_few_pairs` with under 5 anchors on either side; `nothing_to_compare`
          where no other anchor has the same frozen score; or `not_tested` for the frozen
          score, by which any change of judge differs. Never null.
