"""The three ways to install, each outside the checkout. The git ones see only what is committed."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from harness.data import EXAMPLE_SET, worked_example
from harness.user_project import ROOT
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

pytestmark = pytest.mark.ci_only
TAG = "under-test"


def call(*command, cwd, status=0):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    call("git", "clone", "--quiet", ROOT, ".", cwd=folder)
    call("git", "tag", TAG, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_and_run_work_in_a_new_environment(source, repository, tmp_path):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    call(*uv, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    if source == "wheel":
        build = ["-m", "build", "--installer", "uv", "--outdir", "dist"]
        call(sys.executable, *build, repository, cwd=tmp_path)
        [requirement] = (tmp_path / "dist").glob("*.whl")
    else:
        requirement = f"dbt-judge-anchor[duckdb] @ git+file://localhost{repository}@{TAG}"
    call(*uv, "pip", "install", "--python", "venv", requirement, cwd=tmp_path)

    def judge_anchor(*args, status=0):
        return call(tmp_path / "venv" / "bin" / "judge-anchor", *args, cwd=tmp_path, status=status)

    version = yaml.safe_load((repository / "dbt_project.yml").read_text())["version"]
    assert judge_anchor("--version").split()[-1] == version
    if source == "wheel":
        assert "The judge made 8 of the 11 points" in judge_anchor("demo")
        assert not list(tmp_path.glob("venv/lib/*/site-packages/dbt"))
        for name, frame in worked_example().items():
            frame.to_csv(tmp_path / f"{name}.csv.gz", index=False)
        answer = judge_anchor("run", "--outputs", "out*.gz", "--scores", "scores.csv.gz", "--json")
        assert json.loads(answer)[0]["judge_shift"] == pytest.approx(0.08)
    else:
        assert "The judge made 8 of the 11 points" in judge_anchor("demo", "--dbt")
        logs = ROOT / "tests" / "python" / "fixtures" / "tools" / "inspect"
        assert "-50.0   -" in judge_anchor("run", logs / "r1.eval", logs / "r2.eval")
        assert "-50.0" in judge_anchor("compare", "--project-dir", "judge-anchor-project", status=1)
    assert (tmp_path / "judge-anchor-project" / "report.html").is_file()
    shutil.rmtree(tmp_path / "venv")


def test_a_project_that_installs_the_package_by_git_builds(repository, new_project):
    project = new_project(anchor_sets=[EXAMPLE_SET]).load(**worked_example())
    (project.dir / "dbt_packages" / "judge_anchor").unlink()
    package = {"git": repository.as_uri(), "revision": TAG}
    project.write("packages.yml", yaml.safe_dump({"packages": [package]}))
    project.dbt("deps")
    project.dbt(
        "build", "--select", "+judge_anchor__attribution", "--indirect-selection", "buildable"
    )
    assert project.mart("attribution").judge_shift.tolist() == pytest.approx([0.08])


def test_only_the_extras_bring_dbt_and_the_package_admits_theirs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    bounds = yaml.safe_load((ROOT / "dbt_project.yml").read_text())["require-dbt-version"]
    assert not [name for name in project["dependencies"] if name.startswith("dbt")]
    for extra in ("duckdb", "postgres", "spark"):
        theirs = Requirement(project["optional-dependencies"][extra][0])
        versions = list(theirs.specifier.filter(f"1.{minor}.0" for minor in range(30)))
        assert (theirs.name, len(versions)) == ("dbt-core", 2)
        assert list(SpecifierSet(",".join(bounds)).filter(versions)) == versions
