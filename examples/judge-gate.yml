# A GitHub Actions workflow for a dbt project on Postgres. Save it as .github/workflows/judge-gate.yml.
#
# It expects a requirements.txt that installs dbt-judge-anchor[postgres], and a profiles.yml with the
# targets prod and ci. Both read the same sources; ci builds in the schema {{ env_var('CI_SCHEMA') }}.
# A fork gets no secrets, so its pull request skips the job. To gate one, push it to a branch here.
name: Judge gate

on:
  pull_request:
    paths: [dbt_project.yml, "judges/**"]

permissions:
  contents: read

concurrency: judge-gate-${{ github.event.number }}

jobs:
  gate:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    env:
      # One schema per pull request, so that a later push reuses the trial of an unchanged judge.
      CI_SCHEMA: judge_gate_${{ github.event.number }}
      DBT_ENV_SECRET_PASSWORD: ${{ secrets.WAREHOUSE_PASSWORD }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install -r requirements.txt && dbt deps

      - name: Copy the anchors and their re-scores, and build the inputs
        run: |
          judge-anchor export "$RUNNER_TEMP/ledgers" --target prod
          judge-anchor restore "$RUNNER_TEMP/ledgers" --target ci
          dbt run --target ci --select +stg_judge_anchor__outputs +stg_judge_anchor__scores

      - name: Measure the candidate
        run: judge-anchor gate --target ci --tolerance 0.02 --max-calls 2000 --summary gate.md
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
