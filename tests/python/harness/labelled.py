"""Draws of labels whose truth is known. Each draw is an app."""

import numpy as np
import pandas as pd

from harness.data import JANUARY, public_data
from harness.simulated import covers

AT = pd.Timestamp("2026-01-10")
HANNA_SCALE = {"name": "overall", "min": 1, "max": 5, "pass_at": 3}


def nq301():
    """One row per answer that both gpt-4 and people judged."""
    _, scores, labels = public_data("nq301")
    judged = scores[scores.judge == "gpt-4"].dropna(subset="score")
    human = labels.dropna(subset="score").groupby("output_id").score.apply(list)
    return judged[["output_id", "score"]].join(human.rename("labels"), on="output_id").dropna()


def hanna():
    """One row per story, with one judge's score for coherence and three people's."""
    _, scores, labels = public_data("hanna")
    judged = scores.query("judge == 'ChatGPT/prompt1' and rubric == 'coherence' and score >= 1")
    human = labels.query("rubric == 'coherence'").groupby("output_id").score.apply(list)
    return judged[["output_id", "score"]].join(human.rename("labels"), on="output_id").dropna()


def hanna_contenders(project, draws, size, labels=100):
    """Each draw is an app of `size` stories, with all 20 judges on six rubrics. People label what
    `label --anchors` asks for. Gives a row per draw and rubric."""
    _, scores, people = public_data("hanna")
    scores = scores.assign(score=scores.score.where(scores.score >= 1))
    first, random = "ChatGPT/prompt1", np.random.default_rng(0)
    stories = pd.concat(
        pd.DataFrame(
            {"story": random.choice(scores.output_id.unique(), size, False), "app": f"d{n}"}
        )
        for n in range(draws)
    )
    stories["output_id"] = stories.app + stories.story
    judged, people = (
        stories.merge(t.rename(columns={"output_id": "story"})) for t in (scores, people)
    )
    judged["scored_at"] = judged.judge.map(
        lambda name: AT + pd.Timedelta(days=30 * (name != first))
    )
    judged["role"] = np.where(judged.judge == first, "live", "rescore")
    project.settings |= {
        "rubrics": [HANNA_SCALE | {"name": name} for name in scores.rubric.unique()],
        "anchor_sets": [
            {"name": app, "app": app, "size": "all", "monitor": False, **JANUARY}
            for app in stories.app.unique()
        ],
    }
    project.load(
        outputs=stories.assign(created_at=AT),
        scores=judged.rename(columns={"judge": "judge_version"}),
    )
    project.build("+judge_anchor__judge_candidates")
    queue = project.sql(project.operation("_print_anchor_queue").printed[-1])

    def candidates(given):
        project.load(human_labels=given).build("+judge_anchor__judge_candidates")
        return project.mart("judge_candidates").set_index(["app", "rubric", "judge_version"])

    found = candidates(
        people.merge(queue[queue.queue_position <= labels]).assign(picked_as="judges")
    )
    found["truth"] = candidates(people).agreement_rate
    found["is_covered"] = found.truth.between(
        found.agreement_rate_lower, found.agreement_rate_upper
    )
    found["is_best"] = found.truth == found.groupby(["app", "rubric"]).truth.transform("max")
    found["holds_best"] = found.is_contender | ~found.is_best
    return found.groupby(["app", "rubric"]).agg(
        holds_best=("holds_best", "all"),
        contender_count=("is_contender", "sum"),
        coverage=("is_covered", "mean"),
    )


def picks(outputs, count, random, fail_share=None):
    """The positions of the outputs that get a label."""
    if fail_share is None:
        return random.choice(len(outputs), count, replace=False)
    fails = round(count * fail_share)
    sides = {fails: outputs.score < 0.5, count - fails: outputs.score >= 0.5}
    return np.concatenate([random.choice(np.flatnonzero(s), n, False) for n, s in sides.items()])


def copies(outputs, apps):
    """The tables with every output in each app, and no labels."""
    ids = np.arange(len(apps) * len(outputs))
    app = np.repeat(apps, len(outputs))
    score = np.tile(outputs.score, len(apps))
    return {
        "outputs": pd.DataFrame({"output_id": ids, "created_at": AT, "app": app}),
        "scores": pd.DataFrame({"output_id": ids, "scored_at": AT, "score": score}),
    }


def labels_of(outputs, ids):
    labels = pd.DataFrame(
        {"output_id": ids, "score": outputs.labels.to_numpy()[ids % len(outputs)]}
    )
    labels = labels.explode("score").astype({"score": float})
    return labels.assign(labeller=labels.groupby(level=0).cumcount())


def human_rates(project, outputs, draws, metric="pass_rate"):
    """`draws` are lists of picks. Gives a row of the mart for each, in their order."""
    ids = np.concatenate([app * len(outputs) + chosen for app, chosen in enumerate(draws)])
    project.load(**copies(outputs, np.arange(len(draws))), human_labels=labels_of(outputs, ids))
    project.dbt("run", "--select", "+judge_anchor__human_rates")
    found = project.mart("human_rates").query("metric == @metric")
    return found.set_index(found.app.astype(int)).sort_index()


def queued(project, outputs, draws, rounds):
    """The picks of people who follow the queue, with a run after each of the `rounds` of labels."""
    ids = np.array([], dtype=int)
    project.load(**copies(outputs, np.arange(draws)))
    for count in rounds:
        project.settings["labels_per_period"] = sum(rounds)
        project.dbt("run", "--select", "+judge_anchor__label_queue")
        queue = project.mart("label_queue")
        ids = np.append(ids, queue.output_id[queue.queue_position <= count].astype(int))
        project.load(human_labels=labels_of(outputs, ids))
    return [ids[ids // len(outputs) == app] % len(outputs) for app in range(draws)]


def figures(found, truth):
    given = found[found.human_rate.notna()]
    margin = (given.human_rate_upper - given.human_rate_lower).mean() / 2
    return {"coverage": covers(found, "human_rate", truth).mean(), "margin": margin}
