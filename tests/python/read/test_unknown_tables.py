"""A table of the user's own: every column is read, is plainly no score, or is asked about, and
every row is kept."""

import json
import random

import duckdb
import pandas as pd
import pytest
from harness.files import Loader
from harness.made_up import answers, bare, passes
from harness.releases import FORMAT_3_COMMIT, release
from harness.user_project import run_cli

import judge_anchor
from judge_anchor._read import numbers, verdicts
from judge_anchor._read.formats import documents
from judge_anchor._store.loading import output_ids, texts
from judge_anchor.errors import BadInput, Unfinished, Unsettled

GOOD, BAD = passes(36, 40), passes(20, 40)
STEADY = [0, 1, 1, 1] * 10


@pytest.fixture
def loader(tmp_path):
    return Loader(tmp_path)


def asked(loader, *frames, **options):
    with pytest.raises(Unsettled) as stop:
        loader.compare(*frames, **options)
    return stop.value.arguments


def spelt(scores, top, bottom):
    return [top if score else bottom for score in scores]


@pytest.mark.parametrize(
    ("name", "top", "bottom", "scale"),
    [
        ("quality", 5, 2, "1..5"),
        ("quality", 92, 31, "0..100"),
        ("label", "correct", "incorrect", "incorrect:0,correct:1"),
        ("flow", "coherent", "incoherent", "incoherent:0,coherent:1"),
        ("status", "pass", "fail", None),
        ("result", "pass", "error", None),
        ("tone", "5 - Good", "2 - Poor", "1..5"),
        ("metric", 1, 0, None),
        ("answer_length", 5, 1, "1..5"),
        ("review", "PASS: it cites the policy", "FAIL: it does not", None),
        ("on_time", True, False, None),
        ("judge", 1, 0, None),
        ("gold_match", 1, 0, None),
        ("human_likeness", 5, 1, "1..5"),
        ("human_label", "pass", "fail", None),
        ("token_economy", 5, 1, "1..5"),
        ("build", 1, 0, None),
        ("correct", "x", "", "x:1,blank:0"),
        ("cited", "yes", "", "yes:1,blank:0"),
        ("check", "", "❌", "❌:0,blank:1"),
    ],
)
def test_a_column_that_may_hold_the_verdict_is_asked_about(loader, name, top, bottom, scale):
    frames = (answers("r", STEADY, **{name: spelt(own, top, bottom)}) for own in (GOOD, BAD))
    expected = {"columns": {"score": ["score", name]}}
    assert asked(loader, *frames) == expected | ({"scales": {name: [scale]}} if scale else {})


@pytest.mark.parametrize("name", ["score", "scores", "answer"])
def test_a_score_inside_an_object_is_asked_about_by_its_path(loader, name):
    cells = ([json.dumps({"correct": score}) for score in own] for own in (GOOD, BAD))
    frames = [answers("r", GOOD).drop(columns="score").assign(**{name: own}) for own in cells]
    assert (answer := asked(loader, *frames)) == {"columns": {"score": [f"{name}.correct"]}}
    assert loader.compare(*frames, **answer).rates(f"{name}.correct") == {"a": 0.9, "b": 0.5}


def test_a_column_of_too_many_values_by_name_is_not_opened(loader):
    cell = json.dumps({f"token {n}": 0.5 for n in range(1001)})
    assert asked(loader, bare(GOOD, odds=cell)) == {"columns": {"ignore": ["odds"]}}


@pytest.mark.parametrize(("scale", "cause"), [("five", "is no scale"), ("5..1", "lower end first")])
def test_a_bad_scale_is_refused(loader, scale, cause):
    with pytest.raises(BadInput, match=cause):
        loader.compare(bare(GOOD), scales={"overall": [scale]})


@pytest.mark.ci_only
def test_a_folder_remembers_a_scale_even_past_a_new_config(tmp_path):
    first, later = (answers("r", spelt(own, 4, 3)) for own in (GOOD, BAD))
    options = {"scales": {"overall": "1..5"}, "pass_at": {"overall": 4}}
    judge_anchor.run(first, release="r1", dir=tmp_path, **options)
    changes = judge_anchor.run(later, release="r2", config={"alpha": 0.1}, dir=tmp_path).changes
    rates = changes.query("basis == 'release' and metric == 'pass_rate'").observed_rate
    assert list(rates) == pytest.approx([0.9, 0.5])


@pytest.mark.parametrize(("name", "bottom"), [("verdict", "nein"), ("c7", "nein"), ("c7", "")])
@pytest.mark.parametrize("shared", [True, False])
def test_words_that_are_not_known_stop_without_a_guess(loader, name, bottom, shared):
    frames = (answers("r", STEADY, **{name: spelt(own, "ja", bottom)}) for own in (GOOD, BAD))
    with pytest.raises(Unsettled, match=f"--column score=score --column score={name}") as stop:
        loader.compare(*(f if shared else f[["score", name]] for f in frames))
    assert stop.value.arguments == {}


@pytest.mark.parametrize(
    ("cell", "path"),
    [
        ('```json\n{"reasoning": "Fine.", "score": @}\n```', "score"),
        ("It is fine. " * 20 + 'So: {"score": @}', "score"),
        ("It is fine. " * 20 + "\n**Score:** @", "score"),
        ("<score>@</score>", "score"),
        ("accuracy=@; tone=1", "accuracy"),
    ],
)
def test_a_score_inside_a_text_is_asked_about_by_its_path(loader, cell, path):
    cells = ([cell.replace("@", str(score)) for score in own] for own in (GOOD, BAD))
    frames = [answers("r", STEADY, judge_response=own) for own in cells]
    answer = asked(loader, *frames)
    assert loader.compare(*frames, **answer).rates(f"judge_response.{path}") == {"a": 0.9, "b": 0.5}


def test_a_list_goes_by_whichever_key_names_its_items(loader):
    def checks(n, score):
        items = [{"ok": score, "what": "grounded", "why": f"r{n}"}, {"ok": 1, "what": "polite"}]
        return json.dumps(items[:: 1 if n % 3 else -1])

    frames = [bare(STEADY, checks=list(map(checks, range(40), own))) for own in (GOOD, BAD)]
    answer = asked(loader, *frames)
    assert loader.compare(*frames, **answer).rates("checks.grounded.ok") == {"a": 0.9, "b": 0.5}


def test_names_of_harm_are_known_in_any_inflection():
    harms = (
        "regressed is_regression isBroken fails fail has_bug not_ok invalid timed_out harmed worse"
    )
    merits = "pass_fail bug_fixed issue_resolved no_regression not_toxic regression informative"
    assert [name for name in f"{harms} {merits}".split() if verdicts.is_harm(name)] == harms.split()


def test_blanks_count_as_the_scale_says_but_for_failed_calls(loader):
    frame = answers("r", ["yes", "", ""], judge_error=["", "", "timeout"])
    loader.compare(frame, scales={"overall": ["yes:1,blank:0"]})
    assert loader.rows("scores", "score") == [("blank",), ("yes",), (None,)]


def test_a_footnote_mark_is_read_past_and_an_unreadable_score_is_shown(loader):
    loader.compare(bare([*GOOD, "0.1*", "0.1 or so"]))
    assert ("0.1",) in loader.rows("scores", "score")
    assert any("1 score(s)" in note and "'0.1 or so'" in note for note in loader.loaded.notes)


def test_a_renamed_rubric_is_joined_by_the_stops_answer(loader):
    old = answers("a", GOOD).rename(columns={"score": "correct"})
    new = answers("b", BAD).rename(columns={"score": "is_correct"})
    assert (answer := asked(loader, old, new)) == {"columns": {"score:correct": ["is_correct"]}}
    assert loader.compare(old, new, **answer).rates("correct") == {"a": 0.9, "b": 0.5}


@pytest.mark.parametrize("name", ["Pass rate", "Quote (n=40)"])
@pytest.mark.parametrize("table", [bare, lambda scores: answers("r", scores)])
def test_a_total_goes_by_its_value_under_any_name(loader, table, name):
    loader.compare(pd.concat([table(spelt(GOOD, "pass", "fail")), bare(["90%"], id=name)]))
    assert loader.rows("scores", "count(*)") == [(40,)]


def test_a_total_under_ticks_is_left_out_and_a_last_case_is_not(loader):
    ticks = answers("r", spelt(GOOD, "✅", "❌"))
    frames = (pd.concat([ticks, bare([last], id="Pass rate")]) for last in ("90%", "✅"))
    loader.compare(*frames, scales={"overall": ["✅:1,❌:0"]})
    assert loader.rows("outputs", "release, count(*)") == [("a", 40), ("b", 41)]


@pytest.mark.parametrize(
    ("top", "bottom", "answer"),
    [
        (0.83, 0.62, {"pass_at": {"overall": 0.8}}),
        (4, 3, {"scales": {"overall": ["1..5"]}, "pass_at": {"overall": 4}}),
    ],
)
def test_a_column_that_draws_the_line_elsewhere_gives_the_pass_mark(loader, top, bottom, answer):
    scores = ([5 if top > 1 else top, *spelt(own, top, bottom)] for own in (GOOD, BAD))
    frames = [answers("r", own, passed=[score >= top for score in own]) for own in scores]
    assert asked(loader, *frames) == answer


def test_a_column_that_draws_the_line_in_the_middle_gets_no_question(loader):
    frames = (answers("r", spelt(own, 0.8, 0.2), passed=own) for own in (GOOD, BAD))
    assert loader.compare(*frames).rates("overall") == pytest.approx({"a": 0.74, "b": 0.5})


@pytest.mark.parametrize(
    ("low", "high"), [((5, 2), (9, 3)), ((0.9, 0.1), (90, 10)), ((1, 0), (5, 1))]
)
def test_two_scales_get_no_command_that_would_read_them_as_one(loader, low, high):
    frames = (answers("r", spelt(GOOD, *ends)) for ends in (low, high))
    with pytest.raises(Unsettled, match="If the scale changed, so did the judge") as stop:
        loader.compare(*frames)
    assert stop.value.arguments == {}


def test_a_count_of_faults_is_asked_about_and_passes_at_none(loader):
    frames = (answers("r", STEADY, num_errors=spelt(own, 0, 2)) for own in (GOOD, BAD))
    answer = asked(loader, *frames)
    assert (answer["lower_is_better"], answer["pass_at"]) == (["num_errors"], {"num_errors": 0})


def test_how_an_answer_was_delivered_is_no_rubric(loader):
    frames = [
        answers("r", STEADY, cache_hit=own, is_retry=own).rename(columns={"score": "correct"})
        for own in (GOOD, BAD)
    ]
    assert loader.compare(*frames).rates("cache_hit") == {}


def test_ids_that_start_again_in_each_category_merge_no_cases(loader):
    table = pd.DataFrame({"id": [*range(10)] * 4, "category": sorted("abcd" * 10)})
    frames = (
        table.assign(question=table.index.map("Why {}?".format), score=s) for s in (GOOD, BAD)
    )
    assert asked(loader, *frames) == {"columns": {"ignore": ["id"], "segment": ["category"]}}


def test_an_object_that_is_keyed_by_id_holds_rows():
    document = {f"q{n}": {"answer": "Yes", "score": n % 2} for n in range(6)}
    assert documents.rows_of(document, bool)[1] == {"id": "q1", "answer": "Yes", "score": 1}


def test_plain_bystanders_get_no_question(loader):
    def table(scores, seed):
        draw = random.Random(seed)
        others = {
            "passed": spelt(scores, "yes", "no"),
            "stars_of_the_shop": [n % 5 + 1 for n in range(40)],
            "retries": [draw.randrange(3) for _ in scores],
            "finish_reason": [draw.choice(["stop", "length"]) for _ in scores],
            "usage": [json.dumps({"prompt_tokens": draw.randrange(99)}) for _ in scores],
            "kind_of_miss": ["" if s else draw.choice(["tone", "facts"]) for s in scores],
            "region": [draw.choice(["north", "south"]) for _ in scores],
            "variant": f"prompt {seed}",
            "line": draw.sample(range(40), 40),
            "human_label": [draw.choice(["pass", "fail"]) for _ in scores],
        }
        return answers("r", scores, **others)

    assert loader.compare(table(GOOD, 1), table(BAD, 2)).rates("overall") == {"a": 0.9, "b": 0.5}


def test_one_stop_settles_the_release_the_scale_the_direction_and_the_dates(loader):
    rows = pd.concat(
        answers(name, STEADY, variant=name, toxicity=spelt(own, 1, 4), date=f"0{n}/02/2026")
        for n, (name, own) in enumerate({"old": GOOD, "new": BAD}.items(), 1)
    )
    files = {"results": loader.write("all.csv", rows.to_csv(index=False))}
    with pytest.raises(Unsettled, match="It holds new, old") as stop:
        loader.load(files, base="old", is_compared=True)
    assert stop.value.arguments == {
        "columns": {"release": ["variant"], "score": ["score", "toxicity"]},
        "date_format": ["%d/%m/%Y"],
        "scales": {"toxicity": ["1..5"]},
        "lower_is_better": ["toxicity"],
    }


@pytest.mark.parametrize(
    ("marks", "score", "unscored"),
    [
        ({"state": ("timeout", "ok")}, 0, 10),
        ({"status": ("skipped", "success")}, 1, 10),
        ({"comment": ("Could not parse the reply", "Fine.")}, 0, 10),
        ({"reason": ("A factual error in the answer's second line", "Fine.")}, 0, 0),
    ],
)
def test_a_status_or_a_reason_leaves_a_stand_in_score_unscored(loader, marks, score, unscored):
    columns = {name: passes(10, 40, *words) for name, words in marks.items()}
    loader.compare(answers("r", [score] * 10 + STEADY[10:], **columns))
    assert loader.rows("scores", "count(*), count(score)") == [(40, 40 - unscored)]


def test_a_reason_that_may_be_the_answers_own_error_is_asked_about(loader):
    fine = answers("a", GOOD, reason="Fine.")
    failing = answers("b", BAD, reason=spelt(BAD, "Fine.", "ValueError: line 7"))
    assert (answer := asked(loader, fine, failing)) == {"columns": {"error": ["reason"]}}
    assert loader.compare(fine, failing, **answer).rows("scores", "count(score)") == [(60,)]


def test_directions_that_disagree_are_asked_about(loader):
    frames = [answers("r", GOOD, higher_is_better=said) for said in (True, False)]
    assert asked(loader, *frames) == {"lower_is_better": ["overall"]}


ROWS = {
    "some ids blank": answers("r", BAD, id=[n if n % 2 else "" for n in range(40)]),
    "one id for all": answers("r", BAD, id="run 7").drop(columns="answer"),
    "one id for two questions": answers("r", BAD, id=[n // 2 for n in range(40)], answer=""),
    "only a few run ids": pd.DataFrame({"score": BAD, "run_id": [n % 5 for n in range(40)]}),
    "a trial in each row": pd.DataFrame({"score": BAD, "trial": range(40)}),
    "a criterion in each row": answers("r", BAD, criterion=[f"Says {n}" for n in range(40)]),
    "a name in each row": pd.DataFrame({"name": [f"test {n}" for n in range(40)], "value": BAD}),
    "a true total": pd.concat([bare(BAD), bare([20], id="Total")]),
    "a nameless mean": pd.concat([bare(BAD), bare([0.5], id="")]),
}


@pytest.mark.parametrize("shape", ROWS)
def test_each_row_is_an_answer(loader, shape):
    loader.compare(ROWS[shape])
    assert loader.rows(
        "scores", "rubric is not null and rubric <> 'value', avg(score::int), count(*)"
    ) == [(False, 0.5, 40)]
    assert loader.rows("outputs", "count(distinct output_id)") == [(40,)]


def test_equal_repeats_all_count(loader):
    loader.compare(bare([1, 1, 1, 1, 0], id="q"))
    assert loader.rows("scores", "count(distinct (score, score_id))") == [(5,)]


def test_a_row_that_loses_its_answer_stops_the_run(loader, monkeypatch):
    lose_one = "update incoming set output_id = null where position = 1"
    monkeypatch.setattr(output_ids, "qualify", lambda db: db.execute(lose_one))
    with pytest.raises(Unfinished, match="40 scores, and 39 belong"):
        loader.compare(bare(BAD))


@pytest.mark.parametrize(
    ("cells", "scores", "expected"),
    [
        (["2,200", "950"], ["0.85", "1"], [950, 2200]),
        (["2.200", "950"], ["0,85", "1"], [950, 2200]),
        (["2,200", "1,5"], ["0", "1"], [1.5, 2.2]),
        (["2.200", "0.950"], ["0", "1"], [0.95, 2.2]),
        (["1.234,5", "2 200"], ["0", "1"], [1234.5, 2200]),
        (["1,234,567", "2,200"], ["0", "1"], [2200, 1234567]),
        (["\uff12\uff12", "2\u202f200"], ["0", "1"], [22, 2200]),
        (["2.2 s", "950ms"], ["0", "1"], [950, 2200]),
    ],
)
def test_a_measure_is_read_as_its_writer_meant_it(loader, cells, scores, expected):
    rows = loader.compare(bare(scores, latency_ms=cells)).rows("scores", "rubric, score::double")
    assert [value for rubric, value in rows if rubric] == expected


def test_an_unclear_mark_or_unit_is_asked_about(loader):
    frame = bare([0, 1], latency_ms=["2,200", "950"])
    assert asked(loader, frame) == {"decimal_mark": "."}
    assert asked(loader, bare([0, 1], latency=["2 s", "950 ms"])) == {"units": {"latency": "ms"}}
    with pytest.raises(Unsettled, match=r"such as '\$2'"):
        loader.compare(bare([0, 1], latency_ms=["$2", "$3"]))
    rows = loader.compare(frame, decimal_mark=",").rows("scores", "rubric, score")
    assert ("latency_ms", "2.2") in rows


@pytest.mark.parametrize(
    ("text", "top", "value"),
    [("85%", None, 0.85), ("85 %", 100, 85), ("4/5", None, 0.8), ("4 out of 5", 5, 4)],
)
def test_a_share_goes_onto_the_declared_scale(text, top, value):
    assert float(numbers.parse(text).score(top=top)) == value


@pytest.mark.ci_only
def test_a_row_of_format_3_keeps_its_id_and_its_case_follows_the_one_rule(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers("r2", BAD).drop(columns="id").to_csv("r2.csv", index=False)
    pasted = answers("r1", GOOD, question=[f"q\xa0{n}" for n in range(40)])
    pasted.drop(columns="id").to_csv("r1.csv", index=False)
    earlier = {"PYTHONPATH": str(release(FORMAT_3_COMMIT) / "src")}
    assert run_cli("run", "r1.csv", env=earlier).returncode == 0
    query = "select output_id from files.outputs where release = 'r1' order by 1"
    with duckdb.connect("judge-anchor-project/warehouse.duckdb") as db:
        stored = db.sql(query).fetchall()
    for file in ("r2.csv", "r1.csv"):
        [step] = judge_anchor.run(file).changes.query("label == 'r2'").itertuples()
        assert step.shared_case_count == 40
    with duckdb.connect("judge-anchor-project/warehouse.duckdb") as db:
        assert db.sql(query).fetchall() == stored


@pytest.mark.ci_only
def test_the_store_and_the_package_agree_on_the_same_text_and_a_newline_changes_nothing(tmp_path):
    saved = ["a b", "a\xa0b", " a b\r\n", "\ta b\xa0", "a  b", "A b", "a\r\nb", "a\nb", "a b\f"]
    frame = answers("r", [1, 0, 1] * 3, answer=saved, question=saved)
    options = {"release": "r1", "dir": tmp_path / "folder"}
    first = judge_anchor.run(frame, judge_version="v1", **options)
    judge_anchor.run(frame.assign(score=1), judge_version="v2", **options)
    again = judge_anchor.run(
        frame.assign(answer=frame.answer + "\n"), judge_version="v1", **options
    )
    assert list(again.anchor_sets.digest) == list(first.anchor_sets.digest)
    with duckdb.connect(tmp_path / "folder" / "warehouse.duckdb") as db:
        db.execute(texts.MACROS)
        assert db.sql("select count(*) from files.scores where role = 'rescore'").fetchall() == [
            (9,)
        ]
        counts = db.sql("""
            select count(distinct text_id(input_text)), count(distinct input_hash),
                count(distinct (text_id(input_text), input_hash, output_hash))
            from stg_judge_anchor__outputs
        """)
        assert counts.fetchall() == [(5, 5, 5)]


def battles(winners, **more):
    rows = {"question_id": range(len(winners)), "model_a": "old", "model_b": "new"}
    return pd.DataFrame(rows | {"winner": winners} | more).to_csv(index=False)


@pytest.mark.parametrize("kind", ["results", "preferences"])
def test_the_arenas_words_need_no_flag(loader, kind):
    text = battles(["model_a", "model_b", "tie (bothbad)"] * 4, judge=range(12))
    loader.load({kind: loader.write("b.csv", text)})
    assert loader.rows("preferences", "winner, judge_version, count(*)") == [
        (winner, None, 4) for winner in ("first", "second", "tie")
    ]
    with pytest.raises(BadInput, match="such as 'left', name neither release"):
        loader.load({kind: loader.write("b.csv", battles(["left", "tie"]))})


def test_replacing_a_pairs_verdicts_keeps_the_other_pairs(loader):
    for name, count in [("r2", 3), ("r3", 3), ("r3", 2)]:
        path = loader.write("b.csv", battles(["tie"] * count, model_b=name))
        loader.load({"preferences": path}, replace=True)
    assert loader.rows("preferences", "second_release, count(*)") == [("r2", 3), ("r3", 2)]


def ruler(loader, total, effective=4, metric="4096"):
    time = "2026-03-01T10-00-00"
    results = {
        "model_name": "m",
        "results": {"niah": {f"{metric},none": total, "8192,none": -1}},
        "configs": {
            "niah": {"metric_list": [{"metric": metric, "aggregation": "def mine(): ..."}]}
        },
        "n-samples": {"niah": {"effective": effective}},
    }
    loader.write(f"results_{time}.json", json.dumps(results))
    samples = (
        {"doc_id": n, "doc": {"q": n}, "filtered_resps": [], metric: value, "8192": -1}
        for n, value in enumerate([1, 0, -1, -1])
    )
    path = loader.write(f"samples_niah_{time}.jsonl", "\n".join(map(json.dumps, samples)))
    return loader.load({"results": path})


def test_lm_evals_metric_is_read_only_as_its_total_counts_it(loader):
    assert ruler(loader, 0.5, effective=2).rows("scores", "rubric, score") == [
        ("4096", "0"),
        ("4096", "1"),
    ]
    with pytest.raises(BadInput, match="no mean of samples: mine"):
        ruler(loader, 0.9, metric="mine")
    with pytest.raises(BadInput, match="total for the samples is 5"):
        ruler(loader, 0.5, effective=5)


def test_a_dry_run_shows_each_column_and_stores_nothing(tmp_path):
    frame = answers("r", GOOD, note="", meta=json.dumps({"topic": "billing"}))
    told = judge_anchor.run(frame, dry_run=True, dir=tmp_path / "folder")
    assert {row["column"]: row["taken_as"] for row in told.rows} == {
        "id": "output_id",
        "score": "score for overall",
        "question": "input_text",
        "answer": "output_text",
        "note": "empty",
        "meta": "its values, below",
        "meta.topic": "not read",
    }
    assert "billing" in told.text
    assert not any(tmp_path.iterdir())
