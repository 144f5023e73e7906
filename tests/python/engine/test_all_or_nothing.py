"""Whatever stops a run, the folder is as it was; and an export brings a lost one back."""

import shutil
import subprocess
import sys

import duckdb
import pytest
from harness import folders
from harness.folders import assert_same_tables, contents, results
from harness.user_project import ROOT, run_cli, run_command

import judge_anchor
from judge_anchor._backup.files import write_manifest
from judge_anchor._engine import folder_build
from judge_anchor._store import draft
from judge_anchor._store.folder import Folder

CONFIG = {"as_of": "2026-04-02"}
R3 = results("r3", 3, 0.7)
# Ends the process, with no clean-up, when a function of the library is called for the nth time.
KILLED = """
import os, pathlib, sys, judge_anchor
from judge_anchor._engine.embedded.session import Session
owner, name, calls = {}
real = getattr(owner, name)
def counted(*arguments):
    global calls
    calls -= pathlib.Path(sys.argv[1], "target", "ready").exists() or owner is Session
    return real(*arguments) if calls else os._exit(9)
setattr(owner, name, counted)
getattr(judge_anchor, sys.argv[3])(sys.argv[2], dir=sys.argv[1])
"""


def marts(folder):
    return folders.tables(folder, "judge_anchor__")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder of two releases, and its marts once it has taken a third."""
    folder = tmp_path_factory.mktemp("built")
    judge_anchor.run([results("r1", 1, 0.6), results("r2", 2, 0.8)], config=CONFIG, dir=folder)
    later = shutil.copytree(folder, tmp_path_factory.mktemp("later") / "copy")
    judge_anchor.run(R3, dir=later)
    return folder, marts(later)


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built[0], tmp_path / "copy")


def killed(function, given, folder, where):
    command = [sys.executable, "-c", KILLED.format(where), folder, given, function]
    assert subprocess.run(command, cwd=ROOT / "src").returncode == 9


def killed_run(folder, where):
    R3.to_csv(folder.parent / "r3.csv", index=False)
    killed("run", folder.parent / "r3.csv", folder, where)


def test_a_file_that_the_build_refuses_is_not_stored(built, folder):
    before = contents(folder)
    with pytest.raises(judge_anchor.BadInput, match="scale"):
        judge_anchor.run(R3.assign(score=R3.index % 90 + 10), dir=folder)
    assert contents(folder) == before
    assert run_command("compare", "--dir", folder).returncode != 0
    judge_anchor.run(R3, dir=folder)
    assert_same_tables(marts(folder), built[1])
    assert Folder(folder).unfinished_load is None


def test_a_refused_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(judge_anchor.BadInput, match="scale"):
        judge_anchor.run(R3.assign(score=R3.index % 90 + 10), dir=tmp_path / "new" / "folder")
    assert list(tmp_path.iterdir()) == []


def test_a_kill_in_the_build_changes_nothing(built, folder):
    before = contents(folder)
    killed_run(folder, "Session, 'build', 50")
    assert contents(folder) == before
    assert "r3.csv" in Folder(folder).unfinished_load
    judge_anchor.run(R3, dir=folder)
    assert_same_tables(marts(folder), built[1])


def test_a_kill_between_two_files_is_finished_by_the_next_command(built, folder):
    killed_run(folder, "pathlib.Path, 'replace', 2")
    assert (folder / draft.READY / "dbt_project.yml").exists()
    judge_anchor.open(folder)
    assert not (folder / draft.READY).exists()
    assert_same_tables(marts(folder), built[1])
    assert Folder(folder).state.loaded_releases[-1] == "r3"


def test_of_two_first_runs_one_finishes_and_the_other_touches_nothing(tmp_path, monkeypatch):
    R3.to_csv(tmp_path / "r3.csv", index=False)
    take_in, others = folder_build.take_in, []

    def meanwhile(*arguments):
        others.append(run_cli("run", tmp_path / "r3.csv", "--dir", tmp_path / "new"))
        return take_in(*arguments)

    monkeypatch.setattr(folder_build, "take_in", meanwhile)
    found = judge_anchor.run(results("r1", 1, 0.6), dir=tmp_path / "new")
    assert (others[0].returncode, "Another judge-anchor" in others[0].stderr) == (3, True)
    assert set(found.changes.query("basis == 'release'").label) == {"r1"}


def test_what_another_program_wrote_meanwhile_is_not_overwritten(folder, monkeypatch):
    take_in = folder_build.take_in

    def meanwhile(*arguments):
        with duckdb.connect(folder / "warehouse.duckdb") as db:
            db.execute("create table theirs as select 1")
        return take_in(*arguments)

    monkeypatch.setattr(folder_build, "take_in", meanwhile)
    with pytest.raises(judge_anchor.Unfinished, match="Another program wrote"):
        judge_anchor.run(R3, dir=folder)
    assert len(folders.tables(folder, "theirs")) == 1


@pytest.mark.parametrize("is_empty", [False, True])
def test_a_folder_without_its_warehouse_says_what_is_missing(folder, is_empty):
    (folder / "warehouse.duckdb").unlink()
    if is_empty:
        duckdb.connect(folder / "warehouse.duckdb").close()
    for call in (lambda: judge_anchor.run(R3, dir=folder), lambda: judge_anchor.open(folder)):
        with pytest.raises(judge_anchor.BadInput, match=r"lost its warehouse\.duckdb.*restore"):
            call()


@pytest.mark.parametrize("place", ["same", "new"])
def test_a_restored_folder_gives_the_same_marts_and_takes_releases(built, folder, place):
    export, before = folder.parent / "it's [an] export", marts(folder)
    report = judge_anchor.report(folder.parent / "1.md", format="markdown", dir=folder).read_text()
    judge_anchor.export(export, dir=folder)
    assert sum(path.stat().st_size for path in export.iterdir()) < 2_000_000
    (folder / "warehouse.duckdb").unlink()
    if place == "new":
        shutil.rmtree(folder)
        killed("restore", export, folder, "Session, 'build', 5")
        with pytest.raises(judge_anchor.BadInput, match="was cut off"):
            judge_anchor.open(folder)

    done = run_command("restore", export, "--dir", folder)
    assert done.returncode == 0, done.stderr
    assert_same_tables(marts(folder), before)
    again = judge_anchor.report(folder.parent / "2.md", format="markdown", dir=folder)
    assert again.read_text() == report
    assert (folder / "report.html").exists()
    judge_anchor.run(R3, dir=folder)
    assert_same_tables(marts(folder), built[1])


def test_an_export_joins_a_folder_that_began_afresh(built, folder, tmp_path):
    judge_anchor.export(tmp_path / "export", dir=folder)
    judge_anchor.run(R3, config=CONFIG, dir=tmp_path / "new")
    judge_anchor.restore(tmp_path / "export", dir=tmp_path / "new")
    steps = judge_anchor.run(dir=tmp_path / "new").changes.query("basis == 'release'")
    expected = built[1]["judge_anchor__changes"].query("basis == 'release'")
    assert sorted(steps.observed_rate) == pytest.approx(sorted(expected.observed_rate))


def test_an_export_writes_no_file_outside_the_folder(folder, tmp_path):
    manifest, _ = judge_anchor.export(tmp_path / "export", dir=folder)
    manifest.folder.files["models/../../outside.sql"] = ""
    write_manifest(tmp_path / "export", manifest)
    with pytest.raises(judge_anchor.BadInput, match="is no part of a folder's export"):
        judge_anchor.restore(tmp_path / "export", dir=tmp_path / "new")


def test_a_restore_that_is_refused_leaves_none_of_the_exports_files(folder, tmp_path):
    manifest, _ = judge_anchor.export(tmp_path / "export", dir=folder)
    manifest.folder.files["models/notes.md"] = "Notes"
    write_manifest(tmp_path / "export", manifest)
    (tmp_path / "export" / "ledger_judge_anchor__anchor_items.jsonl").write_text("")
    before = contents(folder)
    with pytest.raises(judge_anchor.BadInput, match="has 0 row"):
        judge_anchor.restore(tmp_path / "export", dir=folder)
    assert contents(folder) == before


def test_an_export_of_long_texts_goes_in_batches_and_is_the_same(folder, tmp_path, monkeypatch):
    def exported(name):
        judge_anchor.export(tmp_path / name, dir=folder)
        items = (tmp_path / name / "ledger_judge_anchor__anchor_items.jsonl").read_text()
        outputs = duckdb.sql(f"from '{tmp_path / name}/files.outputs.parquet' order by all")
        return (
            sorted(items.splitlines()),
            outputs.fetchall(),
            len(list((tmp_path / name).iterdir())),
        )

    whole = exported("whole")
    monkeypatch.setattr("judge_anchor._backup.batches.BATCH_BYTES", 1000)
    assert exported("in batches") == whole


def test_a_damaged_table_restores_nothing(folder, tmp_path):
    judge_anchor.export(tmp_path / "export", dir=folder)
    (tmp_path / "export" / "files.scores.parquet").write_bytes(b"cut")
    with pytest.raises(judge_anchor.BadInput, match="does not match its checksum"):
        judge_anchor.restore(tmp_path / "export", dir=tmp_path / "new")
    assert not (tmp_path / "new").exists()
