"""Ordinary steps on the support example lose nothing, and erase exactly what was asked."""

import os
import shutil
import signal
import subprocess
import sys
import time

import duckdb
import pandas as pd
import pytest
from harness.folders import contents, holding
from harness.user_project import ROOT, run_command

import judge_anchor
from judge_anchor._read.config import read_config

EXAMPLE = ROOT / "examples/support"
# Long enough to be stored as it is, so that a search of a file's bytes finds it.
SECRET = "Mrs Quill of Elm Row"
JUDGES = {"judges": [{"version": "v3", "function": "judges:strict"}]}


def answers(name, secret=None):
    table = pd.read_csv(EXAMPLE / f"{name}.csv")
    if secret:
        table.loc[0, "answer"] = f"{secret} {os.urandom(4000).hex()}"
    return table


def query(folder, sql):
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        return db.sql(sql).fetchall()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Three releases of this month, with 60 labels and 100 re-scores of prod."""
    home = tmp_path_factory.mktemp("support")
    tables = {"prod": answers("r1", SECRET), "r2": answers("r2"), "r3": answers("r3")}
    for name, table in tables.items():
        table.to_csv(home / f"{name}.csv", index=False)
    ids = "prod:" + tables["prod"].id
    judge_anchor.run(
        *(home / f"{name}.csv" for name in tables),
        labels=pd.DataFrame({"output_id": ids[:60], "score": 1}),
        scores=pd.DataFrame(
            {"output_id": ids, "score": 1, "role": "rescore", "judge_version": "b"}
        ),
        config=JUDGES,
        dir=home / "folder",
        marts=(),
    )
    shutil.copy(EXAMPLE / "judges.py", home / "folder")
    return home


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built / "folder", tmp_path / "folder")


@pytest.mark.parametrize("option", ["overwrite", "replace"])
def test_an_unchanged_answer_keeps_its_labels_and_rescores(built, folder, tmp_path, option):
    table = pd.read_csv(built / "prod.csv")
    table.loc[5, "score"] = 1 - table.score[5]
    table.loc[6, "answer"] = "Another answer"
    table.to_csv(tmp_path / "prod.csv", index=False)
    judge_anchor.run(tmp_path / "prod.csv", dir=folder, marts=(), **{option: True})
    scores = "select role, count(*), sum(score::int) from files.scores where output_id ^@ 'prod:'"
    assert query(folder, f"{scores} group by 1 order by 2") == [
        ("rescore", 99, 99),
        (None, 100, table.score.sum()),
    ]
    assert query(folder, "select count(*) from files.human_labels") == [(59,)]


def test_an_id_that_fits_several_outputs_or_none_erases_nothing(folder):
    before = contents(folder)
    asked = run_command("erase", "case-001", "--reason", "asked", "--dir", folder)
    assert asked.returncode == 2
    assert "erase prod:case-001 r2:case-001 r3:case-001 --reason" in asked.stderr
    for ids, release in ((["prod:case-001", "case-999"], None), ("case-001", "r9")):
        with pytest.raises(judge_anchor.BadInput, match="is unknown"):
            judge_anchor.erase(ids, release=release, reason="asked", dir=folder)
    with pytest.raises(judge_anchor.BadInput, match="neither may be blank"):
        judge_anchor.erase("prod:case-001", reason=" ", dir=folder)
    assert contents(folder) == before


def test_erased_text_returns_with_no_file_and_no_export(built, folder, tmp_path):
    older = shutil.copytree(folder, tmp_path / "older")
    assert SECRET.encode() in (older / "warehouse.duckdb").read_bytes()
    judge_anchor.erase("case-001", release="prod", reason="asked", dir=folder)
    assert holding(folder, [SECRET]) == []
    judge_anchor.run(built / "prod.csv", dir=folder, marts=())
    assert holding(folder, [SECRET]) == []
    judge_anchor.export(tmp_path / "export", dir=folder)
    judge_anchor.restore(tmp_path / "export", dir=older)
    assert holding(older, [SECRET]) == []


def test_a_name_that_a_rename_freed_has_outputs_of_its_own(folder):
    judge_anchor.erase("prod:case-003", reason="asked", dir=folder)
    judge_anchor.release("rename", "prod", "old", dir=folder)
    judge_anchor.run(answers("r2", "Mr Vole"), release="prod", dir=folder, marts=())
    judge_anchor.erase(["prod:case-001", "old:case-002"], reason="asked", dir=folder)
    erased = "select output_id from files.outputs where output_text is null order by 1"
    assert query(folder, erased) == [("old:case-002",), ("old:case-003",), ("prod:case-001",)]
    assert holding(folder, ["Mr Vole"]) == []
    judge_anchor.erase("old:case-001", reason="asked", dir=folder)
    assert holding(folder, [SECRET]) == []
    sets = judge_anchor.open(folder).anchor_sets.set_index("anchor_set")
    assert (set(sets.status) - {"waiting"}, sets.erased_count["auto_prod"]) == ({"intact"}, 3)


@pytest.mark.ci_only
@pytest.mark.parametrize(
    ("there", "here", "releases"),
    [
        ([("prod", "old")], [("r3", "old")], ["old", "old_2", "r2"]),
        ([("prod", "old")], [("prod", "first")], ["old", "r2", "r3"]),
        ([("r2", "r9"), ("prod", "r2")], [], ["r2", "r3", "r9"]),
        ([("prod", "x"), ("r2", "prod"), ("x", "r2")], [], ["prod", "r2", "r3"]),
    ],
    ids=["the name is taken", "two new names", "a chain", "a swap"],
)
def test_an_erasure_follows_renames_on_both_sides(folder, tmp_path, there, here, releases):
    other, name = shutil.copytree(folder, tmp_path / "other"), there[-1][1]
    for place, renames in ((other, there), (folder, here)):
        for old, new in renames:
            judge_anchor.release("rename", old, new, dir=place)
    judge_anchor.erase("case-001", release=name, reason="asked", dir=other)
    judge_anchor.export(tmp_path / "export", dir=other)
    for _ in range(2):
        try:
            judge_anchor.restore(tmp_path / "export", dir=folder)
            break
        except judge_anchor.BadInput as error:
            judge_anchor.release(*error.message.split()[-3:], dir=folder)
    assert holding(folder, [SECRET]) == []
    counts = "select release, count(*) - count(output_text), count(*) from files.outputs group by 1"
    assert sorted(query(folder, counts)) == [(r, r == name, 100) for r in releases]


def test_a_release_takes_the_name_of_a_removed_one_and_none_of_its_erasures(folder):
    judge_anchor.erase(["prod:case-001", "r2:case-002"], reason="asked", dir=folder)
    judge_anchor.release("remove", "prod", dir=folder)
    judge_anchor.release("rename", "r2", "prod", dir=folder)
    erased = query(folder, "select output_id from files.outputs where output_text is null")
    assert erased == [("prod:case-002",)]
    assert "tampered" not in set(judge_anchor.open(folder).anchor_sets.status)


def test_a_month_that_is_not_frozen_leaves_the_releases_sets_in_use(folder):
    assert "waiting" in set(judge_anchor.open(folder).anchor_sets.status)
    assert len(judge_anchor.rescore(folder, judge="v3", all=True).answers) >= 100


@pytest.mark.parametrize("is_outdated", [False, True])
def test_a_read_only_folder_is_read_and_never_written(folder, tmp_path, is_outdated):
    if is_outdated:
        state = folder / "judge_anchor_files.yml"
        state.write_text(state.read_text().replace("package: ", "package: other"))
    shutil.rmtree(folder / "target")
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode & 0o555)
    before = contents(folder)
    try:
        assert judge_anchor.open(folder).compare("r3", against="prod").steps
        judge_anchor.export(tmp_path / "export", dir=folder)
        for arguments in (["rescore"], ["run"], ["erase", "r2:case-001", "--reason", "asked"]):
            done = run_command(*arguments, "--dir", folder)
            assert (done.returncode, "is read-only" in done.stderr) == (2, True), done.stderr
        assert (contents(folder), (folder / "target").exists()) == (before, False)
    finally:
        for path in (folder, *folder.rglob("*")):
            path.chmod(path.stat().st_mode | 0o200)


def test_a_cancelled_comparison_of_files_leaves_no_text_behind(tmp_path):
    command = [sys.executable, "-m", "judge_anchor", "compare", "r2.csv", "--against", "r1.csv"]
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONPATH": str(ROOT / "src")}
    with subprocess.Popen(command, cwd=EXAMPLE, env=environment) as process:
        while process.poll() is None and not list(tmp_path.glob("*/*.duckdb")):
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, list(tmp_path.iterdir())) == (3, [])


@pytest.mark.parametrize(
    ("alias", "message"),
    [("[{}]", "is too large"), ("{{<<: [{}]}}", "is too large"), ("[*a{1}]", "holds itself")],
)
def test_a_config_of_nested_aliases_is_refused(tmp_path, alias, message):
    lines = ["a0: &a0 {key: value}"]
    lines += [
        f"a{n}: &a{n} " + alias.format(", ".join([f"*a{n - 1}"] * 9), n) for n in range(1, 12)
    ]
    (tmp_path / "config.yml").write_text("\n".join(lines))
    with pytest.raises(judge_anchor.BadInput, match=message):
        read_config(tmp_path / "config.yml", tmp_path)
    (tmp_path / "config.yml").write_text("\n".join([lines[0], "b: *a0"]))
    assert read_config(tmp_path / "config.yml", tmp_path).settings["b"] == {"key": "value"}


@pytest.mark.ci_only
def test_rows_that_were_cut_and_come_back_are_anchors_again(tmp_path):
    whole, path = answers("r1")[:100], tmp_path / "r1.csv"
    later = tmp_path / "r2.csv"
    answers("r2")[:100].to_csv(later, index=False)
    again = {"output_id": "r1:" + whole.id, "score": 1, "role": "rescore", "judge_version": "b"}
    for table, scores in ((whole, pd.DataFrame(again)), (whole[:90], ()), (whole, ())):
        table.to_csv(path, index=False)
        judge_anchor.run(path, later, scores=scores, dir=tmp_path / "folder", marts=())
    sizes = """
        select count(distinct output_id) from judge_anchor__anchor_items
        where anchor_set ^@ 'auto_r1' group by anchor_set
    """
    assert sorted(query(tmp_path / "folder", sizes)) == [(90,), (100,), (100,)]
    kept = "select count(*) from files.scores where role = 'rescore'"
    assert query(tmp_path / "folder", kept) == [(100,)]
