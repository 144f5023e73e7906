"""A known loss is planted in a table, whose names, nesting, scale, ids and bystanders are drawn at
random. It is read, at once or with the answers of one stop."""

import json
import random
import shlex

import pandas as pd
import pytest
from harness.files import Loader
from harness.user_project import run_command

from judge_anchor.errors import Unsettled

COUNT = 60
NAMES = """
    score quality gpt_groundedness Helpfulness rating verdict label result grade outcome eval judge
    is_correct no_hallucination matches_reference step_accuracy status passed avg_rating n_correct
    gold_match human_likeness
"""
SCALES = [
    (1, 0),
    (True, False),
    ("PASS", "FAIL"),
    ("correct", "incorrect"),
    ("Y", "N"),
    (0.9, 0.2),
    ("0,9", "0,2"),
    ("90%", "20%"),
    (5, 2),
    (4.5, 1.5),
    ("4/5", "1/5"),
    (9, 3),
    (95, 20),
]
NESTINGS = [
    lambda name, value: {name: value},
    lambda name, value: {name: value},
    lambda name, value: {"evals": {name: value}},
    lambda name, value: {"evals": repr({name: {"value": value, "reason": "It was checked."}})},
    lambda name, value: {"checks": [{"name": name, "score": value}]},
    lambda name, value: {"reply": f"```json\n{json.dumps({name: value})}\n```"},
]
IDS = [
    lambda side, n: {"id": n},
    lambda side, n: {"id": n if n % 3 else None},
    lambda side, n: {"trace_id": None},
    lambda side, n: {"trace_id": f"{side}-{n}"},
    lambda side, n: {"run_id": f"{side}-{n}"},
    lambda side, n: {"id": f"run {side}"},
    lambda side, n: {"problem": f"p{n}"},
]
BYSTANDERS = {
    "has_citation": lambda draw, n: n % 7 > 0,
    "similarity": lambda draw, n: round(0.7 + n / 1000, 3),
    "score": lambda draw, n: n % 4 > 0,
    "latency_ms": lambda draw, n: draw.randrange(300, 2000),
    "difficulty": lambda draw, n: n % 3 + 1,
    "chapter": lambda draw, n: n % 9,
    "temperature": lambda draw, n: 0.7,
    "metadata": lambda draw, n: {"topic": "billing", "is_vip": n % 2 > 0},
    "notes": lambda draw, n: None,
}


def planted(seed, folder):
    """Writes a base and a candidate, in which 30 more of 60 cases fail. Gives their paths."""
    draw = random.Random(seed)
    name, (good, bad) = draw.choice(NAMES.split()), draw.choice(SCALES)
    nest, ids, suffix = draw.choice(NESTINGS), draw.choice(IDS), draw.choice(["csv", "jsonl"])
    others = draw.sample(sorted(BYSTANDERS), draw.randrange(5))
    texts = draw.choice([["question", "answer"], ["question"], []])
    already = draw.choice([0, 6])
    for side, failing in {"base": already, "cand": already + 30}.items():
        rows = [
            {other: BYSTANDERS[other](draw, n) for other in others}
            | {text: f"{side if text == 'answer' else 'Order'} {n}" for text in texts}
            | ids(side, n)
            | nest(name, bad if n < failing else good)
            for n in draw.sample(range(COUNT), COUNT)
        ]
        lines = "\n".join(map(json.dumps, rows))
        text = pd.DataFrame(rows).to_csv(index=False) if suffix == "csv" else lines
        (folder / f"{side}.{suffix}").write_text(text)
    return [folder / f"{side}.{suffix}" for side in ("base", "cand")]


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=pytest.mark.ci_only if n >= 5 else []) for n in range(40)]
)
def test_the_loss_reaches_the_store_after_at_most_one_stop(tmp_path, seed):
    loader, paths = Loader(tmp_path), planted(seed, tmp_path)
    options = {"is_compared": True, "sides": {path: path.stem for path in paths}}
    try:
        loader.load({"results": paths}, **options)
    except Unsettled as stop:
        loader.load({"results": paths}, **options, **stop.arguments)
    assert loader.rows("outputs", "count(distinct output_id)") == [(2 * COUNT,)]
    counts = loader.rows("scores", "rubric, score, count(*) filter (output_id ^@ 'base'), count(*)")
    assert sorted(total - 2 * before for *_, before, total in counts)[:: len(counts) - 1] == [
        -30,
        30,
    ]


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=pytest.mark.ci_only if n > 100 else []) for n in range(100, 108)]
)
def test_compare_shows_the_loss_or_a_command_that_does(tmp_path, seed):
    base, candidate = planted(seed, tmp_path)
    done = run_command("compare", candidate, "--against", base)
    if done.returncode == 2:
        done = run_command(*shlex.split(done.stderr.splitlines()[-1])[1:])
    assert done.returncode == 1, done.stdout + done.stderr
