"""The worked example, from a project that installs the package and reads its own models."""

import json

import pytest
from harness.data import EXAMPLE_SET, worked_example
from harness.scenario import row

# The recipe is released: the same rows must give this digest in every later version.
DIGEST = "e8fbd366ff469b895cc319eaefbdb6ea865b7be63c655269adfed6ba097228a6"


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project(
        anchor_sets=[EXAMPLE_SET],
        outputs="{{ ref('my_project', 'support_outputs') }}",
    )
    tables = worked_example()
    tables["outputs"] = tables["outputs"].rename(columns={"output_id": "ticket"})
    project.load(**tables).write(
        "models/support_outputs.sql",
        """select ticket as "OUTPUT_ID", created_at as "Created_At", segment,
            input_text, output_text
        from {{ source('raw', 'outputs') }}""",
    )
    project.built = project.dbt("build", "--warn-error")
    return project


def test_the_split(project):
    may = row(project.mart("attribution"))
    assert may.status == "ok"
    assert [may.total_shift, may.judge_shift, may.mix_shift, may.product_shift] == pytest.approx(
        [0.113, 0.08, 0.023262, 0.009738], abs=1e-6
    )
    assert may.product_shift_se == pytest.approx(0.028, abs=0.0005)
    assert "+11.3 points = judge +8.0, mix +2.3, product +1.0" in may.summary
    assert "The judge made 8 of the 11 points. The product's +1.0 points may be" in may.summary


def test_the_paired_test(project):
    run = row(project.mart("judge_shifts"))
    assert (run.fail_to_pass_count, run.pass_to_fail_count, run.unchanged_count) == (34, 10, 256)
    assert [run["shift"], run.shift_se, run.shift_lower, run.shift_upper] == pytest.approx(
        [0.08, 0.0221108, 0.0363754, 0.1225650], abs=1e-7
    )
    assert run.p_value == pytest.approx(0.000388131, abs=1e-9)


def test_no_length_is_a_driver_of_a_judge_that_likes_politeness(project):
    assert not project.mart("flip_drivers").is_driver.any()


def test_what_has_no_input_is_not_built(project):
    tables = set(project.sql("select table_name from information_schema.tables").table_name)
    assert "int_judge_anchor__monitor_alarms" in tables
    for name in ("follow_ups", "open_falls", "anchor_levels", "clustered_flips"):
        assert f"int_judge_anchor__{name}" not in tables


def test_the_rates(project):
    rates = project.mart("standardised_rates")
    assert row(rates, period_start="2026-01-01").raw_rate == pytest.approx(0.68)
    may = row(rates, period_start="2026-05-01")
    assert [may.raw_rate, may.standardised_rate, may.judge_adjusted_rate] == pytest.approx(
        [0.793, 0.769738, 0.689738], abs=1e-6
    )


def test_the_digest_is_the_released_one_and_is_logged(project):
    assert row(project.mart("anchor_sets")).digest == DIGEST
    assert f'digest: "{DIGEST}"' in "\n".join(project.built.log)


def test_docs_generate_and_the_project_gains_no_seeds_hooks_or_unit_tests(project):
    project.dbt("docs", "generate", "--warn-error")
    manifest = json.loads((project.dir / "target" / "manifest.json").read_text())
    kinds = {node["resource_type"] for node in manifest["nodes"].values()}
    assert kinds <= {"model", "test", "analysis"}
    assert not manifest["unit_tests"]
    has_python = any(node.get("language") == "python" for node in manifest["nodes"].values())
    assert has_python
