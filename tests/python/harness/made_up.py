"""Small made-up files that are easy to misread. Each case gives its files, the base first."""

import json
from pathlib import Path

import pandas as pd

CASES = {}


def made_up(build):
    CASES[build.__name__.replace("_", "-")] = build
    return build


def write(name, folder):
    """Gives the files' names."""
    files = CASES[name]()
    for file, content in files.items():
        if isinstance(content, pd.DataFrame):
            is_csv = file.endswith(".csv")
            options = {"orient": "records", "lines": file.endswith(".jsonl")}
            content = content.to_csv(index=False) if is_csv else content.to_json(**options)
        text = content if isinstance(content, str) else json.dumps(content)
        Path(folder, file).write_text(text, encoding="utf-8")
    return list(files)


def runs(*pairs):
    """runs((2, "a"), (1, "b")) is a, a, b."""
    return [value for count, value in pairs for _ in range(count)]


def passes(count, total=100, top=1, bottom=0):
    return runs((count, top), (total - count, bottom))


def bare(scores, **columns):
    return pd.DataFrame({"id": range(len(scores)), "score": scores, **columns})


def answers(release, scores, /, **columns):
    rows = range(len(scores))
    texts = {"question": [f"q {n}" for n in rows], "answer": [f"{release} {n}" for n in rows]}
    return bare(scores, **texts | columns)


def pair(build, before, after, suffix="csv"):
    return {f"r1.{suffix}": build("r1", before), f"r2.{suffix}": build("r2", after)}


MAIN = answers("main", passes(150, 200))


@made_up
def added_cases_look_like_loss():
    return {"main.csv": MAIN, "more.csv": answers("more", passes(150, 230))}


@made_up
def dropped_rows_look_like_gain():
    return {"main.csv": MAIN, "dropped.csv": answers("dropped", passes(150, 160))}


@made_up
def truncated_run_passes():
    return {"main.csv": MAIN, "cut.csv": answers("cut", [1, 1, 1])}


@made_up
def candidates_chained():
    scores = {"a": 150, "c": 138, "d": 178, "e": 164}
    scores = {name: passes(count, 200) for name, count in scores.items()}
    scores["b"] = runs((160, 1), (30, 0), (10, 1))
    return {"main.csv": MAIN} | {f"cand_{n}.csv": answers(n, scores[n]) for n in sorted(scores)}


@made_up
def unscored_read_as_gain():
    return {"r1.csv": bare(passes(60)), "r2.csv": bare(runs((55, 1), (40, "error"), (5, 0)))}


@made_up
def four_nan_read_as_loss():
    later = ["NaN", "inf", "-inf", "1e999", *passes(60)[4:]]
    return pair(lambda _, s: answers("", s)[["question", "score"]], passes(60), later)


@made_up
def same_cases_new_segment():
    earlier = bare(passes(80) * 2, segment=runs((100, "billing"), (100, "shipping")))
    later = earlier.assign(score=passes(40) * 2)
    later.loc[later.score == 0, "segment"] = "escalated"
    return {"r1.csv": earlier, "r2.csv": later}


@made_up
def compare_passes_huge_loss():
    return {"r1.csv": bare([1, 1, 1, 1]), "r2.csv": bare([1, 0, 0, 0])}


@made_up
def hallucination_called_better():
    def table(release, count):
        rows = answers(release, passes(150, 200), hallucination=passes(count, 200), latency_ms=817)
        return rows.rename(columns={"score": "correct"})

    return pair(table, 20, 60)


@made_up
def declared_rubric_other_case():
    config = "judge_anchor__rubrics:\n  - {name: hallucination, higher_is_better: false}\n"
    return pair(lambda _, n: bare(passes(n), metric="Hallucination"), 10, 40) | {"c.yml": config}


def ragas(release, metrics):
    rows = (
        answers(release, [0] * 100).assign(reference="x", **metrics).drop(columns=["id", "score"])
    )
    return rows.rename(columns={"question": "user_input", "answer": "response"})


@made_up
def ragas_noise_sensitivity():
    name = "noise_sensitivity(mode=relevant)"
    return pair(ragas, *({name: passes(n, top=0.9)} for n in (10, 50)))


@made_up
def ragas_negative():
    return pair(ragas, *({"answer_relevancy": passes(n, 100, 0.9, -0.03)} for n in (100, 85)))


@made_up
def ragas_reference_metrics():
    names = ("faithfulness", "llm_context_precision_with_reference", "id_based_context_recall")
    return pair(ragas, *(dict.fromkeys(names, passes(n, top=0.9)) for n in (10, 50)))


def panel(release, scores):
    return pd.concat(answers(release, own, judge=judge) for judge, own in scores.items())


@made_up
def panel_first_judge_wins():
    earlier = dict.fromkeys("abc", passes(150, 200))
    return pair(panel, earlier, earlier | dict.fromkeys("bc", passes(110, 200)))


@made_up
def panel_scales():
    return pair(panel, *({"A": [0, 1] * 30, "B": [own] * 60} for own in (5, 1)))


@made_up
def conversation_id_ignored():
    def table(release, count):
        chats = [f"{release}c{n // 20}" for n in range(400)]
        return bare(
            passes(count, 400), conversation_id=chats, id=[f"{release}-{n}" for n in range(400)]
        )

    return pair(table, 200, 260)


@made_up
def judge_column_ignored():
    return pair(lambda r, n: answers(r, passes(n), grader_model=f"judge of {r}"), 60, 85)


@made_up
def opik_scoring_failed():
    def table(release, count):
        failed = passes(count, 90, True, False)
        scores = [float(n % 4 > 0 and not failed[n]) for n in range(90)]
        rows = answers(release, scores, metric="usefulness", scoring_failed=failed)
        return rows.rename(columns={"score": "value"})

    return pair(table, 0, 30)


@made_up
def task_id():
    def trials(release, broken):
        return [
            {"task_id": task, "reward": float(task >= broken or trial < 2), "trial": trial}
            | {"info": {"cost": 0.01}, "traj": [{"role": "user", "content": f"{release} {task}"}]}
            for task in range(40)
            for trial in range(4)
        ]

    return pair(trials, 0, 10, "json")


@made_up
def lmeval_two_filters():
    def samples(strict, flexible):
        return pd.DataFrame(
            {"doc_id": n, "doc": {"question": f"q {n}"}, "filtered_resps": ["4"], "filter": name}
            | {"metrics": ["exact_match"], "exact_match": float(n < count)}
            for name, count in {"strict-match": strict, "flexible-extract": flexible}.items()
            for n in range(50)
        )

    return {"samples_r1.jsonl": samples(10, 45), "samples_r2.jsonl": samples(35, 30)}


def promptfoo(release, check, scores, more=lambda is_pass: {}, is_counted=True):
    """`more` is what the check's result holds beside its verdict."""
    results = []
    for n, score in enumerate(scores):
        part = {"assertion": check, "pass": bool(score), "score": score} | more(bool(score))
        is_pass = part["pass"] or not is_counted
        parts = [part, *part.get("componentResults", [])]
        named = {check["metric"]: score} if "metric" in check else part.get("namedScores", {})
        results.append(
            {"promptIdx": 0, "testIdx": n, "provider": {"id": "bot"}, "vars": {"q": f"q {n}"}}
            | {"prompt": {"raw": f"q {n}"}, "response": {"output": f"{release} {n}"}}
            | {"success": is_pass, "failureReason": int(not is_pass), "namedScores": named}
            | {"testCase": {"assert": [check], "options": {}}}
            | {"gradingResult": {"pass": is_pass, "componentResults": parts}}
        )
    run = {"timestamp": f"2026-03-0{release[1]}T10:00:00.000Z", "results": results}
    return {"config": {"tags": {"release": release}}, "results": run}


RUBRIC = {"type": "llm-rubric", "value": "Is right", "provider": "vendor:one"}


@made_up
def promptfoo_threshold():
    def run(release, at):
        return promptfoo(release, RUBRIC | {"threshold": at / 100}, passes(100 - at))

    return pair(run, 80, 60, "json")


@made_up
def promptfoo_unlisted_graders():
    def run(release, count):
        check = RUBRIC | {"type": "agent-rubric", "provider": f"vendor:{release}"}
        return promptfoo(release, check, passes(count))

    return pair(run, 60, 80, "json")


@made_up
def promptfoo_assert_set():
    check = {"type": "assert-set", "metric": "quality"}

    def inner(is_pass):
        own = {"assertion": RUBRIC, "pass": is_pass, "score": int(is_pass)}
        return {"assertion": None, "componentResults": [own], "metadata": {"assertionSet": check}}

    return pair(
        lambda r, n: promptfoo(r, check | {"assert": [RUBRIC]}, passes(n), inner), 60, 80, "json"
    )


@made_up
def promptfoo_weight_zero():
    check = RUBRIC | {"metric": "polite", "weight": 0}
    return pair(lambda r, n: promptfoo(r, check, passes(n), is_counted=False), 90, 40, "json")


@made_up
def promptfoo_named_scores():
    def named(is_pass):
        return {"pass": True, "score": 1, "namedScores": {"grounded": int(is_pass)}}

    check = {"type": "python", "value": "file://check.py"}
    return pair(lambda r, n: promptfoo(r, check, passes(n), named), 92, 36, "json")


@made_up
def promptfoo_grader_json():
    def reason(is_pass):
        return {} if is_pass else {"reason": "Could not extract JSON from llm-rubric response"}

    return pair(lambda r, n: promptfoo(r, RUBRIC, passes(n, 60), reason), 60, 40, "json")


def deepeval(topic, count, metric, classification=None):
    def result(name, is_pass):
        return {"name": name, "success": is_pass, "evaluationModel": "one"}

    cases = [
        {"name": f"test_case_{n}", "order": n, "input": f"{topic} {n}", "actualOutput": "Reply."}
        | {"success": ok, "classifications": [result(classification, ok)] if classification else []}
        | {
            "metricsData": [
                result(metric, ok or bool(classification)) | {"threshold": 0.5, "score": 0.9}
            ]
        }
        for n, ok in enumerate(passes(count, 100, True, False))
    ]
    return {"testCases": cases, "testPassed": count, "testFailed": 100 - count}


@made_up
def deepeval_classifications():
    return pair(lambda _, n: deepeval("Refund", n, "Tone", "Intent"), 90, 50, "json")


@made_up
def deepeval_other_test_set():
    return pair(lambda r, n: deepeval(f"Topic of {r}", n, "Faithfulness"), 50, 77, "json")


def inspect_log(release, scorers):
    """`scorers` are each one's options, its grader, and how many it passes. All have one name."""
    names = ["model_graded_qa", "model_graded_qa1"][: len(scorers)]
    events = [
        event
        for name, (_, grader, _) in zip(names, scorers, strict=True)
        for event in (
            {"event": "span_begin", "id": name, "type": "scorer", "name": name},
            {"event": "model", "span_id": name, "model": grader},
        )
    ]
    samples = [
        {"id": n, "epoch": 1, "input": f"q {n}", "target": "x", "events": events}
        | {"output": {"completion": f"answer {n}"}}
        | {"scores": {k: {"value": "IC"[n < s[2]]} for k, s in zip(names, scorers, strict=True)}}
        for n in range(100)
    ]
    run = {"task": "shop", "model": "vendor/bot", "config": {}, "metadata": {"release": release}}
    run["created"] = f"2026-03-0{release[1]}T10:00:00+00:00"
    run["scorers"] = [{"name": names[0], "options": options} for options, _, _ in scorers]
    return {"status": "success", "samples": samples, "eval": run}


@made_up
def inspect_two_scorers_one_name():
    facts = ({"instructions": "Grade the facts."}, "vendor/one", 70)
    tones = (
        ({"instructions": f"Be {tone}."}, "vendor/one", n)
        for tone, n in [("hard", 50), ("kind", 80)]
    )
    return pair(inspect_log, *([facts, tone] for tone in tones), "json")


@made_up
def inspect_score_append():
    strict, kind = (({"model": name}, name, n) for name, n in [("v/strict", 60), ("v/kind", 80)])
    return pair(inspect_log, [strict], [kind], "json") | {
        "r1-scored.json": inspect_log("r1", [strict, kind])
    }


@made_up
def timestamps_reverse_gate():
    return {
        "main.csv": MAIN.assign(timestamp="2026-12-20 10:05"),
        "pr.csv": answers("pr", passes(120, 200), timestamp="2026-12-20 10:00"),
    }


@made_up
def overwrite_keeps_botched_scores():
    again = answers("pr again", passes(150, 200), timestamp="2026-12-23 10:00")
    return timestamps_reverse_gate() | {"pr_rerun.csv": again}


@made_up
def stale_anchors_after_rerun():
    counts = {"r1_botched": 0, "r1_fixed": 30, "r2": 30}
    return {f"{name}.csv": answers(name, passes(count, 40)) for name, count in counts.items()}


@made_up
def judge_noise_blamed_on_product():
    """The same answers, of which the judge fails one trial in 32 cases of each release."""
    trials = [
        answers(
            "same", [int(t > 0 or not 0 <= n - first < 32) for n in range(100)], trial=t, release=r
        )
        for r, first in [("r1", 0), ("r2", 32)]
        for t in range(4)
    ]
    return {"all.csv": pd.concat(trials)}


@made_up
def one_future_row_takes_headline():
    times = [f"2026-{month}-{n % 28 + 1:02}" for month in (10, 11, 12) for n in range(600)]
    scores = [score for count in (480, 480, 310) for score in passes(count, 600)]
    return {"live.csv": bare([*scores, 1], timestamp=[*times, "2062-12-01"])}


@made_up
def driver_one_character():
    """A new judge fails half of one segment, whose answers are one character longer."""
    odd = ["{{ 7*7 }}{% if x %}", 'o\'brien "x"'] * 50
    texts = [f"answer {n:03}{'.' * (n % 2)}" for n in range(100)]
    first = answers("r1", passes(90), segment=odd, release="r1 {{ 6*7 }} o'x", judge="j'1 {{ 9 }}")
    first = first.assign(answer=texts, rubric="=r <u id=x>it's|{{ 8*8 }}")
    again = first.assign(judge="j2|{% x %}", score=first.score * (first.id % 4 != 1))
    return {"a.csv": pd.concat([first, first.assign(release="r2")]), "b.csv": again}


@made_up
def scale_change_after_five_releases():
    files = {f"r{n}.csv": bare(passes(60)) for n in range(1, 6)}
    return files | {"r6.csv": bare(runs((10, 5), (60, 2), (30, 1)))}


@made_up
def suggested_scale_rewrites_history():
    files = {f"r{n}.csv": answers(f"r{n}", passes(45 + 10 * n)) for n in (1, 2, 3)}
    config = "judge_anchor__rubrics:\n  - {name: overall, min: 0, max: 4, pass_at: 2}\n"
    return files | {"r5.csv": bare([2, 3, 4, 3] * 25), "c.yml": config}


@made_up
def mlflow_table():
    names = ["inputs", "outputs", "latency", "token_count", "ari_grade_level/v1/score"]
    names += ["answer_correctness/v1/score", "answer_correctness/v1/justification"]
    scores = enumerate(runs((40, 3.0), (15, 4.0), (5, None)))
    data = [[f"q {n}", f"a {n}", 11.7 + n, 61 + n, 6 + n / 10, s, "Compared."] for n, s in scores]
    return {"eval_results_table.json": {"columns": names, "data": data}}


@made_up
def column_per_model():
    rows = pd.DataFrame({"prompt": [f"What is {n} plus 3?\nAnswer:" for n in range(150)]})
    for model, count in {"acme/small-v0.1": 84, "big-0101": 112}.items():
        rows[model], rows[f"{model}_response"] = passes(count, 150, True, False), model
    return {"responses.csv": rows}


@made_up
def windows_piped_gate():
    parts = {"a": ("r1", "v1"), "b": ("r2", "v1"), "c": ("r1", "v2")}
    return {
        f"{name}.csv": answers(release, passes(60), release=release, judge_version=judge)
        for name, (release, judge) in parts.items()
    }


@made_up
def likert_beside_boolean():
    def table(release, count):
        rows = answers(release, passes(count, 60, 5, 1), has_citation=True, answer_length=700)
        return rows.rename(columns={"score": "groundedness"})

    return pair(table, 60, 30, "jsonl")


@made_up
def failed_status_blank():
    def table(_, count):
        rows = {"problem": [f"p{n}" for n in range(84)], "score": [0, 1, 1, 1] * 21}
        rows = pd.DataFrame(rows | {"status": passes(count, 84, "error", "success")})
        return rows.assign(score=rows.score.where(rows.status == "success"))

    return pair(table, 0, 12)


@made_up
def direction_in_file():
    def table(release, count):
        return answers(release, passes(count, 50, 0.9, 0.1), desirable_direction="decrease")

    return pair(table, 5, 25)


@made_up
def fallback_score_in_reason():
    def table(release, count):
        reasons = passes(count, 40, "judge API error: 429 too many requests", "Covers it.")
        return answers(release, passes(count, 40, 5, 9), reason=reasons)

    return pair(table, 0, 16, "jsonl")


@made_up
def run_id_per_row():
    def table(release, mean):
        scores = [round(mean + (n % 3 - 1) / 50, 2) for n in range(30)]
        return pd.DataFrame({"run_id": [f"{release}_{n}" for n in range(30)], "alignment": scores})

    return pair(table, 0.97, 0.62)


@made_up
def empty_trace_id():
    return pair(lambda r, n: answers(r, passes(n, 40), trace_id="").drop(columns="id"), 36, 20)


@made_up
def rank_as_rubric():
    def table(release, count):
        rows = answers(release, passes(count, 60), rank=passes(count - 5, 60, 1))
        rows.loc[count - 5 : count - 1, "rank"] = 4
        return rows.rename(columns={"score": "hit"})

    return pair(table, 20, 42)


@made_up
def cases_named_like_totals():
    names = [*"abcdefg", "sum", "mean", "total"]
    return pair(lambda _, n: bare(passes(n, 10), id=names), 10, 7)


@made_up
def no_break_space():
    later = answers("r2", passes(9, 200, 0, 1)).drop(columns="id")
    later.loc[:8, "question"] = later.question.str.replace(" ", "\xa0")
    return {"r1.csv": answers("r1", [1] * 200).drop(columns="id"), "r2.csv": later}


@made_up
def scores_in_json_cell():
    def table(release, count):
        cells = [
            json.dumps({"quality": {"score": s, "explanation": "Checked."}})
            for s in passes(count, 40)
        ]
        return answers(release, cells).rename(columns={"score": "eval_results"})

    return pair(table, 36, 20)


@made_up
def rescore_folder_gone():
    return pair(lambda r, n: answers(r, passes(n, 40), judge_model=f"g{r[1]}"), 36, 20)
