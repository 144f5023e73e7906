"""People's shift of a release, the judge's favour, and the finding and gate that follow."""

import numpy as np
import pandas as pd
import pytest
from harness import labelled_releases as releases
from harness.data import JANUARY
from harness.labelled import HANNA_SCALE
from harness.scenario import row, verdicts
from scipy import stats

import judge_anchor
from judge_anchor._findings.splits import quoted_headline

DAYS = pd.date_range("2026-01-05", periods=10)


def story():
    """Each app has the releases a and b, with the judge's verdicts and people's labels."""
    frames = []

    def cases(app, judged, human, chosen=range(200), picked_as=(None, None), **columns):
        for release, scores, labels, mark in zip("ab", judged, human, picked_as, strict=True):
            frame = pd.DataFrame({"score": scores, "label": labels, "case_id": range(len(scores))})
            frame.loc[~frame.index.isin(chosen), "label"] = None
            known = {
                "app": app,
                "release": release,
                "at": releases.STARTS[release],
                "picked_as": mark,
            }
            frames.append(frame.assign(**{**known, "output_text": release, **columns}))

    low, middle, high = verdicts(100, 100), verdicts(120, 80), verdicts(140, 60)
    cases("unlabelled", (low, high), (low, high), chosen=[])
    cases("few", (low, high), (low, high), chosen=range(0, 200, 25))
    cases("agreed", (low, high), (low, high))
    cases("reversed", (low, high), (middle, low))
    cases("missed", (low, low), (high, low))
    cases("disputed_gain", (low, high), (middle, middle))
    cases("disputed_loss", (high, low), (middle, middle), segment=lambda f: f.index // 100)
    cases("harsh", (high, low), (low, high), segment=lambda f: f.index // 100)
    # The judge sees losses of 60 points in both segments, and people only that in the first.
    before, judged = verdicts(80, 20) * 2, verdicts(20, 80) * 2
    halves = {"segment": lambda f: f.index // 100}
    cases("hidden", (before, judged), (verdicts(80, 120), verdicts(20, 80) + [1] * 100), **halves)
    cases(
        "offset",
        (before, judged),
        (verdicts(80, 120), verdicts(20, 80) + verdicts(60, 40)),
        **halves,
    )
    # The judge sees nothing. For people the first segment loses what the second gains.
    first, second = verdicts(80, 20), verdicts(20, 80)
    cases("unseen", (before, before), (first + second, second + first), **halves)
    cases("overrides", (low, high), (high, low), picked_as=("override", "override"))
    cases("other_sheets", (low, high), (high, low), picked_as=("pair1", "pair2"))
    cases("new_judge", (low, high), (high, low), judge_version=lambda f: f.release)
    cases("dropped", (low, high[:150]), (low, high[:150]))
    for app, clusters in {
        "by_hand": lambda f: f.index,
        "clustered": lambda f: f.index // 20,
    }.items():
        same = {
            "output_text": lambda f: f.release.where(f.index >= 60, "same"),
            "cluster_id": clusters,
        }
        cases(app, (low, high), (low, middle), range(0, 200, 4), ("pair1", "pair1"), **same)
    cases("apart", (low, middle), (low, middle))
    for side, frame in enumerate(frames[-2:]):
        frame.loc[frame.index % 2 == side, "label"] = None
    cases("repeats", (low, high), (low, middle), case_id=lambda f: f.index // 2)

    def traffic(app, release, days, segment, count, rate):
        """The judge passes 80% everywhere, and people the `rate`. Half have a label."""
        for day in days:
            labels = pd.Series(verdicts(round(count * rate), count - round(count * rate)))
            frame = pd.DataFrame(
                {
                    "score": verdicts(count * 4 // 5, count // 5),
                    "label": labels[::2].reindex(labels.index),
                }
            )
            frames.append(frame.assign(app=app, release=release, at=day, segment=segment))

    # Within each segment people see no change. The traffic moves to the easy one.
    for release, days, easy in (("a", DAYS[:3], 20), ("b", DAYS[3:6], 80)):
        traffic("mix", release, days, "easy", easy, 0.8)
        traffic("mix", release, days, "hard", 100 - easy, 0.4)
    # Side by side b is 40 points worse. The days before were harder for everyone.
    traffic("canary", "a", DAYS[:5], "all", 100, 0.2)
    traffic("canary", "a", DAYS[5:], "all", 80, 0.8)
    traffic("canary", "b", DAYS[5:], "all", 40, 0.4)

    traffic("months", None, DAYS[:2], "all", 100, 0.8)
    traffic("months", None, DAYS[:2] + pd.Timedelta(days=31), "all", 100, 0.4)

    table = pd.concat(frames, ignore_index=True).rename_axis("output_id").reset_index()
    outputs = ["output_id", "app", "release", "segment", "case_id", "cluster_id", "output_text"]
    labels = table.dropna(subset="label")
    return {
        "outputs": table[outputs].assign(created_at=table["at"]),
        "scores": table[["output_id", "score"]].assign(
            scored_at=table["at"], judge_version=table.judge_version.fillna("v1")
        ),
        "human_labels": labels[["output_id", "picked_as"]].assign(score=labels.label),
    }


@pytest.fixture(scope="module")
def project(new_project):
    january = {"name": "jan", "app": "months", "size": 50, **JANUARY}
    project = new_project(as_of="2026-03-02", anchor_sets=[january]).load(**story())
    project.build("+judge_anchor__changes", "+judge_anchor__attribution")
    return project


@pytest.fixture(scope="module")
def changes(project):
    return project.mart("changes").query("label == 'b'").set_index("app")


@pytest.mark.parametrize(
    ("app", "human_shift", "finding", "decision", "words"),
    [
        ("unlabelled", None, "better", "pass", "That is by the judge's scores."),
        ("few", None, "better", "pass", "That is by the judge's scores."),
        ("overrides", None, "better", "pass", "That is by the judge's scores."),
        ("other_sheets", None, "better", "pass", "That is by the judge's scores."),
        ("agreed", 0.2, "better", "pass", "By people's labels the product got better, by 20.0"),
        ("reversed", -0.1, "worse", "fail", "where the judge gives +20.0."),
        ("missed", -0.2, "worse", "fail", "where the judge gives +0.0."),
        ("disputed_gain", 0, "disputed", "pass", "favours the later answers by 20.0"),
        ("disputed_loss", 0, "disputed", "undecided", "is harder on the later answers by 20.0"),
        ("harsh", 0.2, "better", "undecided", 'segment "1" the judge shows a loss of 40.0'),
        ("hidden", 0.2, "better", "fail", 'In the segment "0" the product got worse, by 60.0'),
        ("offset", 0, "disputed", "fail", 'In the segment "0" the product got worse, by 60.0'),
        ("unseen", 0, "no_change", "fail", ", by people's labels."),
        ("new_judge", -0.2, "worse", "fail", "got worse, by 20.0 points"),
        ("dropped", 40 / 150, "better", "undecided", "50 of the 200 earlier test cases"),
        ("repeats", 0.1, "better", "pass", "on 100 test cases"),
        ("apart", 0.1, "better", "pass", "by the judge's scores; people's labels give +10.0"),
        ("mix", 0, "no_change", "pass", "People's labels give +0.0"),
        (
            "canary",
            -0.4,
            "fell",
            "fail",
            "By people's labels scores fell by 40.0 points side by side",
        ),
    ],
)
def test_the_finding_and_the_gate_follow_people(
    changes, app, human_shift, finding, decision, words
):
    found = changes.loc[app]
    expected = np.nan if human_shift is None else human_shift
    assert found.human_shift == pytest.approx(expected, nan_ok=True, abs=1e-9)
    assert found.judge_favour == pytest.approx(found.product_shift - expected, nan_ok=True)
    assert (found.finding, found.decision) == (finding, decision)
    assert words in found.headline


def test_a_doubted_segments_name_is_quoted_like_any_other(changes):
    assert "In the segment <1> the judge" in quoted_headline(changes.loc["harsh"], "<{}>".format)


def test_a_period_has_the_difference_of_the_two_human_rates(project):
    project.build("+judge_anchor__human_rates")
    rates = project.mart("human_rates").query("app == 'months'")
    step = row(project.mart("changes"), app="months", label="2026-02-01")
    for found in (step, row(project.mart("attribution"))):
        assert (found.human_shift, found.finding) == (pytest.approx(-0.4), "fell")
        assert found.human_shift_se == pytest.approx(np.hypot(*rates.human_rate_se))
        assert found.judge_favour_se == pytest.approx(np.hypot(*rates.gap_se))


def test_the_paired_estimate_worked_by_hand(changes):
    """60 cases kept their text. Of the 40 passes, 40 fixes and 60 fails, a quarter have labels."""
    cells = {0.2: [0] * 10, 0.2 + 1e-12: [1] * 5 + [0] * 5, 0.3: [0] * 15}

    def padded(total, squares, size):
        return (squares + 1 - total**2 / (size + 1)) / size

    labels = sum(w**2 * padded(sum(d), sum(d), len(d)) / len(d) * 0.75 for w, d in cells.items())
    se = np.sqrt(labels + padded(20, 20, 200) / 200)
    found = changes.loc["by_hand"]
    assert (found.human_shift, found.judge_favour_se, found.human_shift_se) == pytest.approx(
        (0.1, np.sqrt(labels), se)
    )
    assert found.human_shift_upper == pytest.approx(0.1 + stats.t.ppf(0.975, 34) * se, abs=1e-4)
    assert changes.human_shift_se["clustered"] > 1.5 * se
    assert changes.judge_favour_se[["agreed", "repeats"]].tolist() == pytest.approx([0, 0])


@pytest.mark.ci_only
def test_on_nq301_a_gain_that_people_do_not_see_is_never_one(tmp_path):
    answers = releases.nq301_answers().query("judge == 'text-davinci-003'")
    answers = answers[answers.system.str.startswith("text-davinci-003")]
    files = []
    for system in sorted(set(answers.system)):
        own = answers[answers.system == system].rename(columns={"case": "id"})
        files.append(tmp_path / f"{system[17:]}.csv")
        own[["id", "segment", "input_text", "output_text", "score"]].to_csv(files[-1], index=False)
    truth = answers.set_index(answers.system.str[17:] + ":" + answers.case).human
    sides = {"release": files[1], "against": files[0], "judge_version": "j"}

    unchecked = judge_anchor.compare(**sides)
    assert unchecked.steps[0]["finding"] == "better"
    assert f"judge-anchor label {files[1]} --against {files[0]}" in unchecked.text
    sheet = judge_anchor.label(tmp_path / "labels.csv", **sides)
    assert f"--labels {sheet.path}" in sheet.text
    filled = pd.read_csv(sheet.path)
    filled.assign(score=filled.output_id.map(truth)).to_csv(sheet.path, index=False)
    checked = judge_anchor.compare(**sides, labels=sheet.path)
    [step] = checked.to_dict()["steps"]
    assert step["human_shift"] == pytest.approx(-0.047, abs=0.005)
    assert step["finding"] in ("worse", "disputed")
    assert "people" in checked.text.split("finding")[0].split("rubric")[-1]


@pytest.mark.ci_only
def test_with_120_labels_from_the_queue_the_intervals_cover_on_real_judges(new_project):
    answers = releases.pairs_of_systems(releases.nq301_answers(), every=3)
    found = releases.follow_the_queue(new_project(), answers, 120)
    truth = releases.true_shifts(answers)
    covered = releases.coverage(found, truth)
    assert (covered["human_shift"] >= 0.93, covered["judge_favour"] >= 0.9) == (True, True), covered
    assert ((found.human_shift - truth) ** 2).mean() < 0.03**2

    answers = releases.pairs_of_systems(releases.hanna_answers(["ChatGPT/prompt1"]))
    truth = releases.true_shifts(answers) / 4
    for has_cases in (True, False):
        project = new_project(rubrics=[HANNA_SCALE])
        found = releases.follow_the_queue(project, answers, 80, has_cases, "mean_score")
        assert releases.coverage(found, truth)["human_shift"] >= 0.93


def test_labels_that_count_for_nothing_are_named_and_peoples_interval_is_one(tmp_path):
    rubrics = ["paired", "one_sided", "overridden"]
    base = pd.DataFrame({"id": range(40), "output": "a", "score": verdicts(20, 20)})
    base = pd.concat(base.assign(rubric=name) for name in rubrics)
    labels = pd.concat(
        base.assign(output_id=f"{name}:" + base.id.astype(str), score=(base.id < passes) * 1)
        for name, passes in (("base", 30), ("candidate", 10))
    )
    labels = labels[(labels.rubric != "one_sided") | labels.output_id.str.startswith("base")]
    labels["picked_as"] = labels.rubric.map({"overridden": "override"})
    labels = labels[["output_id", "rubric", "score", "picked_as"]]
    found = judge_anchor.compare(base.assign(output="b"), against=base, labels=labels, dir=tmp_path)
    assert (
        "for one_sided say nothing of candidate against base: candidate has none" in found.notes[0]
    )
    assert "they are overrides" in found.notes[0]
    assert "paired" not in found.notes[0]
    [step] = [step for step in found.steps if step["rubric"] == "paired"]
    bounds = f"({100 * step['human_shared_lower']:.1f} to {100 * step['human_shared_upper']:.1f})"
    assert step["human_shared_lower"] < step["human_shift_lower"]
    assert bounds in step["headline"]


def answered(release, judged, texts="an answer"):
    rows = pd.DataFrame({"id": range(100), "release": release, "score": verdicts(*judged)})
    return rows.assign(output=texts + f" of {release}")


def labelled(rows, passes):
    labels = rows.assign(output_id=rows.release + ":" + rows.id.astype(str))
    return labels[["output_id"]].assign(score=(rows.id < passes) * 1, output_text=rows.output)


def test_the_labels_that_outlast_a_rewrite_of_the_bad_answers_are_no_sample(tmp_path):
    base, old = answered("r1", (70, 30)), answered("r2", (70, 30))
    labels = pd.concat([labelled(base, 70), labelled(old, 45)])
    new = old.assign(output=old.output.where(old.id < 45, "rewritten"), score=1)
    found = judge_anchor.compare({"r2": new}, against={"r1": base}, labels=labels, dir=tmp_path)
    assert found.steps[0]["human_shift"] is None
    assert "unlike the other 45 of their release" in " ".join(found.notes)


def test_the_candidate_that_people_reject_is_no_contender(tmp_path):
    sides = {"base": (60, 60), "liked": (97, 35), "good": (70, 80)}
    frames = {name: answered(name, (n, 100 - n)) for name, (n, _) in sides.items()}
    labels = pd.concat(labelled(frames[name], n) for name, (_, n) in sides.items())
    base = {"base": frames.pop("base")}
    found = judge_anchor.compare(frames, against=base, labels=labels, dir=tmp_path)
    ranked = [(split.later, split.row["is_contender"]) for split in found.ranking]
    assert ranked == [("good", True), ("liked", False)]


def test_labels_in_unknown_words_are_asked_about_and_a_second_round_keeps_the_first(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    frames = [answered("r1", (60, 40)), answered("r2", (80, 20))]
    for frame in frames:
        frame.to_csv(f"{frame.release[0]}.csv", index=False)
    labels = pd.concat(labelled(frame[::4], 50) for frame in frames)
    labels.assign(score=labels.score.map({0: "bad", 1: "good"})).to_csv("one.csv", index=False)
    sides = {"release": "r2.csv", "against": "r1.csv", "labels": "one.csv"}
    with pytest.raises(judge_anchor.Unsettled) as stop:
        judge_anchor.label("two.csv", **sides)
    assert stop.value.arguments == {"scales": {"overall": ["bad:0,good:1"]}}
    sheet = judge_anchor.label("two.csv", **sides, **stop.value.arguments)
    assert "--labels one.csv --labels two.csv" in sheet.text
    with pytest.raises(judge_anchor.BadInput, match="holds the labels so far"):
        judge_anchor.label("one.csv", **sides)


def test_a_sheet_needs_one_candidate_a_common_rubric_and_labels_switched_on(tmp_path):
    base = pd.DataFrame({"id": range(4), "output": "a", "score": 1})
    refusals = {
        "Name one candidate": {"release": [base.assign(output="b"), base.assign(output="c")]},
        "no rubric in common": {"release": base.assign(rubric="tone")},
        "enable_labels is false": {"release": base.copy(), "config": {"enable_labels": False}},
    }
    for message, arguments in refusals.items():
        with pytest.raises(judge_anchor.BadInput, match=message):
            judge_anchor.label(tmp_path / "a.csv", against=base, dir=tmp_path, **arguments)


def test_a_replay_is_labelled_in_pairs_too(tmp_path):
    def traffic(release, month, scores, **columns):
        frame = pd.DataFrame({"score": scores, "input": range(len(scores)), "release": release})
        frame = frame.assign(
            id=release + frame.input.astype(str), output=f"by {release}", judge_version="v1"
        )
        return frame.assign(
            created_at=[f"2026-0{month}-{10 + n % 5}" for n in frame.index], **columns
        )

    folder, sheet = tmp_path / "evals", tmp_path / "labels.csv"
    old, new = traffic("r1", 1, verdicts(30, 30)), traffic("r2", 2, verdicts(50, 10), input="other")
    done = judge_anchor.run(old, new, dir=folder)
    apart = pd.read_csv(done.label(sheet, 20, against="r1").path)
    assert apart.output_text.value_counts().tolist() == [10, 10]

    judge_anchor.replay(output=tmp_path / "replay.csv", dir=folder)
    replay = pd.read_csv(tmp_path / "replay.csv").assign(output_text="by r2", score=1)
    done = judge_anchor.run(replay, judge_version="v1", dir=folder)
    written = done.label(sheet, 41, release="r2")
    assert "For blind labelling, write a page" in " ".join(written.notes)
    filled = pd.read_csv(written.path)
    assert len(filled) == 40
    assert filled.input_text[::2].tolist() == filled.input_text[1::2].tolist()
    filled.assign(score=(filled.output_text == "by r1").astype(int)).to_csv(sheet, index=False)
    done = judge_anchor.run(labels=sheet, dir=folder)
    found = row(done.changes, label="r2")
    assert (found.evidence, found.human_shift, found.finding) == ("replay", -1, "worse")
    assert not done.input_problems.problem.str.contains("label").any()
