"""What eval tools really wrote is read to the rates that they printed (see their printed.txt)."""

import gzip
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from harness.files import Loader

from judge_anchor._read.formats import archives
from judge_anchor.errors import BadInput

TOOLS = Path(__file__).parents[1] / "fixtures" / "tools"


@pytest.fixture
def loader(tmp_path):
    return Loader(tmp_path)


def printed(tool, pattern):
    return [float(n) for n in re.findall(pattern, (TOOLS / tool / "printed.txt").read_text())]


def document(name):
    return json.loads(gzip.decompress((TOOLS / name).read_bytes()))


@pytest.mark.parametrize(
    ("tool", "suffix", "rubric", "pattern", "unit", "judge"),
    [
        ("inspect", "eval", "model_graded_qa", r"r\d.eval .* (\S+)", 1, "openai-api/local/strict"),
        ("promptfoo", "json.gz", "overall", r"passed \((.*)%", 100, "code + openai:chat:strict"),
        ("promptfoo", "json.gz", "solved", r"passed \((.*)%", 100, "openai:chat:strict"),
        ("ragas", "csv", "solved", r"'solved': ([\d.]+)", 1, None),
        ("deepeval", "json.gz", "Solved [GEval]", r"GEval.* (\S+)%", 100, "strict (Local Model)"),
        ("deepeval", "json.gz", "overall", r"Rate: (.*)%", 100, "code + strict (Local Model)"),
    ],
)
def test_two_releases_have_the_printed_rates_and_share_their_cases(
    loader, tool, suffix, rubric, pattern, unit, judge
):
    files = [TOOLS / tool / f"{release}.{suffix}" for release in ("r1", "r2")]
    for _ in ("loaded", "and again"):
        rates = loader.load({"results": files}).rates(rubric)
        assert [name[-2:] for name in rates] == ["r1", "r2"]
        expected = [rate / unit for rate in printed(tool, pattern)[:2]]
        assert list(rates.values()) == pytest.approx(expected, abs=1e-4)
    assert loader.rows("outputs", "count(distinct cluster_id)") == [(32,)]
    assert loader.rows("outputs", "count(*) = count(output_text)") == [(True,)]
    assert not [name for (name,) in loader.rows("outputs", "output_id") if "Ticket" in name]
    scores = loader.rows("scores", "distinct rubric, judge_version, role")
    [(version, role)] = [score[1:] for score in scores if score[0] == rubric]
    assert (version and version.rpartition(" (")[0], role) == (judge, None)
    if tool != "ragas":
        assert "It gives a date." in str(loader.rows("scores", "distinct explanation"))


def test_inspects_epochs_are_answers_to_one_case_and_a_failed_grade_is_unscored(loader):
    loader.load({"results": TOOLS / "inspect" / "epochs.json.gz"}, release="r1")
    rates = [loader.rates(rubric)["r1"] for rubric in ("model_graded_qa", "includes")]
    assert rates == pytest.approx(printed("inspect", r"epochs.* (\S+)"))
    assert [
        row for row in loader.rows("outputs", "cluster_id, output_id, output_text") if row[0] == "2"
    ] == [
        ("2", "r1:2", "No idea."),
        ("2", "r1:2#2", "Perhaps."),
        ("2", "r1:2#3", "It ships today."),
    ]
    assert loader.rows("scores", "count(*) - count(score), count(distinct score_id)") == [(1, 18)]


@pytest.mark.parametrize("together", [True, False])
def test_a_log_that_inspect_scored_again_is_a_rescore(loader, together):
    first, again = (TOOLS / "inspect" / name for name in ("r1.eval", "r1_rescored.eval"))
    for files in [[first, again]] if together else [first, again, again]:
        loader.load({"results": files})
    assert list(loader.rates("model_graded_qa").values()) == [0.75]
    rescored = loader.rates("model_graded_qa", "rescore")
    assert list(rescored.values()) == printed("inspect", r"rescored.* (\S+)")
    assert loader.rows("outputs", "count(*)") == [(32,)]


def test_inspect_runs_of_one_model_are_releases_and_its_tasks_are_apps(loader):
    log = document("inspect/epochs.json.gz")
    for name, changes in {
        "a": {"created": "2026-01-01T10:00:00+00:00"},
        "b": {"created": "2026-01-01T10:00:00+00:00", "task": "refunds"},
        "c": {"created": "2026-01-02T12:00:00+01:00"},
    }.items():
        path = loader.write(f"{name}.json", json.dumps(log | {"eval": log["eval"] | changes}))
        loader.load({"results": path}).load({"results": path})
    model = log["eval"]["model"]
    assert loader.rows("outputs", "release, app, count(distinct output_id), count(*)") == [
        (model, "refunds", 9, 9),
        (model, "support", 9, 9),
        (f"{model} 2026-01-02 11:00:00", "support", 9, 9),
    ]


def test_inspects_other_kinds_of_score_and_a_sample_that_failed(loader):
    log = document("inspect/epochs.json.gz") | {"metadata": {"release": "launch"}}
    log |= {"samples": log["samples"][:3], "results": None}
    for sample, value in zip(log["samples"], [{"tone": "P"}, {"tone": True}, None], strict=True):
        sample["scores"] = value and {"style": {"value": value}}
    loader.load({"results": loader.write("log.json", json.dumps(log))})
    assert loader.rows("scores", "output_id, rubric, score") == [
        ("launch:1", "style/tone", "0.5"),
        ("launch:2", "style/tone", "true"),
        ("launch:3", "style/tone", None),
    ]
    assert "Half credit" in str(loader.loaded.notes)


@pytest.mark.parametrize("name", ["both.json.gz", "both.jsonl.gz"])
def test_each_of_promptfoos_providers_is_a_release(loader, name):
    loader.load({"results": TOOLS / "promptfoo" / name})
    assert list(loader.rates("overall").items()) == [("openai:r1", 0.75), ("openai:r2", 0.25)]


def test_promptfoos_repeats_are_kept_and_a_graders_error_is_no_fail(loader):
    results = document("promptfoo/repeats.json.gz")
    loader.load({"results": TOOLS / "promptfoo" / "repeats.json.gz"}, release="a")
    assert loader.rates("overall")["a"] * 100 == pytest.approx(
        printed("promptfoo", r"passed \((.*)%")[3], abs=0.01
    )
    assert loader.rates("solved") == {"a": 7 / 8}
    assert loader.rows("outputs", "count(*), count(distinct cluster_id)") == [(9, 3)]

    failed = next(row for row in results["results"]["results"] if not row["success"])
    failed |= {"failureReason": 2, "gradingResult": None}
    loader.load({"results": loader.write("b.json", json.dumps(results))}, release="b")
    assert loader.rates("overall")["b"] == 7 / 8
    assert "1 test case(s) met an error. promptfoo counts them" in str(loader.loaded.notes)


def test_deepevals_latest_run_and_its_conversations(loader):
    loader.load({"results": TOOLS / "deepeval" / "latest_test_run.json.gz"}, release="r2")
    assert loader.rates("Solved [GEval]") == {"r2": 0.25}
    loader.load({"results": TOOLS / "deepeval" / "conversations.json.gz"}, release="chats")
    assert loader.rates("Solved [Conversational GEval]") == {"chats": 0.5}
    assert "1 test case(s) met an error. DeepEval counts them" in str(loader.loaded.notes)


@pytest.mark.parametrize("orient", ["columns", "records"])
def test_ragass_table_saved_as_json(loader, orient):
    saved = pd.read_csv(TOOLS / "ragas" / "r1.csv").to_json(orient=orient)
    loader.load({"results": loader.write("r1.json", saved)}, tool="ragas")
    assert loader.rates("solved") == {"r1": 25 / 33}


def langfuse_export(loader, suffix):
    """Not written by Langfuse: its columns are those of the source of its batch export."""
    traces, scores = [], []
    for n, (release, environment) in enumerate(
        [("r1", "default")] * 4 + [("r2", "default")] * 4 + [("r2", "sdk-experiment")]
    ):
        time = f"2026-01-{n + 1:02}T10:00:00.250Z"
        shared = {"timestamp": f'"{time}"' if suffix == "csv" else time, "environment": environment}
        traces.append(
            shared
            | {"id": f"t{n}", "sessionId": f"chat{n // 2}", "release": release, "bookmarked": False}
            | {"input": "Where is it?", "output": "On its way."}
        )
        score = shared | {"id": f"s{n}", "traceId": f"t{n}", "source": "EVAL", "name": "solved"}
        score |= {"dataType": "CATEGORICAL", "value": 0, "comment": "Because."}
        score |= {"stringValue": "pass" if n in (0, 1, 2, 4, 8) else "fail"}
        scores.append(score | {"metadata": json.dumps({"evaluator_version_id": "e1"})})
    scores.append(scores[0] | {"id": "x", "source": "ANNOTATION", "stringValue": "fail"})
    scores.append(scores[0] | {"id": "y", "dataType": "TEXT", "name": "remark"})
    frames = {"scores": pd.DataFrame(scores), "traces": pd.DataFrame(traces)}
    return [
        loader.write(
            f"{name}.{suffix}",
            f.to_csv(index=False) if suffix == "csv" else f.to_json(orient="records"),
        )
        for name, f in frames.items()
    ]


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_langfuses_exports_count_only_judged_traffic(loader, suffix):
    scores, traces = langfuse_export(loader, suffix)
    with pytest.raises(BadInput, match="Export Langfuse's table of scores too"):
        loader.load({"results": traces})
    for files in ([scores, traces], scores):
        assert loader.load({"results": files}).rates("solved") == {"r1": 0.75, "r2": 0.25}
    assert loader.rows("outputs", "count(output_text), count(distinct cluster_id)") == [(8, 4)]
    assert loader.rows("scores", "distinct judge_version, explanation") == [("e1", "Because.")]
    assert loader.rows("human_labels", "output_id, score, picked_as") == [("r1:t0", "fail", None)]
    assert "Left out 2 of Langfuse's rows" in str(loader.loaded.notes)


def test_langfuses_scores_alone_give_their_outputs(loader):
    scores, _ = langfuse_export(loader, "csv")
    assert loader.load({"results": scores}).rates("solved") == {None: 0.5}


def unfinished_log():
    return json.dumps(document("inspect/epochs.json.gz") | {"status": "cancelled"})


REFUSED = {
    "cut log": ("r.eval", lambda: (TOOLS / "inspect/r1.eval").read_bytes()[:50_000], "cut off"),
    "cut json": ("r.json", lambda: json.dumps(document("promptfoo/r1.json.gz"))[:9000], "cut off"),
    "cut lines": (
        "r.jsonl",
        lambda: gzip.decompress((TOOLS / "promptfoo/both.jsonl.gz").read_bytes())[:-50],
        "cut off",
    ),
    "cut gzip": (
        "r.json.gz",
        lambda: (TOOLS / "deepeval/r1.json.gz").read_bytes()[:-99],
        "cut off",
    ),
    "empty": ("r.json", lambda: "", "It is empty"),
    "unfinished": ("r.json", unfinished_log, "its status is cancelled"),
    "no samples": (
        "r.json",
        lambda: json.dumps(document("inspect/epochs.json.gz") | {"samples": []}),
        "no scored samples",
    ),
    "no cases": ("r.json", lambda: '{"testCases": []}', "DeepEval with no scores"),
    "changed shape": ("r.json", lambda: '{"testCases": [7]}', "not laid out as its tool"),
    "unknown tool": ("r.json", lambda: '{"score": 0.8, "by": {"me": 1}}', "unknown tool"),
    "unknown table": ("r.csv", lambda: "case,remark\na,Fine\n", "No column holds scores"),
    "promptfoo csv": ("r.csv.gz", (TOOLS / "promptfoo/both.csv.gz").read_bytes, "Write JSON"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_file_that_no_reader_can_use_is_refused_with_the_cause(loader, fault):
    name, content, cause = REFUSED[fault]
    with pytest.raises(BadInput, match=f"(?s){name}.*{cause}"):
        loader.load({"results": loader.write(name, content())})


def test_from_refuses_another_tools_file(loader):
    with pytest.raises(BadInput, match="It is not an Inspect log"):
        loader.load({"results": TOOLS / "promptfoo" / "r1.json.gz"}, tool="inspect")


@pytest.mark.parametrize("name", ["inspect/r1.eval", "promptfoo/both.jsonl.gz", "book.xlsx"])
def test_the_limit_is_on_the_unpacked_size(loader, monkeypatch, name):
    path = TOOLS / name
    if name == "book.xlsx":
        path = loader.dir / name
        pd.DataFrame({"score": [1] * 1000}).to_excel(path)
    monkeypatch.setattr(archives, "UNPACKED_LIMIT_MB", path.stat().st_size * 1.5 / 10**6)
    with pytest.raises(BadInput, match="Unpacked, it is over the limit"):
        loader.load({"results": path})
