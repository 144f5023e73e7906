"""Every surface gives the package's decision and headline, and the page tells each story rightly.
All the cases are apps of one build."""

import html
import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from harness import decided_cases
from harness.browser import opened, unfold

import judge_anchor
from judge_anchor._findings.answer import read_answer
from judge_anchor._findings.reading import Selection, reading
from judge_anchor._findings.splits import FINDINGS
from judge_anchor._render.answer_text import answer_text
from judge_anchor._render.gist import render_gist
from judge_anchor._render.page.layout import render_page
from judge_anchor.api.arguments import opened as opened_project
from judge_anchor.cli import main

pytestmark = pytest.mark.ci_only
EXIT_CODES = {"pass": 0, "fail": 1, "undecided": 3}
# Each app's finding and decision.
EXPECTED = {
    "worse": ("worse", "fail"),
    "better": ("better", "pass"),
    "fell": ("fell", "fail"),
    "rose": ("rose", "pass"),
    "quiet": ("no_change", "pass"),
    "few": ("no_change", "undecided"),
    "missing": ("no_change", "undecided"),
    "segment": ("no_change", "fail"),
    "single": ("too_few", "pass"),
    "unknown": ("unknown", "undecided"),
    "same": ("same_answers", "fail"),
    "reworded": ("changed_inputs", "undecided"),
    "shared": ("missing_cases", "undecided"),
    "disputed": ("disputed", "pass"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return decided_cases.build(tmp_path_factory.mktemp("decided") / "folder")


@pytest.fixture
def page_of(browser, built, tmp_path):
    def page(app, **options):
        file = judge_anchor.report(tmp_path / "page.html", app=app, dir=built.dir, **options)
        return opened(browser, file)

    return page


def plain(text):
    """Without what differs by surface: line breaks, the minus sign, and how a name is quoted."""
    return " ".join(re.sub('[`"]', "", text).replace("\N{MINUS SIGN}", "-").split())


def surfaces(folder, app):
    with opened_project(folder) as project, reading(project, Selection({"app": (app,)})) as reader:
        return answer_text(read_answer(reader)), render_gist(reader), render_page(reader)


def lead_of(page):
    """The decision and the headline that a page opens with."""
    decision, headline = re.search(r'"decision (\w+)".*?<h1>(.*?)</h1>', page, re.S).groups()
    return decision, plain(html.unescape(re.sub("<.*?>", "", headline)))


def shown(page, selector):
    return [plain(text) for text in page.locator(f"{selector} >> visible=true").all_inner_texts()]


def test_the_cases_hold_every_finding():
    assert {finding for finding, _ in EXPECTED.values()} == set(FINDINGS) - {None}


@pytest.mark.parametrize("app", EXPECTED)
def test_every_surface_gives_the_marts_decision_and_headline(built, app):
    [row] = built.changes.query("app == @app and label == 'r2'").itertuples()
    assert (row.finding, row.decision) == EXPECTED[app]
    decision, headline = row.decision, plain(row.headline)
    terminal, gist, page = surfaces(built.dir, app)
    assert f"r2 against r1: {decision}. {headline}" in plain(terminal)
    assert plain(gist).startswith(f"### {decision.capitalize()}. {headline}")
    assert lead_of(page) == (decision, headline)
    compared = built.compare("r2", against="r1", app=app)
    as_json = compared.to_dict()
    assert (as_json["decision"], compared.exit_code) == (decision, EXIT_CODES[decision])
    for text in (compared.text, compared.markdown, as_json["headline"]):
        assert f"r2 against r1: {decision}" in plain(text)
        assert headline in plain(text)


@pytest.mark.parametrize(
    ("app", "release", "base", "decision"),
    [
        ("lacking", "r3", "r2", "undecided"),
        ("pairwise", "r2", "r1", "fail"),
        ("late", "first", "second", "fail"),
    ],
)
def test_the_command_its_page_and_the_folders_page_agree(
    built, tmp_path, app, release, base, decision
):
    file = tmp_path / "compared.html"
    words = [release, "--against", base, "--app", app, "--dir", built.dir, "--report", file]
    done = CliRunner().invoke(main, ["compare", *map(str, words), "--format", "json"])
    assert done.exit_code == EXIT_CODES[decision], done.output
    terminal, gist, page = surfaces(built.dir, app)
    found, headline = lead_of(page)
    assert (found, headline) == lead_of(file.read_text())
    assert found == decision
    for text in (json.loads(done.stdout)["headline"], terminal, gist):
        assert headline in plain(text)


def test_the_same_input_gives_the_same_bytes(tmp_path):
    """In two processes, whose sets have different orders, and whose clocks differ."""
    for name, passes in {"old": 30, "one": 20, "two": 40}.items():
        rows = [{"id": n, "a": int(n < passes), "b": int(n > 9)} for n in range(50)]
        frame = pd.DataFrame(rows).assign(release=name, created_at="2026-03-02")
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    script = """if True:
        import json, pathlib, shutil, sys, judge_anchor as j
        assert not [name for name in sys.modules if "_render.page" in name]
        c = j.compare(["one.csv", "two.csv"], against="old.csv", report="c.html")
        print(c.text, c.markdown, json.dumps(c.to_dict()), pathlib.Path("c.html").read_text())
        print(j.run("old.csv", "one.csv", "two.csv", dir="f"))
        print(j.report_text(dir="f", format="markdown"))
        print(pathlib.Path("f/report.html").read_text())
        print(j.report_text(dir="f", since="2026-01-01"))
        shutil.rmtree("f")"""
    runs = [
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
        for _ in range(2)
    ]
    assert runs[0].returncode == 0, runs[0].stderr.decode()
    assert runs[0].stdout == runs[1].stdout


def test_no_unpaired_figure_stands_under_product(built, page_of):
    """10 of 40 cases are shared, and equal. The others make a gap of 75 points."""
    terminal, gist, _ = surfaces(built.dir, "shared")
    assert not re.search(r"(?im)^\W*product\W+\d", terminal + gist)
    [row] = re.findall(r"(?m)^ +shared, quality .*", built.compare("r2", app="shared").text)
    assert row.count("+75.0") <= 1
    with page_of("shared") as page:
        unfold(page)
        assert (page.locator(".waterfall").count(), page.locator(".rates").count()) == (0, 1)
        assert "Product" not in shown(page, ".split th")
        assert shown(page, ".changes tbody tr:first-child td")[7] == "\N{EN DASH}"


def test_a_tiny_cost_keeps_its_amount(built):
    [row] = built.changes.query("rubric == 'cost_usd' and label == 'r2'").itertuples()
    assert "by 0.00002 usd" in row.summary
    terminal, _, page = surfaces(built.dir, "costly")
    assert ("+0.00002 usd" in terminal, "+0.00002 usd" in page) == (True, True)


def test_an_alarm_leads_and_every_rubric_is_on_the_first_screen(page_of):
    with page_of("strict") as page:
        page.set_viewport_size({"width": 360, "height": 740})
        assert "tone" in shown(page, ".kicker")[0]
        assert re.match("Alarm on strict, tone .*the judge drifted", shown(page, ".alarms")[0])
        assert shown(page, ".rubrics a") == ["strict, tone pass, alarm", "strict, accuracy pass"]
        assert page.locator(".rubrics a").last.bounding_box()["y"] < 700
        assert "no alarm" not in page.inner_text("main")
        page.locator(".rubrics a").last.press("Enter")
        page.wait_for_selector("[data-views='2']")
        assert ("accuracy" in shown(page, ".kicker")[0], len(shown(page, ".alarms"))) == (True, 1)


def test_a_fall_that_the_judge_caused_is_no_product_alarm_also_when_saved(page_of):
    with page_of("strict", since="2026-01-01") as page:
        with page.expect_download() as download:
            page.locator(".trend button >> visible=true").click()
        for text in (download.value.path().read_text(), page.inner_text("main")):
            assert ("Scores fell" in text, "Product alarm" in text) == (True, False)


def test_too_few_cases_are_undecided_with_the_number_needed(page_of):
    with page_of("few") as page:
        assert shown(page, ".decision") == ["Undecided"]
        assert re.search(r"-12.0 points on 50 test cases.* About \d+ would", shown(page, "h1")[0])
        assert "Run more test cases" in shown(page, ".next")[0]


def test_five_prompts_are_ranked_against_one_base(browser, built, page_of, tmp_path):
    file = tmp_path / "ranked.html"
    built.compare(list(decided_cases.PROMPTS)[1:], against="base", report=file)
    for opening in (page_of("prompts"), opened(browser, file)):
        with opening as page:
            assert page.locator(".trend").count() == 0
            assert shown(page, ".ranking td:first-child") == [
                "steps *",
                "tutor *",
                "terse",
                "brief",
            ]
            assert shown(page, "h1")[0].startswith("Contenders: steps, tutor. brief against base")
            unfold(page)
            assert set(shown(page, ".case_results td:nth-child(2)")) == {"steps", "tutor"}
            parting = shown(page, ".parting_cases td:first-child")
            assert sorted(parting) == [f"case{n:03}" for n in [*range(8), *range(72, 82)]]
            assert re.search(
                r"steps leads tutor by \+2.0 .* about \d+ test", plain(page.inner_text("main"))
            )


def test_the_newest_release_leads_and_its_lack_is_named(page_of):
    with page_of("lacking") as page:
        assert shown(page, ".kicker") == ["Undecided lacking, safety, r3 against r2 (pass rate)"]
        assert shown(page, ".rubrics a") == [
            "lacking, safety undecided, not scored",
            "lacking, quality pass",
        ]


def test_an_older_release_that_is_loaded_last_has_compares_direction(built, page_of):
    assert built.compare(app="late").headline().startswith("first against second: fail.")
    with page_of("late") as page:
        unfold(page)
        text = page.inner_text("main")
        assert ("got better" in text, "got worse" in text) == (False, True)
        assert "first was loaded last, so it is the candidate" in text


def test_the_worst_pairwise_verdict_leads_and_the_candidate_keeps_its_side(page_of):
    with page_of("pairwise") as page:
        assert shown(page, ".kicker") == ["Fail pairwise, tone, pairwise, r2 against r1"]
        assert shown(page, ".win_rates td:nth-child(2)") == ["r2"] * 3


def test_a_releases_view_has_no_rescore_of_an_earlier_step(built, page_of):
    assert built.judge_shifts.query("app == 'swapped'").churn_rate.max() == 0.2
    with page_of("swapped") as page:
        assert page.locator(".anchor_flips").count() == 0
        assert "Where the judge moved" not in page.locator("h3").all_text_contents()


def test_only_the_segment_whose_judge_moved_is_a_driver(page_of):
    with page_of("partly") as page:
        unfold(page)
        assert shown(page, ".flip_drivers td:nth-child(2)") == ["billing"]


def test_a_saved_table_says_what_it_is_of(page_of):
    with page_of("worse") as page, page.expect_download() as download:
        page.locator("section:has(.release_flips)").get_by_text("Save as CSV").click()
        table = pd.read_csv(download.value.path())
    assert set(table.About) == {"worse, quality, r2 against r1 (pass rate)"}
    assert set(table.Table) == {"The cases that broke, and those that were fixed"}
    assert "r2-against-r1" in download.value.suggested_filename


def test_the_comparable_line_breaks_where_the_trend_starts_afresh(page_of):
    with page_of("broken") as page:
        assert [page.locator(f".trend .{line}").count() for line in ("reported", "comparable")] == [
            1,
            2,
        ]


def test_a_review_has_both_rates_and_every_event_on_one_timeline(built, page_of):
    with page_of("canary", since="2026-02-01") as page:
        assert shown(page, ".story li") == [
            "10 Feb 2026 Release. r2 began. Against r1: fail.",
            "20 Feb 2026 Rollback. r2 stopped serving, and r1 took its traffic.",
            "21 Feb 2026 Acknowledged. The product was fixed in r2. Note: Taken away.",
            "5 Mar 2026 New judge. v2 began to score.",
        ]
        labels = set(page.locator(".answer .trend text").all_text_contents())
        assert labels >= {"Release", "Rollback", "Acknowledged", "New judge", "Feb 2026"}
        assert "Jan 2026" not in labels
        assert "The two ends cannot be compared" in shown(page, ".review")[0]
    gist = judge_anchor.report_text(
        format="markdown", app="strict", since="2026-01-01", dir=built.dir
    )
    assert "from 80.0% to 55.0%, and the comparable rate from 80.0% to 80.0%" in gist
