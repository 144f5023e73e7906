"""Files and DataFrames that hold outputs and scores together, with or without ids and times."""

import openpyxl
import pandas as pd
import pytest
from harness.files import Loader

from judge_anchor._read.delivery import Delivery, Frame
from judge_anchor.errors import BadInput

CASES = pd.DataFrame({"id": range(4), "question": [f"Where is order {n}?" for n in range(4)]})
R1 = CASES.assign(response="Tomorrow.", faithfulness=[1, 1, 1, 0], relevancy=0.5, latency=0.7)
R2 = R1.assign(response="No idea.", faithfulness=[1, 0, 0, 0])
JAN = R1.assign(created_at="2026-01-05")
FEB = R2.assign(created_at="2026-02-05")


@pytest.fixture
def loader(tmp_path):
    return Loader(tmp_path)


@pytest.fixture
def deliver(loader):
    """Loads a DataFrame as the CSV file <name>.csv."""

    def run(frame, name="results", kind="results", **options):
        path = loader.write(f"{name}.csv", frame.to_csv(index=False))
        return loader.load({kind: path}, **options)

    return run


def long(frame):
    keys = [name for name in frame if name not in ("faithfulness", "relevancy")]
    return frame.melt(keys, var_name="metric")


SHAPES = {
    "wide": lambda f: f,
    "long": long,
    "no ids": lambda f: f.drop(columns="id"),
    "long with no ids": lambda f: long(f.drop(columns="id")),
    "ids as floats": lambda f: f.astype({"id": float}),
    "the text as id": lambda f: f.assign(id=f.question),
    "a row of means": lambda f: pd.concat([f, pd.DataFrame([{"id": "Mean", "faithfulness": 0.5}])]),
    "other spellings": lambda f: f.rename(columns=str.title),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_gives_the_same_releases_and_cases(loader, deliver, shape):
    for release, frame in {"old": R1, "new": R2}.items():
        deliver(SHAPES[shape](frame), release=release)
    first_times = loader.rows("outputs", "output_id, created_at")
    deliver(SHAPES[shape](R1), release="old")
    assert loader.rows("outputs", "output_id, created_at") == first_times
    [rubric, _] = [name for (name,) in loader.rows("scores", "distinct rubric")]
    assert list(loader.rates(rubric).items()) == [("old", 0.75), ("new", 0.25)]
    stored = loader.rows("outputs", "output_id, release, cluster_id")
    assert all(output == f"{release}:{case}" for output, release, case in stored)
    assert len({case for *_, case in stored}) == 4
    assert "Where" not in str(stored)
    assert loader.rows("scores", "count(*)") == [(16,)]


def test_what_was_assumed_is_said(deliver):
    notes = " ".join(deliver(R1.assign(stars=4).drop(columns="id"), "v1").loaded.notes)
    for said in ("rubrics: faithfulness, relevancy.", "Not read: stars", "question as input_text"):
        assert said in notes
    assert "the input text is the test case" in notes
    assert "named after the file" in notes


def test_chosen_columns_are_the_rubrics_and_a_wrong_name_is_refused(loader, deliver):
    columns = {"score": ["latency", "Faithfulness"], "segment": ["response"]}
    deliver(R1, release="a", columns=columns, lower_is_better=["latency"])
    assert loader.rows("scores", "distinct rubric") == [("faithfulness",), ("latency",)]
    assert loader.rows("outputs", "distinct segment") == [("Tomorrow.",)]
    with pytest.raises(BadInput, match="--column score=tone: there is no column tone"):
        deliver(R1, release="a", columns={"score": ["faithfulness", "tone"]})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"grade": ["x"]}}, "your own name on the right"),
        ({"columns": {"score": [""]}}, "needs your column's name"),
        ({"columns": {"rubric": ["a", "b"]}}, "Only score, release, error and ignore may be"),
        ({"release": " "}, "--release is blank"),
        ({"tool": "excel"}, "no reader for excel"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(BadInput, match=cause):
        Delivery({}, **options)


@pytest.mark.parametrize(
    ("names", "order"), [(["v10", "v9"], ["v9", "v10"]), (["old", "new"], ["old", "new"])]
)
def test_releases_without_times_go_by_their_numbers_or_as_they_come(deliver, names, order):
    loader = deliver(pd.concat([R1.assign(release=name) for name in names]))
    assert list(loader.rates("faithfulness")) == order
    assert f"put in this order: {', '.join(order)}" in str(loader.loaded.notes)


@pytest.mark.parametrize("first_judge", ["v1", None])
@pytest.mark.parametrize(
    "frame", [R1, JAN, R1.drop(columns="id")], ids=["plain", "timed", "no ids"]
)
def test_another_judges_scores_of_a_release_are_rescores(loader, deliver, frame, first_judge):
    deliver(frame, release="a", judge_version=first_judge)
    outputs = loader.rows("outputs")
    kinder = frame.assign(faithfulness=1).drop(columns="response")
    deliver(kinder, release="a", judge_version="v2")
    scores = loader.rows("scores")
    deliver(kinder, release="a", judge_version="v2")
    assert (loader.rows("outputs"), loader.rows("scores")) == (outputs, scores)
    assert (loader.rates("faithfulness"), loader.rates("faithfulness", "rescore")) == (
        {"a": 0.75},
        {"a": 1},
    )
    [(_, live_at), (_, rescored_at)] = sorted(
        loader.rows("scores", "distinct role is not null, scored_at")
    )
    assert live_at == outputs[0][1] < rescored_at


def test_scores_and_labels_join_by_release_or_by_the_full_id(loader, deliver):
    deliver(R1, release="a", columns={"score": ["faithfulness"]})
    label = pd.DataFrame({"output_id": ["1"], "score": 1})
    deliver(label, "alone", "human_labels")
    deliver(R2, release="b", columns={"score": ["faithfulness"]})
    with pytest.raises(
        BadInput, match="'1' fits the outputs of several releases, such as a:1 and b:1"
    ):
        deliver(label, "unclear", "human_labels")
    deliver(label, "flag", "human_labels", release="b")
    deliver(label.assign(output_id="2", release="b"), "column", "human_labels")
    deliver(label.assign(output_id="a:3"), "full", "human_labels", release="b")
    joined = loader.rows("human_labels", "output_id, rubric")
    assert joined == [(name, "faithfulness") for name in ("a:1", "a:3", "b:1", "b:2")]
    deliver(
        label.assign(output_id="a:0").rename(columns={"score": "faithfulness"}), judge_version="v2"
    )
    assert loader.rates("faithfulness", "rescore") == {"a": 1}


def test_an_id_that_two_releases_share_is_a_test_case_whichever_flags_gave_it(loader):
    frame = JAN.rename(columns={"id": "output_id"}).assign(scored_at="2026-01-05", score=1)
    for release in "ab":
        text = frame.drop(columns="faithfulness").assign(release=release).to_csv(index=False)
        path = loader.write(f"{release}.csv", text)
        loader.load({"outputs": path, "scores": path})
    assert loader.rows("outputs", "output_id, release, case_id")[0] == ("a:0", "a", "0")
    assert loader.rates("overall") == {"a": 1, "b": 1}


def test_a_file_of_outputs_and_one_of_scores_need_no_flags(loader):
    frames = {"s": R1[["id", "faithfulness"]], "o": JAN[["id", "created_at", "response"]]}
    files = [loader.write(f"{name}.csv", f.to_csv(index=False)) for name, f in frames.items()]
    assert loader.load({"results": files}, release="a").rates("faithfulness") == {"a": 0.75}
    with pytest.raises(BadInput, match="neither a time nor a release"):
        loader.load({"outputs": loader.write("n.csv", "id\nx\n")})


@pytest.mark.parametrize("kind", ["results", "outputs"])
def test_reused_ids_stop_until_they_are_releases_or_overwritten(loader, deliver, kind):
    jan, feb = (frame.rename(columns={"id": "output_id"}) for frame in (JAN, FEB))
    deliver(jan, "jan", kind)
    stored = loader.rows("outputs")
    with pytest.raises(BadInput, match=r"4 of the 4 ids.*such as 0, 1, 2.*--release.*--overwrite"):
        deliver(feb, "feb", kind)
    assert loader.rows("outputs") == stored
    assert (
        "Corrected 4 outputs of earlier runs."
        in deliver(jan.assign(response="Soon."), "jan", kind).messages
    )
    assert "Corrected" not in str(deliver(jan.assign(response="Soon."), "jan", kind).messages)
    deliver(feb, "feb", kind, overwrite=True)
    assert loader.rows("outputs", "distinct created_at") == [("2026-02-05 00:00:00",)]
    assert loader.rates("faithfulness") == ({None: 0.25} if kind == "results" else {})


@pytest.mark.parametrize(
    ("first", "second", "options", "cause"),
    [
        (R1, R2, {}, "come with other text"),
        (R1, R2.drop(columns="response"), {}, "some with other scores"),
        (JAN, FEB.drop(columns="response"), {}, "no text that shows"),
        (R1, R2, {"release": "results", "judge_version": "v2"}, "another judge and other text"),
        (R1, pd.concat([JAN, FEB]), {}, "--column release="),
    ],
    ids=["text", "scores", "time", "judge", "one file"],
)
def test_a_release_is_not_replaced_or_merged_on_a_guess(deliver, first, second, options, cause):
    deliver(first)
    with pytest.raises(BadInput, match=cause):
        deliver(second, **options)


def test_a_path_that_each_release_writes_over_loses_none_of_them(loader, deliver):
    for release, frame in [("a", R1), ("b", R2[:1]), ("a", R1[:3])]:
        deliver(frame, release=release)
    assert loader.rows("outputs", "release, count(*)") == [("a", 3), ("b", 1)]


@pytest.mark.parametrize("column", ["epoch", "Trial", "worker"])
def test_rows_that_differ_only_in_an_epoch_or_the_like_are_repeats(loader, deliver, column):
    rows = {
        "output_id": "a",
        "scored_at": "2026-01-05",
        "score": [1, 1, 0, 0],
        column: [1, 2, 3, 3],
    }
    for _ in range(2):
        deliver(pd.DataFrame(rows), kind="scores")
        assert loader.rows("scores", "count(*), count(distinct score_id)") == [(4, 3)]


def test_repeats_with_other_answers_are_outputs_of_one_cluster(loader, deliver):
    deliver(pd.concat([R1.assign(epoch=1), R1.assign(epoch=2), R2.assign(epoch=3)]), release="a")
    assert loader.rows("outputs", "output_id, cluster_id, output_text")[:3] == [
        ("a:0", "0", "Tomorrow."),
        ("a:0#2", "0", "Tomorrow."),
        ("a:0#3", "0", "No idea."),
    ]
    assert loader.rows("scores", "count(*), count(distinct score_id)") == [(24, 24)]


def test_a_stated_score_id_lets_any_column_be_corrected(loader, deliver):
    rows = pd.DataFrame(
        {"output_id": "a", "scored_at": "2026-01-05", "score": 1, "score_id": [1, 2]}
    )
    deliver(rows, "first", "scores")
    deliver(rows[:1].assign(scored_at="2026-03-01", score=0), "fix", "scores")
    deliver(rows[:1].assign(output_id="b"), "numbered_anew", "scores")
    assert loader.rows("scores", "output_id, score, month(scored_at)") == [
        ("a", "0", 3),
        ("a", "1", 1),
        ("b", "1", 1),
    ]


def test_the_rubric_overall_stays_with_its_column(loader, deliver):
    frame = R1.assign(output_id=R1.id, scored_at="2026-01-05")
    for column in ("faithfulness", "relevancy", "faithfulness", "relevancy"):
        deliver(frame, kind="scores", renames={"scores": {"score": column}})
    assert loader.rows("scores", "rubric, avg(score::double), count(*)") == [
        ("relevancy", 0.5, 4),
        (None, 0.75, 4),
    ]


@pytest.mark.parametrize(("ours", "theirs"), [("7", "7.0"), ("7.0", "7")])
def test_a_whole_number_joins_however_it_is_spelt(loader, deliver, ours, theirs):
    outputs = pd.DataFrame({"output_id": [ours, "1.10", "07"], "created_at": "2026-01-05"})
    deliver(outputs, "o", "outputs")
    again = outputs.replace({ours: theirs})
    deliver(again.assign(scored_at="2026-01-05", score=1), "s", "scores")
    deliver(again, "o2", "outputs")
    assert (
        loader.rows("scores", "output_id")
        == loader.rows("outputs", "output_id")
        == [("07",), ("1.10",), (ours,)]
    )
    deliver(
        outputs.assign(output_id=["x1", "x2", "07"], scored_at="2026-01-05", score=1), "t", "scores"
    )
    [warning] = loader.loaded.warnings
    assert "2 of 3 scores find no output. A score has the id 'x1', and an output has '" in warning


def test_likely_text_columns_are_named(deliver):
    frame = JAN.rename(columns={"question": "ticket", "response": "bot_reply"})
    loaded = deliver(frame).loaded
    assert loaded.lacks_text
    assert "look like text: ticket, bot_reply." in str(loaded.notes)


def test_a_dataframe_loads_as_its_file_does(loader, deliver):
    frame = JAN.assign(
        created_at=pd.Timestamp("2026-01-05 09:00+09:00"),
        retrieved_contexts=[["a"], ["b", "c"], None, {"k": 1}],
        segment=pd.Categorical(["x", "y", None, "x"]),
        relevancy=[True, None, False, True],
    ).set_index("id")
    before = frame.copy()
    loader.load({"results": Frame(frame, "the DataFrame")}, release="a")
    assert loader.rows("outputs", "output_id, created_at, segment, judge_context") == [
        ("a:0", "2026-01-05 00:00:00", "x", '["a"]'),
        ("a:1", "2026-01-05 00:00:00", "y", '["b", "c"]'),
        ("a:2", "2026-01-05 00:00:00", None, None),
        ("a:3", "2026-01-05 00:00:00", "x", '{"k": 1}'),
    ]
    assert loader.rows("scores", "rubric, count(score)") == [("faithfulness", 4), ("relevancy", 3)]
    assert frame.equals(before)


def test_a_workbook_is_read_from_the_sheet_that_fits(loader):
    path = loader.dir / "book.xlsx"
    frame = JAN.assign(created_at=pd.Timestamp("2026-01-05 10:30"), response='Two\n"lines"')
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Made up"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="January", startrow=3, startcol=1, index=False)
    assert loader.load({"results": path}).rates("faithfulness") == {None: 0.75}
    assert loader.rows("outputs", "output_id, created_at, output_text")[0] == (
        "0",
        "2026-01-05 10:30:00",
        'Two\n"lines"',
    )
    assert "Read the sheet January, and not About." in loader.loaded.notes

    book = openpyxl.load_workbook(path)
    book.copy_worksheet(book["January"])
    book.save(path)
    with pytest.raises(BadInput, match="January and January Copy fit alike"):
        loader.load({"results": path})


def test_several_dataframes_of_one_call_are_each_read(loader):
    frames = [Frame(frame.assign(release=name), name) for name, frame in {"a": R1, "b": R2}.items()]
    assert loader.load({"results": frames}).rates("faithfulness") == {"a": 0.75, "b": 0.25}


def test_rows_with_no_id_and_no_input_pair_with_nothing(loader, deliver):
    for release in "ab":
        deliver(R1.drop(columns=["id", "question"]), release=release)
    assert loader.rows("outputs", "count(*), count(cluster_id), count(case_id)") == [(8, 0, 0)]
