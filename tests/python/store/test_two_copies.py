"""What was paid for one answer never counts for another under the same id."""

import shutil

import duckdb
import pandas as pd
import pytest
from harness.folders import holding

import judge_anchor
from judge_anchor._store.state import State

pytestmark = pytest.mark.ci_only
CASES = 40
JUDGE = """
def judge(item):
    return {"score": int("good" in item["output_text"]), "explanation": "Of " + item["output_text"]}
"""
CONFIG = {"judges": [{"version": "v2", "function": "copy_judge:judge"}], "attributes": ["who"]}
PAID = "select explanation from ledger_judge_anchor__judge_answers"


def table(release, good_count, mark="", version="v1", ids="c"):
    texts = [f"{'good' if n < good_count else 'bad'} {release}{mark} {n}." for n in range(CASES)]
    rows = pd.DataFrame({"id": [f"{ids}{n}" for n in range(CASES)], "output": texts})
    return rows.assign(
        release=release,
        input="Question " + rows.id,
        who="Writer of " + rows.output,
        score=rows.output.str.startswith("good").astype(int),
        judge_version=version,
    )


def run(folder, *tables, **options):
    judge_anchor.run(*tables, dir=folder, marts=(), **options)


def query(folder, sql):
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        return db.sql(sql).fetchall()


def outcome(folder):
    [step] = judge_anchor.compare("r2", against="r1", dir=folder).steps
    return step["evidence"], step["product_shift"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """r2 passes 10 more of 40 cases than r1, under a new judge that has yet to score r1."""
    folder = tmp_path_factory.mktemp("copies") / "folder"
    run(folder, table("r1", 20), table("r2", 30, version="v2"), config=CONFIG)
    (folder / "copy_judge.py").write_text(JUDGE)
    return folder


@pytest.fixture
def copies(built, tmp_path):
    return [shutil.copytree(built, tmp_path / name) for name in ("mine", "theirs")]


def restore(source, target):
    judge_anchor.export(export := source.with_suffix(".export"), dir=source)
    return judge_anchor.restore(export, dir=target)[0]


def test_each_copy_keeps_its_own_answers_and_what_was_paid_for_them(copies):
    mine, theirs = copies
    run(theirs, table("r1", 10, " anew"), overwrite=True)
    judge_anchor.rescore(mine)
    restore(mine, theirs)
    assert outcome(theirs) == ("same_cases", None)
    restore(theirs, mine)
    assert outcome(mine) == ("same_cases", pytest.approx(0.25))


def test_two_sets_that_a_series_froze_under_one_name_are_both_kept(copies):
    for folder, good_count in zip(copies, (35, 5), strict=True):
        run(folder, *(table(name, good_count, folder.name, "v2") for name in ("r3", "r4")))
    restored = {one.name for one in restore(copies[1], copies[0])}
    sets = (
        "select anchor_set, is_retired, status from judge_anchor__anchor_sets where release = 'r3'"
    )
    own, (aside, *state) = sorted(query(copies[0], sets))
    assert (own, state, aside in restored) == (("auto_r3", False, "intact"), [True, "intact"], True)


def test_a_resumed_rescore_forgets_replies_to_answers_that_were_replaced(copies):
    folder = copies[0]
    with pytest.raises(judge_anchor.Unfinished):
        judge_anchor.rescore(folder, max_calls=20)
    run(folder, table("r1", 10, " anew"), overwrite=True)
    judge_anchor.rescore(folder)
    assert [" anew " in text for (text,) in query(folder, PAID)] == [True] * CASES
    assert outcome(folder) == ("same_cases", pytest.approx(0.5))


def test_an_erasure_that_a_restore_brings_reaches_the_journal_and_every_byte(copies):
    mine, theirs = copies
    with pytest.raises(judge_anchor.Unfinished):
        judge_anchor.rescore(mine, max_calls=CASES - 1)
    texts = table("r1", 20).output[:2].tolist()
    assert holding(mine / ".judge_anchor", texts)
    judge_anchor.erase(["r1:c0", "r1:c1"], reason="asked", dir=theirs)
    restore(theirs, mine)
    assert holding(mine, texts) == []


def test_an_erased_answer_stays_so_after_another_release_took_its_name(copies):
    folder = copies[0]
    judge_anchor.erase("r1:c7", reason="asked", dir=folder)
    judge_anchor.release("remove", "r1", dir=folder)
    judge_anchor.release("rename", "r2", "r1", dir=folder)
    run(folder, table("r1", 20), overwrite=True)
    assert holding(folder, ["good r1 7."]) == []
    assert ("tampered",) not in query(folder, "select status from judge_anchor__anchor_sets")


def test_a_replay_follows_its_release_and_speaks_for_no_other_of_that_name(copies):
    folder, replaced = copies
    run(folder, table("r2", 10, version="v2", ids="d"), replace=True)
    judge_anchor.replay(lambda text: "good", dir=folder)
    assert outcome(folder) == ("replay", pytest.approx(0.5))
    shutil.copytree(folder, replaced, dirs_exist_ok=True)
    run(replaced, table("r2", 4, " anew", "v2", "e"), replace=True)
    assert outcome(replaced) == ("segments", pytest.approx(-0.4))

    judge_anchor.export(export := folder.with_suffix(".export"), dir=folder)
    judge_anchor.release("rename", "r2", "new", dir=folder)
    judge_anchor.restore(export, dir=folder)
    replays = "select release, count(*) from ledger_judge_anchor__replay_answers group by 1"
    assert query(folder, replays) == [("new", CASES)]
    judge_anchor.release("remove", "new", dir=folder)
    assert (query(folder, replays), len(query(folder, PAID))) == ([], CASES)


def test_what_was_said_of_a_release_follows_it_and_leaves_its_name_free():
    accepted = {"release": "r2", "reason": "product_accepted"}
    state = State(randomised_releases=["r2"], acknowledgements=[accepted])
    settings = {"randomised_releases": ["own", "r2"], "acknowledgements": [accepted]}
    own = {"randomised_releases": ["own"], "acknowledgements": []}
    assert state.without_own_entries(settings) == own
    state.rename_releases({"r2": "old"})
    assert (state.randomised_releases, state.acknowledgements[0]["release"]) == (["old"], "old")
    state.forget_release("old")
    assert state == State(renamed_releases={"r2": "old"})


def test_a_restored_release_takes_its_place_in_the_order_of_loading():
    state = State(loaded_releases=["r1", "r3"], last_loaded="r3")
    state.add_missing(State(loaded_releases=["r1", "r2", "r3", "r4"], last_loaded="r4"))
    assert (state.loaded_releases, state.last_loaded) == (["r1", "r2", "r3", "r4"], "r4")
