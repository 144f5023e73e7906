"""Which judge agrees best with people, and which labels may say so."""

import numpy as np
import pandas as pd
import pytest
from harness import labelled
from harness.scenario import FEB, JAN, Scenario, row, rows, verdicts

import judge_anchor

MARTS = ["judge_candidates", "human_rates", "label_queue", "closer_judges"]


@pytest.fixture(scope="module")
def marts(new_project):
    """People pass 60 of 100. The live v1 passes 50, `close` 58 and `kind` 90."""
    made, labels = Scenario(), []

    def label(ids, chosen, labeller="a", picked_as=None, passes=60):
        same = {"rubric": made.name, "labeller": labeller, "picked_as": picked_as}
        labels.extend({"output_id": ids[n], "score": int(n < passes), **same} for n in chosen)

    ids = {}
    for app in ("all", "none", "overrides", "sheet", "unmarked", "disputes", "shy"):
        made.app(app, size=100)
        ids = made.traffic(JAN, verdicts(50, 50))
        made.score(ids, FEB, verdicts(58, 42), "close")
        made.score(ids, FEB, [*verdicts(90, 9), None], "kind")
        if app == "shy":
            # Both are right wherever they answer.
            made.score(ids, FEB, [*[1] * 30, *[None] * 40, *[0] * 30], "declines")
            made.score(ids[:30], FEB, [1] * 30, "absent")
            label(ids, range(100))
        elif app == "all":
            label(ids, range(100))
            label(ids, range(0, 100, 2), "b", passes=50)
            label(ids, range(0, 100, 2), "c")
        elif app == "overrides":
            label(ids, [*range(50, 60), *range(10), *range(90, 100)], picked_as="override")
        elif app != "none":
            label(ids, range(50, 90), picked_as=None if app == "unmarked" else "judges")
            label(ids, range(0, 6 * (app != "disputes")), picked_as=None)
    project = new_project(anchor_sets=made.anchor_sets)
    project.load(**made.tables(), human_labels=pd.DataFrame(labels))
    project.build(*(f"+judge_anchor__{name}" for name in MARTS))
    return {name: project.mart(name) for name in MARTS}


def judges(marts, app):
    return rows(marts["judge_candidates"], app=app).set_index("judge_version").sort_index()


def test_each_judge_is_held_against_people_and_against_the_live_one(marts):
    found = judges(marts, "all")
    assert found.agreement_rate.tolist() == pytest.approx([0.98, 0.69, 0.9])
    assert found.is_contender.tolist() == [True, False, False]
    assert found.unscored_rate.tolist() == pytest.approx([0, 0.01, 0])
    close = found.loc["close"]
    assert (close.live_shift, close.baseline_shift, close.agreement_shift) == pytest.approx(
        [0.08] * 3
    )
    assert close.agreement_shift_se == pytest.approx(np.sqrt(0.08 * 0.92 / 99 + 2 / 100**2))
    # Wilson's interval for 98 of 100.
    assert (close.agreement_rate_lower, close.agreement_rate_upper) == pytest.approx(
        (0.930, 0.9945), abs=1e-3
    )
    # Three people labelled 50, and on 5 of those one differs from the other two.
    assert close.labeller_agreement_rate == pytest.approx(1 - 5 / 50 * 2 / 3)


def test_a_judge_gains_nothing_by_declining(marts):
    found = judges(marts, "shy")
    assert found.agreement_rate["declines"] == pytest.approx(0.6)
    assert found.index[found.is_contender.astype(bool)].tolist() == ["close"]


@pytest.mark.parametrize("app", ["sheet", "unmarked"])
def test_labels_that_dwell_on_disputes_give_the_agreement_on_all_anchors(marts, app):
    assert judges(marts, app).agreement_rate.tolist() == pytest.approx([0.98, 0.7, 0.9])


def test_disputes_alone_rank_the_judges_and_give_no_level_and_no_rate(marts):
    found = judges(marts, "disputes")
    assert (found.agreement_rate.isna().all(), found.is_contender["kind"]) == (True, False)
    assert row(marts["human_rates"], app="sheet").label_count == 6


def test_overrides_count_only_for_agreement_on_those_outputs(marts):
    for app in ("none", "overrides"):
        assert set(judges(marts, app).status) == {"needs_labels"}
        assert judges(marts, app).is_contender.all()
        assert row(marts["human_rates"], app=app).label_count == 0
        assert len(rows(marts["label_queue"], app=app)) == 100
    assert (
        row(
            marts["closer_judges"], app="overrides", previous_version="v1", judge_version="close"
        ).label_count
        == 30
    )


def test_the_anchors_sheet_settles_which_judge_is_closer(tmp_path):
    def results(release, version, passes):
        frame = pd.DataFrame(
            {"id": range(300), "output": range(300), "score": verdicts(passes, 300 - passes)}
        )
        return frame.assign(release=release, judge_version=version)

    folder, sheet = tmp_path / "evals", tmp_path / "labels.csv"
    done = judge_anchor.run(results("r1", "v1", 150), results("r2", "v2", 180), dir=folder)
    with pytest.raises(judge_anchor.BadInput, match="Only one judge has scored the anchors"):
        done.label(sheet, anchors=True)
    done = judge_anchor.run(results("r1", "v2", 180), dir=folder)
    assert "label --anchors" in done.status().text
    assert "label --anchors" in done.label(sheet).notes[0]
    with pytest.raises(judge_anchor.BadInput, match="for a release or for the judges"):
        done.label(sheet, anchors=True, against="r1")
    with pytest.raises(judge_anchor.BadInput, match="--app goes with a comparison"):
        done.label(sheet, app="default")
    with pytest.raises(judge_anchor.BadInput, match="--labels goes with files"):
        done.compare(labels=sheet)
    filled = pd.read_csv(done.label(sheet, 40, anchors=True).path)
    assert filled.output_text.between(150, 179).sum() in (29, 30)
    filled.assign(score=(filled.output_text < 180).astype(int)).to_csv(sheet, index=False)

    done = judge_anchor.run(labels=sheet, dir=folder)
    found = done.judge_candidates.set_index("judge_version")
    assert found.agreement_rate.to_dict() == pytest.approx({"v1": 0.9, "v2": 1})
    assert found.is_contender.to_dict() == {"v1": False, "v2": True}
    assert done.human_rates.label_count.sum() == 0
    assert "label --anchors" not in done.status().text
    assert not set(pd.read_csv(done.label(sheet, anchors=True).path).output_id) & set(
        filled.output_id
    )


@pytest.mark.ci_only
def test_on_hanna_the_contenders_hold_the_best_of_twenty_judges(new_project):
    found = labelled.hanna_contenders(new_project(), draws=2, size=300)
    assert found.holds_best.mean() >= 0.9
    assert found.contender_count.mean() < 16
