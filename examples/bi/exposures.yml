# Copy into your models folder, and put in your own owner and addresses.
# dbt build --select +exposure:judge_review then builds what the dashboard reads.
exposures:
  - name: judge_review
    label: Judge, traffic or product?
    type: dashboard
    description: The waterfall, the rates over time, the segments and the re-scores.
    url: https://bi.example.com/dashboards/judge-review
    owner: {name: Evaluation team}
    depends_on:
      - ref('judge_anchor', 'judge_anchor__attribution')
      - ref('judge_anchor', 'judge_anchor__standardised_rates')
      - ref('judge_anchor', 'judge_anchor__segment_rates')
      - ref('judge_anchor', 'judge_anchor__judge_shifts')

  - name: drift_alerts
    label: Who drifted?
    type: application
    description: The monitors' verdicts and their evidence.
    owner: {name: Evaluation team}
    depends_on:
      - ref('judge_anchor', 'judge_anchor__drift_verdicts')
      - ref('judge_anchor', 'judge_anchor__monitor_paths')
