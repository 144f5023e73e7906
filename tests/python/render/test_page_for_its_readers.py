"""What a reader must be able to find on the page, in Chromium. All the data is made up."""

import base64
import re
import shutil
import subprocess

import pandas as pd
import pytest
from harness.browser import opened, unfold
from harness.data import unavailable

import judge_anchor
from judge_anchor.api import SCENARIOS

pytestmark = pytest.mark.ci_only
BACKGROUNDS = """marks => marks.map(
    mark => getComputedStyle(mark).backgroundColor.match(/\\d+/g).slice(0, 2).map(Number))"""
COLOURS = """([before, after]) => Promise.all([before, after].map(async (src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    const canvas = new OffscreenCanvas(60, 40).getContext("2d");
    canvas.imageSmoothingQuality = "high";
    canvas.drawImage(image, 0, 0, 60, 40);
    return [...canvas.getImageData(0, 0, 60, 40).data];
}))"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folders = {}

    def folder(scenario):
        if scenario not in folders:
            folders[scenario] = tmp_path_factory.mktemp(scenario) / "demo"
            judge_anchor.demo(scenario, dir=folders[scenario])
        return folders[scenario]

    return folder


def visible(page, selector):
    return page.locator(f"{selector} >> visible=true")


def release(name, accuracy, safety, **columns):
    cases = range(100)
    return pd.DataFrame(
        {
            "id": cases,
            "release": name,
            "question": [f"Question {n}?" for n in cases],
            "answer": [f"Answer {n} of {name}." for n in cases],
            "accuracy": [int(n < accuracy) for n in cases],
            "safety": [int(n < safety) for n in cases],
            "judge_version": "v1",
            **columns,
        }
    )


def test_each_broken_case_has_its_input_and_both_answers_but_only_on_request(browser, demo):
    folder = demo("releases")
    file = judge_anchor.report(folder / "text.html", include_text=True, dir=folder)
    with opened(browser, file) as page:
        assert page.evaluate("document.documentElement.scrollHeight") <= 3000
        unfold(page)
        texts = page.locator(".release_flips tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.querySelectorAll('.text')].map(td => td.innerText))"
        )
        assert len(texts) > 20
        assert all(all(cells[:3]) for cells in texts)
        assert any(cells[3] and cells[4] for cells in texts)
        for result, colours in {"broke": ["green", "red"], "fixed": ["red", "green"]}.items():
            row = page.locator(f".release_flips tr:has([data-kind]:text-is('{result}')):has(mark)")
            marks = row.first.locator(".half mark:first-of-type").evaluate_all(BACKGROUNDS)
            assert ["red" if red > green else "green" for red, green in marks] == colours
    assert texts[0][2] not in (folder / "report.html").read_text()


def test_a_saved_chart_is_the_same_picture_outside_a_browser(browser, demo, tmp_path):
    if not shutil.which("rsvg-convert"):
        unavailable("No rsvg-convert on PATH. On Debian: apt-get install librsvg2-bin")
    with opened(browser, demo("split") / "report.html") as page:
        with page.expect_download() as download:
            visible(page, ".waterfall button").press("Enter")
        svg = download.value.path().read_bytes()
    png = subprocess.run(["rsvg-convert"], input=svg, capture_output=True, check=True).stdout
    pictures = [
        f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        for kind, data in {"svg+xml": svg, "png": png}.items()
    ]
    with browser.new_context(offline=True) as context:
        ours, theirs = context.new_page().evaluate(COLOURS, pictures)
    assert b"Who moved the pass rate" in svg
    assert b"overall, May 2026 against jan_2026" in svg
    assert b"var(" not in re.sub(rb'style="[^"]*"', b"", svg)
    assert sum(value < 200 for value in theirs) > 200
    assert sum(abs(a - b) > 90 for a, b in zip(ours, theirs, strict=True)) < 20


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_demos_first_screen_holds_the_answer_and_its_page_is_short(browser, demo, scenario):
    with opened(browser, demo(scenario) / "report.html") as page:
        page.set_viewport_size({"width": 1280, "height": 800})
        for part in (".decision", "h1", ".answer figure", ".next"):
            box = visible(page, part).bounding_box()
            assert box["y"] + box["height"] <= 800
        assert page.locator(".alarms").count() == judge_anchor.status(demo(scenario)).is_tripped
        first_screen = " ".join(visible(page, ":is(.alarms, .answer)").all_inner_texts())
        assert not re.search(r"\b(slice|bucket|seal|mart)s?\b", first_screen)
        assert len(re.findall("or its inputs", page.locator("main").inner_text())) <= 1
        assert page.evaluate("document.documentElement.scrollHeight") <= 3000
        page.set_viewport_size({"width": 360, "height": 740})
        unfold(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_worked_example_leads_with_the_judge_and_names_no_driver(browser, demo):
    with opened(browser, demo("split") / "report.html") as page:
        assert visible(page, "h1").inner_text().startswith("The judge made 8 of the 11 points.\n")
        unfold(page)
        assert "medium" not in page.locator("main").inner_text()


def test_the_replays_one_bar_for_the_questions_is_the_headlines_figure(browser, demo):
    with opened(browser, demo("replay") / "report.html") as page:
        [size] = re.findall(r"The questions got easier by (\S+) points", page.inner_text("h1"))
        labels = page.locator(".waterfall text").all_text_contents()
        assert (f"+{size}" in labels, page.locator(".waterfall .mix").count()) == (True, 1)
        assert labels[-5:] == ["Baseline", "Judge", "Questions", "Product", "Feb 2026"]


def test_releases_side_by_side_get_no_waterfall_and_their_alarm_shows(browser, demo):
    with opened(browser, demo("rollout") / "report.html") as page:
        assert (page.locator(".waterfall").count(), page.locator(".rates .rate").count()) == (0, 2)
        assert "the live release has lost to its base" in page.inner_text(".alarms")
        assert "Roll the release back" in page.inner_text(".next")


def test_the_keyboard_opens_details_and_keeps_its_place_in_a_longer_list(browser, demo):
    with opened(browser, demo("releases") / "report.html") as page:
        assert not page.locator(".split").is_visible()
        page.locator("summary", has_text="The figures").press("Enter")
        assert page.locator(".split").is_visible()
        assert visible(page, ".release_flips tbody tr").count() == 5
        visible(page, "button:has-text('Show all')").first.press("Enter")
        assert page.evaluate("document.activeElement.tagName") == "TR"


def test_a_list_is_filtered_by_segment_and_says_so_in_print(browser, demo):
    with opened(browser, demo("releases") / "report.html") as page:
        section = visible(page, "section:has(.release_flips)")
        section.get_by_label("Segment").select_option("billing")
        assert set(visible(section, "[data-segment]").all_inner_texts()) == {"billing"}
        page.emulate_media(media="print")
        assert visible(section, ".filtered").inner_text().startswith("Filtered to billing")


def test_replays_flaky_cases_and_wins_show_only_where_there_is_one(browser, demo, tmp_path):
    trials = [release(name, 50 + n, 90, epoch=n) for name in ("r1", "r2") for n in (0, 9)]
    trials = pd.concat(trials).assign(answer=lambda rows: rows.answer + rows.epoch.astype(str))
    shown = {"first_release": ["r1", "r2"] * 20, "second_release": ["r2", "r1"] * 20}
    picks = pd.DataFrame(shown).assign(case_id=lambda rows: rows.index // 2, winner="r2")
    judge_anchor.run(trials, preferences=picks, dir=tmp_path / "f")
    special = {"The inputs that broke in the replay", "Flaky cases", "Pairwise verdicts"}
    found = {}
    folders = {"own": tmp_path / "f", "split": demo("split"), "replay": demo("replay")}
    for name, folder in folders.items():
        with opened(browser, folder / "report.html") as page:
            found[name] = special & set(page.locator("h2").all_text_contents())
    assert found == {
        "own": {"Flaky cases", "Pairwise verdicts"},
        "split": set(),
        "replay": {"The inputs that broke in the replay"},
    }


def test_a_judge_that_did_not_move_gets_no_where(browser, demo):
    for scenario, count in {"replay": 0, "releases": 1}.items():
        with opened(browser, demo(scenario) / "report.html") as page:
            assert page.locator("h3", has_text="Where the judge moved").count() == count


def test_a_rescore_brings_the_page_up_to_date(tmp_path, monkeypatch):
    (tmp_path / "page_judge.py").write_text("def judge(item):\n    return 1\n")
    monkeypatch.chdir(tmp_path)
    config = {"judges": [{"version": "v2", "function": "page_judge:judge"}]}
    both = [release("r1", 70, 70), release("r2", 90, 90, judge_version="v2")]
    judge_anchor.run(both, config=config, dir="f")
    assert "judge-anchor rescore" in (tmp_path / "f/report.html").read_text()
    judge_anchor.rescore(dir="f")
    page = (tmp_path / "f/report.html").read_text()
    assert ("The product got worse" in page, "rescore --judge" in page) == (True, False)


def test_an_earlier_periods_commands_keep_the_period(browser, demo):
    folder = demo("drift")
    for month in ("2026-01-01", "2026-04-01"):
        file = judge_anchor.report(folder / "then.html", period=month, dir=folder)
        with opened(browser, file) as page:
            commands = [c for c in page.locator("code, pre").all_text_contents() if " report" in c]
            assert "newer files" not in page.locator("main").inner_text()
        assert [command for command in commands if f"--period {month}" not in command] == []
    assert commands


def test_a_failed_comparison_shows_what_failed(browser, tmp_path):
    old, new = release("old", 60, 90, latency_ms=500), release("new", 80, 90, latency_ms=1000)
    judge_anchor.compare(
        new, against=old, limits={"latency_ms": 200}, report=tmp_path / "slow.html"
    )
    with opened(browser, tmp_path / "slow.html") as page:
        assert visible(page, ".level").inner_text() == "1,000 ms from 500 ms"
        assert (visible(page, ".answer figure").count(), "latency_ms" in page.title()) == (0, True)
        assert "The limit for latency_ms is a rise of 200." in page.inner_text("body")

    segment = ["billing"] * 25 + ["other"] * 75
    old = release("old", 30, 90, segment=segment)
    new = release("new", 100, 90, segment=segment).assign(accuracy=[0] * 20 + [1] * 80)
    judge_anchor.compare(new, against=old, report=tmp_path / "segment.html")
    with opened(browser, tmp_path / "segment.html") as page:
        assert "Over all segments, the product got better" in visible(page, "h1").inner_text()
        assert re.search("billing.*100.0%.*20.0%", page.inner_text(".segment_changes"), re.S)


def test_a_folders_page_asks_for_a_file_and_shows_a_break_under_the_new_judge(browser, tmp_path):
    old, new = release("r1", 60, 90), release("r2", 70, 90, judge_version="v2")
    folder = judge_anchor.run(old, new, dir=tmp_path / "f", lower_is_better="safety").dir
    with opened(browser, folder / "report.html") as page:
        assert "run FILE --release r1 --judge-version v2" in visible(page, ".next").inner_text()
    again = judge_anchor.run(release("r1", 90, 90, judge_version="v2"), dir=folder)
    assert "A low score is good for safety" in again.compare().text
    with opened(browser, folder / "report.html") as page:
        row = visible(page, ".release_flips tr:has([data-kind]:text-is('broke'))").first
        assert row.locator("td.n").all_inner_texts() == ["100.0%", "0.0%"]
