"""The graph's direction, the public macros, and what a user's config may do to the package."""

import ast
import json
import re
from pathlib import Path

import pytest
from harness import ledgers
from harness.releases import FORMAT_2_COMMIT, install, release
from harness.user_project import ROOT

import judge_anchor
from judge_anchor import BadInput

LAYERS = ["staging", "ledger", "facts", "analysis", "marts"]
VARIANTS = "default|duckdb|postgres|spark|databricks|trino|snowflake|bigquery"


@pytest.fixture(scope="module")
def project(new_project):
    """Built under --warn-error, with a config on each of the package's paths."""
    project = ledgers.history_project(new_project, "duckdb")
    del project.settings["stats_engine"]
    paths = {name: {"+tags": ["mine"]} for name in LAYERS}
    paths["ledger"] = {"+materialized": "judge_anchor_ledger"}
    project.config = {"models": {"+materialized": "table", "judge_anchor": paths}}
    project.dbt("run", "--warn-error")
    return project


@pytest.fixture(scope="module")
def manifest(project):
    """As that run compiled it, with the SQL twins of its Python models too."""

    def read():
        return json.loads((project.dir / "target" / "manifest.json").read_text())

    manifest = read()
    twins = [n["alias"] for n in models(manifest).values() if n["language"] == "python"]
    project.dbt("compile", "--select", *twins, "--vars", "{judge_anchor__stats_engine: sql}")
    manifest["nodes"] |= {key: n for key, n in models(read()).items() if n["name"] in twins}
    return manifest


def models(manifest):
    nodes = manifest["nodes"].items()
    return {key: node for key, node in nodes if key.startswith("model.judge_anchor.")}


def layer(node):
    path = Path(node["original_file_path"])
    return "analysis" if path.parts[0] == "python_models" else path.parts[1]


def parents(node, nodes):
    return [nodes[key] for key in node["depends_on"]["nodes"] if key in nodes]


def test_every_edge_points_forward(manifest):
    nodes = models(manifest)
    for node in nodes.values():
        assert not node["sources"] or layer(node) == "staging"
        for parent in parents(node, nodes):
            edge = f"{parent['name']} -> {node['name']}"
            assert LAYERS.index(layer(parent)) <= LAYERS.index(layer(node)), edge
            assert layer(parent) != "marts", edge
            # No ledger keeps the preferences, and what has gone is found by reading the source.
            is_kept = not node["name"].endswith(("__preferences", "__gone_sums"))
            assert layer(parent) != "staging" or layer(node) == ("ledger" if is_kept else "facts")
            if layer(node) == "analysis" and layer(parent) == "ledger":
                assert parent["name"] == "ledger_judge_anchor__monitor_buckets", edge


def reads_without_ref(node, nodes):
    read = set(re.findall(r'\."(\w*judge_anchor__\w+)"', node["compiled_code"]))
    return read - {node["alias"], *(parent["alias"] for parent in parents(node, nodes))}


def test_every_read_is_a_ref(manifest):
    nodes = models(manifest)
    assert {key: reads_without_ref(node, nodes) for key, node in nodes.items()} == {
        key: set() for key in nodes
    }
    for node in nodes.values():
        if layer(node) == "marts":
            assert reads_without_ref(node | {"depends_on": {"nodes": []}}, nodes), node["name"]


def test_facts_and_marts_are_contracted(manifest):
    for node in models(manifest).values():
        assert node["contract"]["enforced"] == (layer(node) in ("facts", "marts")), node["name"]


def test_a_macro_is_either_described_or_private(manifest):
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    for macro in manifest["macros"].values():
        name = macro["name"]
        is_variant = re.match(rf"({VARIANTS})__|materialization_", name)
        if macro["package_name"] == "judge_anchor" and name[0] != "_" and not is_variant:
            assert macro["description"], name
            assert all(argument["description"] for argument in macro["arguments"]), name
            as_code = rf"(`|judge_anchor\.){name.removeprefix('test_')}\b"
            assert re.search(as_code, docs), name


def test_a_projects_own_config_leaves_the_ledgers_alone(project, manifest):
    first = ledgers.ledger_rows(project)
    project.dbt("run", "--select", "judge_anchor.ledger")
    assert ledgers.ledger_rows(project) == first
    assert list(project.mart("attribution").observed_rate) == [0.8]


def test_no_source_file_patches_anything_or_imports_a_private_part_of_dbt():
    imported = set()
    for path in [*(ROOT / "src").rglob("*.py"), *(ROOT / "python_models").glob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    assert {name for name in imported if name.startswith(("dbt", "unittest", "mock"))} == {
        "dbt.cli.main.dbtRunner",
        "dbt.adapters.factory.get_adapter_by_type",
        "dbt.adapters.duckdb.connections.DuckDBConnectionManager",
    }


def test_a_project_with_another_release_of_the_package_is_told_to_match_it(new_project):
    project = install(ledgers.history_project(new_project, "duckdb"), release(FORMAT_2_COMMIT))
    project.save()
    with pytest.raises(BadInput, match=r"has judge_anchor 0\.3\.0.*same release of both"):
        judge_anchor.status(project.dir, profiles_dir=project.dir)
