models:
  - name: judge_anchor__attribution
    description: >-
      One row per anchor set, rubric, metric and period that starts at or after the set's `before`.
      It splits the change since the baseline into judge, traffic mix and product.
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
      - name: period_start
        data_type: date
        description: '{{ doc("judge_anchor__period_start") }}'
      - name: judge_versions
        data_type: string
        description: '{{ doc("judge_anchor__judge_versions") }}'
      - name: baseline_count
        data_type: bigint
        description: '{{ doc("judge_anchor__baseline_count") }}'
      - name: scored_count
        data_type: bigint
        description: '{{ doc("judge_anchor__scored_count") }}'
      - name: unscored_count
        data_type: bigint
        description: '{{ doc("judge_anchor__unscored_count") }}'
      - name: pair_count
        data_type: bigint
        description: Anchors whose re-scores stand behind the judge shift. 0 without a re-score.
      - name: baseline_rate
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: The metric over the whole frozen window, 0 to 1. Null when the set is tampered.
      - name: observed_rate
        data_type: *double
        description: >-
          The metric over the period, as the live judge scored it, 0 to 1. Null when the set is
          tampered or the period has no readable score.
      - name: total_shift
        data_type: *double
        description: >-
          `observed_rate` minus `baseline_rate`, -1 to 1. Positive means higher. Null when the set
          is tampered or the period has no readable score.
      - name: total_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: total_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: total_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: judge_shift
        data_type: *double
        description: >-
          The part of the total that the judge caused, -1 to 1. Positive means more lenient. 0 by
          assumption when the status is `judge_unverified`. Null until the anchors are re-scored.
      - name: judge_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: judge_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: judge_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: mix_shift
        data_type: *double
        description: >-
          The part of the total that the segments' shares caused, -1 to 1. Positive means easier
          traffic. Null when the set is tampered or the period has no readable score.
      - name: mix_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: mix_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: mix_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: product_shift
        data_type: *double
        description: >-
          The change on the baseline's mix as the period's judge sees it, on the scale of the rates.
          Positive means a better product. Null until the anchors are re-scored.
      - name: product_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: product_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: product_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: unattributed_shift
        data_type: *double
        description: >-
          The judge and product shifts together while they cannot be told apart, and 0 once they
          can. Positive means higher. Null when the set is tampered or the period has no readable
          score.
      - name: unsupported_share
        data_type: *double
        description: >-
          The baseline's share, 0 to 1, of segments with no scores in the period or no re-scored
          anchors. Null when the set is tampered.
      - name: within_segment_shift
        data_type: *double
        description: '{{ doc("judge_anchor__within_segment_shift") }}'
      - name: within_segment_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: within_segment_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: within_segment_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: human_shift
        data_type: *double
        description: '{{ doc("judge_anchor__human_shift") }}'
      - name: human_shift_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: human_shift_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: human_shift_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: judge_favour
        data_type: *double
        description: '{{ doc("judge_anchor__judge_favour") }}'
      - name: judge_favour_se
        data_type: *double
        description: '{{ doc("judge_anchor__se") }}'
      - name: judge_favour_lower
        data_type: *double
        description: '{{ doc("judge_anchor__lower") }}'
      - name: judge_favour_upper
        data_type: *double
        description: '{{ doc("judge_anchor__upper") }}'
      - name: is_by_people
        data_type: boolean
        description: '{{ doc("judge_anchor__is_by_people") }}'
      - name: evidence
        data_type: string
        description: '{{ doc("judge_anchor__evidence") }}'
      - name: shared_case_count
        data_type: bigint
        description: '{{ doc("judge_anchor__shared_case_count") }}'
      - name: missing_case_count
        data_type: bigint
        description: '{{ doc("judge_anchor__missing_case_count") }}'
      - name: new_case_count
        data_type: bigint
        description: '{{ doc("judge_anchor__new_case_count") }}'
      - name: finding
        data_type: string
        description: '{{ doc("judge_anchor__finding") }}'
      - name: is_open
        data_type: boolean
        description: '{{ doc("judge_anchor__is_open") }}'
      - name: decision
        data_type: string
        description: '{{ doc("judge_anchor__decision") }}'
      - name: headline
        data_type: string
        description: '{{ doc("judge_anchor__headline") }}'
      - name: is_judge_unnamed
        data_type: boolean
        description: '{{ doc("judge_anchor__is_judge_unnamed") }}'
      - name: cases_needed
        data_type: bigint
        description: '{{ doc("judge_anchor__cases_needed") }}'
      - name: source_rate
        data_type: *double
        description: '{{ doc("judge_anchor__source_rate") }}'
      - name: is_lead
        data_type: boolean
        description: '{{ doc("judge_anchor__is_lead") }}'
      - name: summary
        data_type: string
        description: >-
          The result in plain sentences, with any warning and what to do next. Never null.
      - name: status
        data_type: string
        description: >-
          `ok`; `partial` when some segments were filled in or nothing is readable;
          `judge_unverified` when the frozen judge version is assumed unchanged; `needs_rescore`;
          `source_differs` or `tampered`. Never null.
