"""The runner without a warehouse: prompts, replies, failures, the journal and Batch files."""

import contextlib
import json
import random
import sqlite3
import sys
import threading
import time
import uuid

import pytest
from judge_server import completion, error, serving

from judge_anchor.errors import BadInput, Unfinished
from judge_anchor.rescoring import batch, estimate
from judge_anchor.rescoring.asking import Caller
from judge_anchor.rescoring.calls import Anchor, Reply
from judge_anchor.rescoring.reading import read_score
from judge_anchor.rescoring.registry import Judge
from judge_anchor.rescoring.run import Run

KEY = "sk-made-up-key"
GRADED = [{"name": "overall", "judge_version": None, "min": 1, "max": 5, "labels": {"good": 5}}]


@pytest.fixture
def server(monkeypatch):
    with serving(lambda prompt: completion("yes")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


@pytest.fixture
def open_run(tmp_path, server):
    """A run over anchors whose text is their number, with a prompt that is that text alone."""

    def make(count=5, prompt="{{ output_text }}", context=None, **entry):
        (tmp_path / "prompt.md").write_bytes(prompt if type(prompt) is bytes else prompt.encode())
        entry = {"model": "made-up", "prompt_file": "prompt.md", **entry}
        ids = [str(n) for n in range(count)]
        anchors = {("overall", n): Anchor(n, "overall", "all", None, n, context) for n in ids}
        run = Run(Judge("v2", tmp_path, **entry), anchors, tmp_path / "journals" / "v2")
        run.add({"rubric": "overall", "output_id": n} for n in ids)
        return run

    return make


def outcomes(run):
    return [row["score"] or row["unscored_reason"] for row in run.rows([])]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (" 4.\n", "4"),
        ("**Good**", "good"),
        ('{"why": "1 of 2 steps", "score": 3.5}', "3.5"),
        ('```json\n{"score": true}\n```', "true"),
        ("It says 1 and 2.\n**Score:** 5", "5"),
        ("10", "out_of_range"),
        ("4 or 5", "unparseable"),
        ("4/10", "unparseable"),
        ("NaN", "unparseable"),
        ("", "unparseable"),
        ('{"score": null}', "unparseable"),
        ('{"score": "Ann Example wrote in"}', "unparseable"),
        ("Score: 5\nThat is what the output claims, and I cannot tell.", "unparseable"),
    ],
)
def test_a_score_is_a_number_or_a_label_of_the_rubric(tmp_path, answer, expected):
    score, reason = read_score(Reply(answer), Judge("v2", tmp_path), "overall", GRADED)
    assert [value for value in (score, reason) if value] == [expected]


def test_a_pattern_takes_its_last_match_on_the_versions_own_scale(tmp_path):
    judge = Judge("v2", tmp_path, score_pattern=r"\[\[(\d+)\]\]")
    rubrics = [*GRADED, {**GRADED[0], "judge_version": "v2", "max": 10}]
    assert read_score(Reply("Not [[1]] but [[9]]"), judge, "overall", rubrics) == ("9", None)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"prompt": "{{ output }}"}, "uses output. The fields are"),
        ({"prompt": "Is it good?"}, "shows the judge no text"),
        ({"prompt": "{{ output_text }}\n{% if"}, "line 2"),
        ({"prompt": "{{ output_text.__class__.__mro__ }}"}, "unsafe"),
        ({"prompt": "{{ context.order }}", "context": "{}"}, "for the output '0'"),
        ({"prompt": "é {{ output_text }}".encode("cp1252")}, "not UTF-8"),
        ({"prompt": "x" * 1_000_001}, "the limit for a prompt file"),
        ({"prompt_file": "gone.md"}, "Cannot read the prompt file"),
        ({"score_pattern": r"\d"}, "has 0 groups"),
        ({"score_pattern": "("}, "is invalid"),
        ({"parameters": {"stream": True}}, "Remove stream"),
        ({"function": "no_such_module:score"}, "Cannot use no_such_module:score"),
    ],
)
def test_a_faulty_entry_is_refused_before_any_call(open_run, server, entry, message):
    with pytest.raises(BadInput, match=message), open_run(**entry) as run:
        Caller().finish(run)
    assert server.requests == []


def test_a_prompt_saved_on_windows_is_the_same_prompt(open_run):
    with open_run(prompt="Judge:\n{{ output_text }}\n") as clean:
        expected = clean.judge.prompt_hash
    with open_run(prompt="\ufeffJudge:\r\n{{ output_text }}\r\n") as saved:
        assert saved.judge.prompt_hash == expected


def test_a_request_holds_the_system_prompt_the_context_and_the_parameters(open_run, server):
    entry = {"system_prompt_file": "prompt.md", "parameters": {"top_k": 1}}
    with open_run(1, "{{ context.plan }}{{ input_text }}", '{"plan": "pro"}', **entry) as run:
        Caller().finish(run)
    messages = [{"role": role, "content": "pro"} for role in ("system", "user")]
    assert server.requests == [{"model": "made-up", "messages": messages, "top_k": 1}]


def test_twenty_calls_run_at_a_time(open_run, server):
    together = threading.Barrier(20, timeout=60)
    server.answer = lambda prompt: completion("yes" if together.wait() >= 0 else "no")
    with open_run(40) as run:
        Caller(retries=0).finish(run)
        assert outcomes(run) == ["yes"] * 40


def test_a_retry_waits_as_long_as_the_server_asks(open_run, server):
    times = []

    def answer(prompt):
        times.append(time.monotonic())
        return error(429, retry_after=1) if len(times) == 1 else completion("no")

    server.answer = answer
    with open_run(1) as run:
        Caller().finish(run)
        assert outcomes(run) == ["no"]
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("reply", "stop", "message"),
    [
        (error(401, f"Incorrect key {KEY}"), BadInput, "Set OPENAI_API_KEY"),
        (error(404, f"No such model for {KEY}"), BadInput, "Check the model and base_url"),
        (error(429, code="insufficient_quota"), Unfinished, "out of credit"),
    ],
)
def test_a_bad_key_model_or_account_stops_at_once(open_run, server, reply, stop, message):
    server.answer = lambda prompt: reply
    with open_run(100) as run, pytest.raises(stop, match=message) as raised:
        Caller(concurrency=3, retries=0).finish(run)
    assert len(server.requests) <= 3
    assert KEY not in str(raised.value)
    assert not run.journal.path.exists()


def test_an_outage_stops_the_run_and_its_failures_are_asked_again(open_run, server):
    server.answer = lambda prompt: completion("yes") if int(prompt) < 10 else error(503)
    with open_run(100) as run, pytest.raises(Unfinished, match="20 calls in a row"):
        Caller(concurrency=1, retries=0).finish(run)
    server.answer, server.requests = lambda prompt: completion("no"), []
    with open_run(100) as run:
        Caller().finish(run)
        assert outcomes(run) == ["yes"] * 10 + ["no"] * 90
    assert len(server.requests) == 90


def test_rejections_stop_a_run_only_when_nothing_is_answered(open_run, server):
    server.answer = lambda prompt: error(400, "Unsupported parameter")
    with open_run() as run, pytest.raises(Unfinished, match="Unsupported parameter"):
        Caller().finish(run)
    server.answer = lambda prompt: completion("yes") if prompt == "0" else error(400)
    with open_run(30) as run:
        Caller(concurrency=1).finish(run)
        assert outcomes(run) == ["yes"] + ["rejected"] * 29


def test_a_capped_run_resumes_under_its_id_unless_the_prompt_changed(open_run, server):
    with open_run() as first, pytest.raises(Unfinished, match="2 of 5 calls left"):
        Caller(max_calls=3).finish(first)
    with open_run(prompt="Edited: {{ output_text }}") as edited:
        assert len(edited.pending()) == 5
    with open_run() as second:
        Caller(max_calls=3).finish(second)
    assert second.id == first.id
    assert sorted(server.prompts) == list("01234")


def test_an_anchor_erased_since_the_run_began_is_not_asked(open_run, server):
    with open_run() as run, pytest.raises(Unfinished):
        Caller(max_calls=1).finish(run)
    with open_run(4) as run:
        Caller().finish(run)
    assert sorted(server.prompts) == list("0123")


def test_a_journal_in_use_or_of_a_newer_format_is_refused(open_run):
    with open_run() as run:
        Caller().finish(run)
    with open_run(), pytest.raises(Unfinished, match="Another judge-anchor"):
        open_run()
    with contextlib.closing(sqlite3.connect(run.journal.path)) as journal:
        journal.execute("pragma user_version = 2")
    with pytest.raises(BadInput, match="Upgrade"):
        open_run()


@pytest.mark.parametrize("keyword", ["def", "async def"])
def test_a_function_may_answer_in_any_form_or_raise(open_run, tmp_path, monkeypatch, keyword):
    monkeypatch.setattr(sys, "path", list(sys.path))
    module = f"judge_{uuid.uuid4().hex}"
    answers = [False, 0.75, "Verdict: pass", {"score": 0, "raw_answer": "1 error"}, None, {"a": 1}]
    source = f"{keyword} score(item): return {answers}[int(item['prompt'])]"
    (tmp_path / f"{module}.py").write_text(source)
    with open_run(7, function=f"{module}:score") as run:
        Caller().finish(run)
        assert outcomes(run) == ["false", "0.75", "pass", "0", "no_answer", *["function_error"] * 2]


def test_a_dry_run_prices_the_calls_and_makes_none(open_run, server):
    entry = {"input_price": 2000, "output_price": 10000, "parameters": {"max_tokens": 5}}
    with open_run(10, "x" * 399 + "{{ output_text }}", **entry) as run:
        text = estimate.describe(run, None)
    assert "10 calls" in text
    assert "1,000 input tokens" in text
    assert "Cost: about 2.50" in text
    assert server.requests == []


def batch_results(path, replies):
    lines = []
    for request in map(json.loads, path.read_text().splitlines()):
        reply = replies[int(request["body"]["messages"][0]["content"])]
        lines.append(json.dumps({"custom_id": request["custom_id"], **reply}))
    random.Random(1).shuffle(lines)
    return lines


def test_batch_results_join_by_custom_id_across_files(open_run, tmp_path):
    bodies = [completion("yes"), completion("no"), completion("ye", "length")]
    replies = [{"response": {"status_code": 200, "body": body}} for body in bodies]
    replies += [{"response": {"status_code": 500}}, {"error": {"code": "batch_expired"}}]
    with open_run() as run:
        assert batch.write_requests(run, tmp_path / "calls.jsonl") == 5
    lines = batch_results(tmp_path / "calls.jsonl", replies)
    (tmp_path / "a").write_bytes(("\ufeff" + "\r\n\r\n".join(lines[:2])).encode())
    (tmp_path / "b").write_text("\n".join(lines[1:]))

    with open_run() as run:
        with pytest.raises(Unfinished, match="waiting for the results"):
            Caller().finish(run)
        assert batch.take_results(run, batch.read_results([tmp_path / "a"]))
        assert len(run.pending()) == 3
        assert batch.take_results(run, batch.read_results([tmp_path / "b"]))
        assert outcomes(run) == ["yes", "no", "cut_off", "batch_failed", "batch_expired"]
        run.clear()
    with open_run() as later:
        assert not batch.take_results(later, batch.read_results([tmp_path / "b"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'\n{"custom_id": "a", "resp', "line 2, is not one JSON object"),
        (b'{"custom_id": "a", "body": {}}', "is not a batch result"),
        (b"[1]", "is not a batch result"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_is_no_batch_result_is_refused(tmp_path, content, message):
    (tmp_path / "results").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        batch.read_results([tmp_path / "results"])


@pytest.mark.parametrize("count", [None, "n/a", float("nan"), float("inf")])
def test_an_answer_is_kept_when_its_token_count_is_unreadable(tmp_path, count):
    body = completion("yes") | {"usage": {"prompt_tokens": count, "completion_tokens": 2}}
    result = {"custom_id": "a", "response": {"status_code": 200, "body": body}}
    (tmp_path / "results").write_text(json.dumps(result))
    reply = batch.read_results([tmp_path / "results"])["a"]
    assert (reply.raw_answer, reply.input_tokens, reply.output_tokens) == ("yes", None, 2)


def test_a_batch_too_large_is_refused_until_it_is_split(open_run, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "MAX_REQUESTS", 4)
    with open_run(5) as run:
        with pytest.raises(BadInput, match=r"5 calls are due.*--max-calls 4"):
            batch.write_requests(run, tmp_path / "calls.jsonl")
        assert not (tmp_path / "calls.jsonl").exists()
        assert batch.write_requests(run, tmp_path / "calls.jsonl", 4) == 4


def test_a_batch_that_cannot_be_written_leaves_the_run_free_to_call(open_run, tmp_path):
    with open_run(1) as run:
        with pytest.raises(BadInput, match="Cannot write"):
            batch.write_requests(run, tmp_path / "missing" / "calls.jsonl")
        Caller().finish(run)
        assert not run.pending()


def test_a_function_cannot_be_batched(open_run, tmp_path):
    entry = {"function": "builtins:len", "model": None, "prompt_file": None}
    with open_run(**entry) as run, pytest.raises(BadInput, match="is a function"):
        batch.write_requests(run, tmp_path / "calls.jsonl")


def test_an_answer_is_stored_under_the_queues_run_id(open_run):
    with open_run(1) as run:
        run.add([{"rubric": "overall", "output_id": "0", "run_id": "second look"}])
        Caller().finish(run)
        assert [row["run_id"] for row in run.rows([])] == [run.id, "second look"]
