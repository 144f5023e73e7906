"""Models built again for one question, in memory, so that the user's warehouse is only read."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judge_anchor._engine.embedded.runner import Embedded
from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Warehouse
from judge_anchor._read.inputs import LABELS
from judge_anchor._store import schema

# What the package's macro _compared reads.
COMPARED = "_judge_anchor__compared"
HISTORY = {name: f"ledger_judge_anchor__{name}" for name in ("outputs", "scores", "human_labels")}
QUEUE = "judge_anchor__label_queue"
OF_ANCHORS = [
    f"fct_judge_anchor__{name}"
    for name in ("sets", "anchors", "baselines", "rescores", "pairs", "replays")
]


@dataclass(frozen=True)
class Question:
    """The models from `first` on are built again, as far as those in `wanted` need them. In a dbt
    project, `rows` says which of a table's rows they read, given its columns."""

    compared: Mapping[str, Any]
    first: Collection[str]
    wanted: Collection[str]
    rows: Callable[[Warehouse, str, Collection[str]], str]


def prepare(project: Project, first: Collection[str], wanted: Collection[str]) -> None:
    """In a scratch folder, builds what the models from `first` on read. Unless the files joined a
    stored folder, it records no history, and does not even look at a feature without input."""
    engine = project.engine()
    assert isinstance(engine, Embedded)
    with project.warehouse() as warehouse:
        has_history = warehouse.exists(HISTORY["outputs"])
        has_labels = bool(warehouse.query(f"select 1 from {schema.table(LABELS)} limit 1"))
    if not has_history:
        engine.operation("_check_settings", {})
        empty = {"fct_judge_anchor__gone_sums"}
        if not has_labels:
            engine.leave_out("fct_judge_anchor__labels")
            empty |= set() if QUEUE in wanted else {"fct_judge_anchor__output_answers"}
        if not project.settings()["anchor_sets"]:
            empty |= {
                *OF_ANCHORS,
                *(name for name in engine.models() if name.startswith("ledger_")),
            }
        inputs = [name for name in HISTORY if name != LABELS.name or has_labels]
        engine.build_models({f"stg_judge_anchor__{name}" for name in inputs}, lambda *_: None)
        for name in inputs:
            engine.stand_in(HISTORY[name], "_unrecorded_rows", input=name)
        engine.stand_in("ledger_judge_anchor__source_reads", "_unrecorded_reads")
        engine.take_as_empty(empty)
    engine.build_models(engine.needed(wanted) - engine.between(first, wanted), lambda *_: None)


@contextlib.contextmanager
def answering(project: Project, question: Question) -> Iterator[Warehouse]:
    """A warehouse in which the question's models stand in place of the stored ones."""
    with contextlib.ExitStack() as stack:
        engine = project.engine()
        if not isinstance(engine, Embedded):
            engine = stack.enter_context(contextlib.closing(_stand_in(project)))
            _copy(project, engine, question)
        rebuilt = engine.between(question.first, question.wanted)
        yield stack.enter_context(engine.privately(rebuilt, {COMPARED: question.compared}))


def _stand_in(project: Project) -> Embedded:
    settings = project.settings() | {"stats_engine": "sql"}
    return Embedded(Path(":memory:"), {f"judge_anchor__{n}": v for n, v in settings.items()})


def _copy(project: Project, engine: Embedded, question: Question) -> None:
    rebuilt = engine.between(question.first, question.wanted)
    read = (engine.parents_of(rebuilt) | {*question.wanted}) - rebuilt
    engine.create_empty(read)
    with project.warehouse() as stored, stored.transaction():
        for name in sorted(read):
            columns = engine.columns_of(name)
            if stored.has(name):
                where = question.rows(stored, name, columns)
                query = f"select {', '.join(columns)} from {stored.relation(name)} where {where}"
                engine.insert(name, stored.stream(query))
            else:
                engine.drop(name)
