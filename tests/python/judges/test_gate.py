"""judge-anchor gate, on made-up judges and on the recorded verdicts of nq301."""

import re

import pandas as pd
import pytest
from harness.data import JANUARY, public_data
from harness.judge_server import completion, error, serving
from harness.user_project import run_cli
from statsmodels.stats.inter_rater import cohens_kappa

import judge_anchor
from judge_anchor._judges.gate import gate
from judge_anchor._render.markdown import code
from judge_anchor.errors import BadInput

IDS = [f"{n:03}" for n in range(200)]
SEGMENTS = ["a|b"] * 90 + ["`@all`"] * 106 + ["tiny"] * 4
# The live v2 passes the even anchors. Each candidate turns these verdicts over.
FLIPS = {
    "same": [],
    "at_the_limit": [1, 3, 91, 197],
    "lenient": [1, 3, 5, 91, 93],
    "intended": range(1, 60, 2),
    "opposed": [*range(1, 25, 2), *range(90, 114, 2)],
    "mute": [],
    "flaky": [],
    "reworded": [],
    "garbled": [],
}


def answer(prompt, is_mended=False):
    version, number = prompt.split()
    if version == "flaky" and int(number) < 60 and int(number) % 5 == 0 and not is_mended:
        return error(400)
    if version == "garbled" or (version == "reworded" and int(number) > 150):
        return completion(f"Mark => {int(number) % 2 == 0}")
    if version == "mute" and int(number) < 11:
        return completion("I cannot tell")
    return completion(str((int(number) % 2 == 0) != (int(number) in FLIPS[version])))


def sections(markdown):
    """Each comparison's text, by its two versions."""
    parts = re.split("^(?:###|-) ", markdown, flags=re.MULTILINE)[1:]
    return {tuple(re.findall("`(.*?)`", part)[:2]): part for part in parts}


def ranked(markdown):
    """The rows of the table of judges, by version."""
    head, _, *lines = (line[2:-2].split(" | ") for line in re.findall("(?m)^[|].*", markdown))
    rows = [dict(zip(head, line, strict=True)) for line in lines]
    return {row["Judge"].split("`")[1]: row for row in rows}


@pytest.fixture(scope="module")
def project(new_project):
    """v1 froze nothing but fails, so the live v2 is itself 50 points away from it."""
    with serving(answer) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "")
        judges = [{"version": "retired", "live_from": "2025-01-01"}, {"version": "own_job"}]
        project = new_project(
            as_of="2026-02-12",
            anchor_sets=[{"name": "jan", **JANUARY, "size": 200, "monitor": False}],
            judges=judges,
        )
        for version in FLIPS:
            project.write(f"{version}.md", version + " {{ output_text }}")
            entry = {"version": version, "model": "made-up", "prompt_file": f"{version}.md"}
            accepted = {"accepted": "Kinder on purpose"} if version in ("intended", "mute") else {}
            prices = {"input_price": 2, "output_price": 10} if version == "same" else {}
            judges.append(entry | accepted | prices | {"base_url": server.url})
        ids = pd.DataFrame({"output_id": [*IDS, "later"]})
        times = pd.to_datetime(["2026-01-10"] * 200 + ["2026-02-10"])
        frozen = ids[:200].assign(scored_at=times[0], score=0, judge_version="v1")
        second = ids.assign(scored_at=times[-1], score=1 - ids.index % 2, judge_version="v2")
        project.load(
            outputs=ids.assign(
                created_at=times, segment=[*SEGMENTS, ""], output_text=ids.output_id
            ),
            scores=pd.concat([frozen, second]),
        )
        project.server = server
        project.done = project.command("gate", "--summary", "summary.md")
        yield project


@pytest.mark.parametrize(
    ("version", "finding"),
    [
        ("lenient", "**Undecided.** The pass rate moves by +2.5"),
        ("opposed", "tolerance:** `` `@all` ``, `a|b`. The pass rate moves by +0.0"),
        ("intended", "**Accepted** in the registry: `Kinder on purpose`"),
        ("mute", "**Failed: too much is unscored.** 11 of 200"),
        ("flaky", "**Failed: too much is unscored.** 12 of 200"),
        ("own_job", "**Failed: unmeasured.** `own_job` has not re-scored"),
    ],
)
def test_each_new_version_is_held_against_the_live_one(project, version, finding):
    assert project.done.returncode == 1, project.done.stderr
    assert finding in sections(project.done.stdout)["v2", version]


def test_several_candidates_get_one_ranked_table_and_no_ids(project):
    assert (project.dir / "summary.md").read_text(encoding="utf-8") == project.done.stdout
    rows = ranked(project.done.stdout)
    assert set(rows) == {*FLIPS, "own_job", "v1", "v2"} - {"garbled"}
    assert list(rows)[:3] == ["same", "at_the_limit", "lenient"]
    # Bonett-Price: 5/202 ± 1.96 sqrt((7/202 - (5/202)^2) / 202).
    assert rows["lenient"]["Shift"] == "+2.5 (-0.1 to +5.0)"
    assert rows["lenient"]["From frozen"].startswith("+52.5")
    assert (rows["v2"]["Judge"], rows["mute"]["Unscored"]) == ("`v2` (live)", "5.5%")
    usage = completion("")["usage"]
    cost = (2 * usage["prompt_tokens"] + 10 * usage["completion_tokens"]) / 1000
    assert float(rows["same"]["Cost of 1,000"]) == pytest.approx(cost)
    assert "`001`" not in project.done.stdout
    assert "label --anchors" in project.done.stdout


def test_one_candidate_gets_its_churn_segments_and_flipped_ids(project):
    found = project.command("gate", "--judge", "opposed").stdout
    assert r"| `a\|b` | 90 | 12 | 0 | 13.3% | **+13.3** |" in found
    assert "Fail → pass: `001`, `003`, `005`" in found


def test_an_unreadable_candidate_fails_early_and_its_reply_stays_out_of_the_summary(project):
    assert "Most of the first replies of `garbled` could not be read" in project.done.stdout
    assert ("Mark =>" in project.done.stdout, "Mark =>" in project.done.stderr) == (False, True)
    assert sum(prompt.startswith("garbled") for prompt in project.server.prompts) <= 40


@pytest.fixture(scope="module")
def by_evidence(project):
    """A second gate, after one prompt and one pattern were edited and an endpoint was mended."""
    project.server.requests = []
    project.server.answer = lambda prompt: answer(prompt, is_mended=True)
    project.write("same.md", "lenient {{ output_text }}")
    entries = {entry["version"]: entry for entry in project.settings["judges"]}
    entries["reworded"]["score_pattern"] = "(True|False)"
    versions = ("same", "intended", "flaky", "reworded", "at_the_limit")
    flags = [flag for version in versions for flag in ("--judge", version)]
    return project.command("gate", *flags)


def test_a_trial_is_paid_for_again_only_where_its_prompt_changed_or_a_call_failed(
    project, by_evidence
):
    asked = [f"flaky {n}" for n in IDS[:60:5]] + [f"lenient {n}" for n in IDS]
    assert sorted(project.server.prompts) == asked
    mended = [ranked(by_evidence.stdout)[version] for version in ("flaky", "reworded")]
    assert {(row["Gate"], row["Unscored"]) for row in mended} == {("passed", "0.0%")}


@pytest.mark.parametrize(
    ("version", "finding"),
    [
        ("intended", r"\*\*Accepted"),
        # z = 2.054, and z * sqrt((0.025 - 0.025^2) * n + 2) / n = 0.025 at n = 224.6.
        ("same", r"\*\*Undecided.* \+2.5 points.* About 225 anchors would decide"),
        ("at_the_limit", r"\*\*Undecided.* no number of anchors would decide"),
    ],
)
def test_an_undecided_gate_says_how_many_anchors_would_decide(by_evidence, version, finding):
    assert by_evidence.returncode == 0, by_evidence.stdout + by_evidence.stderr
    assert by_evidence.stdout.startswith("## Judge gate: undecided")
    assert re.search(finding, sections(by_evidence.stdout)["v2", version])


def test_a_limit_that_makes_no_sense_is_refused():
    with pytest.raises(BadInput, match="Set it to 0 to 1"):
        gate(None, tolerance=2)


def test_a_candidate_stands_for_no_period_even_once_it_is_live(project):
    project.sql("update scores set judge_version = 'intended' where output_id = 'later'")
    project.build("+judge_anchor__attribution +judge_anchor__judge_shifts")
    assert list(project.mart("attribution").status) == ["needs_rescore"]
    trials = project.mart("judge_shifts").query("is_candidate")
    assert set(trials.judge_version) == set(FLIPS) - {"garbled"}


def results(release, version, scores):
    ids = range(len(scores))
    rows = {"id": ids, "output": [f"answer {n} of {release}" for n in ids], "score": scores}
    return pd.DataFrame(rows).assign(release=release, judge_version=version)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Loaded today. v1 scored r1 and r2, and three other judges scored r1's 40 answers again."""
    folder, passes = tmp_path_factory.mktemp("gate") / "evals", [1] * 20 + [0] * 20
    again = {"v2": passes, "a_little": [0, *passes[1:]], "far → 远": [0] * 3 + passes[3:]}
    frames = [results(release, "v1", passes) for release in ("r1", "r2")]
    judge_anchor.run(*frames, *(results("r1", *each) for each in again.items()), dir=folder)
    return folder


def test_in_a_folder_the_candidate_is_held_against_the_judge_of_its_releases_on_any_pipe(folder):
    flags = ["--dir", folder, "--judge", "far → 远", "--no-rescore"]
    done = run_cli("gate", *flags, env={"PYTHONIOENCODING": "cp1252"}, encoding="utf-8")
    assert list(sections(done.stdout)) == [("v1", "far → 远")], done.stderr
    assert done.returncode == 3


@pytest.mark.parametrize(
    ("version", "flags", "outcome", "exit_code"),
    [
        ("v2", {}, "undecided", 0),
        ("a_little", {}, "undecided", 0),
        ("a_little", {"fail_undecided": True}, "failed", 1),
        ("far → 远", {}, "undecided", 3),
        ("far → 远", {"tolerance": 0.025}, "undecided", 0),
    ],
)
def test_undecided_is_no_pass_and_exits_3_when_the_estimate_is_far_out(
    folder, version, flags, outcome, exit_code
):
    gated = judge_anchor.gate(folder, judge=version, rescore=False, **flags)
    assert (gated.outcome, gated.exit_code, gated.passes) == (outcome, exit_code, not exit_code)
    assert not re.search("(?i)passed|passes|would pass", gated.markdown)
    assert ("holds the change back" in gated.markdown) == (exit_code == 3)


def test_a_series_is_compared_on_the_sets_that_both_judges_answered(folder):
    scores = [1] * 30 + [0] * 10
    judge_anchor.run(results("r3", "v2", scores), results("r4", "v2", scores), dir=folder)
    gated = judge_anchor.gate(folder, judge="v2", rescore=False)
    found = [(it.total["anchor_set"], it.total["from_version"]) for it in gated.verdicts]
    assert (found, gated.exit_code) == ([("auto_r1", "v1")], 0)


def test_text_cannot_leave_its_code_span():
    assert code("a\n``<b>") == "``` a ``<b> ```"


@pytest.fixture(scope="module")
def nq301(new_project):
    """bem is frozen and live. The recorded verdicts of both judges come back as re-scores."""
    outputs, scores, labels = public_data("nq301")
    outputs = outputs[outputs.system == "text-davinci-003_fewshot-n64"]
    scores = scores[scores.output_id.isin(outputs.output_id)].rename(
        columns={"judge": "judge_version"}
    )
    frozen = scores[scores.judge_version == "bem"].assign(scored_at=pd.Timestamp("2026-01-10"))
    anchor_set = {"name": "nq", **JANUARY, "size": int(frozen.score.count()), "monitor": False}
    project = new_project(stats_engine="sql", anchor_sets=[anchor_set])
    project.scores, project.labels = scores, labels[labels.labeller == "final"]
    project.load(
        outputs=outputs.assign(created_at=pd.Timestamp("2026-01-10")),
        scores=pd.concat([frozen, scores.assign(scored_at=pd.Timestamp("2026-02-10"))]),
        human_labels=project.labels,
    )
    project.done = project.command("gate", "--judge", "gpt-4", "--judge", "bem")
    return project


def test_on_nq301_the_gate_fails_bem_to_gpt4_and_passes_bem_against_itself(nq301):
    assert nq301.done.returncode == 1, nq301.done.stderr
    found = sections(nq301.done.stdout)
    assert "**Failed: beyond noise and the tolerance:** total" in found["bem", "gpt-4"]
    rows = ranked(nq301.done.stdout)
    assert (list(rows), rows["gpt-4"]["Shift"][:4]) == (["gpt-4", "bem"], "+9.0")
    assert (rows["bem"]["Gate"], rows["gpt-4"]["Contender"]) == ("passed", "yes")


def test_on_nq301_kappa_matches_statsmodels(nq301):
    nq301.build("+judge_anchor__human_agreement")
    rows = nq301.mart("human_agreement").query("run_id != '(frozen)'")
    rows = rows[rows.judge_version.isin(nq301.scores.judge_version)]
    assert len(rows) == 3
    frozen = nq301.mart("anchor_items").output_id
    both = nq301.scores.merge(nq301.labels, on="output_id")
    both = both[both.output_id.isin(frozen)]
    for row in rows.itertuples():
        judged = both[both.judge_version == row.judge_version]
        expected = cohens_kappa(pd.crosstab(judged.score_x, judged.score_y)).kappa
        assert row.kappa == pytest.approx(expected, abs=1e-12)
