"""One folder whose apps hold each kind of finding, and each story that a page must tell. All of it
is made up."""

import pandas as pd

import judge_anchor
from harness.data import JANUARY

# The cases that each prompt passes in its first trial. It passes two more in each later one.
PROMPTS = {"base": (0, 50), "brief": (0, 30), "steps": (0, 72), "terse": (0, 49), "tutor": (8, 78)}


def first(count):
    return lambda case: int(case < count)


class Cases:
    def __init__(self):
        self.outputs, self.scores, self.preferences = [], [], []

    def add(self, app, release, day, cases=range(100), judge="v1", trial=0, asks="Q", **rubrics):
        """Each rubric is a function from a case's number to its score. Without a release or
        what it `asks`, the outputs are traffic, and share no case."""
        for case in cases:
            name = f"{app}-{release or day}-{case}-{trial}"
            self.outputs.append(
                {
                    "output_id": name,
                    "created_at": day,
                    "app": app,
                    "release": release,
                    "case_id": f"case{case:03}" if release and asks else None,
                    "segment": ("billing", "access", "shipping", "other")[case % 4],
                    "input_text": f"{asks or name} {case}?",
                    "output_text": f"The answer of {'both' if app == 'same' else name} to {case}.",
                }
            )
        self.score(app, release or day, day, cases, judge, "live", trial, **rubrics)

    def score(self, app, side, day, cases, judge, role, trial=0, **rubrics):
        self.scores += [
            {
                "output_id": f"{app}-{side}-{case}-{trial}",
                "scored_at": day,
                "rubric": rubric,
                "score": scored(case),
                "judge_version": judge,
                "role": role,
            }
            for rubric, scored in rubrics.items()
            for case in cases
        ]

    def pair(self, app, before, after, cases=range(100), **later):
        self.add(app, "r1", "2026-03-02", cases, quality=before)
        self.add(app, "r2", "2026-03-09", **{"cases": cases, "quality": after, **later})

    def judged(self, app, **wins):
        """The number of 60 cases that r2 wins on each rubric, in both orders."""
        self.preferences += [
            {
                "app": app,
                "rubric": rubric,
                "case_id": case,
                "first_release": shown[0],
                "second_release": shown[1],
                "winner": "r2" if case < count else "r1",
                "scored_at": "2026-03-10",
            }
            for rubric, count in wins.items()
            for case in range(60)
            for shown in (("r1", "r2"), ("r2", "r1"))
        ]

    def judge_moves(self, app, before, after):
        """January's 400 outputs, then February's, and only then January's scored again."""
        cases, january = range(400), "2026-01-10"
        self.add(app, None, january, cases, **before)
        for day in range(1, 7):
            self.add(app, None, f"2026-02-0{day}", cases, **after)
            self.score(app, january, f"2026-02-1{day}", cases, "v1", "rescore", **after)


def releases():
    c = Cases()
    c.pair("worse", first(80), lambda case: int(case < 55 or case == 99))
    c.pair("better", first(55), first(80))
    c.pair("quiet", first(70), first(69))
    c.pair("few", first(40), lambda case: int(12 <= case < 46), range(50))
    c.pair("missing", first(90), first(90))
    c.scores = [s for s in c.scores if not s["output_id"].startswith("missing-r2-1")]
    c.pair("unknown", first(60), first(80), judge="v2")
    c.pair("same", first(80), first(55))
    c.pair("reworded", first(80), first(55), asks="Another question,")
    c.pair(
        "segment",
        lambda n: int(n % 4 == 0 or n < 80),
        lambda n: int(n % 4 > 0 and n < 145),
        range(200),
    )
    c.add("shared", "r1", "2026-03-02", range(40), quality=lambda case: int(case >= 35))
    c.add("shared", "r2", "2026-03-09", range(30, 70), quality=lambda case: int(case >= 35))
    for release, day, cost in (("r1", "2026-03-02", 0.00002), ("r2", "2026-03-09", 0.00004)):
        c.add("costly", release, day, quality=first(70), cost_usd=lambda _, cost=cost: cost)
    c.add("lacking", "r1", "2026-03-02", quality=first(70), safety=first(95))
    c.add("lacking", "r2", "2026-03-09", quality=first(70), safety=first(60))
    c.add("lacking", "r3", "2026-03-16", quality=first(70))
    c.pair("pairwise", first(70), first(70))
    c.judged("pairwise", clarity=50, depth=31, tone=12)
    c.add("late", "second", "2026-03-09", quality=first(80))
    for name, (start, end) in PROMPTS.items():
        for trial in range(3):
            passes = [int(start <= case < end + 2 * trial) for case in range(100)]
            c.add("prompts", name, "2026-03-02", trial=trial, quality=passes.__getitem__)
    # Its judge changed with r2, and r3 brings a third that has scored nothing again.
    c.pair("swapped", first(70), first(50), judge="v2")
    c.score("swapped", "r1", "2026-03-10", range(100), "v2", "rescore", quality=first(50))
    c.add("swapped", "r3", "2026-03-16", judge="v2", quality=first(51))
    c.add("broken", "r1", "2026-03-02", quality=first(60))
    c.add("broken", "r2", "2026-03-09", quality=first(61))
    c.add("broken", "r3", "2026-03-16", judge="v2", quality=first(80))
    c.add("broken", "r4", "2026-03-23", judge="v2", quality=first(81))
    c.pair("disputed", first(55), first(80))
    c.pair("single", first(1), first(1), range(1))
    c.add("new", "r1", "2026-03-02", quality=first(70))
    for app, rates in {"rose": (50, 80), "fell": (80, 50)}.items():
        for release, day, rate in zip(
            ("r1", "r2"), ("2026-03-02", "2026-03-09"), rates, strict=True
        ):
            c.add(app, release, day, asks=None, quality=first(rate))
    # r2 serves beside r1 for ten days, and is taken away. Then the judge changes.
    for number, day in enumerate(pd.date_range("2026-01-05", "2026-03-20").strftime("%Y-%m-%d")):
        judge = "v1" if day < "2026-03-05" else "v2"
        c.add("canary", "r1", day, range(10), judge, number, None, quality=first(8))
        if "2026-02-10" <= day < "2026-02-20":
            c.add("canary", "r2", day, range(10), judge, number, None, quality=first(3))
    return c


def build(folder):
    """Five prompts come at once, and the app `late` gets its older release last."""
    c = releases()
    steady, stricter = first(320), first(220)
    c.judge_moves(
        "strict", {"accuracy": steady, "tone": steady}, {"accuracy": steady, "tone": stricter}
    )
    c.judge_moves(
        "partly", {"tone": steady}, {"tone": lambda n: steady(n) * (n % 4 > 0 or n > 200)}
    )
    config = {
        "anchor_sets": [
            *(
                {"name": f"jan_{app}", "app": app, "size": 400, **JANUARY}
                for app in ("strict", "partly")
            ),
            {"name": "auto", "app": "swapped", "every": "release", "size": 100},
        ],
        "rubrics": [{"name": "cost_usd", "unit": "usd"}],
        "acknowledgements": [
            {
                "app": "canary",
                "release": "r2",
                "reason": "product_fixed",
                "at": "2026-02-21",
                "note": "Taken away.",
            }
        ],
        "as_of": "2026-03-24",
    }
    outputs, scores = pd.DataFrame(c.outputs), pd.DataFrame(c.scores)
    scores["scored_at"] = pd.to_datetime(scores.scored_at, format="mixed")
    labelled = outputs.query("app == 'disputed'")
    labels = labelled[["output_id"]].assign(
        rubric="quality", score=(labelled.case_id < "case055") * 1
    )
    inputs = {"labels": labels, "preferences": pd.DataFrame(c.preferences), "config": config}
    judge_anchor.run(outputs=outputs, scores=scores, **inputs, dir=folder, marts=())
    late = Cases()
    late.add("late", "first", "2026-03-02", quality=first(55))
    tables = {"outputs": pd.DataFrame(late.outputs), "scores": pd.DataFrame(late.scores)}
    return judge_anchor.run(**tables, dir=folder)
