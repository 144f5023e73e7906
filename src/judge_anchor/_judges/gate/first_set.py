"""The step for someone who wants to try a judge before any set is frozen."""

import json

from judge_anchor._findings.advice import Advice
from judge_anchor._judges.workspace import Workspace

NEWEST_RELEASE = """
    select app, release, sum(row_count) as score_count from {}
    where role = 'live' and release is not null and problem is null and pass_value is not null
    group by app, release, rubric order by max(day_start) desc, app, release desc, 3 limit 1
"""
# A set is frozen only once it can be filled, so a small release is taken whole.
SMALL = 600


def how_to_freeze(workspace: Workspace) -> str | None:
    """A series takes a release once a later one has begun. An entry of its own takes it now."""
    project = workspace.project
    if not (found := workspace.read(NEWEST_RELEASE, "fct_judge_anchor__score_counts")):
        return None
    app = "" if found[0]["app"] == "default" else f", app: {json.dumps(found[0]['app'])}"
    size = ", size: all" if found[0]["score_count"] < SMALL else ""
    entries = [f"{{name: first, release: {json.dumps(found[0]['release'])}{app}{size}}}"]
    with project.warehouse() as warehouse:
        advice = Advice(project, warehouse)
    where, command = "the `vars` of your dbt project", advice.rebuild
    if project.is_own:
        where, command = "your config.yml", advice.run("--config", "config.yml")
        # Declared sets take the place of the automatic ones.
        if any(entry["name"] == "auto" for entry in workspace.settings["anchor_sets"]):
            entries.append("{name: auto, every: release}")
    lines = "\n".join(["    judge_anchor__anchor_sets:", *(f"      - {it}" for it in entries)])
    return (
        "A release is frozen by itself only once a later one has outputs. To freeze this one now, "
        f"add to {where}:\n\n{lines}\n\nThen run this, and the gate again:\n\n    {command}"
    )
