"""What the embedded runner refuses, and when a folder is left to dbt."""

import shutil
import sys

import pytest
import yaml
from harness.folders import add_own_model, results

import judge_anchor
from judge_anchor._engine.embedded import graph
from judge_anchor._engine.embedded.runner import Embedded
from judge_anchor._store.folder import Folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    judge_anchor.run(results("r1", 1, 0.6), dir=folder)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


@pytest.mark.parametrize(
    ("jinja", "named"),
    [
        ("{{ run_started_at }}", "run_started_at"),
        ("{% if selected_resources %}{% endif %}", "selected_resources"),
        ("{{ adapter.get_columns_in_relation(this) }}", "adapter.get_columns_in_relation"),
        ("{{ target.threads }}", "target.threads"),
        ("{{ judge_anchor._absent() }}", "the macro _absent"),
        ("{{ adapter.dispatch('absent', 'judge_anchor')() }}", "the macro absent"),
        ("{{ ref('judge_anchor', 'absent') }}", "the model absent"),
    ],
)
def test_what_only_dbt_knows_stops_it_and_nothing_is_written(folder, jinja, named):
    macro = folder / "hook.sql"
    macro.write_text(f"{{% macro default__erase_own_text(erasures) %}}{jinja}{{% endmacro %}}")
    runner = Embedded(folder / "warehouse.duckdb", {}, own_macros=[macro])
    with pytest.raises(judge_anchor.Unfinished, match=f"asks for {named}"):
        runner.operation("erase_output", {"output_id": "r1:c0", "reason": "asked"})
    with runner.warehouse() as warehouse:
        assert warehouse.query("from ledger_judge_anchor__erasures") == []
    runner.close()


@pytest.mark.parametrize("config", [{"grants": {}}, {"incremental_strategy": "merge"}])
def test_a_config_that_it_would_ignore_stops_it(config):
    with pytest.raises(judge_anchor.Unfinished, match="asks for the config"):
        graph.configure({"config": {}}, config, {})


def test_selections_mean_what_they_mean_to_dbt():
    nodes = {name: {"fqn": ["p", "early" if name < "c" else "late", name]} for name in "abcd"}
    parents = graph.Parents({"a": set(), "b": {"a"}, "c": {"b"}, "d": {"a"}}.get)
    expected = {"package:p": "abcd", "+c": "abc", "b+": "bc", "a+,p.late": "cd", "p.early d": "abd"}
    for select, names in expected.items():
        assert graph.selected(nodes, parents, select) == set(names)
    with pytest.raises(judge_anchor.Unfinished, match="the selection tag:x"):
        graph.selected(nodes, parents, "tag:x")


def edited(name, change):
    def edit(folder):
        content = yaml.safe_load((folder / name).read_text())
        change(content)
        (folder / name).write_text(yaml.safe_dump(content))

    return edit


def with_var(name, value):
    return edited("dbt_project.yml", lambda project: project["vars"].update({name: value}))


def with_target(**keys):
    return edited(
        "profiles.yml", lambda p: p["judge_anchor_files"]["outputs"]["duckdb"].update(keys)
    )


ADDITIONS = {
    "model": add_own_model,
    "macro": lambda folder: (folder / "macros" / "mine.sql").write_text(""),
    "config": edited("dbt_project.yml", lambda project: project.update(models={"+schema": "x"})),
    "package": edited("packages.yml", lambda found: found["packages"].append({"local": "x"})),
    "input": with_var("judge_anchor__outputs", "{{ ref('mine') }}"),
    "jinja": with_var("judge_anchor__alpha", "{{ env_var('ALPHA') }}"),
    "scoped_vars": with_var("judge_anchor", {"judge_anchor__alpha": 0.1}),
    "python_models": with_var("judge_anchor__stats_engine", "python"),
    "schema": with_target(schema="mine"),
}


@pytest.mark.parametrize("name", ADDITIONS)
def test_an_addition_needs_dbt_and_without_one_says_what_to_install(folder, name, monkeypatch):
    ADDITIONS[name](folder)
    monkeypatch.setitem(sys.modules, "dbt", None)
    with pytest.raises(judge_anchor.BadInput, match=r"needs dbt.*pip install '\.\[duckdb\]'"):
        judge_anchor.status(folder)


def test_settings_and_a_memory_limit_need_no_dbt(folder, monkeypatch):
    with_var("judge_anchor__alpha", 0.1)(folder)
    with_target(settings={"memory_limit": "2GB"})(folder)
    monkeypatch.setitem(sys.modules, "dbt", None)
    assert Folder(folder).as_generated({}).settings == {"memory_limit": "2GB"}
    assert len(judge_anchor.run(dir=folder).changes) > 0
