name: judge-anchor compare
description: >-
  Compares files of eval results with a committed baseline, writes the job summary, and fails on a
  loss. It needs no secret and no write token.

inputs:
  results:
    description: The candidate's file, or several on a line each. A line may be a glob.
    required: true
  baseline:
    description: The file of results that the candidates are held against.
    required: true
  tolerance:
    description: The loss to allow. 0.02 is 2 points.
    default: "0"
  max-missing:
    description: The share of the baseline's test cases that may lack a score.
    default: "0.05"
  options:
    description: More options of judge-anchor compare, on a line each, as --lower-is-better=toxicity.
    default: ""

outputs:
  status:
    description: 0 for no loss, 1 for a loss, 2 for bad input and 3 for undecided.
    value: ${{ steps.compare.outputs.status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    # The job's own Python and environment are left alone. So each step tells this Python where its
    # shared library is, which it does not find by itself in a container.
    - name: Install judge-anchor
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m pip install --quiet --upgrade --target "$RUNNER_TEMP/judge-anchor" "$GITHUB_ACTION_PATH"

    - id: compare
      name: Compare
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        RESULTS: ${{ inputs.results }}
        BASELINE: ${{ inputs.baseline }}
        TOLERANCE: ${{ inputs.tolerance }}
        MAX_MISSING: ${{ inputs.max-missing }}
        OPTIONS: ${{ inputs.options }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export PYTHONPATH="$RUNNER_TEMP/judge-anchor" PYTHONUTF8=1
        arguments=("--against=$BASELINE" "--tolerance=$TOLERANCE" "--max-missing=$MAX_MISSING")
        while IFS= read -r line; do
          [[ -z $line ]] || arguments+=("$line")
        done <<< "$OPTIONS"$'\n--\n'"$RESULTS"
        status=0
        said=$("$PYTHON" -P -m judge_anchor compare --format markdown "${arguments[@]}" 2>&1) || status=$?
        # Indented, an error is shown as text.
        if [[ $said != "### "* ]]; then
          said=$'### judge-anchor could not compare the files\n\n    '"${said//$'\n'/$'\n    '}"
          status=2
        fi
        echo "$said" >> "$GITHUB_STEP_SUMMARY"
        echo "status=$status" >> "$GITHUB_OUTPUT"
        echo "The comparison is in the job summary."
        exit "$status"
