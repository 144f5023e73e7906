"""The tutorial, followed to the letter; then the analyses and BI examples on its project."""

import html
import json
import os
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from harness.data import worked_example
from harness.user_project import ROOT, run_command, run_dbt
from scipy import stats

pytestmark = pytest.mark.ci_only

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```|^> (.*?)$", re.DOTALL | re.MULTILINE)
LABELLED = ["T0008", "T0030"]
# Stands in for the team's judge, with the verdicts that v5 gave in the worked example.
SUPPORT_BOT = """
import json, pathlib
VERDICTS = json.loads(pathlib.Path(__file__).with_name("verdicts.json").read_text())
def judge(question, reply):
    return VERDICTS[question + reply]
"""


def start_of_tutorial(new_project, folder):
    """A dbt project with the team's two tables, and without the package."""
    example = worked_example()
    tickets = example["outputs"].set_axis(["id", "opened_at", "queue", "question", "reply"], axis=1)
    tickets["question"] += " (" + tickets.id + ")"
    verdicts = example["scores"].set_axis(["ticket_id", "judged_at", "verdict", "judge"], axis=1)
    verdicts["verdict"] = verdicts.verdict.map({1: "pass", 0: "fail"})
    is_rescore = verdicts.sort_values("judged_at").ticket_id.duplicated().sort_index()
    answers = verdicts[is_rescore].merge(tickets, left_on="ticket_id", right_on="id")
    labels = pd.DataFrame({"output_id": LABELLED, "score": "pass"})

    project = new_project().load(tickets=tickets, verdicts=verdicts[~is_rescore], labels=labels)
    project.settings = {"human_labels": "{{ source('support', 'labels') }}"}
    project.dir = folder / "my_project"
    (folder / "judge-anchor").symlink_to(ROOT)
    tables = [{"name": name} for name in ("tickets", "verdicts", "labels")]
    source = {"name": "support", "schema": project.schema, "tables": tables}
    project.write("models/sources.yml", yaml.safe_dump({"sources": [source]}))
    project.write("support_bot.py", SUPPORT_BOT)
    by_text = dict(zip(answers.question + answers.reply, answers.verdict, strict=True))
    project.write("verdicts.json", json.dumps(by_text))
    project.save()
    return project


def dbt(project, *args):
    return run_dbt(project.dir, *args)


def write_block(project, text):
    """A block names its file on its first line. Vars join those that the project has."""
    path = text.splitlines()[0].split()[1]
    if path == "dbt_project.yml":
        config = yaml.safe_load((project.dir / path).read_text())
        added = yaml.safe_load(text)
        text = yaml.safe_dump(config | added | {"vars": config["vars"] | added.get("vars", {})})
    project.write(path, text)


@pytest.fixture(scope="module")
def tutorial(new_project, tmp_path_factory):
    """The project after the last step, with each quoted answer beside the real page."""
    project = start_of_tutorial(new_project, tmp_path_factory.mktemp("team"))
    project.quotes, project.printed = [], ""
    for language, text, quote in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        if quote:
            page = max(project.dir.glob("*.html"), key=os.path.getmtime).read_text()
            project.quotes.append((quote, html.unescape(re.sub("<.*?>", "", page))))
        elif language != "sh":
            write_block(project, text)
        for program, *args in map(shlex.split, text.splitlines() if language == "sh" else []):
            if program == "dbt":
                project.printed = "\n".join(dbt(project, *args).log)
            else:
                done = run_command(*args, cwd=project.dir)
                assert done.returncode == 0, done.stdout + done.stderr
    # From here on, a bare name is looked for in the schema that the tutorial gave the package.
    project.own_schema, project.schema = project.schema, f"{project.schema}_judge_anchor"
    return project


@pytest.fixture(scope="module")
def analyses(tutorial):
    """Compiles every analysis with the given vars, and gives a function that runs one."""

    def compiled(**arguments):
        given = json.dumps({f"analysis_{name}": value for name, value in arguments.items()})
        dbt(tutorial, "compile", "--select", "resource_type:analysis", "--vars", given)
        files = (tutorial.dir / "target/compiled/judge_anchor/analyses").glob("*.sql")
        return {f.stem.removeprefix("judge_anchor__"): tutorial.sql(f.read_text()) for f in files}

    return compiled


@pytest.fixture(scope="module")
def by_default(analyses):
    return analyses()


def test_the_tutorial_gives_the_answers_that_it_quotes(tutorial):
    assert len(tutorial.quotes) == 2
    for quote, page in tutorial.quotes:
        assert quote in " ".join(page.split())
    assert "fail_to_pass" in tutorial.printed


def test_every_analysis_gives_rows(by_default):
    assert len(by_default) == len(list((ROOT / "analyses").glob("*.sql")))
    assert [name for name, rows in by_default.items() if rows.empty] == []


def test_flipped_outputs_are_the_examples_flips_with_their_text(by_default):
    flips = by_default["flipped_outputs"]
    assert flips.flip.value_counts().to_dict() == {"fail_to_pass": 34, "pass_to_fail": 10}
    replies = worked_example()["outputs"].set_index("output_id").output_text
    assert list(flips.output_text) == list(replies[flips.output_id])


def test_a_periods_segments_add_up_to_its_first_row(by_default):
    shifts = by_default["explain_period"][["judge_shift", "mix_shift", "product_shift"]]
    assert list(shifts.iloc[0]) == pytest.approx([0.08, 0.023262, 0.009738], abs=1e-6)
    assert list(shifts.iloc[1:].sum()) == pytest.approx(list(shifts.iloc[0]))


def test_the_suggested_size_has_about_the_stated_power(by_default):
    sizes = by_default["size_anchor_set"]
    assert sizes.churn_rate[0] == pytest.approx(44 / 300)
    chance = np.random.default_rng(0)
    for size in sizes.itertuples():
        flips = chance.binomial(size.anchor_count, size.churn_rate, 4000)
        down = chance.binomial(flips, (1 - size.wanted_shift / size.churn_rate) / 2)
        power = np.mean(2 * stats.binom.cdf(down, flips, 0.5) < 0.05)
        assert 0.73 < power < 0.85, size


def test_disagreements_leave_out_what_is_labelled(by_default):
    flipped = set(by_default["flipped_outputs"].output_id)
    assert flipped > set(LABELLED)
    assert sorted(by_default["disagreements_to_label"].output_id) == sorted(flipped - set(LABELLED))


def test_analyses_follow_their_vars(tutorial, analyses, by_default):
    assert by_default["price_rescore"].cost.isna().all()
    rows = analyses(
        shift=0.025, period="2026-04-01", input_price=2, output_price=10, rubric="overall"
    )
    items = tutorial.mart("anchor_items")
    tokens = (items.input_text + items.output_text).str.len().sum() / 4 + 300 * 500
    assert rows["price_rescore"].cost[0] == pytest.approx((tokens * 2 + 300 * 100 * 10) / 1e6)
    halved, usual = rows["size_anchor_set"], by_default["size_anchor_set"]
    assert list(halved.anchor_count) == pytest.approx(list(4 * usual.anchor_count), abs=4)
    assert rows["explain_period"].empty


def test_an_analysis_can_be_narrowed_and_refuses_a_bad_var(tutorial, analyses):
    rows = analyses(anchor_set="it's another")
    assert [name for name in rows if len(rows[name])] == ["size_anchor_set"]
    with pytest.raises(Exception, match=r"analysis_shift is 5\. Set it to a number"):
        analyses(shift=5)


def test_every_documented_query_gives_rows(tutorial):
    queries = (ROOT / "examples/charts.sql").read_text().split(";")[:-1]
    assert len(queries) >= 12
    # The tutorial's tickets belong to no release.
    empty = [query for query in queries if tutorial.sql(query).empty]
    assert [re.search(r"from (\w+)", query)[1] for query in empty] == [
        "judge_anchor__release_flips"
    ]


def test_every_mart_column_is_documented_in_the_database(tutorial):
    columns = tutorial.sql(f"""
        select table_name, column_name, column_comment as comment from information_schema.columns
        where table_schema = '{tutorial.schema}' and starts_with(table_name, 'judge_anchor__')""")
    assert set(columns.table_name) == {f.stem for f in (ROOT / "models/marts").rglob("*.sql")}
    # Each says what null means, or what stands in its place.
    says_null = columns.comment.fillna("").str.contains(r"\b[Nn]ull\b|\b0 (?:without|until)")
    assert columns[~says_null].values.tolist() == []


def test_the_bi_examples_parse_and_build(tutorial):
    shutil.copytree(ROOT / "examples/bi", tutorial.dir / "models/bi")
    dbt(tutorial, "run", "--select", "time_spine", "--warn-error")
    manifest = json.loads((tutorial.dir / "target/manifest.json").read_text())
    assert len(manifest["exposures"]) == 2
    assert "metric.my_project.product_shift" in manifest["metrics"]
    (model,) = manifest["semantic_models"].values()
    fields = [f["expr"] or f["name"] for f in model["dimensions"] + model["measures"]]
    assert len(tutorial.sql(f"select {', '.join(fields)} from judge_anchor__attribution")) == 1
    last_day = tutorial.sql(f"select max(date_day) from {tutorial.own_schema}.time_spine")
    assert str(last_day.iloc[0, 0]) == "2039-12-31"
