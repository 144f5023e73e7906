models:
  - name: judge_anchor__input_problems
    description: >-
      One row per problem, rubric and period: input rows that were left out, or that deserve a look.
      It holds no output text.
    columns:
      - name: problem
        data_type: string
        description: The kind of problem, as listed in docs/inputs.md. Never null.
      - name: rubric
        data_type: string
        description: The rubric of the rows. Null for a problem of outputs.
      - name: period_start
        data_type: date
        description: >-
          The first UTC day of the output's period, or of the score's where it has no output or is a
          re-score. Null when the rows have no readable time.
      - name: row_count
        data_type: bigint
        description: Input rows with the problem. Never null.
      - name: example
        data_type: string
        description: One id, score or spelling to look for. Null when the rows have no id.
