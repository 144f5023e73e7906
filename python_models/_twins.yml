# Each Python model has a SQL twin under models/analysis. One of the two is enabled, by the
# rule of the macro twin; a properties file cannot call a macro. Both write to one table, so that
# a project can change between them.
models:
  - name: int_judge_anchor__flip_statistics_py
    description: &flip_statistics One row per comparison and segment, and one for all segments.
    config: &python
      alias: int_judge_anchor__flip_statistics
      enabled: >-
        {{ (target.type == 'duckdb' and var('judge_anchor__stats_engine', '') | lower != 'sql') | as_bool }}

  - name: int_judge_anchor__flip_statistics
    description: *flip_statistics
    config: &sql
      enabled: >-
        {{ (target.type != 'duckdb' or var('judge_anchor__stats_engine', '') | lower == 'sql') | as_bool }}

  - name: int_judge_anchor__segment_split_py
    description: &segment_split One row per comparison, sample, metric and segment.
    config:
      <<: *python
      alias: int_judge_anchor__segment_split

  - name: int_judge_anchor__segment_split
    description: *segment_split
    config: *sql
