"""The folders and exports that each earlier release really wrote open whole, on either engine."""

import shutil
from types import SimpleNamespace

import duckdb
import pytest
from harness import folders
from harness.folders import SECRET, assert_same_tables, holding, results
from harness.releases import FORMAT_1_COMMIT, FORMAT_2_COMMIT, FORMAT_3_COMMIT, REWORDED, release
from harness.user_project import run_cli

import judge_anchor

pytestmark = pytest.mark.ci_only


@pytest.fixture(scope="module", params=[FORMAT_1_COMMIT, FORMAT_2_COMMIT])
def old(request, tmp_path_factory):
    """Two months under two judges, as that commit's own command ran and exported them."""
    home = tmp_path_factory.mktemp("old")
    months = {"r1": results("r1", 1, 0.6, cases=300), "r2": results("r2", 2, 0.8, "v2", 300)}
    for name, frame in months.items():
        frame = frame.assign(output_id=f"{name}:" + frame.id, scored_at=frame.created_at)
        frame = frame.rename(columns={"input": "input_text", "output": "output_text"})
        outputs = ["output_id", "created_at", "segment", "input_text", "output_text"]
        frame[outputs].drop_duplicates().to_csv(home / f"outputs_{name}.csv", index=False)
        scores = ["output_id", "scored_at", "rubric", "score", "judge_version"]
        frame[scores].to_csv(home / f"scores_{name}.csv", index=False)
    folders.rescores("r1", "v2", "2026-02-05", 300).to_csv(home / "scores_again.csv", index=False)
    (home / "config.yml").write_text("judge_anchor__as_of: '2026-04-02'")

    def command(*args):
        done = run_cli(*args, cwd=home, env={"PYTHONPATH": str(release(request.param) / "src")})
        assert done.returncode == 0, done.stderr

    files = ["--outputs", "outputs_*.csv", "--scores", "scores_*.csv"]
    command("run", *files, "--config", "config.yml", "--dir", "folder")
    command("export", "export", "--project-dir", "folder", "--profiles-dir", "folder")
    marts = folders.tables(home / "folder", "judge_anchor__")
    assert marts["judge_anchor__attribution"].judge_shift.abs().max() > 0.1
    return SimpleNamespace(folder=home / "folder", export=home / "export", marts=marts)


def assert_the_old_marts(folder, old):
    """The old marts are from before that run pinned its set."""
    assert_same_tables(folders.tables(folder), old.marts, (*REWORDED, "is_pinned"))


def test_either_engine_upgrades_a_folder_to_the_marts_that_it_had(old, tmp_path):
    embedded, dbt = (shutil.copytree(old.folder, tmp_path / name) for name in ("embedded", "dbt"))
    folders.add_own_model(dbt)
    for folder in (embedded, dbt):
        shutil.rmtree(folder / "logs")
        assert set(judge_anchor.open(folder).anchor_sets.status) == {"intact"}
        assert (folder / "logs").exists() == (folder == dbt)
    assert_the_old_marts(embedded, old)
    assert_same_tables(folders.tables(embedded), folders.tables(dbt))


@pytest.mark.parametrize("place", ["same", "new"])
def test_an_export_restores_a_folder_and_the_next_run_keeps_its_outputs(old, tmp_path, place):
    folder = tmp_path / "folder"
    if place == "same":
        shutil.copytree(old.folder, folder, ignore=shutil.ignore_patterns("warehouse.*"))
    [restored], _ = judge_anchor.restore(old.export, dir=folder)
    assert restored.is_declared
    if place == "same":
        assert_the_old_marts(folder, old)
    assert list(judge_anchor.open(folder).anchor_sets.digest) == [restored.digest]

    rates = judge_anchor.run(results("r3", 3, 0.7, "v2"), dir=folder).standardised_rates
    rates = rates.query("rubric == 'correct'").drop_duplicates("period_start")
    before = old.marts["judge_anchor__standardised_rates"].query("rubric == 'correct'")
    assert list(rates.scored_count) == [300, 300, 120]
    assert list(rates.raw_rate[:2]) == pytest.approx(
        list(before.sort_values("period_start").raw_rate)
    )


def run_release(commit, home, *commands):
    for command in commands:
        done = run_cli(*command.split(), cwd=home, env={"PYTHONPATH": str(release(commit) / "src")})
        assert done.returncode == 0, done.stderr


def test_the_cases_of_format_2_pair_after_a_restore_as_after_an_upgrade(tmp_path):
    """Only some of the outputs are anchors, so the export has no text for the others."""
    for name, month in {"r1": 1, "r2": 2}.items():
        table = results(name, month, 0.5 + month / 10, cases=350).drop(columns="created_at")
        table.drop(columns="id").to_csv(tmp_path / f"{name}.csv", index=False)
    export = "export export --project-dir folder --profiles-dir folder"
    run_release(FORMAT_2_COMMIT, tmp_path, "run r1.csv r2.csv --dir folder", export)
    judge_anchor.restore(tmp_path / "export", dir=tmp_path / "restored")
    upgraded, restored = (judge_anchor.open(tmp_path / name) for name in ("folder", "restored"))
    assert "same_cases" in set(upgraded.changes.evidence)
    for mart in ("changes", "case_results", "release_flips"):
        assert_same_tables({mart: getattr(restored, mart)}, {mart: getattr(upgraded, mart)})


def test_a_folder_and_an_export_of_format_3_keep_their_rows_and_tell_a_reused_name_apart(tmp_path):
    results("r1", 1, 0.6, cases=40).assign(topic="a").to_csv(tmp_path / "first.csv", index=False)
    again = results("r2", 2, 0.8, cases=40).assign(release="r1", topic="b")
    again.to_csv(tmp_path / "second.csv", index=False)
    (tmp_path / "config.yml").write_text("attributes: [topic]")
    run_release(
        FORMAT_3_COMMIT,
        tmp_path,
        "run first.csv --config config.yml --dir folder",
        "release rename r1 old --dir folder",
        "run second.csv --dir folder",
        "export export --dir folder",
    )
    columns = ["basis", "label", "rubric", "metric", "observed_rate", "product_shift"]
    before = {"changes": folders.tables(tmp_path / "folder")["judge_anchor__changes"][columns]}
    judge_anchor.restore(tmp_path / "export", dir=tmp_path / "restored")
    for folder in (tmp_path / "folder", tmp_path / "restored"):
        assert_same_tables({"changes": judge_anchor.open(folder).changes}, before)
        assert holding(folder, [SECRET])
        judge_anchor.erase(["old:c0", "r1:c1"], reason="asked", dir=folder)
        assert holding(folder, [SECRET]) == []
        with duckdb.connect(folder / "warehouse.duckdb") as db:
            erased = db.sql("select output_id from files.outputs where topic is null order by 1")
            assert erased.fetchall() == [("old:c0",), ("r1:c1",)]
        assert set(judge_anchor.open(folder).anchor_sets.status) == {"intact"}
