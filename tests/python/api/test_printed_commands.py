"""Every command that an answer, an error, `status` or the page prints is run as printed, in a copy
of its folder, and does what was promised. FILE and the sheets are the user's to fill in."""

import contextlib
import html
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from harness.user_project import ROOT, run_command

import judge_anchor

pytestmark = pytest.mark.ci_only

JUDGES = """judge_anchor__judges:
  - {version: v1, function: "judges:strict"}
  - {version: v2, function: "judges:kind"}
"""


def commands_in(text):
    """A command has a line, a code span or a code element to itself."""
    code = re.findall(r"<(?:code|pre)[^>]*>(.*?)</(?:code|pre)>", text, re.DOTALL)
    lines = [html.unescape(re.sub("<.*?>", "", one)) for one in code] or text.splitlines()
    lines += re.findall(r"`(.*?)`", text) if not code else []
    found = (line.strip() for line in lines)
    return [line for line in found if re.match(r"judge-anchor \w+ +(?![a-z]+ [a-z]+\b)\S", line)]


def said(line, *statuses):
    done = run_command(*shlex.split(line.removeprefix("judge-anchor ")))
    assert done.returncode in (statuses or [0]), f"{line}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def option(line, *flags):
    words = shlex.split(line)
    return next((words[words.index(flag) + 1] for flag in flags if flag in words), None)


def marts(line):
    return judge_anchor.open(option(line, "--dir", "--project-dir"))


def check_rescore(line):
    before = len(marts(line).judge_shifts)
    said(line)
    assert len(marts(line).judge_shifts) > before


def check_acknowledge(line):
    status = f"status --dir {option(line, '--project-dir')}"
    before = said(status, 1)
    said(line)
    assert said(status, 0, 1) != before


def check_report(line):
    printed = said(line)
    assert "<html" in Path(re.search(r"\S+\.html", printed)[0]).read_text()


def check_compare(line):
    assert "before" in said(line, 0, 1, 3)


def check_replay(line):
    [loading] = commands_in(said(line))
    sheet = pd.read_csv(path := option(line, "--output"))
    sheet.assign(output_text="No idea.", score=[int(n % 5 == 0) for n in sheet.index]).to_csv(
        path, index=False
    )
    said(loading)
    assert len(marts(line).replay_flips)


def check_label(line):
    [loading] = commands_in(said(line))
    path = Path(option(line, "--output"))
    if path.suffix == ".csv":
        pd.read_csv(path).assign(score=1).to_csv(path, index=False)
        assert "labels" in said(loading)
    assert path.stat().st_size > 1000


def check_run(line):
    """Only a re-score is promised to settle something. Any other FILE is whatever comes next."""
    if judge := option(line, "--judge-version"):
        rows = pd.read_csv(f"{option(line, '--release')}.csv").drop(columns="judge_version")
        rows.to_csv("FILE.csv", index=False)
        said(line.replace("FILE", "FILE.csv"))
        assert judge in set(marts(line).judge_shifts.judge_version)
    else:
        assert "FILE" in line


def follow(texts, tmp_path, seen):
    """`seen` has the commands of a kind that was followed already, apart from their folder."""
    for line in dict.fromkeys(line for text in texts for line in commands_in(text)):
        if (kind := re.sub(r" --(project-)?dir \S+", "", line)) not in seen:
            seen.add(kind)
            with contextlib.chdir(shutil.copytree(".", tmp_path / f"copy_{len(seen)}")):
                globals()[f"check_{line.split()[1]}"](line)


def everything(line, folder):
    printed = said(line), said(f"status --dir {folder}", 0, 1)
    return [*printed, Path(folder, "report.html").read_text()]


def verbs(seen):
    return {line.split()[1] for line in seen}


@pytest.fixture
def support(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/support", tmp_path / "support"))
    Path("config.yml").write_text(JUDGES)


def test_the_commands_of_a_folder_of_releases(support, tmp_path):
    seen = set()
    follow(everything("run r1.csv r2.csv --config config.yml --dir a", "a"), tmp_path, seen)
    follow([*everything("run r3.csv --dir a", "a"), said("compare --dir a", 3)], tmp_path, seen)
    assert verbs(seen) >= {"compare", "rescore", "report", "run"}


def test_the_commands_of_a_demo_with_alarms(support, tmp_path):
    follow(everything("demo --scenario drift --dir a", "a"), tmp_path, seen := set())
    assert verbs(seen) >= {"acknowledge", "label", "replay"}
    assert "made-up data" in said("run r1.csv --dir a", 2)


def test_a_comparison_of_files_names_no_folder_and_its_step_settles_it(support):
    printed = said("compare r3.csv --against r2.csv --tolerance 0.01", 3)
    assert not re.search(r"-dir|/tmp|judge_anchor__", printed)
    [line] = commands_in(printed)
    pd.read_csv("r2.csv").assign(judge_version="v2").to_csv(option(line, "--against"), index=False)
    assert option(line, "--tolerance") == "0.01"
    said(line, 0)


@pytest.mark.parametrize(
    "given", ["compare all.csv", "compare all.csv --against r1", "run all.csv"]
)
def test_the_one_command_of_a_stop_settles_it(support, given):
    releases = [pd.read_csv(f"{name}.csv").assign(model=name) for name in ("r1", "r2")]
    rows = pd.concat(releases).rename(columns={"score": "it's toxic"})
    rows.assign(**{"it's toxic": rows["it's toxic"] * 3 + 1}, segment="é").to_csv(
        "all.csv", index=False, encoding="cp1252"
    )
    [line] = commands_in(said(given, 2))
    assert "-12.0" in said(line, 0, 1)
