models:
  - name: ledger_judge_anchor__versions
    description: One row each time this schema's ledgers were first written by another release or target.
    columns:
      - {name: first_written_at, data_type: timestamp}
      - {name: format_version, data_type: bigint}
      - name: retired_count
        data_type: bigint
        description: The length of the list of retired tables when they were dropped. Null where an operation wrote the row.
      - name: built_by
        data_type: text
        description: The target's name and schema.
    config:
      meta:
        # Format 1's ledgers, with their columns. No model builds them. They lie beside this one, and
        # only in a schema that format 1 wrote or that its rows were restored to.
        format_1_ledgers:
          # Counts for each reading of a day, app and kind of row. They serve the days that the
          # source had lost before the upgrade.
          ledger_judge_anchor__traffic:
            day_start: timestamp
            app: text
            read_at: timestamp
            bucket_start: timestamp
            segment: text
            rubric: text
            role: text
            problem: text
            row_count: bigint
            example_id: text
            judge_version: text
            served_model: text
            score_number: double
            score_label: text
            sample_probability: double
            paired_judge_version: text
            paired_score_number: double
            paired_score_label: text
            paired_sample_probability: double
            first_scored_at: timestamp
            last_scored_at: timestamp
            format_version: bigint
          # A checksum of each day, each time it was read.
          ledger_judge_anchor__read_days:
            day_start: timestamp
            fingerprint: text
            settings_hash: text
            read_at: timestamp
            format_version: bigint
          # The re-scores of anchors that were found in the user's scores.
          ledger_judge_anchor__source_rescores:
            output_id: text
            rubric: text
            stated_version: text
            run_id: text
            scored_at: timestamp
            score_number: double
            score_label: text
            served_model: text
            duplicate_count: bigint
            recorded_at: timestamp
            format_version: bigint
          # Each day and app of the counts that the recorded rows have taken over since.
          ledger_judge_anchor__upgraded_days:
            day_start: timestamp
            app: text
            upgraded_at: timestamp
            format_version: bigint
