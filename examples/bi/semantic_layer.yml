# Copy into your models folder. Leave out time_spine, here and its SQL, if your project has one.
#
# A rate or a shift belongs to one anchor set, rubric, metric and period, and cannot be added to
# another's. So each metric is null unless the query groups or filters down to one such row.
models:
  - name: time_spine
    config: {materialized: table}
    time_spine: {standard_granularity_column: date_day}
    columns:
      - {name: date_day, granularity: day}

semantic_models:
  - name: judge_attribution
    description: One row per anchor set, rubric, metric and period after the baseline.
    model: ref('judge_anchor', 'judge_anchor__attribution')
    primary_entity: attribution
    defaults: {agg_time_dimension: period_start}
    dimensions:
      - {name: period_start, type: time, type_params: {time_granularity: day}}
      - {name: app, type: categorical}
      - {name: anchor_set, type: categorical}
      - {name: rubric, type: categorical}
      - {name: score_metric, type: categorical, expr: metric}
      - {name: status, type: categorical}
    measures:
      - {name: attribution_rows, agg: sum, expr: "1", create_metric: true}
      - {name: max_observed_rate, agg: max, expr: observed_rate, create_metric: true}
      - {name: max_total_shift, agg: max, expr: total_shift, create_metric: true}
      - {name: max_judge_shift, agg: max, expr: judge_shift, create_metric: true}
      - {name: max_mix_shift, agg: max, expr: mix_shift, create_metric: true}
      - {name: max_product_shift, agg: max, expr: product_shift, create_metric: true}

metrics:
  - name: observed_rate
    label: Rate as reported
    type: derived
    type_params:
      expr: case when attribution_rows = 1 then max_observed_rate end
      metrics: [attribution_rows, max_observed_rate]

  - name: total_shift
    label: Change since the baseline
    type: derived
    type_params:
      expr: case when attribution_rows = 1 then max_total_shift end
      metrics: [attribution_rows, max_total_shift]

  - name: judge_shift
    label: Change caused by the judge
    type: derived
    type_params:
      expr: case when attribution_rows = 1 then max_judge_shift end
      metrics: [attribution_rows, max_judge_shift]

  - name: mix_shift
    label: Change caused by the traffic mix
    type: derived
    type_params:
      expr: case when attribution_rows = 1 then max_mix_shift end
      metrics: [attribution_rows, max_mix_shift]

  - name: product_shift
    label: Change caused by the product
    type: derived
    type_params:
      expr: case when attribution_rows = 1 then max_product_shift end
      metrics: [attribution_rows, max_product_shift]
