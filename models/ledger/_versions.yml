models:
  - name: ledger_judge_anchor__versions
    description: One row per format in which this schema's ledgers were written.
    columns:
      - {name: first_written_at, data_type: timestamp}
      - {name: format_version, data_type: bigint}
