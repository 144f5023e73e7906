"""A fix passes the gate against a live judge that drifted, unless the drift was accepted."""

import pandas as pd
import pytest
import yaml
from harness.scenario import FEB, JAN, MAY, Scenario, rows, verdicts

import judge_anchor

FROZEN, DRIFTED, HARSH = verdicts(100, 100), verdicts(140, 60), verdicts(70, 130)
MARCH = "2026-03-10 12:00:00"


@pytest.fixture(scope="module")
def gated(new_project):
    """In each app the live judge is 20 points kinder than the frozen verdicts, and `fix` is not."""
    made = Scenario()
    lives = {"renamed": "v2", "silent": "v1", "accepted": "kind", "acknowledged": "v1"}
    for app, live in (lives | {"steady": "v1", "noisy": "v2", "again": "kind"}).items():
        made.app(app, size=200)
        ids = made.traffic(JAN, FROZEN)
        made.traffic(MARCH, [1], version=live)
        made.score(ids, MARCH, FROZEN if app == "steady" else DRIFTED, live)
        fixes = {"steady": HARSH, "noisy": [0] * 12 + [1] * 100 + [0] * 88, "again": DRIFTED}
        made.score(ids, MAY, fixes.get(app, FROZEN), "fix")
        made.score(ids, MAY, HARSH, "harsh")
        if app == "again":
            made.score(ids, MAY, verdicts(180, 20), live)
    stretch = {"from": FEB, "at": "2026-04-01"}
    project = new_project(
        as_of="2026-05-12",
        anchor_sets=made.anchor_sets,
        judges=[{"version": "kind", "accepted": "Kinder on purpose"}],
        acknowledgements=[{"anchor_set": "acknowledged", "reason": "judge_changed", **stretch}],
    ).load(**made.tables())
    with project.embedded():
        found = judge_anchor.gate(project.dir, judge=["fix", "harsh"], profiles_dir=project.dir)
    return project, found


def test_only_a_return_to_the_accepted_level_restores_the_series(gated):
    found = {(v.total["anchor_set"], v.total["to_version"]): v for v in gated[1].verdicts}
    assert {app: (v.outcome, v.passes) for (app, judge), v in found.items() if judge == "fix"} == {
        "renamed": ("restored", True),
        "silent": ("restored", True),
        "again": ("restored", True),
        "noisy": ("undecided", True),
        "accepted": ("moved", False),
        "acknowledged": ("moved", False),
        "steady": ("moved", False),
    }
    assert {v.outcome for (_, judge), v in found.items() if judge == "harsh"} == {"moved"}
    assert "`renamed`: **Passed: it restores the series.** It lies +0.0" in gated[1].markdown


def test_the_frozen_verdicts_have_a_row_where_their_judge_has_left_them(gated):
    judges = gated[0].mart("judge_candidates").set_index("judge_version")
    silent = rows(judges, anchor_set="silent")
    assert silent.live_shift.to_dict() == pytest.approx(
        {"(frozen)": -0.2, "v1": 0, "fix": -0.2, "harsh": -0.35}
    )
    assert silent.baseline_shift["v1"] == pytest.approx(0.2)
    renamed = rows(judges, anchor_set="renamed").sort_index()
    assert renamed.index.tolist() == ["fix", "harsh", "v1", "v2"]
    assert (renamed.is_baseline["v1"], renamed.is_live["v2"]) == (True, True)


def test_a_release_that_was_frozen_after_the_drift_does_not_hold_a_fix_back(tmp_path):
    def results(release, version, scores):
        frame = pd.DataFrame({"id": range(200), "output": release, "score": scores})
        return frame.assign(release=release, judge_version=version)

    first = [
        results("r1", "v1", FROZEN),
        results("r2", "v2", DRIFTED),
        results("r3", "v2", DRIFTED),
    ]
    again = [results("r1", "v2", DRIFTED), *(results(r, "fix", FROZEN) for r in ("r1", "r2", "r3"))]
    judge_anchor.run(*first, *again, dir=tmp_path / "evals")
    found = judge_anchor.gate(tmp_path / "evals", judge="fix", anchor_set="auto")
    assert len(found.verdicts) > 1
    assert (found.outcome, {v.outcome for v in found.verdicts}) == ("passed", {"restored"})
    page = (tmp_path / "evals" / "report.html").read_text(encoding="utf-8")
    assert "nothing says which judge is closer to people" in page


def test_with_one_release_the_gate_gives_the_step_that_freezes_it(tmp_path, monkeypatch):
    (tmp_path / "only_judge.py").write_text("def score(item):\n    return 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    config = {"judges": [{"version": "v2", "function": "only_judge:score"}]}
    results = pd.DataFrame({"id": range(40), "input": "q", "output": "a", "score": [0, 1] * 20})
    folder = tmp_path / "evals"
    judge_anchor.run(results, release="r1", judge_version="v1", config=config, dir=folder)
    _, setting, _, command = judge_anchor.gate(folder).markdown.split("add to ")[1].split("\n\n")
    assert "judge-anchor run --config config.yml" in command
    judge_anchor.run(config=config | yaml.safe_load(setting), dir=folder)
    assert [it.total["shift"] for it in judge_anchor.gate(folder).verdicts] == [pytest.approx(0.5)]
