"""The report's file, its options and its limits. test_report_in_browser.py looks at the page."""

import datetime as dt
import html
import re

import pytest
from click.testing import CliRunner
from harness.report_cases import MARKUP, every_case

from judge_anchor import _wording
from judge_anchor._findings.monitors import POINTS_PER_PATH, read_monitors
from judge_anchor._findings.reading import Reader, Selection, period_end
from judge_anchor._findings.views import MAX_VIEWS
from judge_anchor._render.page import spelling
from judge_anchor._render.page.layout import render_page
from judge_anchor.cli import main

pytestmark = pytest.mark.ci_only


@pytest.fixture(scope="module")
def cases(new_project):
    return every_case(new_project)


@pytest.fixture
def scratch(cases):
    """The cases' warehouse in a transaction that is rolled back, and a function to render it."""
    with cases.open() as project:
        settings = project.settings()
        with project.warehouse() as warehouse:
            warehouse.query(f"use {cases.schema}")
            warehouse.query("begin")

            def reader():
                return Reader(project, warehouse, settings, Selection())

            yield warehouse, reader
            warehouse.query("rollback")


def report(project, *args, output="report.html"):
    """The command's result, and the page's text without its markup."""
    path = project.dir / output
    folders = ["--project-dir", project.dir, "--profiles-dir", project.dir, "--output", path]
    with project.embedded():
        done = CliRunner().invoke(main, ["report", *map(str, folders), *args])
    return done, "" if done.exit_code else text_of(path.read_text())


def text_of(page):
    body = page.partition("<body>")[2].partition("<script>")[0]
    return " ".join(html.unescape(re.sub("<.*?>", "", body)).split())


def test_text_is_left_out_and_each_missing_estimate_has_its_fix(cases):
    done, page = report(cases)
    assert done.exit_code == 0, done.output
    assert "A made-up answer" not in page
    assert "A made-up question" not in page
    assert "said so" not in page
    assert "\0" not in page
    for sentence in [
        "The judge made 8 of the 11 points.",
        "the anchor set e_unrescored with judge version v5.",
        "The judge has not been measured",
        "the anchors of b_tampered are not as they were frozen.",
        "judge-anchor restore --repair",
        "This rubric has no baseline.",
        "judge-anchor rescore --judge v5 --all --anchor-set e_unrescored --project-dir",
        "=1+1\N{REPLACEMENT CHARACTER}|@x",
    ]:
        assert sentence in page


def test_options_choose_the_views_the_period_and_the_text(cases):
    done, page = report(cases, "--app", "crowded", "--period", "2025-06-01", "--include-text")
    assert done.exit_code == 0, done.output
    assert "Jun 2025 against f_crowded" in page
    assert "Jul 2025" not in page
    assert "A made-up answer" in page
    assert "a_example" not in page


@pytest.mark.parametrize(
    ("args", "output", "message"),
    [
        (["--rubric", "tone"], "r.html", "No rubric 'tone'"),
        (["--app", "markup", "--period", "2026-05-02"], "r.html", "It has: 2026-05-01."),
        (["--since", "2031-01-01"], "r.html", "Nothing was scored since 2031-01-01"),
        (["--app", "markup"], "profiles.yml/r.html", "Cannot write"),
    ],
)
def test_a_bad_option_is_named(cases, args, output, message):
    done, _ = report(cases, *args, output=output)
    assert (done.exit_code, message in done.output) == (2, True), done.output
    assert not (cases.dir / "r.html").exists()


def test_marts_that_are_empty_or_not_built_say_what_to_do(scratch):
    warehouse, reader = scratch
    for mart in ("anchor_sets", "standardised_rates", "changes", "attribution", "drift_verdicts"):
        warehouse.query(f"delete from judge_anchor__{mart}")
    page = render_page(reader(), include_text=True)
    assert "No anchor set is declared." in page
    warehouse.query("drop table judge_anchor__attribution")
    with pytest.raises(Exception, match="does not exist"):
        render_page(reader())


def test_the_file_stays_small_with_many_views_and_huge_texts(scratch):
    """Quotes take five bytes each once escaped."""
    warehouse, reader = scratch
    huge = "repeat('\"', 3000)"
    marts = warehouse.query("""
        select table_name, list(column_name) as columns from information_schema.columns
        where starts_with(table_name, 'judge_anchor__') group by table_name""")
    for mart in marts:
        name, columns = mart["table_name"], set(mart["columns"])
        long = columns & {"segment", "summary", "input_text", "output_text", "example"}
        changes = ", ".join(f"{column} || {huge} as {column}" for column in long)
        rows = f"select * {f'replace ({changes})' if long else ''} from {name}"
        if "anchor_set" in columns:
            rows += " where anchor_set = 'f_crowded'"
        if {"rubric", "anchor_set"} <= columns:
            copies = "range(2)" if name.endswith("paths") else "range(40)"
            rows = (
                f"select marts.* replace (rubric || n as rubric) from ({rows}) marts, {copies} t(n)"
            )
        warehouse.query(f"create or replace table {name} as {rows}")
    page = render_page(reader(), include_text=True)
    shown = page.count("<option")
    assert 4 < shown <= MAX_VIEWS
    assert "Left out: more flips" in page
    assert f"Left out: more views ({80 - shown})" in page
    assert len(page.encode()) < 5_000_000


def test_a_long_monitor_path_keeps_its_peak_and_its_end(scratch):
    warehouse, reader = scratch
    warehouse.query("""
        create or replace table judge_anchor__monitor_paths as
        select paths.* replace (
            bucket_end + to_hours(n) as bucket_end, if(n = 7777, 50e0, -n / 1e4) as log_evidence)
        from judge_anchor__monitor_paths as paths, range(20000) t(n)
        where anchor_set = 'a_example' and monitor = 'anchor'""")
    key = {"anchor_set": "a_example", "rubric": "overall"}
    (path,) = read_monitors(reader(), key).anchor_paths.rows
    heights = [row["log_evidence"] for row in path]
    assert (len(path), max(heights), heights[-1]) == (POINTS_PER_PATH + 1, 50, -1.9999)


def test_numbers_are_spelt_as_in_the_marts_sentences():
    assert [spelling.points(x) for x in (0.0125, -0.0125, -0.0004, None)] == [
        "+1.3",
        f"{spelling.MINUS}1.3",
        "+0.0",
        spelling.MISSING,
    ]
    names = [_wording.period_name(dt.date(2026, 10, 5), p) for p in ("day", "week", "quarter")]
    assert names == ["5 Oct 2026", "Week of 5 Oct 2026", "Q4 2026"]


def test_a_period_ends_where_the_next_starts():
    ends = [period_end(dt.date(2026, 12, 1), period) for period in ("day", "week", "month")]
    ends.append(period_end(dt.date(2026, 10, 1), "quarter"))
    assert [f"{end:%y-%m-%d}" for end in ends] == ["26-12-02", "26-12-08", "27-01-01", "27-01-01"]


def test_markdown_is_short_and_holds_names_only_in_code_spans(cases):
    for args in ([], ["--app", "markup"]):
        done, _ = report(cases, "--format", "markdown", *args, output="gist.md")
        assert done.exit_code == 0, done.output
        gist = (cases.dir / "gist.md").read_text()
        assert len(gist) < 4000
        assert not re.search(r"[<@\0]", re.sub("`[^`]*`", "", gist))
    assert "| Judge | +8.0 |" in gist
    assert "`<b>v5</b>`" in gist
    assert MARKUP not in gist
