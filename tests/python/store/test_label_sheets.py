"""The label sheet, from a run folder to a spreadsheet and back."""

import csv
import io

import duckdb
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from harness.files import Loader
from harness.releases import release
from harness.user_project import ROOT, run_cli

import judge_anchor
from judge_anchor._render.sheets import COLUMNS, CUT
from judge_anchor._store.loading import attributes
from judge_anchor._store.loading.labels import sheet_key
from judge_anchor.cli import main

TEXTS = ["=1+1", "@sum(1)", " -2+3", 'a, "b"\nc\0', "😀" * 20_000, "-5"]
CONFIG = {"attributes": ["Model Name"], "labels_per_period": 200}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The ids 000 to 059 lose their zeros in a spreadsheet."""
    frame = pd.DataFrame({"id": [f"{n:03}" for n in range(60)], "created_at": "2026-01-10"})
    frame = frame.assign(input="q", output=TEXTS * 10, score=[1, 1, 0] * 20)
    frame["model_name"] = ["small", "large"] * 30
    return judge_anchor.run(frame, config=CONFIG, dir=tmp_path_factory.mktemp("sheets") / "evals")


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_sheet_has_the_text_as_text_and_no_verdict(results, tmp_path):
    sheet = results.label(tmp_path / "a.csv")
    rows = read(sheet.path)
    queue = results.label_queue.sort_values("queue_position")
    assert [row["output_id"] for row in rows] == queue.output_id.tolist()
    assert (list(rows[0]), {row["score"] for row in rows}) == (COLUMNS, {""})
    guarded = ["'=1+1", "'@sum(1)", "' -2+3", 'a, "b"\nc\ufffd', "😀" * 16_000 + CUT, "-5"]
    assert {row["output_text"] for row in rows} == set(guarded)

    cells = list(openpyxl.load_workbook(results.label(tmp_path / "a.xlsx").path).active["D"])
    assert "=1+1" in {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} == {"s"}


def test_a_sheet_in_use_is_set_aside_and_a_short_queue_is_said(results, tmp_path):
    (tmp_path / "a.csv").write_text("half filled")
    flags = ["--dir", str(results.dir), "--output", str(tmp_path / "a.csv"), "--count", "70"]
    printed = CliRunner().invoke(main, ["label", *flags]).output
    assert "The queue holds 60 outputs" in printed
    assert f"--labels {tmp_path / 'a.csv'}" in printed
    assert (tmp_path / "a.csv.1.bak").read_text() == "half filled"
    for name, count, message in (("a.pdf", 1, "must end in"), ("a.csv", 0, "1 or more")):
        with pytest.raises(judge_anchor.BadInput, match=message):
            results.label(tmp_path / name, count)


def test_it_comes_back_mangled_reordered_and_partly_filled(results, tmp_path):
    assert "judge-anchor label" in results.status().text
    rows = read(results.label(tmp_path / "a.csv", 40).path)[::-1]
    for number, row in enumerate(rows):
        verdict = "FALSE" if int(row["output_id"]) % 3 == 2 else "TRUE"
        row |= {"output_id": int(row["output_id"]), "score": verdict if number >= 10 else ""}
    rows[12]["score"], rows[20]["score"] = "pss", "11"
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, delimiter=";")
    writer.writeheader()
    text.write("\r\n")
    writer.writerows(rows)
    (tmp_path / "back.csv").write_text(text.getvalue(), encoding="utf-8", newline="")

    again = judge_anchor.run(labels=tmp_path / "back.csv", dir=results.dir)
    [rate] = again.human_rates.itertuples()
    assert (rate.label_count, rate.human_rate) == (28, pytest.approx(2 / 3))
    notes = " ".join(again.notes)
    assert "row 15 of back.csv has the label 'pss'" in notes
    assert "row 23 of back.csv has the label '11'" in notes
    assert "10 row(s)" in notes
    assert len(again.label_queue) == 32
    assert "People would give a pass rate of 66.7%" in " ".join(again.status().text.split())


@pytest.mark.ci_only
def test_overrides_count_in_no_rate_also_where_format_3_stored_them(tmp_path):
    tools = ROOT / "tests" / "python" / "fixtures" / "tools"
    rated, folder = tools / "promptfoo" / "rated.json.gz", tmp_path / "evals"
    done = run_cli(
        "run", rated, "--dir", folder, env={"PYTHONPATH": str(release("10108cb") / "src")}
    )
    assert "from 3 labelled outputs" in " ".join(done.stdout.split()), done.stderr
    assert judge_anchor.open(folder).human_rates.label_count.sum() == 0
    again = judge_anchor.run(tools / "inspect" / "edited.json.gz", dir=tmp_path / "other")
    assert again.human_rates.label_count.sum() == 0
    for each in (folder, again.dir):
        with duckdb.connect(each / "warehouse.duckdb") as db:
            picks = db.sql("select distinct picked_as from fct_judge_anchor__labels").fetchall()
        assert picks == [("override",)]


@pytest.mark.parametrize("form", ["page", "sheet", "sheet without keys"])
def test_a_label_counts_only_for_the_answer_that_was_read(tmp_path, form):
    """Each answer that was read, with its cell as it comes back. The last four have changed."""
    cells = {
        "=1+1": "'=1+1",
        "007": "7",
        "3-1": "1-Mar",
        "true": "TRUE",
        "a\r\nb\x01": "a\nb\ufffd",
    }
    cells |= {"😀" * 20_000: "😀" * 16_000 + CUT, "né": "nÃ©", "ok 😀": "ok ??"}
    cells |= {text: text for text in ("Reply 1", "12", "是", "x > 1")}
    answers = [*list(cells)[:-4], "Reply 2", "13", "否", "x < 1"]
    ids = [f"r1:{n:02}" for n in range(len(cells))]
    keys = [sheet_key(i, "overall", "pair1", text) for i, text in zip(ids, cells, strict=True)]
    labels = pd.DataFrame({"output_id": keys if form == "page" else ids, "score": 1})
    if form != "page":
        labels["output_text"] = list(cells.values())
    if form == "sheet":
        labels["sheet_key"] = keys
    results = pd.DataFrame({"id": [i[3:] for i in ids], "output": answers, "score": 1})
    loader = Loader(tmp_path)
    files = {"results": ("r1.csv", results), "human_labels": ("labels.csv", labels)}
    loader.load({k: loader.write(name, f.to_csv(index=False)) for k, (name, f) in files.items()})
    picked_as = None if form == "sheet without keys" else "pair1"
    assert loader.rows("human_labels", "output_id, picked_as") == [(i, picked_as) for i in ids[:-4]]
    assert "Warning: 4 label(s)" in " ".join(loader.loaded.notes)


def test_attributes_are_read_from_files_under_any_spelling(tmp_path):
    loader = Loader(tmp_path)
    loader.memory.attributes = attributes.declared({"attributes": ["Model Name", "meta.lang", "x"]})
    row = '{"id": 1, "score": 1, "modelName": "big", "meta": {"lang": "de"}}'
    loader.load({"results": loader.write("r1.json", f"[{row}]")})
    assert loader.rows("outputs", '"model name", "meta.lang", x') == [("big", "de", None)]
    assert "no stored output has the attribute x" in loader.loaded.warnings[0]
    with pytest.raises(judge_anchor.BadInput, match="cannot keep"):
        attributes.declared({"attributes": ['a" text; {{ 1 }}']})
