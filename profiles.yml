# Used only when dbt runs in this repository, where it builds the worked example.
judge_anchor:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: example.duckdb
