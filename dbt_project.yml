name: judge_anchor
version: "0.5.0"
config-version: 2
require-dbt-version: [">=1.10.0", "<1.13.0"]
profile: judge_anchor

model-paths: [models, python_models]
macro-paths: [macros]
seed-paths: [seeds]
analysis-paths: [analyses]
test-paths: [tests/dbt]

models:
  judge_anchor:
    +materialized: table
    +tags: judge_anchor
    +docs: {show: false}
    +pre-hook: "{{ judge_anchor._planner_settings() }}"
    staging:
      +materialized: "{{ 'judge_anchor_view' if target.type == 'postgres' else 'view' }}"
    ledger:
      +materialized: judge_anchor_ledger
      +pre-hook: "{{ judge_anchor._refuse_clone_over_ledger() }}"
    facts:
      +materialized: judge_anchor_step
      +contract: {enforced: true}
    analysis:
      +materialized: judge_anchor_step
    marts:
      +materialized: "{{ 'judge_anchor_mart' if target.type in ('duckdb', 'postgres') else 'table' }}"
      +access: public
      +docs: {show: true}
      +contract: {enforced: true}
      +persist_docs: {relation: true, columns: true}
