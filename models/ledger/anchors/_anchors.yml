models:
  - name: ledger_judge_anchor__anchor_items
    description: One row per anchor, with the text that the judge saw.
    data_tests:
      - judge_anchor.anchors_match_seal:
          name: judge_anchor_anchors_match_seal
    columns:
      - {name: anchor_set, data_type: text}
      - {name: output_id, data_type: text}
      - {name: segment, data_type: text}
      - {name: created_at, data_type: timestamp}
      - name: verdict_count
        data_type: bigint
        description: How many rows the anchor has in the ledger of verdicts.
      - {name: input_text, data_type: text}
      - {name: output_text, data_type: text}
      - {name: judge_context, data_type: text}
      - name: field_hashes
        data_type: text
        description: >-
          The SHA-256 of each sealed field, end to end, in the order of the macro _sealed_fields.
      - {name: format_version, data_type: bigint}
      - {name: cluster_id, data_type: text}

  - name: ledger_judge_anchor__anchor_verdicts
    description: One row per anchor and rubric, with the raw live answer as frozen.
    columns:
      - {name: anchor_set, data_type: text}
      - {name: output_id, data_type: text}
      - {name: rubric, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: served_model, data_type: text}
      - {name: score_number, data_type: double}
      - {name: score_label, data_type: text}
      - {name: sample_probability, data_type: double}
      - {name: scored_at, data_type: timestamp}
      - name: first_scored_at
        data_type: timestamp
        description: The time of the first readable answer, from which retries are counted.
      - {name: field_hashes, data_type: text}
      - {name: format_version, data_type: bigint}

  - name: ledger_judge_anchor__anchor_baselines
    description: One row per anchor set and kind of live answer in its whole window, with a count.
    columns:
      - {name: anchor_set, data_type: text}
      - {name: rubric, data_type: text}
      - {name: segment, data_type: text}
      - {name: judge_version, data_type: text}
      - {name: score_number, data_type: double}
      - {name: score_label, data_type: text}
      - {name: sample_probability, data_type: double}
      - {name: cheap_version, data_type: text}
      - {name: cheap_number, data_type: double}
      - {name: cheap_label, data_type: text}
      - {name: output_count, data_type: bigint}
      - {name: field_hashes, data_type: text}
      - {name: format_version, data_type: bigint}
      - name: repeat_count
        data_type: bigint
        description: >-
          Where these answers are repeats, how many each output had. Each then counts as that
          fraction of an output.
      - name: cluster_group
        data_type: bigint
        description: A hash of the outputs' cluster, from 0 to 1023. Null in a set without clusters.
      - name: cluster_millionths
        data_type: bigint
        description: >-
          The answers' shares of their clusters, in millionths. A cluster's readable answers of one
          rubric, segment and day share one whole.

  - name: ledger_judge_anchor__anchor_seals
    description: One row per frozen anchor set, with its definition and its digest.
    columns:
      - {name: anchor_set, data_type: text}
      - {name: app, data_type: text}
      - {name: window_from, data_type: timestamp}
      - {name: window_before, data_type: timestamp}
      - {name: size, data_type: bigint}
      - {name: min_per_segment, data_type: bigint}
      - {name: salt, data_type: text}
      - {name: eligible_count, data_type: bigint}
      - {name: hash_version, data_type: bigint}
      - {name: items_digest, data_type: text}
      - {name: verdicts_digest, data_type: text}
      - {name: baselines_digest, data_type: text}
      - {name: field_hashes, data_type: text}
      - {name: digest, data_type: text}
      - {name: frozen_at, data_type: timestamp}
      - {name: format_version, data_type: bigint}
      - {name: release, data_type: text}
      - name: series
        data_type: text
        description: The name of the entry with `every` that the set was frozen for.

  - name: ledger_judge_anchor__anchor_attributes
    description: >-
      One row per anchor and column in `judge_anchor__attributes`, and another whenever its value
      changed. No seal covers it.
    columns:
      - {name: output_id, data_type: text}
      - {name: attribute, data_type: text}
      - {name: attribute_value, data_type: text}
      - {name: recorded_at, data_type: timestamp}
      - {name: format_version, data_type: bigint}

  - name: ledger_judge_anchor__anchor_explanations
    description: >-
      One row per score of an anchor that came with an explanation, and another whenever that
      changed. No seal covers it.
    columns:
      - {name: output_id, data_type: text}
      - {name: rubric, data_type: text}
      - {name: scored_at, data_type: timestamp}
      - {name: stated_version, data_type: text}
      - {name: score_number, data_type: double}
      - {name: score_label, data_type: text}
      - name: explanation
        data_type: text
        description: The first 10,000 characters of the judge's reasoning.
      - {name: recorded_at, data_type: timestamp}
      - {name: format_version, data_type: bigint}

  - name: ledger_judge_anchor__erasures
    description: One row per output whose text was erased.
    columns:
      - {name: output_id, data_type: text}
      - {name: reason, data_type: text}
      - {name: erased_at, data_type: timestamp}
      - {name: format_version, data_type: bigint}

  - name: ledger_judge_anchor__replay_answers
    description: One row per answer of the product to an anchor's input, with its text.
    columns:
      - {name: output_id, data_type: text}
      - name: replay_of
        data_type: text
        description: The anchor.
      - name: run_id
        data_type: text
        description: Null for the text of one of the user's outputs, which the history has the rest of.
      - {name: release, data_type: text}
      - name: created_at
        data_type: timestamp
        description: When the product answered, or the text of one of the user's outputs was copied.
      - {name: output_text, data_type: text}
      - name: failure
        data_type: text
        description: Why the product gave no answer.
      - {name: format_version, data_type: bigint}
