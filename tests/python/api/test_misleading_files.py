"""Made-up files on which a naive reading turns the verdict, given to the commands."""

import json
import os
import shlex
from pathlib import Path

import pandas as pd
import pytest
from harness.user_project import run_cli, run_command

import judge_anchor

UNKNOWN = {"product": None, "finding": "unknown"}
RAGAS = "--from ragas"
# By folder: the exit status of compare, what its steps hold by rubric, and any options. Shifts and
# rates are in points. The base is the first file. Where compare asks, its own command is run.
PAIRS = {
    "added-cases-look-like-loss": (0, {"overall": {"product": 0, "mix": -9.8, "new": 30}}),
    "dropped-rows-look-like-gain": (3, {"overall": {"product": 0, "missing": 40}}),
    "truncated-run-passes": (3, {"overall": {"shared": 3, "evidence": "segments"}}),
    "unscored-read-as-gain": (3, {"overall": {"product": 0, "total": 31.7}}),
    "four-nan-read-as-loss": (0, {"overall": {"product": 0, "missing": 4}}),
    "same-cases-new-segment": (1, {"overall": {"product": -40, "mix": 0, "broken_count": 80}}),
    "deepeval-other-test-set": (3, {"Faithfulness": {"finding": "missing_cases", "shared": 0}}),
    "compare-passes-huge-loss": (3, {"overall": {"gate": "too_few_cases"}}),
    "hallucination-called-better": (
        1,
        {"hallucination": {"product": -20}},
        "--lower-is-better hallucination",
    ),
    "declared-rubric-other-case": (1, {"Hallucination": {"product": -30}}, "--config c.yml"),
    "ragas-noise-sensitivity": (1, {"noise_sensitivity(mode=relevant)": {"product": -40}}, RAGAS),
    "ragas-negative": (1, {"answer_relevancy": {"product": -15, "missing": 0}}, RAGAS),
    "ragas-reference-metrics": (
        0,
        {name: {"product": 40} for name in ("faithfulness", "id_based_context_recall")}
        | {"llm_context_precision_with_reference": {"product": 40}},
        RAGAS,
    ),
    "panel-first-judge-wins": (1, {"overall": {"product": -13.3}}),
    "conversation-id-ignored": (0, {"overall": {"product": 15, "finding": "no_change"}}),
    "judge-column-ignored": (3, {"overall": UNKNOWN}),
    "opik-scoring-failed": (3, {"usefulness": {"product": 0, "missing": 30}}),
    "lmeval-two-filters": (
        1,
        {
            "exact_match/flexible-extract": {"product": -30},
            "exact_match/strict-match": {"product": 50},
        },
    ),
    "task-id": (1, {"reward": {"product": -12.5, "shared": 40}}),
    "promptfoo-threshold": (3, {"overall": UNKNOWN}),
    "promptfoo-unlisted-graders": (3, {"overall": UNKNOWN}),
    "inspect-two-scorers-one-name": (
        3,
        {"model_graded_qa1": UNKNOWN, "model_graded_qa": {"product": 0}},
    ),
    "promptfoo-assert-set": (0, {name: {"product": 20} for name in ("overall", "quality")}),
    "promptfoo-weight-zero": (1, {"polite": {"previous_rate": 90, "observed_rate": 40}}),
    "promptfoo-named-scores": (1, {"grounded": {"previous_rate": 92, "observed_rate": 36}}),
    "promptfoo-grader-json": (3, {"overall": {"product": 0, "missing": 20}}),
    "deepeval-classifications": (1, {"Intent": {"previous_rate": 90, "observed_rate": 50}}),
    "likert-beside-boolean": (1, {"groundedness": {"product": -50}}),
    "failed-status-blank": (3, {"overall": {"unscored_count": 12}}),
    "direction-in-file": (1, {"overall": {"product": -40}}),
    "fallback-score-in-reason": (3, {"overall": {"product": 0, "missing": 16}}),
    "run-id-per-row": (1, {"alignment": {"scored_count": 30}}),
    "empty-trace-id": (1, {"overall": {"product": -40}}),
    "rank-as-rubric": (0, {"hit": {"product": 36.7}}),
    "cases-named-like-totals": (3, {"overall": {"product": -30}}),
    "panel-scales": (1, {"overall": {"product": -50}}),
    "no-break-space": (1, {"overall": {"product": -4.5, "broken_count": 9}}),
    "scores-in-json-cell": (1, {"eval_results.quality.score": {"product": -40}}),
}
ASKING = [
    "likert-beside-boolean",
    "fallback-score-in-reason",
    "panel-scales",
    "scores-in-json-cell",
]
QUICK = ["same-cases-new-segment", "dropped-rows-look-like-gain", "ragas-negative", "task-id"]


def command(line, status=0):
    done = run_command(*shlex.split(line))
    assert done.returncode == status, done.stdout + done.stderr
    return " ".join((done.stdout + done.stderr).split())


def compared(line="compare", asks=False):
    """The exit status, and each rubric's pass rate with the columns by their short names."""
    done = run_command(*shlex.split(line), "--format", "json")
    if asks:
        assert done.returncode == 2
        done = run_command(*shlex.split(done.stderr.splitlines()[-1])[1:])
    assert done.stdout, done.stderr
    steps = {}
    for step in json.loads(done.stdout)["steps"]:
        if step["metric"] == "pass_rate":
            steps[step["rubric"]] = {
                name.removesuffix("_shift").removesuffix("_case_count"): (
                    round(100 * value, 1) if isinstance(value, float) else value
                )
                for name, value in step.items()
            }
    return done.returncode, steps


def assert_found(found, status, expected):
    steps = {name: {key: found[1][name][key] for key in keys} for name, keys in expected.items()}
    assert (found[0], steps) == (status, expected)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n in QUICK else pytest.mark.ci_only) for n in PAIRS]
)
def test_a_comparison_of_the_files_gives_the_right_verdict(case, name):
    status, expected, options = (*PAIRS[name], "")[:3]
    base, candidate, *_ = files = case(name)
    found = compared(f"compare {candidate} --against {base} {options}", asks=name in ASKING)
    assert_found(found, status, expected)
    assert sorted(os.listdir()) == sorted(files)
    if name in QUICK[:2]:
        command(f"run {base} {candidate} {options}")
        assert_found(compared(), status, expected)


@pytest.mark.ci_only
@pytest.mark.parametrize("name", ["panel-first-judge-wins", "opik-scoring-failed"])
def test_the_order_of_rows_and_columns_changes_nothing(case, name):
    for seed, file in enumerate(case(name)):
        table = pd.read_csv(file, dtype=str, keep_default_na=False)
        table.sample(frac=1, random_state=seed).iloc[:, ::-1].to_csv(file, index=False)
    assert_found(compared("compare r2.csv --against r1.csv"), *PAIRS[name])


def test_a_harm_asks_for_its_direction_once(case):
    case("hallucination-called-better")
    assert "--lower-is-better hallucination" in command("run r1.csv", 2)
    command("run r1.csv --lower-is-better hallucination")
    assert "got worse, by 20.0" in command("run r2.csv")


def test_a_declared_rubric_that_matches_nothing_is_refused(case):
    case("declared-rubric-other-case")
    Path("c.yml").write_text(Path("c.yml").read_text() + "  - {name: tone}\n")
    assert "tone" in command("compare r2.csv --against r1.csv --config c.yml", 2)


@pytest.mark.ci_only
class TestInAFolder:
    def test_the_candidate_is_the_release_that_was_loaded_last(self, case):
        case("timestamps-reverse-gate")
        command("run main.csv --release main")
        assert "got worse" in command("run pr.csv --release pr")
        assert_found(compared(), 1, {"overall": {"product": -15, "release": "pr"}})

    def test_flips_of_identical_answers_are_never_the_products(self, case):
        case("judge-noise-blamed-on-product")
        flips = judge_anchor.run("all.csv").release_flips
        assert (len(flips), set(flips.cause)) == (64, {"noise"})

    def test_a_row_from_the_future_is_an_input_problem(self, case):
        case("one-future-row-takes-headline")
        said = command("run live.csv")
        assert "Dec 2026 against" in said
        assert "-28.3" in said
        assert "future_created_at" in said

    def test_a_length_that_barely_varies_is_no_driver(self, case):
        drivers = judge_anchor.run(case("driver-one-character")).flip_drivers
        assert set(drivers[drivers.is_driver].attribute) == {"segment"}

    def test_a_release_on_another_scale_is_named(self, case):
        *earlier, last = case("scale-change-after-five-releases")
        command(f"run {' '.join(earlier)}")
        assert "The release r6 has scores for overall from 1 to 5" in command(f"run {last}", 2)
        assert "was refused" in command("compare", 3)

    def test_the_advised_scale_leaves_earlier_releases_as_they_were(self, case):
        case("suggested-scale-rewrites-history")
        before = judge_anchor.run("r1.csv", "r2.csv", "r3.csv").changes
        command("run r5.csv --config c.yml", 2)
        advice = run_command("run", "r5.csv").stderr.splitlines()
        Path("c.yml").write_text("\n".join(line for line in advice if line.startswith("  ")))
        after = judge_anchor.run("r5.csv", config="c.yml", judge_version="new_scale").changes
        rates = [
            frame.query("basis == 'release' and metric == 'pass_rate'").observed_rate.tolist()
            for frame in (before, after)
        ]
        assert rates[1][:3] == rates[0]

    def test_a_tools_own_rescore_measures_the_judge(self, case):
        case("inspect-score-append")
        command("run r1.json r2.json")
        command("run r1-scored.json")
        assert_found(compared(), 0, {"model_graded_qa": {"judge": 20, "product": 0}})

    def test_mlflows_table_is_read_on_its_scale(self, case):
        changes = judge_anchor.run(case("mlflow-table")).changes
        [mean] = changes.query("basis == 'release' and metric == 'mean_score'").itertuples()
        assert (mean.scored_count, round(1 + 4 * mean.observed_rate, 2)) == (55, 3.27)

    def test_a_column_for_each_model_is_asked_about(self, case):
        case("column-per-model")
        options = "--column release=acme/small-v0.1 --column release=big-0101"
        assert options in command("run responses.csv", 2)
        command(f"run responses.csv {options}")
        assert_found(compared(), 0, {"overall": {"product": 18.7}})

    @pytest.mark.parametrize("option", ["--overwrite", "--replace"])
    def test_a_release_that_is_loaded_again_replaces_only_itself(self, case, option):
        case("overwrite-keeps-botched-scores")
        command("run main.csv --release main")
        command("run pr.csv --release pr")
        assert "Replaced 200 outputs" in command(f"run pr_rerun.csv --release pr {option}")
        assert_found(compared(), 0, {"overall": {"observed_rate": 75, "judge": 0, "product": 0}})

    def test_a_judge_is_never_measured_between_two_different_answers(self, case):
        case("stale-anchors-after-rerun")
        command("run r1_botched.csv --release r1 --judge-version v1")
        command("run r2.csv --judge-version v2")
        command("run r1_fixed.csv --release r1 --judge-version v1 --overwrite")
        command("run r1_fixed.csv --release r1 --judge-version v2")
        assert_found(compared(), 0, {"overall": {"judge": 0, "product": 0}})

    def test_a_release_with_only_a_header_is_refused(self, case):
        case("four-nan-read-as-loss")
        command("run r1.csv r2.csv")
        Path("r3.csv").write_text(Path("r2.csv").read_text().splitlines()[0] + "\n")
        assert "no rows" in command("run r3.csv", 2)
        command("compare", 3)

    def test_the_gate_compares_the_two_judges_on_any_pipe(self, case):
        command(f"run {' '.join(case('windows-piped-gate'))}")
        done = run_cli(
            "gate",
            "--judge",
            "v2",
            "--no-rescore",
            env={"PYTHONIOENCODING": "cp1252"},
            encoding="utf-8",
        )
        assert (done.returncode, "`v1` → `v2`" in done.stdout) == (0, True), done.stderr

    def test_ids_that_come_again_with_other_text_ask_for_a_release(self, tmp_path):
        rows = [(n, f"2026-0{m}-05", f"answer {m} {n}", n % 2) for m in (1, 2) for n in range(50)]
        table = pd.DataFrame(rows, columns=["output_id", "created_at", "output_text", "score"])
        table = table.assign(scored_at=table.created_at)
        with pytest.raises(judge_anchor.BadInput, match="--release"):
            judge_anchor.run(outputs=table, scores=table, dir=tmp_path / "folder")


def test_each_candidate_is_held_against_the_base_and_never_its_neighbour(case):
    case("candidates-chained")
    found = judge_anchor.compare("cand_*.csv", against="main.csv")
    table = found.to_pandas()
    assert list(table.release) == ["cand_d", "cand_b", "cand_e", "cand_a", "cand_c"]
    assert list(table.product_shift) == pytest.approx([0.14, 0.1, 0.07, 0, -0.06])
    assert list(table.is_contender) == [True, True, False, False, False]
    assert "<svg" in found._repr_html_()
    with pytest.raises(AssertionError, match=r"(?s)cand_c against main.*cand_d \*"):
        found.assert_no_loss()
    judge_anchor.compare(
        pd.read_csv("cand_e.csv"), against=pd.read_csv("main.csv")
    ).assert_no_loss()


def test_a_comparisons_markdown_is_utf_8_on_any_pipe(case):
    case("candidates-chained")
    Path("cand_e.csv").rename("é远.csv")
    flags = ["--against", "main.csv", "--format", "markdown"]
    done = run_cli(
        "compare", "é远.csv", *flags, env={"PYTHONIOENCODING": "cp1252"}, encoding="utf-8"
    )
    assert "é远" in done.stdout, done.stderr


def test_a_question_is_the_same_case_however_its_spaces_were_saved():
    def results(question, passes):
        rows = [(n, question.format(n), int(n < passes)) for n in range(100)]
        return pd.DataFrame(rows, columns=["id", "question", "score"])

    saved = {
        "windows": "Order {}:\r\nwhere is it?",
        "padded": " Order {}:\nwhere is it?\n",
        "pasted": "Order\u00a0{}:\nwhere is it?",
        "reworded": "Order {}:\nwhat is it?",
    }
    candidates = {name: results(text, 60) for name, text in saved.items()}
    base = results("Order {}:\nwhere is it?", 80)
    table = judge_anchor.compare(candidates, against=base).to_pandas()
    assert dict(zip(table.release, table.finding, strict=True)) == {
        **dict.fromkeys(saved, "worse"),
        "reworded": "changed_inputs",
    }
