"""The GitHub Action's script, run as a runner would, and the example workflows."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from harness.data import unavailable
from harness.user_project import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def run_action(temp, **inputs):
    """Its last step. As in a container, its Python starts only when told where its library is."""
    (temp / "judge-anchor").symlink_to(ROOT / "src")
    python = temp / "tools" / "bin" / "python"
    python.parent.mkdir(parents=True)
    is_found = f'[ "${{LD_LIBRARY_PATH%%:*}}" = {temp}/tools/lib ]'
    python.write_text(f'#!/bin/sh\n{is_found} && exec {sys.executable} "$@"\n')
    python.chmod(0o755)
    step = ACTION["runs"]["steps"][-1]
    inputs = {name: about.get("default") for name, about in ACTION["inputs"].items()} | inputs
    inputs["python"] = python
    env = {name: inputs[value.split()[1].split(".")[1]] for name, value in step["env"].items()}
    files = {"GITHUB_STEP_SUMMARY": temp / "summary", "GITHUB_OUTPUT": temp / "output"}
    env = os.environ | env | files | {"RUNNER_TEMP": temp}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=env)
    assert files["GITHUB_OUTPUT"].read_text() == f"status={done.returncode}\n"
    return done.returncode, files["GITHUB_STEP_SUMMARY"].read_text()


@pytest.mark.parametrize(
    ("inputs", "status", "said"),
    [
        ({"results": "cand_b.csv\nit's $(touch x).csv\n"}, 0, "| `cand_b` *"),
        ({"results": "cand_*.csv"}, 1, "### `cand_c` against `main`: fail. The product"),
        (
            {"results": "cand_c.csv", "options": "--judge-version=v1\n--tolerance=0.05"},
            0,
            "tolerated",
        ),
        ({"results": "none.csv"}, 2, "could not compare the files\n\n    Error: none.csv"),
    ],
)
def test_the_script_writes_the_summary_and_ends_as_compare_does(
    case, tmp_path, inputs, status, said
):
    case("candidates-chained")
    shutil.copy("cand_a.csv", "it's $(touch x).csv")
    Path("judge_anchor.py").write_text("raise SystemExit('a file of the repository ran')")
    found, summary = run_action(tmp_path, baseline="main.csv", **inputs)
    assert (found, said in summary, Path("x").exists()) == (status, True, False), summary


@pytest.mark.ci_only
def test_actionlint_passes_the_workflows_and_the_actions_inputs(tmp_path):
    if not shutil.which("actionlint"):
        unavailable("No actionlint on PATH. conda-forge has it.")
    workflows = tmp_path / ".github" / "workflows"
    workflows.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    for example in (ROOT / "examples").glob("*-gate.yml"):
        text = example.read_text()
        assert "pull-requests: write" not in text
        (workflows / example.name).write_text(text.replace("OWNER/judge-anchor@main", "./"))
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
