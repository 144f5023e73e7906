"""The README and the guides, followed to the letter, and the manual's links."""

import contextlib
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from harness.data import worked_example
from harness.user_project import ROOT, run_cli, run_dbt

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
GUIDES = [
    *("compare-releases", "change-the-judge", "ask-people"),
    *("replay", "answer-an-alarm", "roll-out"),
]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def shell(line):
    """Runs one line, and gives what it printed. A comment may state its exit status."""
    program, *args = shlex.split(line, comments=True)
    if program == "cd":
        os.chdir(args[0])
    elif program == "pip":
        assert args == ["install", "."]
    elif program == "make":
        assert f"\n{args[0]}:" in (ROOT / "Makefile").read_text()
    elif program == "dbt":
        run_dbt(".", *args)
    else:
        done = run_cli(*args)
        printed = done.stderr + done.stdout
        status = re.search(r"# exits with (\d)", line)
        expected = ("judge-anchor", int(status[1]) if status else 0)
        assert (program, done.returncode) == expected, printed
        return printed
    return ""


def follow(text):
    """A yaml block names its file, and a text block is part of what the last block printed."""
    printed = ""
    with contextlib.chdir("."):
        for language, block in BLOCK.findall(text):
            if language == "sh":
                printed = " ".join(" ".join(map(shell, block.splitlines())).split())
            elif language == "text":
                assert " ".join(block.split()) in printed
            elif language == "python":
                exec(block, {})
            elif language == "yaml":
                file, content = Path.cwd() / block.split()[1], yaml.safe_load(block)
                if file.name == "dbt_project.yml":
                    known = yaml.safe_load(file.read_text())
                    content = known | content | {"vars": known["vars"] | content["vars"]}
                file.write_text(yaml.safe_dump(content))


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/support", tmp_path / "examples/support"))


@pytest.mark.ci_only
def test_the_guides_work_one_after_another(example):
    assert {page.stem for page in (ROOT / "docs/guides").iterdir()} == set(GUIDES)
    for name in GUIDES:
        follow((ROOT / f"docs/guides/{name}.md").read_text())


@pytest.mark.ci_only
def test_the_readmes_two_ways_in_work(example, new_project, tmp_path):
    files, _, in_dbt = (ROOT / "README.md").read_text().partition("## In a dbt project")
    os.chdir(tmp_path)
    follow(files)

    tables = {f"raw_{name}": rows for name, rows in worked_example().items()}
    project = new_project().load(**tables)
    project.dir = tmp_path / "my_project"
    (tmp_path / "judge-anchor").symlink_to(ROOT)
    for name in ("outputs", "scores"):
        project.write(f"models/{name}.sql", f"select * from {project.schema}.raw_{name}")
    project.save()
    os.chdir(project.dir)
    follow(in_dbt)
    project.schema += "_judge_anchor"
    assert project.mart("attribution").judge_shift.tolist() == pytest.approx([0.08])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, heading in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
