"""The report in headless Chromium, with no network, held against the marts."""

import itertools
import os
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from report_cases import MARKUP, OUTPUT_MARKUP, every_case

pytestmark = pytest.mark.ci_only

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
NO_CHROMIUM = "No chromium on PATH. Install it, on Debian with: apt-get install chromium"
BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
PAIRED = (
    "fail_to_pass_count pass_to_fail_count unchanged_count pair_count unscored_count churn_rate"
)


@pytest.fixture(scope="module")
def cases(new_project, engine):
    project = every_case(new_project, engine)
    done = project.cli("report", "--include-text")
    assert done.returncode == 0, done.stderr
    return project


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CHROMIUM)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, cases):
    """Whatever a test does, the page logs nothing and asks for nothing but its own file."""
    address = (cases.dir / "report.html").as_uri()
    with browser.new_context(offline=True) as context:
        page, seen = context.new_page(), []
        page.on("console", lambda message: seen.append(message.text))
        page.on("pageerror", seen.append)
        page.on("request", lambda request: seen.append(request.url))
        page.goto(address)
        yield page
    assert seen == [address]


def show(page, name):
    option = page.locator("option", has_text=name).first.get_attribute("value")
    page.select_option("#view", option)
    page.wait_for_selector(f"[data-views='{option}']")


def numbers(page, selector):
    """The numbers in the visible cells, with None for a dash."""
    text = " ".join(page.locator(f"{selector} >> visible=true").all_inner_texts())
    text = text.replace("\N{MINUS SIGN}", "-").replace(",", "")
    found = re.findall(r"-?[\d.]+|\N{EN DASH}", text)
    return [None if number == "\N{EN DASH}" else float(number) for number in found]


def expected(rows, columns):
    """A name that ends in ± brings its interval. All but counts and kappa show times 100."""
    values = []
    for row, column in itertools.product(rows.to_dict("records"), columns.split()):
        name = column.rstrip("±")
        has_interval = name != column and pd.notna(row[f"{name}_lower"])
        scale = 1 if name.endswith(("_count", "kappa")) else 100
        for end in ("", "_lower", "_upper") if has_interval else ("",):
            value = row[name + end]
            values.append(
                None
                if pd.isna(value)
                else pytest.approx(value * scale, abs=0.0501 if scale == 100 else 0.0051)
            )
    return values


@pytest.mark.parametrize(
    ("anchor_set", "metric"),
    [("a_example", "pass_rate"), ("f_crowded", "mean_score"), ("e_unrescored", "pass_rate")],
)
def test_the_numbers_on_the_page_are_the_marts(page, cases, anchor_set, metric):
    def rows(mart, order):
        where = f"anchor_set = '{anchor_set}' and metric = '{metric}'"
        return cases.sql(f"select * from judge_anchor__{mart} where {where} order by {order}")

    periods = rows("attribution", "period_start desc")
    answer = periods.head(1)
    show(page, f"{anchor_set} · {answer.rubric[0]} · {metric.replace('_', ' ')}")
    for button in page.locator("button >> visible=true").element_handles():
        button.click()
    shifts = "judge_shift± mix_shift± product_shift±"
    is_split = answer.judge_shift.notna().all()

    split = f"{shifts} {'' if is_split else 'unattributed_shift'} total_shift±"
    assert numbers(page, ".split td") == expected(answer, split)
    steps = shifts.replace("±", "") if is_split else "mix_shift unattributed_shift"
    labels = page.locator(".waterfall text >> visible=true").all_text_contents()
    drawn = [float(t.strip("%").replace("\N{MINUS SIGN}", "-")) for t in labels if "." in t]
    assert drawn == expected(answer, f"{steps} baseline_rate observed_rate")
    rates = rows("standardised_rates", "period_start desc").head(1)
    three = "raw_rate standardised_rate judge_adjusted_rate"
    assert numbers(page, ".trend + div .legend b") == expected(rates, three)
    if len(periods) > 1:
        columns = f"scored_count observed_rate total_shift± {shifts}"
        assert numbers(page, ".attribution td.n") == expected(periods, columns)

    segments = rows("segment_rates", "segment")
    segments = segments[segments.period_start == answer.period_start[0]].set_index("segment")
    names = page.locator(".segment_rates .name >> visible=true").all_inner_texts()
    assert len(set(names)) == min(len(segments), 30)
    columns = "scored_count baseline_share share baseline_rate rate "
    columns += "judge_contribution mix_contribution product_contribution"
    assert numbers(page, ".segment_rates td.n") == expected(segments.loc[names], columns)
    runs = rows("judge_shifts", "run_at desc")
    assert numbers(page, ".judge_shifts td.n")[:-1] == expected(runs, f"shift± {PAIRED}")


def test_shadow_agreement_and_monitors_are_the_marts(page, cases):
    def rows(mart, clauses=""):
        return cases.sql(f"select * from judge_anchor__{mart} where app = 'example' {clauses}")

    show(page, "a_example")
    shadow = expected(rows("shadow_shifts"), f"shift± anchor_shift± {PAIRED}")
    assert numbers(page, ".shadow_shifts td.n")[:-1] == shadow != []
    agreement = rows("human_agreement", "order by run_at desc")
    columns = "label_count kappa true_positive_rate true_negative_rate gap±"
    assert numbers(page, ".human_agreement td.n") == expected(agreement, columns) != []
    ends = rows("monitor_paths", "order by bucket_end").drop_duplicates(["segment"], keep="last")
    ends = ends.sort_values(["monitor", "log_evidence"], ascending=[True, False]).head(4)
    assert numbers(page, ".monitor .legend b") == pytest.approx(list(ends.log_evidence), abs=0.0501)


def test_every_chart_is_drawn_and_the_bars_are_to_scale(page):
    def boxes(selector):
        return page.locator(f"{selector} > path >> visible=true").evaluate_all(
            "ps => ps.map(p => p.getBBox()).map(({y, width, height}) => ({y, width, height}))"
        )

    show(page, "a_example")
    judge, mix, product = (boxes(f".waterfall .{p}")[0] for p in ("judge", "mix", "product"))
    points = [8 * bar["height"] / judge["height"] for bar in (mix, product)]
    assert points == pytest.approx([2.3262, 0.9738], abs=0.01)
    assert mix["y"] + mix["height"] == pytest.approx(judge["y"], abs=0.01)
    show(page, "f_crowded")
    for line in ("raw_rate", "standardised_rate", "judge_adjusted_rate"):
        assert boxes(f".trend .{line}")[0]["width"] > 250
    assert len(boxes(".monitor .evidence")) >= 3
    assert page.locator(".monitor:visible .threshold").count() == 2


def test_markup_shows_as_text(page):
    show(page, "d_markup")
    assert MARKUP in page.locator(".segment_rates .name >> visible=true").all_inner_texts()
    assert set(page.locator(".text bdi >> visible=true").all_inner_texts()) == {OUTPUT_MARKUP}
    assert "rubric <i>it's</i>" in page.locator(".kicker >> visible=true").inner_text()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


@pytest.mark.parametrize(("media", "width"), [("screen", 1200), ("screen", 360), ("print", 688)])
def test_each_view_fits_and_no_chart_labels_collide(page, media, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(media=media)
    for number in range(1, page.locator("option").count() + 1):
        page.evaluate(f"location.hash = {number}")
        page.wait_for_selector(f"[data-views='{number}']")
        assert page.locator("h1 >> visible=true").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        labels = page.locator("figure text >> visible=true").evaluate_all(BOXES)
        for a, b in itertools.combinations(labels, 2):
            is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
            assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"], (number, a, b)
