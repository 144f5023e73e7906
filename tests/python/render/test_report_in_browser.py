"""The report in headless Chromium, with no network, held against the marts."""

import itertools
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from harness.browser import opened, unfold
from harness.report_cases import MARKUP, OUTPUT_MARKUP, every_case, scenario

from judge_anchor._demo.releases import write_release_scenario

pytestmark = pytest.mark.ci_only

BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
PAIRED = (
    "fail_to_pass_count pass_to_fail_count unchanged_count pair_count unscored_count churn_rate"
)


@pytest.fixture(scope="module")
def cases(new_project):
    project = every_case(new_project)
    done = project.command("report", "--include-text")
    assert done.returncode == 0, done.stderr
    return project


@pytest.fixture
def page(browser, cases):
    with opened(browser, cases.dir / "report.html") as page:
        yield page


def show(page, name):
    option = page.locator("#view option", has_text=name).first.get_attribute("value")
    page.select_option("#view", option)
    page.wait_for_selector(f"[data-views='{option}']")
    unfold(page)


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
    show(page, f"{anchor_set} ({metric.replace('_', ' ')})")
    shifts = "judge_shift± mix_shift± product_shift±"
    is_split = answer.judge_shift.notna().all()

    split = f"{shifts} {'' if is_split else 'unattributed_shift'} total_shift±"
    assert numbers(page, ".split td") == expected(answer, split)
    steps = shifts.replace("±", "") if is_split else "mix_shift unattributed_shift"
    labels = page.locator(".waterfall text >> visible=true").all_text_contents()
    drawn = [float(t.strip("%").replace("\N{MINUS SIGN}", "-")) for t in labels if "." in t]
    assert drawn == expected(answer, f"{steps} baseline_rate observed_rate")
    if len(periods) > 1:
        columns = f"scored_count observed_rate total_shift± {shifts}"
        assert numbers(page, ".attribution td.n") == expected(periods, columns)

    segments = rows("segment_rates", "segment")
    segments = segments[segments.period_start == answer.period_start[0]].set_index("segment")
    names = page.locator(".segment_rates .name >> visible=true").all_inner_texts()
    assert len(set(names)) == len(segments)
    columns = "scored_count baseline_share share baseline_rate rate "
    columns += "judge_contribution± relative_mix_contribution± product_contribution±"
    assert numbers(page, ".segment_rates td.n") == expected(segments.loc[names], columns)
    runs = rows("judge_shifts", "run_at desc")
    assert numbers(page, ".judge_shifts td.n")[:-1] == expected(runs, f"shift± {PAIRED}")


def test_shadow_agreement_and_people_are_the_marts(page, cases):
    def rows(mart, clauses=""):
        return cases.sql(f"select * from judge_anchor__{mart} where app = 'example' {clauses}")

    show(page, "a_example")
    shadow = expected(rows("shadow_shifts"), f"shift± anchor_shift± {PAIRED}")
    assert numbers(page, ".shadow_shifts td.n")[:-1] == shadow != []
    agreement = rows("human_agreement", "order by run_at desc")
    columns = "label_count kappa± true_positive_rate true_negative_rate gap±"
    assert numbers(page, ".human_agreement td.n") == expected(agreement, columns) != []
    columns = "label_count judge_rate human_rate± gap±"
    people = rows("human_rates", "and label_count > 0 order by step_number desc")
    assert numbers(page, ".human_rates td.n") == expected(people, columns) != []
    columns = "label_count previous_agreement_rate agreement_rate agreement_shift±"
    assert numbers(page, ".closer_judges td.n") == expected(rows("closer_judges"), columns) != []


def test_every_chart_is_drawn_and_the_bars_are_to_scale(page):
    def boxes(selector):
        return page.locator(f"{selector} >> visible=true").evaluate_all(
            "ps => ps.map(p => p.getBBox()).map(({y, width, height}) => ({y, width, height}))"
        )

    show(page, "a_example")
    judge, mix, product = (boxes(f".waterfall .{p}")[0] for p in ("judge", "mix", "product"))
    points = [8 * bar["height"] / judge["height"] for bar in (mix, product)]
    assert points == pytest.approx([2.3262, 0.9738], abs=0.01)
    assert mix["y"] + mix["height"] == pytest.approx(judge["y"], abs=0.01)
    show(page, "f_crowded")
    for line in ("reported", "comparable"):
        assert boxes(f".trend .{line}")[0]["width"] > 200
    assert len(boxes(".monitor .evidence")) >= 3
    assert page.locator(".monitor:visible .threshold").count() == 2


def test_markup_shows_as_text(page):
    show(page, "d_markup")
    assert MARKUP in page.locator(".segment_rates .name >> visible=true").all_inner_texts()
    texts = set(page.locator(".text bdi >> visible=true").all_inner_texts())
    assert texts >= {OUTPUT_MARKUP, "<u>live said so</u>", "<u>rescore said so</u>"}
    assert "markup, <i>it's</i>" in page.locator(".kicker >> visible=true").inner_text()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


@pytest.mark.parametrize(("media", "width"), [("screen", 1200), ("screen", 360), ("print", 688)])
def test_each_view_fits_and_no_chart_labels_collide(page, media, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(media=media)
    for number in range(1, page.locator("#view option").count() + 1):
        page.evaluate(f"location.hash = {number}")
        page.wait_for_selector(f"[data-views='{number}']")
        unfold(page)
        assert page.locator("h1 >> visible=true").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        tables = page.locator("table >> visible=true").evaluate_all(BOXES)
        assert max(table["right"] for table in tables) <= width
        labels = page.locator("figure text >> visible=true").evaluate_all(BOXES)
        for a, b in itertools.combinations(labels, 2):
            is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
            assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"], (number, a, b)


def saved(page, button):
    with page.expect_download() as download:
        button.press("Enter")
    return download.value.path()


def test_every_flip_can_be_searched_filtered_sorted_and_saved_by_keyboard(page, cases):
    show(page, "d_markup")
    flips = cases.sql("""
        select * from judge_anchor__anchor_flips where app = 'markup' and flip like '%_to_%'
    """)
    section = page.locator("details:has(.anchor_flips) >> visible=true")
    ids = section.locator(".anchor_flips td:first-child >> visible=true")
    assert sorted(ids.all_inner_texts()) == sorted(flips.output_id)
    for is_reversed in (False, True):
        section.locator(".anchor_flips th").first.press("Enter")
        assert ids.all_inner_texts() == sorted(flips.output_id, reverse=is_reversed)

    table = pd.read_csv(saved(page, section.get_by_text("Save as CSV").last))
    assert len(table) == len(flips)
    assert set(table["Output text"]) == {"'" + OUTPUT_MARKUP}
    assert "'=1+1\N{REPLACEMENT CHARACTER}|@x" in set(table.Segment)

    section.get_by_label("Show only").select_option("pass → fail")
    assert ids.count() == (flips.flip == "pass_to_fail").sum()
    wanted = flips.output_id[flips.flip == "pass_to_fail"].iloc[0]
    section.get_by_role("searchbox").last.fill(wanted.upper())
    assert ids.all_inner_texts() == [wanted]


def test_numbers_sort_and_save_as_numbers_and_a_chart_saves_with_its_legend(page):
    show(page, "f_crowded")
    section = page.locator("section:has(.segment_rates) >> visible=true")
    section.locator("th", has_text="Product").click()
    table = pd.read_csv(saved(page, section.get_by_text("Save as CSV")))
    assert (len(table), table.Product.dropna().is_monotonic_increasing) == (35, True)
    assert table["Product, lower"].min() < table.Product.min() < 0 < table.Product.max()
    chart = ElementTree.parse(saved(page, page.locator(".trend button >> visible=true")))
    assert "Comparable with judge and questions held still" in " ".join(chart.getroot().itertext())


def test_dark_mode_turns_the_page_and_its_charts_but_not_the_print(page):
    def inks():
        look = "nodes => nodes.map(node => getComputedStyle(node))"
        [body] = page.locator("body").evaluate_all(f"{look}.map(style => style.color)")
        return {body}, set(page.locator(".waterfall text").evaluate_all(f"{look}.map(s => s.fill)"))

    light, _ = inks()
    page.emulate_media(color_scheme="dark")
    dark, drawn = inks()
    assert (dark <= drawn, light & drawn) == (True, set())
    page.emulate_media(media="print")
    assert inks()[0] == light


def test_with_releases_it_opens_on_the_newest(browser, new_project, tmp_path):
    project = scenario(new_project, tmp_path, write_release_scenario)
    assert project.command("report", "--include-text").returncode == 0
    steps = project.sql("from judge_anchor__changes where basis = 'release' order by label desc")
    shifts = "judge_shift± mix_shift± product_shift±"
    with opened(browser, project.dir / "report.html") as page:
        page.set_viewport_size({"width": 360, "height": 740})
        assert "r4 against r3" in page.locator(".kicker").first.inner_text()
        unfold(page)
        assert numbers(page, ".split td") == expected(steps.head(1), f"{shifts} total_shift±")
        columns = f"scored_count observed_rate total_shift± {shifts} trend_rate±"
        assert numbers(page, ".changes td.n") == expected(steps, columns)
        page.locator("section:has(.release_flips)").get_by_label("Show only").select_option("broke")
        broken = project.mart("release_flips").query("release == 'r4' and flip == 'pass_to_fail'")
        cases = page.locator(".release_flips td:first-child >> visible=true").all_inner_texts()
        assert sorted(cases) == sorted(broken.case_id) != []
        assert page.locator(".human_rates tbody tr").count() == 4
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
