# A GitHub Actions workflow that fails a pull request whose product got worse. Save it as
# .github/workflows/release-gate.yml, and put the owner of your copy of judge-anchor in `uses`.
#
# It expects evals/results.csv, which the author of the pull request commits after running the evals,
# and holds it against the same file on main. So each merge moves the baseline. It needs no secret, and
# works for forks. Where the evals can run in the workflow, add a step that writes evals/results.csv.
name: Release gate

on: pull_request

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # The baseline comes from the base branch, so that a pull request cannot lower it.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          sparse-checkout: evals
      - uses: OWNER/judge-anchor@main
        with:
          results: evals/results.csv
          baseline: base/evals/results.csv
