"""judge-anchor demo and run, as a user calls them."""

import json
import shutil

import duckdb
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from harness.data import worked_example
from harness.user_project import run_cli, run_dbt

from judge_anchor import _wording
from judge_anchor._read.config import read_config
from judge_anchor._store.sets import automatic_sets
from judge_anchor.cli import main

pytestmark = pytest.mark.ci_only

DAY = pd.Timedelta(days=1)
SHIFTS = {"total": 11.3, "judge": 8.0, "mix": 2.3, "product": 1.0}


def shifts(done):
    assert done.returncode == 0, done.stderr
    [row] = json.loads(done.stdout)
    return {part: round(row[f"{part}_shift"] * 100, 1) for part in SHIFTS}


def words(text):
    return " ".join(text.split())


def anchor_sets(folder):
    project = yaml.safe_load((folder / "dbt_project.yml").read_text())
    return project["vars"].get("judge_anchor__anchor_sets")


def save(folder, **frames):
    """Saves frames as a European spreadsheet would, and gives the options that name them."""
    options = []
    for name, frame in frames.items():
        spelling = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M:%S"}
        text = frame.rename(columns={"segment": "Topic"}).to_csv(index=False, **spelling)
        (folder / f"{name}.csv").write_text(f"Export\n\n{text}\n", "utf-8-sig", newline="\r\n")
        options += [f"--{name}", folder / f"{name}.csv"]
    return options


def test_the_demo_prints_the_worked_example(tmp_path):
    done = run_cli("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    for expected in [
        "May 2026 against jan_2026: pass. The judge made 8 of the 11 points.",
        "judge +8.0 +3.7 to +12.3",
        "total +11.3 +5.4 to +17.2 the reported number, from 68.0% to 79.3%",
        "Report: judge-anchor-demo/report.html",
    ]:
        assert expected in words(done.stdout)
    assert (done.stdout.count("+8.0"), "2026-05-01" in done.stdout) == (1, False)
    assert [path.name for path in tmp_path.iterdir()] == ["judge-anchor-demo"]
    assert "+11.3" in (tmp_path / "judge-anchor-demo" / "report.html").read_text()

    own_files = save(tmp_path, **worked_example())
    refused = run_cli("run", *own_files, "--dir", "judge-anchor-demo", cwd=tmp_path)
    assert (refused.returncode, "made-up data" in refused.stderr) == (2, True)


def test_the_drift_demo_replaces_an_earlier_one_and_prints_the_verdicts(tmp_path):
    (tmp_path / "judge_anchor_files.yml").write_text("{format_version: 1, is_demo: true}")
    (tmp_path / "warehouse.duckdb").write_text("left by an earlier demo")
    done = run_cli("demo", "--scenario", "drift", "--dir", tmp_path)
    assert done.returncode == 0, done.stderr
    for verdict in ("the judge drifted, in access, billing", "and the judge drifted, in shipping"):
        assert verdict in words(done.stdout)
    assert "Where length" not in done.stdout
    assert "Jun 2026 against jan_2026: fail." in done.stdout
    assert len(done.stdout.splitlines()) < 25


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    """January's files; then, in a folder that has moved, only the newer ones under the same names.
    December has enough outputs, but too few readable scores to be frozen."""
    home = tmp_path_factory.mktemp("run")
    outputs, scores = worked_example().values()
    scores["score"] *= 1.0
    early = outputs[outputs.created_at < "2026-02"], scores[scores.scored_at < "2026-02"]
    december = [
        frame.assign(output_id="D" + frame.output_id, **{time: frame[time] - 31 * DAY})
        for frame, time in zip(early, ["created_at", "scored_at"], strict=True)
    ]
    december[1].loc[december[1].index[:5], "score"] = 7.5
    (home / "config.yml").write_text("columns: {outputs: {segment: topic}}")
    files = save(
        home, outputs=pd.concat([december[0], early[0]]), scores=pd.concat([december[1], early[1]])
    )
    first = run_cli("run", *files, "--config", "config.yml", cwd=home)
    assert first.returncode == 0, first.stderr
    frozen = anchor_sets(home / "judge-anchor-project")

    (home / "judge-anchor-project").rename(home / "moved")
    files = save(home, outputs=outputs.drop(early[0].index), scores=scores.drop(early[1].index))
    second = run_cli("run", *files, "--dir", home / "moved", "--json")
    return {"home": home, "first": first, "frozen": frozen, "second": second}


@pytest.fixture
def folder(two_runs, tmp_path):
    return shutil.copytree(two_runs["home"] / "moved", tmp_path / "copy")


def test_the_first_period_with_enough_readable_scores_is_frozen_and_pinned(two_runs):
    [entry] = two_runs["frozen"]
    assert (entry["name"], entry["from"], len(entry["digest"])) == ("jan_2026", "2026-01-01", 64)
    printed = words(two_runs["first"].stdout)
    assert "The anchor set jan_2026 is frozen, with 300 outputs." in printed
    assert "5 out_of_range, such as score 7.5" in printed


def test_newer_files_alone_give_the_answer_against_the_same_anchors(two_runs):
    assert shifts(two_runs["second"]) == SHIFTS
    assert anchor_sets(two_runs["home"] / "moved") == two_runs["frozen"]
    assert "Warning" not in two_runs["second"].stderr


def test_a_corrected_file_moves_old_days_but_not_the_frozen_baseline(two_runs, folder):
    outputs, scores = worked_example().values()
    first_days = outputs.output_id[outputs.created_at.between("2026-05-02", "2026-05-09")]
    scores.loc[0, "score"] = 1 - scores.score[0]
    options = save(two_runs["home"], scores=scores[~scores.output_id.isin(first_days)])
    done = run_cli("run", *options, "--dir", folder, "--json")
    [row] = json.loads(done.stdout)
    assert 100 < len(first_days) == 1000 - row["scored_count"]
    assert row["baseline_rate"] == pytest.approx(0.68)
    assert "the files now differ from what was frozen as jan_2026" in words(done.stderr)


def test_a_tampered_set_gives_no_estimate_and_exits_1(folder):
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        items = "ledger_judge_anchor__anchor_items"
        db.execute(f"insert into {items} select * from {items} limit 1")
    done = run_cli("run", "--dir", folder)
    assert done.returncode == 1
    assert "The anchor set jan_2026 is tampered." in done.stdout
    assert "+11.3" not in done.stdout


def test_a_refused_config_leaves_the_settings_alone(two_runs, folder, tmp_path):
    entry = {"name": "jan_2026", "from": "2026-01-01", "before": "2026-02-01", "size": 100}
    (tmp_path / "c.yml").write_text(
        yaml.safe_dump({"vars": {"judge_anchor__anchor_sets": [entry]}})
    )
    done = run_cli("run", "--dir", folder, "--config", tmp_path / "c.yml", "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "A frozen set cannot change" in done.stderr
    assert anchor_sets(folder) == two_runs["frozen"]


def test_the_folder_is_an_ordinary_dbt_project_that_stands_alone(folder):
    assert not [path for path in folder.rglob("*") if path.is_symlink()]
    run_dbt(folder, "deps")
    assert (folder / "dbt_packages" / "judge_anchor").resolve().is_relative_to(folder)
    run_dbt(folder, "build", "--select", "judge_anchor__attribution")


FILES = ["--outputs", "o.csv", "--scores", "s.csv"]
CONFIG = ["run", *FILES, "--config", "c.yml"]


@pytest.mark.parametrize(
    ("args", "written", "cause"),
    [
        (["run", "--outputs", "o.csv"], {}, "needs both --outputs and --scores"),
        (["run", *FILES, "--labels", "none*.csv"], {}, "matches no file"),
        (["run", *FILES, "--encoding", "ansi-ish"], {}, "ansi-ish is unknown"),
        (["run", *FILES, "--date-format", "%Q"], {}, "--date-format"),
        (["run", *FILES, "--date-format", "dd/mm/yyyy"], {}, "--date-format"),
        (["run", *FILES, "--dir", "."], {}, "files that judge-anchor did not make"),
        (["run", *FILES, "--dir", "."], {"judge_anchor_files.yml": "format_version: 9"}, "Upgrade"),
        (["demo", "--dir", "."], {"judge_anchor_files.yml": "format_version: 1"}, "your own data"),
        (CONFIG, {"c.yml": "a: [1"}, "not valid YAML"),
        (CONFIG, {"c.yml": "- 1"}, "key: value"),
        (CONFIG, {"c.yml": "columns: {output: {}}"}, "Its keys are outputs, scores"),
        (CONFIG, {"c.yml": "columns: {outputs: {id: output_id}}"}, "your own name on the right"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(tmp_path, monkeypatch, args, written, cause):
    for name, text in {"o.csv": "output_id,created_at\n", "s.csv": "", **written}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(main, args)
    assert (done.exit_code, cause in done.output) == (2, True), done.output


def test_a_folder_in_use_is_left_alone(folder):
    with duckdb.connect(folder / "warehouse.duckdb"):
        done = run_cli("run", "--dir", folder)
    assert (done.returncode, "Close any other program" in done.stderr) == (3, True)


def test_a_prompt_is_found_from_the_config_files_folder(tmp_path):
    (tmp_path / "c.yml").write_text(
        "judge_anchor__judges: [{version: v5, prompt_file: v5.md, system_prompt_file: s.md}]"
    )
    [judge] = read_config(tmp_path / "c.yml", tmp_path / "a" / "b").settings["judges"]
    assert (judge["prompt_file"], judge["system_prompt_file"]) == ("../../v5.md", "../../s.md")


@pytest.mark.parametrize(
    ("period", "name", "window"),
    [
        ("day", "day_2026_02_04", ("2026-02-04", "2026-02-05")),
        ("week", "week_2026_02_02", ("2026-02-02", "2026-02-09")),
        ("quarter", "q1_2026", ("2026-01-01", "2026-04-01")),
    ],
)
def test_each_app_without_a_set_gets_its_first_full_period(period, name, window):
    outputs = """
        select *, n::text as segment, timestamp '2026-02-04 12:00' as created_at, 'r' as rubric
        from (values ('new', 2), ('known', 2), ('small', 1)) as apps (app, row_count),
            range(160) as r (n)
    """
    periods = duckdb.connect().sql(automatic_sets.first_periods(outputs, period)).fetchall()
    [entry] = automatic_sets.choose(periods, [{"name": "x", "app": "known"}])
    assert (entry["name"], (entry["from"], entry["before"])) == (f"new_{name}", window)
    assert entry["min_per_segment"] == 0


def test_points_round_as_the_summary_does_and_names_cannot_drive_the_terminal():
    shown = [_wording.points(shift) for shift in (0.0225, -0.0225, -0.0004, None)]
    assert shown == ["+2.3", "-2.3", "+0.0", "?"]
    assert _wording.printable("a\x1b[2Jb\n") == "a?[2Jb\n"
