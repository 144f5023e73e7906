"""Each kind of tampering, on a set of its own, and then its repair from an export."""

from types import SimpleNamespace

import duckdb
import psycopg2
import pytest
from harness import ledgers
from harness.ledgers import ANSWERS, BASELINES, ITEMS, PARTS, SEALS, VERDICTS, said

pytestmark = ledgers.postgres_only_in_ci

OWN = "anchor_set = '{name}'"
ONE = OWN + " and output_id = 'J07'"
ITEM_COPY = (
    "insert into " + ITEMS + " select anchor_set, '{}', segment, created_at, verdict_count, "
    "input_text, output_text, judge_context, field_hashes, format_version, null from " + ITEMS
)
# The set's name: the statement, and what the message must say after that name.
TAMPERINGS = {
    "edited_item": (
        f"update {ITEMS} set output_text = output_text || ' ' where {ONE}",
        "items, item J07, field output_text: edited",
    ),
    "nulled_text": (
        f"update {ITEMS} set input_text = null where {ONE}",
        "items, item J07, field input_text: edited",
    ),
    "moved_item": (
        f"update {ITEMS} set segment = 'other' where {ONE}",
        "items, item J07, field segment: edited",
    ),
    "deleted_item": (f"delete from {ITEMS} where {ONE}", "items, item J07: deleted"),
    "added_item": (f"{ITEM_COPY.format('X')} where {ONE}", "items, item X: added"),
    "duplicated_item": (f"{ITEM_COPY.format('J07')} where {ONE}", "items, item J07: duplicated"),
    "edited_hashes": (
        f"update {ITEMS} set field_hashes = field_hashes || '0' where {ONE}",
        "items, field items_digest: not the rows that were sealed",
    ),
    "edited_verdict": (
        f"update {VERDICTS} set score_label = 'fail' where {ONE}",
        "verdicts, item J07 (overall), field score_label: edited",
    ),
    "deleted_verdict": (
        f"delete from {VERDICTS} where {ONE}",
        "items, item J07: added, or its verdicts were deleted",
    ),
    "duplicated_verdict": (
        f"insert into {VERDICTS} select * from {VERDICTS} where {ONE}",
        "verdicts, item J07: added",
    ),
    "edited_baseline": (
        f"update {BASELINES} set output_count = 0 where {OWN} and segment = 'billing'",
        "baselines, item billing (overall), field output_count: edited",
    ),
    "deleted_baseline": (
        f"delete from {BASELINES} where {OWN} and score_label = 'fail'",
        "baselines, field baselines_digest: not the rows that were sealed",
    ),
    "edited_seal": (f"update {SEALS} set size = 41 where {OWN}", "seals, field size: edited"),
    "duplicated_seal": (
        f"insert into {SEALS} select * from {SEALS} where {OWN}",
        "seals: duplicated",
    ),
    "deleted_seal": (f"delete from {SEALS} where {OWN}", "seals: deleted"),
    # Its place is taken by a whole set with a valid seal, which only the pin can tell apart.
    "swapped_set": (
        "; ".join(
            f"delete from {table} where {OWN}; "
            f"update {table} set anchor_set = '{{name}}' where anchor_set = 'spare'"
            for table in [ITEMS, VERDICTS, BASELINES, SEALS]
        ),
        "but the pinned digest is",
    ),
}


@pytest.fixture(scope="module")
def story(new_project, engine, tmp_path_factory):
    sets = {name: ledgers.anchor_set(name, salt="one") for name in ["untouched", *TAMPERINGS]}
    spare = ledgers.anchor_set("spare", salt="one", min_per_segment=1)
    project = ledgers.history_project(new_project, engine, [*sets.values(), spare])
    seen = SimpleNamespace(project=project, export=tmp_path_factory.mktemp("export"))
    seen.freeze = project.build(ledgers.TO_FREEZE, ANSWERS)
    seen.digest = project.sql(f"select digest from {SEALS} where anchor_set = 'untouched'").digest[
        0
    ]
    seen.before = ledgers.ledger_rows(project)
    assert ledgers.command(project, "export", seen.export).exit_code == 0

    for name in ["untouched", "deleted_seal", "swapped_set"]:
        sets[name]["digest"] = seen.digest
    sets["swapped_set"]["min_per_segment"] = 1
    project.settings["anchor_sets"] = list(sets.values())
    ledgers.tamper(project, *(sql.format(name=name) for name, (sql, _) in TAMPERINGS.items()))
    project.build(ledgers.TO_ATTRIBUTE)
    seen.sets = project.mart("anchor_sets").set_index("anchor_set")
    seen.attribution = project.mart("attribution").set_index("anchor_set")
    seen.build = project.dbt("build", "--select", f"{ITEMS}+", check=False)
    return seen


def test_the_freeze_logs_the_line_to_pin(story):
    assert (
        "froze untouched: 40 of 40 eligible outputs. "
        f'Pin it by adding this line to its entry: digest: "{story.digest}"'
    ) in said(story.freeze)


@pytest.mark.parametrize("name", TAMPERINGS)
def test_run_names_the_change_and_gives_no_estimate(story, name):
    assert story.sets.status[name] == "tampered"
    assert story.sets.summary[name].startswith(f"Anchor set {name}, ")
    assert TAMPERINGS[name][1] in story.sets.summary[name]
    assert "restore <folder> --repair" in story.sets.summary[name]
    row = story.attribution.loc[name]
    assert row.status == "tampered"
    assert row.filter(regex="_shift|baseline_rate").isna().all()


def test_other_sets_go_on_working(story):
    assert story.sets.status["untouched"] == "intact"
    assert story.attribution.judge_shift["untouched"] == pytest.approx(0.1, abs=0.02)


def test_build_fails_and_skips_every_mart(story):
    statuses = story.build.statuses
    assert statuses["judge_anchor_anchors_match_seal"] == "fail"
    assert {statuses[name] for name in statuses if name.startswith("judge_anchor__")} == {"skipped"}
    assert f"Anchor set edited_item, {TAMPERINGS['edited_item'][1]}" in said(story.build)
    assert "restore <folder> --repair" in said(story.build)


@pytest.mark.skipif(not ledgers.HAS_TRIGGERS, reason="DuckDB 1 has no triggers")
@pytest.mark.parametrize(
    "statement", ["update {} set format_version = 2", "delete from {}", "truncate {}"]
)
def test_a_run_puts_back_triggers_that_refuse(story, statement):
    for table in [*(f"anchor_{part}" for part in PARTS), "erasures", "scores"]:
        with pytest.raises((duckdb.Error, psycopg2.Error), match="only appends"):
            story.project.sql(statement.format(f"ledger_judge_anchor__{table}"))


def test_a_sampled_run_still_sees_tampering(story):
    story.project.dbt("run", "--sample", "3 days", "--select", "fct_judge_anchor__sets")
    intact = story.project.sql("select * from fct_judge_anchor__sets where status = 'intact'")
    assert list(intact.anchor_set) == ["untouched"]


def test_export_refuses_tampered_sets_or_leaves_them_out(story, tmp_path):
    refused = ledgers.command(story.project, "export", tmp_path / "new")
    assert refused.exit_code == 2
    assert all(f"Anchor set {name}" in refused.output for name in TAMPERINGS)
    assert not list(tmp_path.iterdir())

    skipped = ledgers.command(story.project, "export", tmp_path / "new", "--skip-tampered")
    assert skipped.exit_code == 0
    assert skipped.output.count("Left out") == len(TAMPERINGS)
    assert (tmp_path / "new" / f"{ITEMS}.jsonl").read_bytes().count(b"\n") == 40


def test_restore_repairs_when_told_to_and_keeps_a_different_set(story):
    project = story.project
    tampered = ledgers.ledger_rows(project)
    refused = ledgers.command(project, "restore", story.export)
    assert refused.exit_code == 2
    assert "Add --repair" in refused.output

    entry = next(s for s in project.settings["anchor_sets"] if s["name"] == "deleted_seal")
    del entry["digest"]
    unproven = ledgers.command(project, "restore", story.export, "--repair")
    assert unproven.exit_code == 2
    assert f'add digest: "{story.digest}"' in unproven.output
    assert ledgers.ledger_rows(project) == tampered

    entry["digest"] = story.digest
    repaired = ledgers.command(project, "restore", story.export, "--repair")
    assert repaired.exit_code == 0, repaired.output
    assert "is kept as swapped_set__" in repaired.output
    for table in [ITEMS, VERDICTS, BASELINES, SEALS]:
        now = ledgers.rows(project, table)
        kept = [row for row in now if row.startswith("('swapped_set__")]
        assert len(kept) == sum(row.startswith("('spare'") for row in story.before[table])
        assert [row for row in now if row not in kept] == story.before[table]
