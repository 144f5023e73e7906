"""The library, as a script or a notebook calls it, and what the folder keeps between its calls."""

import contextlib
import io
import json
import os
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import duckdb
import nbclient
import nbformat
import pandas as pd
import pytest
from harness.data import worked_example
from harness.releases import release
from harness.user_project import ROOT, run_cli

import judge_anchor
from judge_anchor._engine.project import Project
from judge_anchor._store.folder import Folder
from judge_anchor.cli import main

CASES = pd.DataFrame({"ticket": [f"Ticket {n} is about <b>" for n in range(40)], "id": range(40)})
R1 = CASES.assign(bot_reply="It ships today.", solved=[1, 1, 1, 0] * 10, toxic=0)
R2 = R1.assign(bot_reply="No idea.", solved=[1, 0, 0, 0] * 10)
TEXTS = {"input_text": "ticket", "output_text": "bot_reply"}
SECRET = "Jane Roe of Elm Street"


def contents(folder):
    """Apart from the note that the last load was refused."""
    files = (path for path in folder.rglob("*") if path.name != "unfinished_load.txt")
    return {path: path.read_bytes() for path in files if path.is_file()}


def test_only_the_command_line_imports_click():
    package = ROOT / "src" / "judge_anchor"
    importers = {
        path.relative_to(package).parts[0]
        for path in package.rglob("*.py")
        if re.search(r"^\s*(import|from) (click|tqdm)", path.read_text(), re.MULTILINE)
    }
    assert importers == {"cli"}
    commands = main.list_commands(None)
    assert len(commands) > 10
    assert [name for name in commands if not callable(getattr(judge_anchor, name, None))] == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: judge_anchor.run({"score": 1}), "must be DataFrames or paths"),
        (lambda: judge_anchor.run(CASES, dir="a/b"), "No column holds scores"),
        (lambda: judge_anchor.run(R1, config="none.yml"), "none.yml cannot be read"),
        (lambda: judge_anchor.run(R1, dir=__file__), "is a file"),
        (lambda: judge_anchor.open("nowhere"), "has no dbt_project.yml"),
        (lambda: judge_anchor.report(period="May"), "Give its first day"),
        (lambda: judge_anchor.demo("other"), "no scenario other"),
    ],
)
def test_bad_input_raises_the_librarys_error_and_leaves_nothing(tmp_path, monkeypatch, call, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(judge_anchor.BadInput, match=cause):
        call()
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Two releases whose text is not recognised; then with it, and the second under a new judge."""
    folder = tmp_path_factory.mktemp("library") / "evals"
    both = pd.concat([R1.assign(release="r1"), R2.assign(release="r2")])
    both.loc[both.id == 3, "bot_reply"] = SECRET
    both = both.assign(solved=both.solved.astype(object), solved_reason=both.bot_reply)
    both.iloc[3, both.columns.get_loc("solved")] = f"I cannot grade {SECRET}"
    start, printed = Path.cwd(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        first = judge_anchor.run(both, dir=folder, judge_version="v1", lower_is_better="toxic")
        kinder = both[:40].assign(solved=1, judge_version="v2")
        later = R2.assign(release="r3", judge_version="v2", solved=[1, 1, 0, 0] * 10)
        again = both[40:].assign(judge_version="v2", solved=[1, 1, 0, 0] * 10)
        frames = [both.assign(judge_version="v1"), later, kinder, again]
        second = judge_anchor.run(frames, dir=folder, columns=TEXTS)
    assert (printed.getvalue(), Path.cwd()) == ("", start)
    return SimpleNamespace(folder=folder, first=first, second=second, both=both)


def step(results, label):
    wanted = f"rubric == 'solved' and metric == 'pass_rate' and label == '{label}'"
    [row] = results.changes.query(wanted).itertuples()
    return row


@pytest.mark.ci_only
def test_dataframes_give_each_mart_and_the_answer(story):
    assert (step(story.first, "r2").observed_rate, step(story.first, "r2").judge_shift) == (0.25, 0)
    assert "r3" not in story.first.changes.label.tolist()
    assert "product_shift" in story.first.attribution
    said = " ".join(repr(story.first).split())
    for words in ("76.9% 25.0%", "Read as rubrics: solved, toxic"):
        assert words in said
    for page in (story.first._repr_html_(), (story.folder / "report.html").read_text()):
        assert "<svg" in page
        assert "Read as rubrics" in page
    with pytest.raises(AttributeError, match=r"no mart change\. There are .*changes"):
        _ = story.first.change


@pytest.mark.ci_only
def test_another_judges_scores_split_off_the_judge(story):
    swap = step(story.second, "r3")
    assert (swap.status, swap.judge_shift, swap.product_shift) == ("ok", 0.25, pytest.approx(0))
    [row] = [row for row in story.second.compare("r2").steps if row["rubric"] == "solved"]
    assert row["product_shift"] == pytest.approx(step(story.second, "r2").product_shift)


@pytest.mark.ci_only
def test_text_that_is_named_later_still_reaches_the_anchors(story):
    assert "look like text: ticket, bot_reply" in str(story.first.notes)
    assert story.first.anchor_items.output_text.isna().all()
    items = story.second.anchor_items
    assert set(items.anchor_set) == {"auto_with_text_r1", "auto_with_text_r2"}
    assert items.output_text.notna().all()


@pytest.mark.ci_only
def test_a_refused_file_leaves_the_folder_as_it_was(story, tmp_path):
    before = contents(story.folder)
    (tmp_path / "cut.json").write_text('{"testCases": [{"name": ')
    for files in (
        [R1, tmp_path / "cut.json"],
        [R1.assign(release="r9"), R2.assign(release="r1", judge_version="v3")],
    ):
        with pytest.raises(judge_anchor.BadInput):
            judge_anchor.run(files, dir=story.folder, columns=TEXTS)
    assert contents(story.folder) == before


@pytest.mark.ci_only
@pytest.mark.ci_only
def test_erasure_clears_the_folder_at_once_and_a_file_brings_nothing_back(story, tmp_path):
    def traces():
        with duckdb.connect(folder / "warehouse.duckdb") as db:
            tables = db.sql("select schema_name, table_name from duckdb_tables()").fetchall()
            texts = {name: db.table(f"{schema}.{name}").fetchall() for schema, name in tables}
        texts["report"] = (folder / "report.html").read_text()
        return [name for name, text in texts.items() if "elm street" in str(text).lower()]

    folder = shutil.copytree(story.folder, tmp_path / "copy")
    assert traces()
    with Project(folder) as project:
        for name in ("r1:3", "r2:3"):
            project.operation("erase_output", output_id=name, reason="asked")
    assert traces() == []
    results = judge_anchor.run(story.both, dir=folder, judge_version="v1")
    assert traces() == []
    assert results.report(tmp_path / "review.html").stat().st_size > 10_000


@pytest.mark.ci_only
def test_a_folder_of_the_first_release_opens_whole_even_after_an_interruption(tmp_path):
    for name, frame in worked_example().items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    files = ["--outputs", "outputs.csv", "--scores", "scores.csv", "--json"]
    old = {"env": {"PYTHONPATH": str(release() / "src")}, "cwd": tmp_path}
    [before] = json.loads(run_cli("run", *files, **old).stdout)
    folder = tmp_path / "judge-anchor-project"
    pins = Folder(folder).read_settings()["anchor_sets"]

    interruption = mock.patch.object(Project, "build", side_effect=KeyboardInterrupt)
    with interruption, pytest.raises(KeyboardInterrupt):
        judge_anchor.open(folder)
    shutil.rmtree(folder / "dbt_packages" / "judge_anchor" / "models")
    assert Folder(folder).state.format_version == 1

    opened = judge_anchor.open(tmp_path).attribution.iloc[0]
    [after] = json.loads(run_cli("run", *files, cwd=tmp_path).stdout)
    for column in ("scored_count", "judge_shift", "mix_shift", "product_shift_lower"):
        assert (opened[column], after[column]) == pytest.approx([before[column]] * 2)
    assert Folder(folder).read_settings()["anchor_sets"] == pins
    assert "made by a later release" in run_cli("run", **old).stderr


@pytest.mark.ci_only
def test_the_notebook_goes_from_a_dataframe_to_the_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "examples" / "releases.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"execute_result"}
    pages = [output.data["text/html"] for output in outputs]
    answers = [page for page in pages if "<svg" in page]
    assert "product +0.0" in answers[-1]
