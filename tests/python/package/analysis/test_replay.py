"""A replay holds the inputs fixed, so it tells the product from the traffic within a segment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from harness import simulated
from harness.data import JANUARY, public_data
from harness.scenario import assert_same_rows

JAN, FEB, REPLAYED = map(pd.Timestamp, ["2026-01-10", "2026-02-10", "2026-02-20"])


def tables(january, february, replays, rescores):
    """Each frame has output_id, score and judge_version, and the first three describe outputs."""
    dated = [january.assign(created_at=JAN), february.assign(created_at=FEB)]
    outputs = pd.concat([*dated, replays.assign(created_at=REPLAYED)])
    scores = pd.concat([outputs, rescores.assign(created_at=REPLAYED)])
    return {
        "outputs": outputs.drop(columns=["score", "judge_version"]),
        "scores": scores[["output_id", "score", "judge_version"]].assign(
            scored_at=scores.created_at
        ),
    }


@pytest.fixture(scope="module")
def real():
    """DPR under bem, and then FiD-KD under gpt-4 on traffic that is constructed to be easier."""
    outputs, scores, _ = public_data("nq301")
    rows = outputs.merge(scores)
    by_question = rows.pivot_table("score", ["input_text", "segment"], ["system", "judge"])
    wanted = {"a0": ("DPR", "bem"), "a1": ("DPR", "gpt-4"), "r": ("FiD-KD", "gpt-4")}
    table = pd.DataFrame({name: by_question[key] for name, key in wanted.items()})
    table = table.assign(ease=by_question.mean(axis=1)).dropna().reset_index()
    ids = "q" + table.index.astype(str)
    later = table.sample(2000, replace=True, weights=0.1 + table.ease, random_state=0)
    made = tables(
        table[["segment"]].assign(output_id=ids, score=table.a0, judge_version="bem"),
        later[["segment"]].assign(
            output_id=range(2000), score=later.r.values, judge_version="gpt-4"
        ),
        table[["segment"]].assign(
            output_id="r" + ids, replay_of=ids, score=table.r, judge_version="gpt-4"
        ),
        pd.DataFrame({"output_id": ids, "score": table.a1, "judge_version": "gpt-4"}),
    )
    return table, {name: frame.astype({"output_id": str}) for name, frame in made.items()}


def test_real_systems_give_the_exact_paired_difference(real, new_project):
    table, made = real
    sets = [{"name": "jan", **JANUARY, "size": "all"}]
    project = new_project(anchor_sets=sets, as_of="2026-03-01").load(**made)
    project.dbt("run", "--select", "+judge_anchor__attribution", "+judge_anchor__replay_flips")
    [found] = (first := project.mart("attribution")).itertuples()
    assert (found.evidence, found.scored_count) == ("replay", 2000)
    assert found.product_shift == pytest.approx((table.r - table.a1).mean())
    assert found.judge_shift == pytest.approx((table.a1 - table.a0).mean())
    assert found.total_shift == pytest.approx(
        found.judge_shift + found.mix_shift + found.product_shift
    )
    assert found.within_segment_shift_lower > 0.05
    assert len(project.mart("replay_flips")) == (table.r != table.a1).sum()

    project.build("+judge_anchor__attribution")
    assert_same_rows(project.mart("attribution"), first)


@dataclass(frozen=True)
class World:
    """Inputs are easy or hard, and no column says which. A conversation's turns are all one or the
    other. `redrawn` is the share of inputs that the product answers afresh, as a noisy one does."""

    later_hard: float = 0.4
    kinder: float = 0
    redrawn: float = 0
    turns: int = 1
    failed: float = 0

    HARD, RATES, SPOILT = 0.4, np.array([0.9, 0.45]), 0.1

    def truth(self):
        def rate(hard, spoilt):
            good = self.RATES @ [1 - hard, hard] * (1 - spoilt)
            return good + (1 - good) * self.kinder

        today = rate(self.HARD, self.SPOILT)
        return {
            "product_shift": today - rate(self.HARD, 0),
            "within_segment_shift": rate(self.later_hard, self.SPOILT) - today,
        }

    def draw(self, draws, random):
        def month(name, count, hard):
            cluster = np.arange(draws * count) // self.turns
            chance = self.RATES[(random.random(cluster[-1] + 1) < hard).astype(int)][cluster]
            rows = pd.DataFrame({"app": cluster * self.turns // count, "segment": cluster % 2})
            rows["output_id"] = name + rows.index.astype(str)
            if self.turns > 1:
                rows["cluster_id"] = name + pd.Series(cluster).astype(str)
            was, afresh, is_redrawn, is_spoilt, is_excused = random.random((5, len(rows)))
            today = (np.where(is_redrawn < self.redrawn, afresh, was) < chance) & (
                is_spoilt >= self.SPOILT
            )
            judged = [(good | (is_excused < self.kinder)) * 1 for good in (was < chance, today)]
            return rows, (was < chance) * 1, *judged

        judge = {"judge_version": "v2" if self.kinder else "v1"}
        january, a0, a1, r = month("j", 300, self.HARD)
        february, _, _, live = month("f", 1000, self.later_hard)
        ids = january.output_id
        replays = january.assign(output_id="r" + ids, replay_of=ids, score=r, **judge)
        return tables(
            january.assign(score=a0, judge_version="v1"),
            february.assign(score=live, **judge),
            replays[random.random(len(replays)) >= self.failed],
            january[["output_id"]].assign(score=a1, **judge),
        )


WORLDS = {
    "nothing else moves": World(),
    "easier traffic and a kinder judge": World(0.2, kinder=0.25),
    "harder traffic and a noisy product": World(0.55, redrawn=1),
    "conversations": World(0.2, kinder=0.25, redrawn=0.5, turns=4),
    "failed calls": World(0.2, redrawn=0.5, failed=0.2),
}


@pytest.mark.ci_only
@pytest.mark.parametrize("name", WORLDS)
def test_both_intervals_cover_and_are_not_much_wider_than_they_must_be(new_project, name):
    world, draws = WORLDS[name], 400
    sets = simulated.anchor_sets(draws, monitor=False)
    project = new_project(anchor_sets=sets, as_of="2026-03-01")
    project.load(**world.draw(draws, np.random.default_rng(24))).build("+judge_anchor__attribution")
    found = project.mart("attribution")
    assert list(found.evidence) == ["replay"] * draws
    for part, truth in world.truth().items():
        coverage = simulated.covers(found, part, truth).mean()
        width = (found[f"{part}_upper"] - found[f"{part}_lower"]).mean() / (
            3.92 * found[part].std()
        )
        print(name, part, coverage, width)
        assert (coverage >= 0.93, width <= 1.35) == (True, True), (part, coverage, width)
