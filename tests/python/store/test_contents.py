"""Every table and column of a real folder has its place in the one list of what a folder holds."""

import duckdb
import pytest
from harness.folders import results

import judge_anchor
from judge_anchor._store import contents

# Columns that name no output and no release, and that an erasure leaves on purpose.
PLAIN = """
    anchor_set app attribute bucket_unit case_id checksum cluster_id epoch field_hashes file_row
    input input_hash judge_hash judge_version labeller monitor output_hash prompt_hash reason
    request_hash role rubric run_id sample_probability score_id segment served_model source_file
    stated_run_id stated_version unscored_reason alarm_id cheap_version picked_as built_by
"""
# Those that need no place in one table, with the reason.
EXEMPT = {
    "files.former_ids": "output_id other_id",  # A rename writes it itself.
    # The seal covers these, and prose among the labels is stored as its hash.
    "ledger_judge_anchor__anchor_seals": "salt items_digest verdicts_digest baselines_digest "
    "digest release series",
    "ledger_judge_anchor__anchor_baselines": "score_label cheap_label",
    # The next build records them anew from the rows.
    "ledger_judge_anchor__outputs": "release replay_of",
    "ledger_judge_anchor__scores": "score_label",
    "ledger_judge_anchor__human_labels": "score_label",
    # A score that was read, and a replay's own id.
    "ledger_judge_anchor__anchor_explanations": "score_label",
    "ledger_judge_anchor__judge_answers": "score",
    "ledger_judge_anchor__replay_answers": "output_id",
}
FORMAT_1 = ("traffic", "read_days", "upgraded_days", "source_rescores")
TEXT_COLUMNS = """
    select if(schema_name = 'main', '', schema_name || '.') || table_name, list(column_name)
    from duckdb_columns()
    where data_type = 'VARCHAR' and (schema_name = 'files' or table_name ^@ 'ledger_')
    group by all
"""


@pytest.fixture(scope="module")
def columns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contents")
    judge_anchor.run(results("r1", 1, 0.6, cases=30), dir=folder, marts=())
    with duckdb.connect(folder / "warehouse.duckdb") as db:
        found = db.sql(TEXT_COLUMNS).fetchall()
    return {name: set(names) for name, names in found if not name.endswith(FORMAT_1)}


def test_every_column_of_text_has_its_place(columns):
    listed = {table.name: table for table in (*contents.STORED, *contents.LEDGERS)}
    assert {name for name in columns if name.startswith("files.")} == {
        table.name for table in contents.STORED
    }
    for name, found in columns.items():
        table = listed.get(name, contents.Table(name))
        placed = {*table.ids, *table.releases, *table.mentions, *table.texts, *table.scores}
        assert placed <= found, name
        assert found - placed - {*PLAIN.split(), *EXEMPT.get(name, "").split()} == set(), name
