"""Each tool's tables become the package's inputs in one line of a user's model."""

import json
from pathlib import Path

import pytest
import yaml

FIXTURES = Path(__file__).parents[2] / "fixtures" / "sources"
MODELS = {
    "phoenix_outputs": "phoenix_outputs(segment='metadata.segment', judge_context='metadata')",
    "phoenix_scores": "phoenix_scores()",
    "phoenix_labels": "phoenix_human_labels()",
    "mlflow_outputs": "mlflow_outputs(segment='segment')",
    "mlflow_scores": "mlflow_scores()",
    "mlflow_prompts": "mlflow_scores(judge_version='prompt')",
    "mlflow_labels": "mlflow_human_labels()",
    "langfuse_outputs": "langfuse_outputs(segment='metadata.topic')",
    "langfuse_scores": "langfuse_scores(judge_version='evaluator_version_id')",
    "langfuse_labels": "langfuse_human_labels()",
    "legacy_outputs": "langfuse_outputs(segment='name', text=false, legacy=true)",
    "legacy_scores": "langfuse_scores(legacy=true)",
    "phoenix_sessions": "phoenix_outputs(cluster_id=true, release='metadata.segment')",
    "mlflow_sessions": "mlflow_outputs(cluster_id=true, release=true)",
    "langfuse_sessions": "langfuse_outputs(cluster_id=true, release=true)",
}
TOOLS = ("phoenix", "mlflow", "langfuse")
MODELS |= {
    f"{tool}_trial_{kind}": f"{tool}_{kind}(experiments=true)"
    for tool in TOOLS
    for kind in ("outputs", "scores", "human_labels")
}


def load_tool(project, tool):
    """Loads a tool's tables into a schema of their own, and gives them as a dbt source."""
    schema = f"{project.schema}_{tool}"
    tables = json.loads((FIXTURES / tool / "tables.json").read_text())
    project.sql(f"create schema {schema}")
    for table, columns in tables.items():
        path = FIXTURES / tool / f"{table}.csv"
        with project.connection() as cursor:
            if project.engine == "duckdb":
                cursor.execute(
                    f"create table {schema}.{table} ({columns.replace('jsonb', 'json')})"
                )
                cursor.execute(
                    f"copy {schema}.{table} from '{path}' (header, allow_quoted_nulls 0)"
                )
            else:
                cursor.execute(f"create table {schema}.{table} ({columns})")
                with path.open() as file:
                    cursor.copy_expert(f"copy {schema}.{table} from stdin csv header", file)
    return {"name": tool, "schema": schema, "tables": [{"name": table} for table in tables]}


@pytest.fixture(scope="module")
def project(new_project, engine):
    """Builds every model, and the package on Phoenix's."""
    project = new_project(
        engine,
        outputs="{{ ref('my_project', 'phoenix_outputs') }}",
        scores="{{ ref('my_project', 'phoenix_scores') }}",
        human_labels="{{ ref('my_project', 'phoenix_labels') }}",
    )
    sources = [load_tool(project, tool) for tool in TOOLS]
    if engine == "duckdb":
        files = f"read_csv('{FIXTURES}/langfuse/{{name}}.csv', all_varchar = true)"
        sources[-1]["config"] = {"meta": {"external_location": files}}
    project.write("models/tools.yml", yaml.safe_dump({"sources": sources}))
    for name, call in MODELS.items():
        project.write(f"models/{name}.sql", f"{{{{ judge_anchor.{call} }}}}")
    project.write("models/tone.sql", "{{ judge_anchor.phoenix_scores() }} where rubric = 'tone'")
    project.dbt("run", "--select", "package:my_project", "+fct_judge_anchor__score_counts")
    return project


def rows(project, query):
    with project.connection() as cursor:
        cursor.execute(query)
        found = cursor.fetchall()
    return sorted((tuple(v if v is None else str(v) for v in row) for row in found), key=str)


def span(number):
    return f"{number:016}"


def test_phoenix_outputs_are_root_spans_and_annotated_ones(project):
    columns = "output_id, created_at, app, segment, input_text, output_text"
    assert rows(project, f"select {columns} from stg_judge_anchor__outputs") == [
        (span(n), f"2026-01-31 23:30:0{n}", "support", segment, f'Ticket "{n}"', f"Reply {n}")
        for n, segment in enumerate(["billing", "billing", "shipping", "shipping", "billing"], 1)
    ]
    [(context,)] = rows(project, "select min(judge_context) from phoenix_outputs")
    assert json.loads(context) == {"segment": "billing"}


def test_phoenix_scores_and_labels_are_told_apart(project):
    columns = "output_id, rubric, score_number, score_label, stated_version"
    assert rows(project, f"select {columns} from stg_judge_anchor__scores") == [
        (span(1), "resolved", "1.0", None, "v5"),
        (span(2), "resolved", "0.0", None, "v1"),
        (span(2), "resolved", "1.0", None, "v5"),
        (span(3), "resolved", None, "pass", None),
        (span(3), "tone", "0.5", None, None),
        (span(5), "relevance", "0.75", None, None),
    ]
    assert rows(project, "select * from phoenix_labels") == [(span(4), "resolved", "fail", None)]
    assert rows(project, "select output_id from tone") == [(span(3),)]


def test_phoenix_scores_reach_the_traffic(project):
    assert rows(
        project,
        """select rubric, sum(row_count), cast(sum(row_count * pass_value) as int)
        from fct_judge_anchor__score_counts
        where role = 'live' and problem is null group by rubric""",
    ) == [("relevance", "1", "1"), ("resolved", "3", "2"), ("tone", "1", "1")]


@pytest.mark.parametrize(
    ("tool", "backdate"),
    [
        ("phoenix", "span_annotations set created_at = created_at - interval '2 day' where id = 1"),
        (
            "mlflow",
            "assessments set created_timestamp = created_timestamp - 172800000 where value = '4'",
        ),
    ],
    ids=["phoenix", "mlflow"],
)
def test_a_verdict_overwritten_days_later_is_a_rescore(project, tool, backdate):
    query = f"select role from {tool}_scores where role is not null"
    assert rows(project, query) == []
    project.sql(f"update {project.schema}_{tool}.{backdate}")
    assert rows(project, query) == [("rescore",)]


@pytest.mark.parametrize(
    ("tool", "overwrite"),
    [
        ("phoenix", "trace_annotations set updated_at = updated_at + interval '1 hour'"),
        (
            "mlflow",
            "assessments set last_updated_timestamp = last_updated_timestamp + 1 "
            "where value = 'false' and source_id like 'openai%'",
        ),
    ],
    ids=["phoenix", "mlflow"],
)
def test_an_overwritten_score_gets_another_id_and_so_corrects_nothing(project, tool, overwrite):
    before = rows(project, f"select score_id from {tool}_scores")
    project.sql(f"update {project.schema}_{tool}.{overwrite}")
    assert len(set(rows(project, f"select score_id from {tool}_scores")) - set(before)) == 1


@pytest.mark.parametrize("tool", TOOLS)
def test_scores_have_their_own_ids_and_explanations(project, tool):
    counts = "count(*) - count(distinct score_id), max(explanation)"
    assert rows(project, f"select {counts} from {tool}_scores") == [("0", "It helps.")]


@pytest.mark.parametrize(
    ("tool", "sizes"), [("phoenix", "23"), ("mlflow", "22"), ("langfuse", "13")]
)
def test_sessions_become_clusters(project, tool, sizes):
    query = f"select count(*) from {tool}_sessions group by cluster_id"
    assert rows(project, query) == [(size,) for size in sizes]


def test_the_tools_own_field_becomes_the_release(project):
    assert rows(project, "select distinct release from langfuse_sessions") == [("v7",)]
    assert rows(project, "select count(distinct release) from phoenix_sessions") == [("2",)]


@pytest.mark.parametrize("tool", TOOLS)
def test_experiments_are_no_traffic_and_can_be_read_as_releases(project, tool):
    for kind in ("outputs", "scores"):
        shared = f"{tool}_{kind} inner join {tool}_trial_outputs using (output_id)"
        assert rows(project, f"select count(*) from {shared}") == [("0",)]
    found = rows(
        project,
        f"""select release, output_text, case when score in ('1', '1.0', 'true') then 'pass' end
        from {tool}_trial_outputs left join {tool}_trial_scores using (output_id)
        where input_text like '%1%'""",
    )
    assert found == [("r1", "Good", "pass"), ("r2", "Bad", None)]
    sizes = f"select distinct count(*) from {tool}_trial_outputs group by cluster_id"
    assert rows(project, sizes) == [("2",)]
    assert rows(project, f"select count(*) from {tool}_trial_human_labels") == [("0",)]


def test_mlflow_outputs_have_their_whole_text_and_no_judge_traces(project):
    columns = "created_at, app, segment, input_text, output_text"
    assert rows(project, f"select {columns} from mlflow_outputs") == [
        (
            f"2026-01-10 10:00:0{n}",
            "support",
            "billing" if n < 2 else "shipping",
            json.dumps({"question": f'Ticket "{n}"'}),
            f"Reply {n}" + (". " + "It goes on. " * 100 if n == 3 else ""),
        )
        for n in range(4)
    ]


def test_mlflow_keeps_an_overridden_judge_score_and_only_the_standing_label(project):
    def of_replies(model, columns):
        reply = "substr(output_text, 1, 7)"
        joined = f"{model} inner join mlflow_outputs using (output_id)"
        return rows(project, f"select {reply}, {columns} from {joined}")

    assert of_replies("mlflow_scores", "rubric, score, judge_version") == [
        ("Reply 0", "resolved", "yes", "openai:/made-up"),
        ("Reply 1", "helpfulness", "4", "openai:/made-up"),
        ("Reply 1", "resolved", "false", "openai:/made-up@2"),
        ("Reply 2", "resolved", None, "openai:/made-up"),
        ("Reply 3", "resolved", "no", "openai:/made-up@ab12"),
    ]
    assert rows(project, "select distinct judge_version from mlflow_prompts") == [("p7",), (None,)]
    assert of_replies("mlflow_labels", "score, labeller, picked_as") == [
        ("Reply 0", "no", "bo", "override")
    ]


def test_langfuse_outputs_are_traces_and_scored_observations_once_each(project):
    assert rows(project, "select * from langfuse_outputs") == [
        ("o4", "2026-01-11 10:00:00.500000", None, "Query 2", "Pages 2"),
        ("t1", "2026-01-10 10:00:00.000000", "billing", "Ticket 1", "Reply 1"),
        ("t2", "2026-01-11 10:00:00.000000", "shipping", "Ticket 2", "Reply 2"),
        ("t3", "2026-01-12 10:00:00.000000", None, "Ticket 3", "Reply 3"),
    ]


def test_langfuse_categories_are_read_by_label(project):
    columns = "output_id, substr(scored_at, 1, 10), rubric, replace(score, '.0', ''), judge_version"
    assert rows(project, f"select {columns} from langfuse_scores") == [
        ("o4", "2026-01-11", "relevance", "0.75", None),
        ("t1", "2026-01-10", "resolved", "pass", "e1"),
        ("t1", "2026-05-15", "resolved", "fail", "e5"),
        ("t2", "2026-01-11", "resolved", "1", None),
    ]
    labels = "select output_id, rubric, cast(score as float8) from langfuse_labels"
    assert rows(project, labels) == [("t1", "resolved", "0.0")]


def test_a_legacy_langfuse_export_has_an_output_for_every_score(project):
    assert rows(project, "select output_id, segment, output_text from legacy_outputs") == [
        ("o3", "answer", None),
        ("o4", "search", None),
        ("t1", "chat", None),
        ("t2", "chat", None),
    ]
    assert rows(project, "select output_id from legacy_scores") == [
        ("o3",),
        ("o4",),
        ("t1",),
        ("t1",),
    ]
