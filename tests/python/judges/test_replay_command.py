"""judge-anchor replay, on made-up tickets whose scores rose while the product got worse."""

import shlex
import shutil
import sys
import threading

import pandas as pd
import pytest
from harness.folders import contents
from harness.user_project import run_command

import judge_anchor

JUDGE = "def judge(item):\n    return item['output_text'].startswith('Good')\n"
CONFIG = {
    "anchor_sets": [{"name": "jan", "from": "2026-01-01", "before": "2026-02-01", "size": "all"}],
    "judges": [{"version": "v1", "function": "replay_judge:judge"}],
}
COMMAND = (
    "import sys; text = sys.stdin.read(); print('Bad' if int(text.split()[1]) >= 30 else 'Good')"
)


def tickets(month, passing):
    return pd.DataFrame(
        {
            "output_id": [f"{month}-{n}" for n in range(100)],
            "created_at": f"2026-{month:02}-10",
            "input_text": [f"Question {n} of {month}; $(touch run)" for n in range(100)],
            "output_text": [f"{'Good' if n < passing else 'Bad'} old answer" for n in range(100)],
            "score": [int(n < passing) for n in range(100)],
            "judge_version": "v1",
        }
    )


def product(text):
    return "Bad new answer" if int(text.split()[1]) >= 30 else f"Good secret of {text.split()[1]}."


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay") / "folder"
    judge_anchor.run(pd.concat([tickets(1, 50), tickets(2, 85)]), config=CONFIG, dir=folder)
    (folder / "replay_judge.py").write_text(JUDGE)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def split(folder):
    [row] = judge_anchor.open(folder).attribution.itertuples()
    return row.evidence, round(row.product_shift, 6), row.finding, row.scored_count


def test_without_a_replay_nothing_is_claimed_of_the_product_and_the_queue_asks(built):
    found = judge_anchor.open(built)
    assert split(built) == ("segments", 0.35, "rose", 100)
    assert "product got" not in repr(found)
    assert (len(found.replay_queue), set(found.replay_queue.reason)) == (100, {"finding"})


def test_a_filled_table_goes_back_through_run(folder, tmp_path):
    judge_anchor.replay(output=tmp_path / "replay.csv", dir=folder)
    table = pd.read_csv(tmp_path / "replay.csv")
    table["output_text"] = table.input_text.map(product)
    table["score"] = table.output_text.str.startswith("Good") * 1
    table.to_csv(tmp_path / "replay.csv", index=False)
    found = judge_anchor.run(tmp_path / "replay.csv", judge_version="v1", dir=folder)
    assert split(folder) == ("replay", -0.2, "worse", 100)
    assert (len(found.replay_queue), len(found.replay_flips)) == (0, 20)


def test_a_stopped_replay_pays_once_and_is_exported_and_erased_with_its_anchor(folder, tmp_path):
    asked = []

    def counted(text):
        asked.append(text)
        return product(text)

    assert "100 calls to the product" in judge_anchor.replay(counted, dry_run=True, dir=folder).text
    with pytest.raises(judge_anchor.Unfinished):
        judge_anchor.replay(counted, max_calls=40, dir=folder)
    assert (len(asked), split(folder)[0]) == (40, "segments")
    assert "got worse, by 20.0" in " ".join(judge_anchor.replay(counted, dir=folder).text.split())
    assert "Nothing to replay" in judge_anchor.replay(counted, dir=folder).text
    assert (len(asked), len(set(asked))) == (100, 100)
    assert "got worse" in (folder / "report.html").read_text()
    page = judge_anchor.report_text(include_text=True, dir=folder)
    assert '<mark class="passed">Good old </mark>answer' in page

    judge_anchor.export(tmp_path / "export", dir=folder)
    judge_anchor.restore(tmp_path / "export", dir=tmp_path / "restored")
    assert split(tmp_path / "restored") == split(folder) == ("replay", -0.2, "worse", 100)
    assert any(b"secret of 7." in data for data in contents(folder).values())
    judge_anchor.erase("1-7", reason="asked", dir=folder)
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if b"secret of 7." in path.read_bytes()] == []


def test_a_call_that_fails_or_hangs_is_a_missing_case(folder):
    released = threading.Event()

    def unreliable(text):
        if text.startswith("Question 98 "):
            released.wait()
        return 1 / 0 if text.startswith("Question 99 ") else product(text)

    judge_anchor.replay(unreliable, timeout=1, retries=0, dir=folder)
    released.set()
    [row] = judge_anchor.open(folder).attribution.itertuples()
    assert (row.shared_case_count, row.missing_case_count) == (98, 2)
    assert row.product_shift == pytest.approx(-20 / 98)


@pytest.mark.ci_only
def test_a_command_gets_its_input_on_standard_input_and_no_shell_sees_it(folder):
    command = shlex.join([sys.executable, "-S", "-c", COMMAND])
    done = run_command("replay", "--command", command, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert (split(folder), (folder / "run").exists()) == (("replay", -0.2, "worse", 100), False)


def test_a_set_without_input_text_is_refused(tmp_path):
    table = pd.concat([tickets(1, 50), tickets(2, 85)]).drop(columns="input_text")
    judge_anchor.run(table, config=CONFIG, dir=tmp_path)
    with pytest.raises(judge_anchor.BadInput, match="frozen without input text"):
        judge_anchor.replay(product, dir=tmp_path)


def test_the_demo_tells_the_story(tmp_path):
    [row] = judge_anchor.demo("replay", dir=tmp_path).attribution.itertuples()
    assert (row.total_shift_lower > 0, row.within_segment_shift_lower > 0) == (True, True)
    assert (row.evidence, row.finding) == ("replay", "worse")


def live_traffic(releases_of_day):
    """r1 passes 80% and r2 55%, on each of 40 days on which they are live."""
    first, passes = pd.Timestamp("2026-01-01 12:00"), {"r1": 16, "r2": 11}
    rows = [
        (
            f"{r}-{day}-{n}",
            first + pd.Timedelta(days=day),
            r,
            f"{r} {day} {n}",
            "Reply",
            n < passes[r],
        )
        for day in range(40)
        for r in releases_of_day(day)
        for n in range(20)
    ]
    return pd.DataFrame(rows, columns=["id", "created_at", "release", "input", "output", "score"])


@pytest.mark.ci_only
def test_a_replay_counts_for_the_live_release_and_a_split_can_be_declared_random(tmp_path):
    config, sheet = {"as_of": "2026-02-10"}, tmp_path / "replay.csv"
    rolled_back = live_traffic(lambda day: ["r2" if 31 <= day < 37 else "r1"])
    folder = judge_anchor.run(rolled_back, config=config, dir=tmp_path / "a").dir
    assert "for the release r1" in judge_anchor.replay(output=sheet, dir=folder).text
    assert set(pd.read_csv(sheet).release) == {"r1"}

    split = live_traffic(lambda day: ["r1", "r2"][: 1 + (day > 30)])
    folder = judge_anchor.run(split, config=config, dir=tmp_path / "b").dir
    with pytest.raises(judge_anchor.BadInput, match="r1, r2 are live at once"):
        judge_anchor.replay(output=sheet, dir=folder)
    assert "--randomised --release r2" in (folder / "report.html").read_text()
    with pytest.raises(judge_anchor.BadInput, match="needs a stored release"):
        judge_anchor.run(randomised=True, release="r9", dir=folder)
    judge_anchor.run(randomised=True, dir=folder)
    changes = judge_anchor.run(config=config, dir=folder).changes
    assert "randomised" in set(changes.query("label == 'r2'").evidence)
