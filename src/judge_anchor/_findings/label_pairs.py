"""The answers that people should label to settle one release against another."""

import hashlib

from judge_anchor._engine import private
from judge_anchor._engine.project import Project
from judge_anchor._engine.running import check_built
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.comparing import DECIDING, FINDINGS, held_against
from judge_anchor._findings.comparison import Limits
from judge_anchor._findings.label_queue import MOST_TASKS, Queue, Task, in_turns, random_queue
from judge_anchor._findings.pairing import COMPARISONS, WINS, Pair, find_pairs
from judge_anchor.errors import BadInput

QUEUE = "int_judge_anchor__pair_queue"
PAIRED = ("same_cases", "replay")


def queued_pairs(
    project: Project, pairs: list[Pair], has_files: bool = False
) -> tuple[list[Row], list[Row]]:
    """The cases to label, and the evidence of each app and rubric."""
    with held_against(project, pairs, Limits(), (FINDINGS, QUEUE), has_files) as reader:
        relation = reader.warehouse.relation
        queue = reader.query(
            f"select * from {relation(QUEUE)} where queue_position <= {MOST_TASKS}"
        )
        return queue, reader.query(
            f"select app, rubric, evidence from {relation(FINDINGS)} "
            "where part = '' and metric = 'pass_rate' and evidence is not null and not is_lacking"
        )


def release_queue(
    project: Project, candidates: list[str], base: str | None, app: str | None, has_files: bool
) -> Queue:
    """Both answers to shared cases. A rubric without those gets a random sample of each release."""
    if not project.settings()["enable_labels"]:
        raise BadInput("judge_anchor__enable_labels is false. Set it to true, and build again.")
    if has_files:
        private.prepare(project, [COMPARISONS, *DECIDING], [FINDINGS, QUEUE, WINS])
        project.build("+judge_anchor__label_queue")
    else:
        check_built(project)
    with project.warehouse() as warehouse:
        pairs = find_pairs(project, warehouse, candidates, base, app)
    if not candidates:
        pairs = list({pair.app: pair for pair in pairs}.values())
    if len({pair.candidate for pair in pairs}) > len({pair.app for pair in pairs}):
        raise BadInput("A sheet is for one release against its base. Name one candidate.")
    queue, rubrics = queued_pairs(project, pairs, has_files)
    if not rubrics:
        raise BadInput(
            f"{pairs[0].candidate} and {pairs[0].base} have scores on no rubric in common."
        )
    marks = {pair.app: _mark(pair) for pair in pairs}
    tasks = [
        Task(row["rubric"], (row["previous_id"], row["output_id"]), marks[row["app"]])
        for row in in_turns(queue)
    ]
    is_replayed = any(row["evidence"] == "replay" for row in queue)
    unpaired = {(row["app"], row["rubric"]) for row in rubrics if row["evidence"] not in PAIRED}
    if not unpaired:
        when_short = "The other cases have their labels, or the same answer in both releases."
        return Queue(tasks, when_short, has_replays=is_replayed)
    sample = random_queue(_samples(project, pairs, unpaired))
    note = "The releases do not answer the same cases, so people label a random sample of each."
    return Queue(tasks + sample.tasks, sample.when_short, notes=[note], has_replays=is_replayed)


def _mark(pair: Pair) -> str:
    """The same for both answers, and for no other comparison."""
    names = "\n".join(sorted([pair.base, pair.candidate]))
    return f"pair{hashlib.md5(names.encode()).hexdigest()[:8]}"


def _samples(project: Project, pairs: list[Pair], rubrics: set[tuple[str, str]]) -> list[Row]:
    """The two releases' rows of label_queue, each numbered from 1."""
    sides = {(pair.app, name) for pair in pairs for name in (pair.base, pair.candidate)}
    with project.warehouse() as warehouse:
        rows = warehouse.mart("label_queue", "where basis = 'release' order by queue_position")
    counts: dict[tuple[str, ...], int] = {}
    samples = []
    for row in rows:
        if (row["app"], row["label"]) in sides and (row["app"], row["rubric"]) in rubrics:
            key = row["app"], row["rubric"], row["label"]
            counts[key] = counts.get(key, 0) + 1
            samples.append(row | {"queue_position": counts[key]})
    return samples
