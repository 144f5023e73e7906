"""How often the gate fails made-up judges, through its own query. `pytest -s` prints the rates."""

import collections
import json

import numpy as np
import pandas as pd
import pytest
from harness.data import JANUARY

from judge_anchor._judges.gate.rules import Limits, Verdict
from judge_anchor._judges.workspace import ANSWERS, METRICS

pytestmark = pytest.mark.ci_only

DRAWS = 2000
VERSIONS = [f"draw_{n}" for n in range(DRAWS)]


def with_anchors(new_project, size):
    project = new_project(anchor_sets=[{"name": "jan", **JANUARY, "size": size, "monitor": False}])
    ids, day = pd.DataFrame({"output_id": range(size)}), pd.Timestamp("2026-01-10")
    project.load(
        outputs=ids.assign(created_at=day, segment=(ids.index % 3).astype(str)),
        scores=ids.assign(scored_at=day, score=1, judge_version="v1"),
    )
    same = {"anchor_set": "jan", "rubric": "overall", "to_run_id": None}
    comparisons = [same | {"from_version": f"{v}_before", "to_version": v} for v in VERSIONS]
    project.build(f"+{ANSWERS} +{METRICS}")
    done = project.operation("_print_gate_queries", comparisons=comparisons, tolerance=0.02)
    project.sql(f"create table real_answers as select * from {ANSWERS}")
    project.query = json.loads(done.printed[-1])["shifts"].replace(ANSWERS, "drawn_answers")
    project.size = size
    return project


@pytest.fixture(scope="module")
def project(new_project):
    return with_anchors(new_project, 300)


def drawn(project, up, down):
    """Each draw's rows, where every anchor flips up or down with these chances."""
    flips = np.random.default_rng(14).choice(
        [1, -1, 0], DRAWS * project.size, p=[up, down, 1 - up - down]
    )
    draws, ids = np.divmod(np.arange(len(flips)), project.size)
    project.load(flips=pd.DataFrame({"draw": draws, "id": ids, "flip": flips}))
    sides = [
        f"select real_answers.* replace ({version} as judge_version, false as is_frozen, "
        f"(flip <> {failing})::int as pass_value) from real_answers "
        "join flips on output_id = id::text"
        for version, failing in [("'draw_' || draw || '_before'", 1), ("'draw_' || draw", -1)]
    ]
    answers = " union all ".join(["select * from real_answers", *sides])
    project.sql(f"create or replace table drawn_answers as {answers}")
    rows = collections.defaultdict(list)
    for row in project.sql(project.query).to_dict("records"):
        rows[row["to_version"]].append(row | ({"segment": None} if pd.isna(row["segment"]) else {}))
    return list(rows.values())


def shares(draws, tolerance=0.02):
    limits = Limits(tolerance, tolerance, 0.05)
    verdicts = [Verdict(rows, [], limits, None) for rows in draws]
    counts = collections.Counter("held" if it.exit_code == 3 else it.outcome for it in verdicts)
    found = {name: counts[name] / DRAWS for name in ("moved", "held", "undecided", "within")}
    print(f"tolerance {tolerance}: {found}")
    return found


@pytest.mark.parametrize("churn", [0.01, 0.04, 0.1, 0.3])
def test_an_unchanged_noisy_judge_fails_at_most_one_time_in_twenty(project, churn):
    draws = drawn(project, churn / 2, churn / 2)
    found = shares(draws)
    assert found["moved"] + found["held"] <= 0.05
    assert shares(draws, tolerance=0)["moved"] <= 0.05
    assert (found["within"] > 0.5) == (churn == 0.01)


@pytest.mark.parametrize(("shift", "power"), [(0.02, 0.1), (0.05, 0.65), (0.08, 0.98)])
def test_a_shift_at_or_past_the_tolerance_fails_more_as_it_grows_and_hardly_ever_passes(
    project, shift, power
):
    found = shares(drawn(project, (0.1 + shift) / 2, (0.1 - shift) / 2))
    assert found["moved"] >= power
    assert found["within"] <= 0.025


def test_few_anchors_seldom_fail_an_unchanged_judge_and_seldom_let_a_large_shift_through(
    new_project,
):
    project = with_anchors(new_project, 50)
    assert shares(drawn(project, 0.05, 0.05))["moved"] <= 0.05
    found = shares(drawn(project, 0.175, 0.025))
    assert found["moved"] + found["held"] >= 0.9


def test_a_shift_with_no_interval_is_undecided():
    total = {"segment": None, "shift": 0.5, "shift_lower": None, "shift_upper": None}
    limits = Limits(0.02, 0.02, 0.05)
    assert (limits.is_moved(total), limits.is_undecided(total)) == (False, True)
