models:
  - name: ledger_judge_anchor__outputs
    description: One row per output that the source has held, without its text.
    config:
      # A daily run reads the newest recordings, the retractions and a few days. Other engines find them by the ranges of their blocks.
      partition_by: &by_recording >-
        {{ ({'field': 'recorded_at', 'data_type': 'datetime'} if target.type == 'bigquery' else none) | as_native }}
      cluster_by: "{{ (['retracts', 'created_at'] if target.type == 'bigquery' else none) | as_native }}"
    columns:
      - name: output_id
        data_type: text
        description: Empty where the source gave none.
      - {name: created_at, data_type: timestamp}
      - {name: app, data_type: text}
      - {name: segment, data_type: text}
      - {name: release, data_type: text}
      - {name: cluster_id, data_type: text}
      - {name: recorded_at, data_type: timestamp}
      - name: retracts
        data_type: timestamp
        description: >-
          Null for a row of the source. Otherwise this row takes back the equal row that was
          recorded at this time.
      - {name: format_version, data_type: bigint}
      - {name: case_id, data_type: text}
      - {name: replay_of, data_type: text}
      - name: input_hash
        data_type: text
        description: The first 16 digits of the text's hash. Null without a case_id.
      - {name: output_hash, data_type: text}

  - name: ledger_judge_anchor__scores
    description: One row per score that the source has held.
    config:
      partition_by: *by_recording
      cluster_by: "{{ (['retracts', 'scored_at'] if target.type == 'bigquery' else none) | as_native }}"
    columns:
      - name: output_id
        data_type: text
        description: Empty where the source gave none.
      - {name: scored_at, data_type: timestamp}
      - {name: rubric, data_type: text}
      - {name: score_id, data_type: text}
      - {name: epoch, data_type: text}
      - {name: role, data_type: text}
      - {name: stated_run_id, data_type: text}
      - {name: stated_version, data_type: text}
      - {name: served_model, data_type: text}
      - {name: score_number, data_type: double}
      - name: score_label
        data_type: text
        description: A score that is no number. One that may be a judge's prose is stored as its hash.
      - {name: sample_probability, data_type: double}
      - {name: recorded_at, data_type: timestamp}
      - name: retracts
        data_type: timestamp
        description: >-
          Null for a row of the source. Otherwise this row takes back the equal row that was
          recorded at this time.
      - {name: format_version, data_type: bigint}

  - name: ledger_judge_anchor__human_labels
    description: One row per human label that the source has held.
    columns:
      - name: output_id
        data_type: text
        description: Empty where the source gave none.
      - {name: rubric, data_type: text}
      - {name: labeller, data_type: text}
      - name: picked_as
        data_type: text
        description: Null where the output may have been picked at random.
      - {name: score_number, data_type: double}
      - {name: score_label, data_type: text}
      - {name: recorded_at, data_type: timestamp}
      - name: retracts
        data_type: timestamp
        description: >-
          Null for a row of the source. Otherwise this row takes back the equal row that was
          recorded at this time.
      - {name: format_version, data_type: bigint}

  - name: ledger_judge_anchor__source_reads
    description: One row each time a day of an input was found changed, with a checksum of its rows.
    columns:
      - {name: input, data_type: text}
      - {name: day_start, data_type: timestamp}
      - name: checksum
        data_type: text
        description: Of the source's rows as they were recorded. Null when the day must be read again.
      - name: loaded_until
        data_type: timestamp
        description: The latest loaded_at that had been seen.
      - name: kept_count
        data_type: bigint
        description: Recorded rows of the day that the source no longer holds.
      - name: gone_count
        data_type: bigint
        description: Those of them that input_problems reports.
      - {name: read_at, data_type: timestamp}
      - {name: format_version, data_type: bigint}
