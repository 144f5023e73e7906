"""The runner without a warehouse: prompts, replies, failures, the journal and Batch files."""

import contextlib
import json
import random
import shutil
import sqlite3
import sys
import threading
import uuid
from pathlib import Path

import pytest
from harness.judge_server import completion, error
from harness.rescoring_fixtures import KEY, outcomes
from harness.rescoring_fixtures import open_run as open_run
from harness.rescoring_fixtures import server as server

from judge_anchor._judges.registry import Judge
from judge_anchor._judges.runs import batch, cost
from judge_anchor._judges.runs.caller import Caller
from judge_anchor._judges.runs.first_replies import Unreadable
from judge_anchor._judges.runs.journal import Journal
from judge_anchor._judges.user_code import imported
from judge_anchor.errors import BadInput, Unfinished

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "journal_format_1"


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
        ({"headers": {"X-Api-Key": "abc"}}, "looks like a secret"),
        ({"headers": {"X Team": "a"}}, "a name with no spaces"),
        ({"headers": {"X-Team": "a\nb"}}, "on one line"),
        ({"headers_env": {"X-Key": "sk-abc"}}, "and not the value"),
        ({"headers_env": {"X-Key": "NO_SUCH_VARIABLE"}}, "Set NO_SUCH_VARIABLE"),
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
    assert server.last_path == "/v1/chat/completions"
    assert server.last_headers["Authorization"] == f"Bearer {KEY}"


def test_twenty_calls_run_at_a_time(open_run, server):
    together = threading.Barrier(20, timeout=60)
    server.answer = lambda prompt: completion("yes" if together.wait() >= 0 else "no")
    with open_run(40) as run:
        Caller(retries=0).finish(run)
        assert outcomes(run) == ["yes"] * 40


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
        journal.execute("pragma user_version = 3")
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


def test_two_projects_in_one_process_each_get_their_own_module(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "same_name.py").write_text(f"def score(item): return '{name}'")
    assert [imported("same_name:score", tmp_path / name)({}) for name in "aba"] == list("aba")


def test_a_dry_run_prices_the_calls_and_makes_none(open_run, server):
    entry = {"input_price": 2000, "output_price": 10000, "parameters": {"max_tokens": 5}}
    with open_run(10, "x" * 399 + "{{ output_text }}", **entry) as run:
        text = cost.describe(run, None)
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
    replies += [
        {"response": {"status_code": 200, "body": error(500)[1]}},
        {"error": {"code": "batch_expired"}},
    ]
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


def test_a_batch_over_the_limit_in_bytes_is_refused_with_the_size_that_fits(
    open_run, tmp_path, monkeypatch
):
    monkeypatch.setattr(batch, "MAX_BYTES", 20_000)
    path = tmp_path / "calls.jsonl"
    with open_run(5, "é" * 1000 + "{{ output_text }}") as run:
        with pytest.raises(BadInput, match=r"20,000 bytes. Add --max-calls 3,"):
            batch.write_requests(run, path)
        assert not path.exists()
        assert batch.write_requests(run, path, 3) == 3
    assert path.stat().st_size <= 20_000
    with (
        open_run(5, "é" * 4000 + "{{ output_text }}") as run,
        pytest.raises(BadInput, match="output '0' is too large"),
    ):
        batch.write_requests(run, path)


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
        assert [row["run_id"] for row in run.rows()] == [run.id, "second look"]


@pytest.mark.parametrize(
    "argument", [{"concurrency": 0}, {"timeout": 0}, {"retries": -1}, {"max_calls": -1}]
)
def test_the_library_refuses_what_the_flags_would(argument):
    with pytest.raises(BadInput, match=f"{min(argument)} is"):
        Caller(**argument)


@pytest.mark.parametrize("concurrency", [1, 200])
def test_unreadable_first_replies_stop_the_run_and_are_not_bought_again(
    open_run, server, concurrency
):
    server.answer = lambda prompt: completion(f'{{"is_fine": {int(prompt) % 2}}}')
    for _ in range(2):
        with open_run(200) as run, pytest.raises(Unreadable, match="score_field: 'is_fine'"):
            Caller(concurrency).finish(run)
        assert 16 <= len(server.requests) <= (16 if concurrency == 1 else 40)
    with open_run(200, score_field="is_fine") as run:
        Caller(concurrency).finish(run)
        assert outcomes(run) == ["0", "1"] * 100
    assert len(server.requests) == 200


@pytest.mark.parametrize(("unreadable", "keep_going"), [(15, False), (60, True)])
def test_a_run_goes_on_past_a_minority_of_unreadable_replies_or_when_told_to(
    open_run, server, unreadable, keep_going
):
    server.answer = lambda prompt: completion("Hm" if int(prompt) < unreadable else "yes")
    with open_run(60) as run:
        Caller(keep_going=keep_going).finish(run)
        assert outcomes(run).count("unparseable") == unreadable


def test_erasing_takes_a_replys_bytes_out_of_the_journal(open_run, server):
    server.answer = lambda prompt: completion(f"Ann-{prompt} wrote in. " * 2000 + "\nScore: 1")
    with open_run() as run:
        Caller().finish(run)
    with contextlib.closing(Journal(run.journal.path)) as journal:
        journal.erase({"1", "elsewhere"})
        left = b"".join(path.read_bytes() for path in run.journal.path.parent.iterdir())
        assert sorted(call.output_id for call in journal.replies()) == list("0234")
    assert (b"Ann-1" in left, b"Ann-2" in left) == (False, True)


def test_a_journal_and_a_batch_file_of_format_1_are_resumed(open_run, server, tmp_path):
    """The first release wrote both, after four calls of six."""
    shutil.copytree(FORMAT_1, tmp_path / "journals")
    answer = {"response": {"status_code": 200, "body": completion("yes")}}
    lines = batch_results(FORMAT_1 / "calls.jsonl", dict.fromkeys([4, 5], answer))
    (tmp_path / "results").write_text(lines[0])
    with open_run(6) as run:
        assert batch.take_results(run, batch.read_results([tmp_path / "results"]))
        Caller().finish(run)
        assert outcomes(run) == ["yes", "no", "cut_off", "rejected", "yes", "yes"]
    assert (run.id, len(server.requests)) == ("2026-02-12-0226c6", 1)


def test_an_entry_keeps_the_hash_that_the_first_release_gave_it(tmp_path):
    (tmp_path / "prompt.md").write_text("{{ output_text }}")
    entry = {"model": "made-up", "prompt_file": "prompt.md", "parameters": {"temperature": 0}}
    entry |= {"base_url": "http://localhost:8000/v1", "score_field": "mark", "score_pattern": "(a)"}
    released = "a9cf04427bbf7ecede60376025a25ddaff9eaee95ab6a6784ecae7fb58b934e9"
    assert Judge("v2", tmp_path, **entry, headers_env={"X-Key": "KEY"}).judge_hash == released
    assert Judge("v2", tmp_path, **entry, api_version="2024-10-21").judge_hash != released
