# A table here is not built while it has no input. The columns are those that its readers then still need.
models:
  - name: int_judge_anchor__monitor_epochs
    config: &switch
      enabled: "{{ (var('judge_anchor__enable_monitors', true) | string | lower != 'false') | as_bool }}"

  - name: int_judge_anchor__monitor_bets
    config: *switch

  - name: int_judge_anchor__anchor_levels
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: output_id, data_type: text}
      - {name: unit_id, data_type: text}
      - {name: rebased_at, data_type: timestamp}
      - {name: anchor_level, data_type: double}

  - name: int_judge_anchor__anchor_differences
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: output_id, data_type: text}
      - {name: unit_id, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: run_id, data_type: text}
      - {name: scored_at, data_type: timestamp}
      - {name: bucket_start, data_type: timestamp}
      - {name: epoch_start, data_type: timestamp}
      - {name: rebased_at, data_type: timestamp}
      - {name: anchor_count, data_type: bigint}
      - {name: unit_count, data_type: bigint}
      - {name: segment_unit_count, data_type: bigint}
      - {name: difference, data_type: double}
      - {name: first_square, data_type: double}
      - {name: baseline_variance, data_type: double}
      - {name: calibration_z, data_type: double}
      - {name: is_current_judge, data_type: boolean}
      - {name: is_early, data_type: boolean}

  - name: int_judge_anchor__monitor_bars
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: monitor, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: epoch_start, data_type: timestamp}
      - {name: is_current, data_type: boolean}
      - {name: score_level, data_type: double}
      - {name: score_variance, data_type: double}
      - {name: bar, data_type: double}

  - name: int_judge_anchor__monitor_evidence
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: monitor, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: bucket_unit, data_type: text}
      - {name: epoch_start, data_type: timestamp}
      - {name: counted_at, data_type: timestamp}
      - {name: item_count, data_type: bigint}
      - {name: scored_count, data_type: bigint}
      - {name: bound, data_type: double}
      - {name: log_threshold, data_type: double}
      - {name: log_evidence, data_type: double}
      - {name: log_suspicion, data_type: double}

  - name: int_judge_anchor__monitor_alarms
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: app, data_type: text}
      - {name: monitor, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: reason, data_type: text}
      - {name: epoch_start, data_type: timestamp}
      - {name: epoch_end, data_type: timestamp}
      - {name: rebased_at, data_type: timestamp}
      - {name: alarm_at, data_type: timestamp}
      - {name: fell_at, data_type: timestamp}
      - {name: last_rescored_at, data_type: timestamp}
      - {name: is_current, data_type: boolean}
      - {name: bucket_number, data_type: bigint}
      - {name: fresh_anchor_count, data_type: bigint}
      - {name: counted_anchor_count, data_type: bigint}
      - {name: log_threshold, data_type: double}
      - {name: calibration_z, data_type: double}
      - {name: log_evidence, data_type: double}
      - {name: log_suspicion, data_type: double}
      - {name: log_uncounted_evidence, data_type: double}

  - name: int_judge_anchor__follow_ups
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: epoch_start, data_type: timestamp}
      - {name: cleared_at, data_type: timestamp}

  - name: int_judge_anchor__open_falls
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: epoch_start, data_type: timestamp}
      - {name: system_alarm_at, data_type: timestamp}
      - {name: guard_ended_at, data_type: timestamp}
      - {name: cleared_at, data_type: timestamp}
      - {name: blamed_at, data_type: timestamp}
      - {name: is_current, data_type: boolean}

  - name: int_judge_anchor__monitor_requests
    config: *switch
    columns:
      - {name: anchor_set, data_type: text}
      - {name: rubric, data_type: text}
      - {name: output_id, data_type: text}
      - {name: reason, data_type: text}
      - {name: run_id, data_type: text}
