"""The labelling page, in a real browser and back through `run` and a dbt project."""

import pandas as pd
import pytest
from harness.browser import opened
from harness.scenario import row

import judge_anchor
from judge_anchor._render import label_page

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(1)> {{ 1/0 }} \u2028 😀"
RUBRICS = [
    {"name": "overall", "description": f"Is it right? {HOSTILE}"},
    {"name": "tone", "min": 1, "max": 5},
    {"name": "share", "min": 0, "max": 100},
]


def frame(release, rights, verdicts):
    """An answer says whether it is right, so that a test can stand in for people."""
    texts = [
        f"{'right' if is_right else 'wrong'} {n} {HOSTILE}" for n, is_right in enumerate(rights)
    ]
    cases = {"id": range(len(texts)), "input": [f"question {n}" for n in range(len(texts))]}
    return pd.DataFrame(cases).assign(
        output=texts, score=verdicts, release=release, judge_version="j1"
    )


def label_by_keyboard(page, count):
    for _ in range(count):
        text = page.locator("article[aria-current] > .text").inner_text()
        page.keyboard.press("1" if text.startswith("right") else "0")


def saved(page, folder):
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


@pytest.mark.ci_only
def test_twenty_cases_by_keyboard_with_a_reload_give_the_verdict(browser, tmp_path):
    """The judge passes every new answer, and people pass none."""
    base = frame("base-release", [1] * 40, [1, 0] * 20)
    new = frame("new-release", [0] * 40, [1] * 40)
    results = judge_anchor.run(base, new, config={"rubrics": RUBRICS[:1]}, dir=tmp_path / "evals")
    assert "label new-release --against base-release" in results.compare().text
    sheet = results.label(tmp_path / "labels.html", 60, against="base-release")
    source = sheet.path.read_text(encoding="utf-8")
    assert not any(word in source for word in ("base-release", "new-release", "j1"))
    assert (
        sheet.path.read_bytes()
        == results.label(
            tmp_path / "b" / "labels.html", 60, against="base-release"
        ).path.read_bytes()
    )

    with opened(browser, sheet.path, loads=3) as page:
        page.get_by_label("Your name").fill("=Ann")
        page.keyboard.press("Enter")
        assert page.locator("#description").text_content() == RUBRICS[0]["description"]
        assert page.locator("article > .text").first.text_content().endswith(HOSTILE)
        firsts = set()
        for _ in range(10):
            firsts.add(page.locator("article > .text").first.inner_text()[:5])
            label_by_keyboard(page, 2)
        assert firsts == {"right", "wrong"}
        page.reload()
        assert page.get_by_role("status").inner_text() == "10 of 30 labelled"
        page.evaluate("localStorage.clear()")
        page.reload()
        assert page.get_by_role("status").inner_text() == "10 of 30 labelled"
        label_by_keyboard(page, 20)
        assert page.locator("img").count() == 0
        labels = saved(page, tmp_path)

    assert set(pd.read_csv(labels).labeller) == {"'=Ann"}
    results = judge_anchor.run(labels=labels, dir=results.dir)
    found = row(results.changes, label="new-release")
    assert (found.product_shift, found.human_shift, found.finding) == (0.5, -1, "worse")
    assert results.compare().exit_code == 1
    assert results.human_rates.label_count.sum() == 0
    assert results.label(tmp_path / "rest.csv", against="base-release").row_count == 40


@pytest.mark.ci_only
def test_other_scales_a_phone_and_the_way_into_a_dbt_project(new_project, browser, tmp_path):
    ids = [f"secret-release:{n}" for n in range(3)]
    outputs = pd.DataFrame({"output_id": ids, "created_at": pd.Timestamp("2026-01-10")})
    outputs = outputs.assign(output_text="x" * 300, input_text="q", judge_context=HOSTILE)
    scores = outputs[["output_id"]].assign(scored_at=pd.Timestamp("2026-01-10"), score=1)
    scores = pd.concat(scores.assign(rubric=entry["name"]) for entry in RUBRICS)
    project = new_project(rubrics=RUBRICS).load(outputs=outputs, scores=scores)
    project.build()
    assert project.command("label", "--output", "check.html").returncode == 0
    with opened(browser, project.dir / "check.html") as page:
        page.set_viewport_size({"width": 360, "height": 640})
        assert page.locator("#shared .text").last.text_content() == HOSTILE
        for _ in ids:
            page.get_by_role("button", name="Fail").click()
            page.keyboard.type("101\n")
            page.get_by_label("Score").fill("40")
            page.keyboard.press("Enter")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            page.keyboard.type("95")
        page.keyboard.press("ArrowLeft")
        assert page.locator("[aria-pressed=true]").inner_text() == "5"
        labels = pd.read_csv(saved(page, tmp_path))

    project.load(human_labels=labels).build("+judge_anchor__human_rates")
    rates = project.mart("human_rates").query("metric == 'mean_score' or rubric == 'overall'")
    assert dict(zip(rates.rubric, rates.human_rate, strict=True)) == pytest.approx(
        {"overall": 0, "tone": 1, "share": 0.4}
    )
    project.load(human_labels=labels[1:]).build("+judge_anchor__human_rates")
    assert row(project.mart("human_rates"), rubric="overall").label_count == 2


def test_a_page_needs_text_and_has_a_limit(monkeypatch):
    answer = dict.fromkeys(["input_text", "output_text", "judge_context"]) | {"rubric": "overall"}
    answer["sheet_key"] = "k"
    with pytest.raises(judge_anchor.BadInput, match="nothing to show"):
        label_page.render([[answer]], {}, "a.csv")
    long = answer | {"output_text": "x" * (label_page.CHARACTERS + 1)}
    assert b"The rest is cut" in label_page.render([[long]], {}, "a.csv")
    monkeypatch.setattr(label_page, "MOST_BYTES", 100_000)
    with pytest.raises(judge_anchor.BadInput, match="--count"):
        label_page.render([[long]], {}, "a.csv")
