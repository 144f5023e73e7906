"""The outputs that people should label next, with their texts and scales."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.people import for_judges
from judge_anchor._findings.reading import Reader, reading
from judge_anchor._read.inputs import SHEET_KEY, TEXTS
from judge_anchor._store.loading.labels import sheet_key
from judge_anchor.errors import BadInput

MOST_TASKS = 10_000
TASKS_A_QUERY = 2_000
OUTPUTS = "stg_judge_anchor__outputs"
ANCHORS = "judge_anchor__anchor_items"
REPLAYS = "fct_judge_anchor__replays"


class Task(NamedTuple):
    """What a person reads at once: one output, or both answers to a case. `picked_as` is None for a
    random draw."""

    rubric: str
    output_ids: tuple[str, ...]
    picked_as: str | None = None


@dataclass
class Queue:
    """`source` is the model with the texts, and `when_short` says why there are no more tasks."""

    tasks: list[Task]
    when_short: str
    source: str = OUTPUTS
    notes: list[str] = field(default_factory=list)
    has_replays: bool = False


def in_turns(rows: list[Row], *keys: str) -> list[Row]:
    """Rubrics take turns, so that any first part of a sheet serves them all."""
    return sorted(
        rows, key=lambda row: [row[key] for key in ("queue_position", "app", "rubric", *keys)]
    )


def rate_queue(project: Project) -> Queue:
    """For people's rate in each release or period."""
    with reading(project) as reader:
        queue = random_queue(reader.mart("label_queue"))
        queue.notes = [f"These give people's rate. {s.text} {s.code}" for s in for_judges(reader)]
        return queue


def random_queue(rows: list[Row]) -> Queue:
    return Queue(
        [Task(row["rubric"], (row["output_id"],)) for row in in_turns(rows, "label")],
        "It asks for judge_anchor__labels_per_period labels in each release or period: raise that "
        "for more.",
    )


def anchor_queue(project: Project) -> Queue:
    """For which judge is closer to people."""
    with reading(project) as reader:
        reader.relation("label_queue")
        if not reader.mart("judge_candidates", "limit 1"):
            raise BadInput(
                "Only one judge has scored the anchors, so labels cannot tell which is closer to "
                f"people. Try another first: {reader.advice.command('gate', '--judge', 'NAME')}"
            )
    query = project.operation("_print_anchor_queue").printed[-1]
    with project.warehouse() as warehouse:
        rows = warehouse.query(
            f"select * from ({query}) as queue where queue_position <= {MOST_TASKS}"
        )
    tasks = (Task(r["rubric"], (r["output_id"],), "judges") for r in in_turns(rows, "anchor_set"))
    when_short = "The other anchors have labels, or are of a set on which the judges never differ."
    return Queue(list(dict.fromkeys(tasks)), when_short, ANCHORS)


def with_texts(
    reader: Reader, queue: Queue, count: int | None, characters: int
) -> tuple[list[list[Row]], list[str]]:
    """The rows of the first tasks that have `count` rows in all, or of every task, with texts cut
    to `characters`. Also gives what was left out."""
    kept: list[list[Row]] = []
    room, gone_count = count or sum(len(task.output_ids) for task in queue.tasks), 0
    for start in range(0, len(queue.tasks), TASKS_A_QUERY):
        tasks = queue.tasks[start : start + TASKS_A_QUERY]
        texts = _texts(reader, queue.source, tasks, characters)
        if queue.has_replays:
            texts |= _replay_texts(reader, tasks, characters)
        for task in tasks:
            if len(task.output_ids) > room:
                return kept, _notes(queue, kept, gone_count, is_short=False)
            if all(output_id in texts for output_id in task.output_ids):
                kept.append(_rows(task, texts))
                room -= len(task.output_ids)
            else:
                gone_count += len(task.output_ids)
    return kept, _notes(queue, kept, gone_count, is_short=not kept or bool(count and room))


def _texts(reader: Reader, source: str, tasks: list[Task], characters: int) -> dict[str, Row]:
    """Of an id that repeats, the first output counts."""
    warehouse = reader.warehouse
    ids = sorted({output_id for task in tasks for output_id in task.output_ids})
    texts = ", ".join(f"substr({name}, 1, {characters}) as {name}" for name in TEXTS)
    rows = warehouse.query(f"""
        select output_id, {texts} from {warehouse.relation(source)}
        where output_id in ({", ".join(map(warehouse.literal, ids))})
            and output_id not in (
                select output_id from {warehouse.relation("ledger_judge_anchor__erasures")}
            )
            {"and status = 'intact'" if source == ANCHORS else ""}
        order by {"anchor_set" if source == ANCHORS else "created_at"} desc
    """)
    return {row["output_id"]: row for row in rows}


def _replay_texts(reader: Reader, tasks: list[Task], characters: int) -> dict[str, Row]:
    """The anchors as they were frozen, and each replayed answer with its anchor's input."""
    warehouse, anchors = reader.warehouse, _texts(reader, ANCHORS, tasks, characters)
    ids = sorted({output_id for task in tasks for output_id in task.output_ids})
    replays = warehouse.query(f"""
        select output_id, replay_id, substr(output_text, 1, {characters}) as output_text
        from {warehouse.relation(REPLAYS)}
        where replay_id in ({", ".join(map(warehouse.literal, ids))})
    """)
    return anchors | {
        row["replay_id"]: anchors[row["output_id"]]
        | {"output_id": row["replay_id"], "output_text": row["output_text"]}
        for row in replays
        if row["output_id"] in anchors
    }


def _rows(task: Task, texts: dict[str, Row]) -> list[Row]:
    """In the order of their keys, which are hashes, so that either release may come first."""
    rows = [texts[output_id] | {"rubric": task.rubric} for output_id in task.output_ids]
    for row in rows:
        row[SHEET_KEY] = sheet_key(
            row["output_id"], task.rubric, task.picked_as, row["output_text"]
        )
    return sorted(rows, key=lambda row: row[SHEET_KEY])


def _notes(queue: Queue, kept: list[list[Row]], gone_count: int, is_short: bool) -> list[str]:
    rows, notes = list(itertools.chain(*kept)), list(queue.notes)
    if gone_count:
        notes.append(f"{gone_count:,} queued outputs are erased or gone, and were left out.")
    if is_short:
        notes.append(f"The queue holds {len(rows):,} outputs. {queue.when_short}")
    if textless := sum(not row["output_text"] for row in rows):
        notes.append(
            f"{textless:,} outputs have no output_text. A table has their ids, to look them up."
        )
    return notes
