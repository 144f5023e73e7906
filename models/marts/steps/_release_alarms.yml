models:
  - name: judge_anchor__release_alarms
    description: >-
      One row per release, rubric, metric and segment with a loss to its base that is still live, and is
      beyond noise and `judge_anchor__tolerance`. A rollback, a later release that wins the loss back, or an
      acknowledgement removes the row.
    columns:
      - name: app
        data_type: string
        description: '{{ doc("judge_anchor__app") }}'
      - name: rubric
        data_type: string
        description: '{{ doc("judge_anchor__rubric") }}'
      - name: metric
        data_type: string
        description: '{{ doc("judge_anchor__metric") }}'
      - name: release
        data_type: string
        description: >-
          The release that brought the loss. Never null.
      - name: segment
        data_type: string
        description: >-
          The segment that lost. Null for all the traffic.
      - name: previous_release
        data_type: string
        description: >-
          Its base. Never null.
      - name: live_release
        data_type: string
        description: >-
          The same release, or a later one that now serves and has not won the loss back. Never null.
      - name: started_at
        data_type: &timestamp "{{ {'duckdb': 'timestamp', 'postgres': 'timestamp', 'trino': 'timestamp(6)', 'bigquery': 'datetime'}.get(target.type, 'timestamp_ntz') }}"
        description: >-
          The UTC time of the release's first output. Never null.
      - name: last_scored_at
        data_type: *timestamp
        description: >-
          The UTC time of the newest score, its own or a later release's. Never null.
      - name: fixed_at
        data_type: *timestamp
        description: >-
          When it was said to be fixed or accepted, where the scores since then are still low, or lower. Otherwise null.
      - name: previous_rate
        data_type: &double "{{ {'postgres': 'float8', 'bigquery': 'float64'}.get(target.type, 'double') }}"
        description: >-
          The base's metric, 0 to 1. Never null.
      - name: observed_rate
        data_type: *double
        description: >-
          The release's metric, 0 to 1. Never null.
      - name: product_shift
        data_type: *double
        description: >-
          The product's shift, -1 to 0. Never null.
      - name: product_shift_lower
        data_type: *double
        description: >-
          The lower end of its interval, which allows for the other rubrics and segments. Never null.
      - name: product_shift_upper
        data_type: *double
        description: >-
          The upper end of that interval. Never null.
      - name: evidence
        data_type: string
        description: '{{ doc("judge_anchor__evidence") }}'
      - name: finding
        data_type: string
        description: >-
          `worse`, of the product, or `fell`, of the product or its inputs. Never null.
      - name: headline
        data_type: string
        description: >-
          The finding in words. Never null.
