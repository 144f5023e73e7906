"""Pairs of releases whose every answer has a label, and people who label only what is asked.

A frame has a row per answer: app, release (`a` or `b`), case, text, score and human.
Each app is a draw."""

import itertools

import numpy as np
import pandas as pd

from harness.data import public_data
from judge_anchor._findings.label_pairs import queued_pairs
from judge_anchor._findings.pairing import Pair

STARTS = {"a": pd.Timestamp("2026-01-10"), "b": pd.Timestamp("2026-01-11")}


def nq301_answers():
    """One row per judge and answer that both it and people judged."""
    outputs, scores, labels = public_data("nq301")
    human = labels.query("labeller == 'final'").set_index("output_id").score.rename("human")
    answers = outputs.merge(scores).join(human, on="output_id").dropna(subset=["score", "human"])
    return answers.assign(case=answers.output_id.str[-4:], text=answers.output_text)


def hanna_answers(judges):
    """One row per judge and story, for coherence. A system's nth story answers the nth prompt."""
    outputs, scores, labels = public_data("hanna")
    human = labels.query("rubric == 'coherence'").groupby("output_id").score.mean().rename("human")
    outputs = outputs.assign(
        case=outputs.groupby("system").cumcount().astype(str), text=outputs.output_id
    )
    scores = scores[
        scores.judge.isin(judges) & (scores.rubric == "coherence") & (scores.score >= 1)
    ]
    return outputs.merge(scores).join(human, on="output_id")


def pairs_of_systems(answers, every=1, seed=0):
    """Each judge and pair of systems, or every nth, on the cases that both have.
    A case has another name in each app, and so each has its own queue."""
    draws = itertools.product(
        sorted(set(answers.judge)), itertools.combinations(sorted(set(answers.system)), 2)
    )
    frames = []
    for number, (judge, systems) in enumerate(list(draws)[::every]):
        own = answers[(answers.judge == judge) & answers.system.isin(systems)]
        own = own[own.duplicated("case", keep=False)]
        release = own.system.map(dict(zip(systems, "ab", strict=True)))
        frames.append(
            own.assign(app=f"d{number}", release=release, case=f"{seed}-{number}-" + own.case)
        )
    return pd.concat(frames, ignore_index=True)


def unbiased(draws, shift, error, seed=0, size=300):
    """The truth moves by `shift`. The judge turns the share `error` of verdicts over."""
    random = np.random.default_rng(seed)
    before = random.random(draws * size) < 0.6
    turn = random.random(draws * size)
    after = np.where(before, turn > 0.1, turn < (0.06 + shift) / 0.4)
    cases = pd.DataFrame({"app": np.repeat([f"d{n}" for n in range(draws)], size)})
    cases["case"] = cases.index.astype(str)
    sides = [
        cases.assign(release=r, human=h.astype(int), text=r)
        for r, h in (("a", before), ("b", after))
    ]
    answers = pd.concat(sides, ignore_index=True)
    return answers.assign(score=answers.human ^ (random.random(len(answers)) < error))


def load(project, answers, has_cases=True):
    answers = answers.assign(output_id=answers.app + answers.release + answers.case)
    at = answers.release.map(STARTS)
    outputs = answers[["output_id", "app", "release"]].assign(
        created_at=at, output_text=answers.text
    )
    project.load(
        outputs=outputs.assign(case_id=answers.case) if has_cases else outputs,
        scores=answers[["output_id", "score"]].assign(scored_at=at, judge_version="v1"),
    )
    project.build("+judge_anchor__changes", "+judge_anchor__label_queue")
    return answers


def follow_the_queue(project, answers, count, has_cases=True, metric="pass_rate"):
    """The rows of `changes` by app, once people have labelled the first `count` answers of each."""
    answers = load(project, answers, has_cases)
    if has_cases:
        with project.open() as opened:
            queue, _ = queued_pairs(opened, [Pair(app, "a", "b") for app in answers.app.unique()])
        first = [row for row in queue if row["queue_position"] <= count / 2]
        ids = {row[name] for row in first for name in ("previous_id", "output_id")}
    else:
        queue = project.mart("label_queue").sort_values("queue_position")
        ids = queue.groupby(["app", "label"]).head(count // 2).output_id
    labels = answers.loc[answers.output_id.isin(ids), ["output_id", "human"]]
    project.load(human_labels=labels.rename(columns={"human": "score"}))
    project.build("+judge_anchor__changes")
    return project.mart("changes").query("label == 'b' and metric == @metric").set_index("app")


def true_shifts(answers):
    means = answers.pivot_table("human", "app", "release")
    return means.b - means.a


def coverage(found, truth):
    """Of people's shift, and of the judge's favour. A missing estimate covers nothing."""
    truth = truth[found.index]
    return {
        name: (
            (found[f"{name}_lower"] - 1e-9 <= value) & (value <= found[f"{name}_upper"] + 1e-9)
        ).mean()
        for name, value in {
            "human_shift": truth,
            "judge_favour": found.product_shift - truth,
        }.items()
    }
