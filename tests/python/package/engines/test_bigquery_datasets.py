"""BigQuery's emulator, in a dataset with both default expiries and a project with a key."""

import pytest
from harness import ledgers
from harness.bigquery import BigQueryProject, Dataset, running_bigquery
from harness.ledgers import DIGEST, ITEMS, SEALS, command, said

pytestmark = pytest.mark.ci_only
KEY = "projects/evals/locations/us/keyRings/made-up/cryptoKeys/made-up"
CACHES = ["fct_judge_anchor__score_counts", "fct_judge_anchor__daily_sums"]
EXPIRIES = ("expiration_timestamp", "partition_expiration_days")


@pytest.fixture(scope="module")
def new_project(tmp_path_factory):
    with running_bigquery() as target:

        def make():
            limited = target | {"maximum_bytes_billed": 10**9}
            folder = tmp_path_factory.mktemp("bigquery")
            project = BigQueryProject(folder, limited, anchor_sets=[ledgers.anchor_set()])
            project.config = {"models": {"+kms_key_name": KEY, "+hours_to_expiration": 48}}
            return project.load(**ledgers.history())

        yield make


def assert_safe(dataset):
    for name, options in dataset.tables.items():
        assert options.get("kms_key_name") == KEY, name
        if name.startswith("ledger_") or name in [*CACHES, "mine"]:
            assert not any(map(options.get, EXPIRIES)), name
    assert dataset.tables["ledger_judge_anchor__scores"]["is_partitioned"]
    assert set(dataset.limits) == {str(10**9)}


def test_nothing_kept_expires_and_every_table_has_the_key(new_project):
    project = new_project()
    project.write("models/mine.sql", "{{ judge_anchor.freeze_table() }} select 'text' as kept")
    with Dataset().in_use() as dataset:
        project.dbt("run", "--select", f"+{CACHES[1]}", "mine")
        assert {ITEMS, f"scratch_items__{ITEMS}", "mine", *CACHES} <= dataset.tables.keys()
        assert_safe(dataset)

        # As an earlier release left them.
        dataset.tables[SEALS]["expiration_timestamp"] = "default"
        dataset.tables[ITEMS]["kms_key_name"] = None
        refused = said(project.dbt("run", "--select", SEALS, ITEMS, check=False))
        assert (
            f"bq cp --force --destination_kms_key {KEY} evals:{project.schema}.{ITEMS}" in refused
        )
        assert dataset.tables[SEALS]["expiration_timestamp"] is None


def test_so_it_is_after_a_restore_which_keeps_to_the_limit_on_bytes(new_project):
    project = new_project()
    with Dataset().in_use() as dataset:
        restored = command(project, "restore", ledgers.FORMAT_1)
    assert f"jan: restored; digest {DIGEST}" in restored.output
    assert f"restore__{ITEMS}" in dataset.tables
    assert_safe(dataset)
