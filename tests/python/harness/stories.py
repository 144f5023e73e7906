"""Made-up rollouts on live traffic whose truth is known, and a user who does what the queues ask.

Each story is an app, so one build serves them all. An output passes when its luck, from 0 to 1, is
below the sum of its segment's rate, the ease of that day's inputs, its release's gain and the
kindness of the judge that scores it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

START, DAYS, A_DAY = pd.Timestamp("2026-01-05"), 42, 160
LOOKS = (12, 18, 22, 26, 30, 34, 38, 42)
RATES = np.array([0.45, 0.55, 0.62])
ROLLOUTS = ["cutover", "half", "canary", "ramp", "rollback"]
JUDGES = ["stays", "with the release", "inside the base", "halfway", "in silence"]
MODELS = [f"+judge_anchor__{name}" for name in ("changes", "rescore_queue", "replay_queue")]
CLAIMS = {"better": 1, "rose": 1, "worse": -1, "fell": -1}
OUTPUTS = ["output_id", "created_at", "app", "segment", "release", "cluster_id"]
# The share of replayed answers that are as if drawn anew, and of a judge's calls that are.
FRESH_ANSWERS, CHURN = 0.3, 0.04


def time_of(day):
    return START + pd.to_timedelta(np.round(np.asarray(day) * 86_400), "s")


@dataclass(frozen=True)
class Story:
    """Days count from START. A plain story has none of the last four."""

    app: str
    rollout: str
    ships: float
    ends: float
    is_declared: bool
    gains: tuple
    judge: str
    judge_day: float
    kindness: float
    ease: float
    ease_day: float
    turns: int = 1
    sampled: float = 1
    delay: float = 0
    outage: float = -9

    @classmethod
    def draw(cls, app, random, is_plain):
        rollout, judge = random.choice(ROLLOUTS), random.choice(JUDGES)
        ships = random.uniform(14, 21)
        judge_day = {
            "with the release": ships,
            "inside the base": random.uniform(8, ships - 2),
            "halfway": random.uniform(ships + 2, 34),
        }.get(judge, random.uniform(8, 34))
        troubles = {
            "turns": random.choice([1, 4]),
            "sampled": random.choice([1, 0.5]),
            "delay": random.choice([0, 2]),
            "outage": random.choice([-9, random.uniform(8, 40)]),
        }
        return cls(
            app,
            rollout,
            ships,
            ships + random.uniform(7, 14),
            rollout in ("half", "canary", "ramp") and random.random() < 0.5,
            (0, *random.choice([0, 0.08, -0.08], 2)),
            judge,
            judge_day,
            0 if judge == "stays" else random.choice([0.15, -0.15]),
            random.choice([0, 0.12, -0.12]),
            random.choice([ships, random.uniform(8, 34)]),
            **({} if is_plain else troubles),
        )

    def releases(self, day, luck):
        """0 for the first release, 1 for the second, and 2 for one that follows a rollback."""
        is_over, since = day >= self.ends, day - self.ships
        share = {
            "cutover": 1,
            "half": np.where(day >= self.ends + 7, 1, 0.5),
            "canary": 0.25,
            "ramp": 0.1 + since / 24,
            "rollback": np.where(is_over, 0, 1),
        }[self.rollout]
        is_third = (self.rollout == "rollback") & (day >= self.ends + 4)
        return np.where(is_third, 2, (since >= 0) & (luck < share))

    def traffic(self, random):
        count = DAYS * A_DAY // self.turns
        began = np.sort(random.uniform(0, DAYS, count))
        segment = np.minimum((random.random(count) ** (1 + began / DAYS) * 3).astype(int), 2)
        release, cluster = self.releases(began, random.random(count)), np.arange(count)
        rows = pd.DataFrame(
            {"day": began, "segment": segment, "number": release, "cluster": cluster}
        )
        rows = rows.assign(luck=random.random(count)).loc[np.repeat(cluster, self.turns)]
        size = len(rows)
        is_own = random.random(size) < (0.5 if self.turns > 1 else 0)
        rows = rows.reset_index(drop=True).assign(
            app=self.app,
            output_id=lambda rows: f"{self.app}/" + rows.index.astype(str),
            created_at=lambda rows: time_of(rows.day),
            release=lambda rows: f"{self.app}_r" + (rows.number + 1).astype(str),
            cluster_id=lambda rows: rows.cluster.astype("string").where(
                np.full(size, self.turns > 1)
            ),
            luck=lambda rows: np.where(is_own, random.random(size), rows.luck),
            ease=lambda rows: self.ease * (rows.day >= self.ease_day),
            gain=lambda rows: np.array(self.gains)[rows.number],
            scored_day=lambda rows: rows.day + self.delay * random.random(size),
            sample_probability=lambda rows: np.where(rows.segment == 0, self.sampled, 1.0),
        )
        is_lost = (abs(rows.scored_day - self.outage) < 0.75) & (random.random(size) < 0.6)
        return rows.assign(
            is_sampled=random.random(size) < rows.sample_probability,
            kindness=self.kindness * (rows.scored_day >= self.judge_day),
            judge_version=self.version(rows.scored_day),
            score=lambda rows: verdicts(rows, random).mask(is_lost),
        )

    def version(self, day):
        is_renamed = self.judge not in ("stays", "in silence")
        return np.where(is_renamed & (day >= self.judge_day), "v2", "v1")

    def kindness_of(self, version, day):
        """A version that was replaced can still be called, and is as it was."""
        is_new = day >= self.judge_day if self.judge == "in silence" else version == "v2"
        return self.kindness * is_new


def verdicts(rows, random):
    luck = rows.luck.mask(random.random(len(rows)) < CHURN, random.random(len(rows)))
    return (luck < RATES[rows.segment] + rows.ease + rows.gain + rows.kindness).astype(float)


class Team:
    """Builds every few days, scores and replays what the queues ask for, and reads `changes`."""

    def __init__(self, project, count, seed, is_plain=False):
        self.project, self.random = project, np.random.default_rng(seed)
        drawn = [Story.draw(f"s{n}", self.random, is_plain) for n in range(count)]
        self.stories = {story.app: story for story in drawn}
        self.rows = pd.concat([s.traffic(self.random) for s in drawn]).set_index(
            "output_id", drop=False
        )
        self.calls = 0
        week = {"from": str(START), "before": str(time_of(7))}
        project.settings |= {
            "anchor_sets": [{"name": "auto", "every": "release"}]
            + [{"name": app, "app": app, **week} for app in self.stories],
            "randomised_releases": [f"{s.app}_r2" for s in drawn if s.is_declared],
            "enable_labels": False,
        }

    def live_through(self):
        """A row for each release at each look, with the truth beside it."""
        looks = []
        for before, day in zip((0, *LOOKS), LOOKS, strict=False):
            self._load_traffic(before, day)
            self.project.settings["as_of"] = str(time_of(day + 5 / 1440))
            for turn in range(1, 5):
                self.project.build(*MODELS)
                if turn == 4 or not self._do_as_asked(day + turn / 1440, turn > 1):
                    break
            looks.append(self._with_truth(day))
        return pd.concat(looks, ignore_index=True)

    def _load_traffic(self, before, day):
        rows = self.rows
        scored = rows[rows.is_sampled & rows.scored_day.between(before, day, "left")]
        scores = scored[["output_id", "score", "judge_version", "sample_probability"]]
        outputs = rows[rows.day.between(before, day, "left")][OUTPUTS]
        self.project.load(
            append=before > 0,
            outputs=outputs.assign(replay_of=pd.Series(dtype="string")),
            scores=scores.assign(
                scored_at=time_of(scored.scored_day), run_id=pd.Series(dtype="string")
            ),
        )

    def _do_as_asked(self, day, may_replay):
        """Re-scores come first. As the commands do, a replay also has the judge score the old
        answers again."""
        asked, replays = self.project.mart("rescore_queue"), self.project.mart("replay_queue")
        if len(asked):
            asked = asked.drop_duplicates(["output_id", "judge_version"])
            rows = self.rows.loc[asked.output_id].assign(judge_version=asked.judge_version.values)
            self._score(rows.assign(run_id=asked.run_id.values), day)
        replays = replays[replays.release.notna()].drop_duplicates("output_id")
        if may_replay and len(replays):
            old = self.rows.loc[replays.output_id].assign(run_id=None)
            old["judge_version"] = [str(self.stories[app].version(day)) for app in old.app]
            is_fresh = self.random.random(len(old)) < FRESH_ANSWERS
            new = old.assign(
                replay_of=old.output_id,
                output_id=old.output_id + f"@{day}",
                release=replays.release.values,
                created_at=time_of(day),
                luck=old.luck.mask(is_fresh, self.random.random(len(old))),
            )
            new["gain"] = [
                self.stories[a].gains[int(r[-1]) - 1]
                for a, r in zip(new.app, new.release, strict=True)
            ]
            self.project.load(append=True, outputs=new[[*OUTPUTS, "replay_of"]])
            self._score(pd.concat([old, new], ignore_index=True), day)
        return len(asked) + len(replays)

    def _score(self, rows, day):
        pairs = zip(rows.app, rows.judge_version, strict=True)
        rows = rows.assign(
            kindness=[self.stories[app].kindness_of(version, day) for app, version in pairs]
        )
        run_id = rows.run_id.astype("string").fillna(f"run {day}")
        rows = rows.assign(score=verdicts(rows, self.random), scored_at=time_of(day), run_id=run_id)
        self.project.load(
            append=True, scores=rows[["output_id", "score", "judge_version", "scored_at", "run_id"]]
        )
        self.calls += len(rows)

    def _with_truth(self, day):
        """`product` is the release's gain over its base. Where only the segments were held still,
        a row speaks of that together with the inputs, and `claimed` is their sum."""
        found = self.project.mart("changes").query("basis == 'release' and previous_label.notna()")
        known = self.rows[
            self.rows.is_sampled & (self.rows.scored_day < day) & self.rows.score.notna()
        ]
        by_release, truths = dict(list(known.groupby("release"))), []
        for row in found.itertuples():
            later, earlier = by_release.get(row.label, known[:0]), by_release[row.previous_label]
            earlier = earlier[earlier.created_at.dt.floor("D") <= row.started_at]
            gap = (
                later[["gain", "ease", "kindness"]].mean()
                - earlier[["gain", "ease", "kindness"]].mean()
            )
            is_side_by_side = row.evidence in ("randomised", "same_days")
            claimed = gap.gain + gap.ease * (row.evidence == "segments")
            truths.append((gap.gain, claimed, 0 if is_side_by_side else gap.kindness))
        truth = pd.DataFrame(truths, columns=["product", "claimed", "judge"], index=found.index)
        return found.join(truth.astype(float).round(9)).assign(day=day)


def holds(looks, estimate, truth):
    """A shift without an interval, as of a judge taken as unchanged, is held to a point."""
    known = looks[looks[f"{estimate}_shift"].notna()]
    lower, upper = (known[f"{estimate}_shift_{end}"].astype(float) for end in ("lower", "upper"))
    shift = known[f"{estimate}_shift"].astype(float)
    return known[truth].between(lower.fillna(shift - 0.01), upper.fillna(shift + 0.01))


def is_wrong(looks):
    direction = looks.finding.map(CLAIMS)
    return direction.notna() & (direction * looks.claimed < 0.01)


def measures(looks):
    last = looks[looks.day == DAYS]
    changed = last[(last["product"] != 0) & last.label.str.endswith("_r2")]
    bounded = looks[looks.product_shift_se.notna()]
    return {
        "stories with a wrong verdict at any look": is_wrong(looks).groupby(looks.app).any().mean(),
        "product intervals that hold": holds(bounded, "product", "claimed").mean(),
        "judge intervals that hold": holds(looks, "judge", "judge").mean(),
        "stories with no answer": last.product_shift_se.isna().groupby(last.app).any().mean(),
        "real changes found": (changed.finding.map(CLAIMS) == np.sign(changed["product"])).mean(),
    }
