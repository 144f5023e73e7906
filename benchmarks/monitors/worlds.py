"""What outputs are worth and how judges score them, before and after a change."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

LEVEL_SHARES = [0.02, 0.09, 0.24, 0.37, 0.28]
EVERYWHERE = np.s_[:, :, :]
ONE_SEGMENT = np.s_[:, :, :1]
ONE_CELL = np.s_[:, :1, :1]
# How often the unchanged judge answers above the bottom level, and below the top one.
ROOM = {-1: 0.974, 1: 0.713}


@dataclass
class MadeUp:
    """Five levels with mean 0.69. The live judge is a level off in 16% of its calls, the cheap one
    far more often, and the cheap one does not see the product's change."""

    judge_shift: float = 0
    product_shift: float = 0
    where: tuple = EVERYWHERE

    def draw(self, rng, shape):
        return rng.choice(5, shape, p=LEVEL_SHARES)

    def cheap(self, rng, outputs):
        return np.clip(np.rint(outputs + rng.normal(0, 0.95, outputs.shape)), 0, 4) / 4

    def live(self, rng, outputs, is_new_judge=False, is_new_product=False):
        levels = np.clip(
            outputs + rng.choice([-1, 0, 1], outputs.shape, p=[0.08, 0.84, 0.08]), 0, 4
        )
        for shift in (self.judge_shift * is_new_judge, self.product_shift * is_new_product):
            if step := int(np.sign(shift)):
                moved = rng.random(levels[self.where].shape) < 4 * abs(shift) / ROOM[step]
                levels[self.where] = np.clip(levels[self.where] + step * moved, 0, 4)
        return levels / 4


class Replayed:
    """Outputs drawn with replacement from public data, in three segments, with the verdicts that
    two real judges gave them. There is no cheap judge."""

    def __init__(self, folder, rubric, old, new, pass_at=None):
        scores = pd.read_csv(folder / "scores.csv.gz").query("rubric == @rubric")
        scores = scores[scores.score.between(scores.scale_min, scores.scale_max)]
        scores["value"] = (scores.score - scores.scale_min) / (scores.scale_max - scores.scale_min)
        if pass_at:
            scores["value"] = (scores.score >= pass_at).astype(float)
        table = scores.pivot(index="output_id", columns="judge", values="value")
        table = table.dropna(subset=[old, new])
        self.old, self.new = table[old].to_numpy(), table[new].to_numpy()
        systems = pd.read_csv(folder / "outputs.csv.gz", index_col="output_id").system[table.index]
        segments = pd.factorize(systems, sort=True)[0] % 3
        self.pools = [np.flatnonzero(segments == segment) for segment in range(3)]

    def draw(self, rng, shape):
        each = (*shape[:2], shape[3])
        return np.stack([rng.choice(pool, each) for pool in self.pools], axis=2)

    def cheap(self, rng, outputs):
        return np.full(outputs.shape, np.nan)

    def live(self, rng, outputs, is_new_judge=False, is_new_product=False):
        return (self.new if is_new_judge else self.old)[outputs]
