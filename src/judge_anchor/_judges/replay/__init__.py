"""replay: the product answers the anchors' inputs, and the judge scores new and old answers."""

import contextlib
import dataclasses
from collections.abc import Sequence

from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Row
from judge_anchor._judges.calls import Anchor, replay_id
from judge_anchor._judges.registry import Judge
from judge_anchor._judges.replay.needs import NEEDS, inputs_to_replay
from judge_anchor._judges.replay.product import Command, Function
from judge_anchor._judges.runs.caller import Caller
from judge_anchor._judges.runs.run import Run
from judge_anchor._judges.workspace import Workspace
from judge_anchor._wording import answering
from judge_anchor.errors import BadInput

ANSWERS = "ledger_judge_anchor__replay_answers"
NOTHING = "Nothing to replay: the product is measured already. --again replays all the same."


def replay(
    project: Project,
    product: Function | Command,
    caller: Caller,
    sets: Sequence[str],
    judge: str | None,
    release: str | None,
    again: bool,
    dry_run: bool,
) -> tuple[list[Row], str]:
    """Gives the product's answers as they were stored, or else what was done instead. They are
    stored last, so a replay is whole or absent."""
    workspace = Workspace(project, NEEDS, (), caller.listener)
    with project.warehouse() as warehouse:
        rows = inputs_to_replay(warehouse, sets, again, release)
    if not rows:
        return [], NOTHING
    _refuse_several_apps(rows, sets)
    scoring = _judges(workspace, rows, judge)
    with contextlib.ExitStack() as journals:
        asking = journals.enter_context(_open(workspace, product.name, rows, release))
        most = 2 * sum(map(len, scoring.values()))
        plan = (
            f"{len(asking.pending()):,} calls to the product, and then up to {most:,} to the judge "
            f"{', '.join(scoring)}: one for each new answer and one for each frozen one."
            f"{answering(row['release'] for row in rows)}"
        )
        if dry_run:
            return [], plan
        caller.listener.say(plan)
        caller.finish(asking, product)
        answers = _answers(asking, rows)
        runs = [
            journals.enter_context(_scoring_run(workspace, version, own, asking, answers))
            for version, own in scoring.items()
        ]
        for run in runs:
            caller.finish(run)
        with workspace.finishing():
            for run in runs:
                workspace.store(run)
            workspace.append(answers, ANSWERS)
            asking.clear()
    if failed := sum(answer["failure"] is not None for answer in answers):
        caller.listener.say(f"The product failed on {failed:,} inputs, which are missing cases.")
    caller.listener.say("Updating the marts.")
    project.build()
    return answers, ""


def _refuse_several_apps(rows: list[Row], sets: Sequence[str]) -> None:
    """One app's product would answer another's questions, and be taken for that app's."""
    by_set = dict(sorted({(row["anchor_set"], row["app"]) for row in rows}))
    if not sets and len(set(by_set.values())) > 1:
        choices = ", ".join(f"{name} for {app}" for name, app in by_set.items())
        raise BadInput(
            f"Which app does this product answer for? Name its set with --anchor-set: {choices}."
        )


def _judges(workspace: Workspace, rows: list[Row], named: str | None) -> dict[str, list[Row]]:
    """The anchors by the judge that is live on their rubric. For scores that name no judge, the
    only registered one will do."""
    live = {(row["anchor_set"], row["rubric"]): row for row in reversed(workspace.live)}
    reachable = [judge.version for judge in workspace.judges.values() if judge.is_reachable]
    by_version: dict[str, list[Row]] = {}
    for row in rows:
        version = named or live[row["anchor_set"], row["rubric"]]["judge_version"]
        if version == "unknown" and len(reachable) == 1:
            version = reachable[0]
        by_version.setdefault(version, []).append(row)
    for judge in map(workspace.judge, by_version):
        if not judge.is_reachable:
            raise BadInput(
                f"No call was made, because nothing could score the answers. {judge.how_to_reach} "
                "Or write the inputs out with replay --output."
            )
        workspace.check_prompt(judge)
    return by_version


def _open(workspace: Workspace, name: str, rows: list[Row], release: str | None) -> Run:
    """The product's calls. Their journal serves only this product, for these slices."""
    slices = sorted({(row["anchor_set"], row["label"]) for row in rows})
    product = Judge("the product", workspace.project.dir, function=f"{name} {slices} {release}")
    inputs = {
        ("", row["output_id"]): Anchor(row["output_id"], "", "", row["input_text"], None, None)
        for row in rows
    }
    run = workspace.open_run(product, False, inputs)
    with workspace.project.warehouse() as warehouse:
        stored = f"{warehouse.relation(ANSWERS)} where run_id = {warehouse.literal(run.id)}"
        is_stored = bool(warehouse.query(f"select 1 as one from {stored} limit 1"))
    if is_stored:
        run.clear()
        run = workspace.open_run(product, False, inputs)
    workspace.release()
    run.add({"rubric": "", "output_id": output_id} for _, output_id in inputs)
    return run


def _answers(asking: Run, rows: list[Row]) -> list[Row]:
    releases = {row["output_id"]: row["release"] for row in rows}
    return [
        {
            "output_id": replay_id(asking.id, call.output_id),
            "replay_of": call.output_id,
            "run_id": asking.id,
            "release": releases[call.output_id],
            "created_at": answered_at,
            "output_text": reply.raw_answer,
            "failure": reply.unscored_reason,
        }
        for call, (answered_at, reply) in asking.journal.replies().items()
        if call in asking.calls
    ]


def _scoring_run(
    workspace: Workspace, version: str, rows: list[Row], asking: Run, answers: list[Row]
) -> Run:
    """Each frozen answer and its new one are asked side by side, so that a judge which drifts
    meanwhile moves both."""
    new = {answer["replay_of"]: answer for answer in answers if answer["failure"] is None}
    anchors = {}
    for row in rows:
        frozen = anchors[row["rubric"], row["output_id"]] = workspace.anchors[
            row["rubric"], row["output_id"]
        ]
        if answer := new.get(row["output_id"]):
            anchors[row["rubric"], answer["output_id"]] = dataclasses.replace(
                frozen, output_id=answer["output_id"], output_text=answer["output_text"]
            )
    run = workspace.open_run(workspace.judges[version], False, anchors, purpose=asking.id)
    run.add({"rubric": rubric, "output_id": output_id} for rubric, output_id in anchors)
    return run
