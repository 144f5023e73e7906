"""The outputs that people should label next, with their texts and scales."""

from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._findings.reading import Reader
from judge_anchor._read.inputs import SHEET_KEY, TEXTS
from judge_anchor._store.loading.labels import sheet_key


def read_queue(reader: Reader, count: int | None, characters: int) -> tuple[list[Row], list[str]]:
    """The first `count` rows or all, with texts cut to `characters`, and what was left out."""
    queued = len(reader.mart("label_queue"))
    rows = _queued_texts(reader.warehouse, characters)
    rubrics = reader.settings["rubrics"]
    first = [row | {"scale": _scale(rubrics, row["rubric"])} for row in rows[:count]]
    return first, _notes(rows, queued, count)


def _queued_texts(warehouse: Warehouse, characters: int) -> list[Row]:
    """Rubrics take turns, so that any first part of the sheet serves them all."""
    texts = ", ".join(f"substr(outputs.{name}, 1, {characters}) as {name}" for name in TEXTS)
    rows = warehouse.query(f"""
        select * from (
            select
                queue.app, queue.rubric, queue.output_id, queue.queue_position, {texts},
                {sheet_key("queue.output_id", "queue.rubric")} as {SHEET_KEY},
                row_number() over (
                    partition by queue.output_id, queue.rubric order by outputs.created_at
                ) as copy_number
            from {warehouse.relation("judge_anchor__label_queue")} as queue
            inner join {warehouse.relation("stg_judge_anchor__outputs")} as outputs
                on queue.output_id = outputs.output_id
            where queue.output_id not in (
                select output_id from {warehouse.relation("ledger_judge_anchor__erasures")}
            )
        ) as copies
        where copy_number = 1
    """)
    return sorted(rows, key=lambda row: (row["queue_position"], row["app"], row["rubric"]))


def _notes(rows: list[Row], queued: int, count: int | None) -> list[str]:
    notes = []
    if queued > len(rows):
        notes.append(
            f"{queued - len(rows):,} queued outputs are erased or gone, and were left out."
        )
    if len(rows) < (count or 1):
        notes.append(
            f"The queue holds {len(rows):,} outputs. It asks for judge_anchor__labels_per_period "
            "labels in each release or period: raise that for more."
        )
    if textless := sum(not row["output_text"] for row in rows[:count]):
        notes.append(f"{textless:,} outputs have no output_text. Look them up by their id.")
    return notes


def _scale(rubrics: list[Row], name: str) -> str:
    """What to type. Labels are read on the scale that names no judge version."""
    declared = (
        r for r in rubrics if r["name"].lower() == name.lower() and not r.get("judge_version")
    )
    rubric: Row = next(declared, {"min": 0, "max": 1, "higher_is_better": True})
    if rubric.get("labels"):
        return " or ".join(map(str, rubric["labels"]))
    is_higher_better = rubric["higher_is_better"] is not False
    if (rubric["min"], rubric["max"]) == (0, 1) and is_higher_better:
        return "1 (pass) or 0 (fail)"
    best = "higher" if is_higher_better else "lower"
    return f"from {rubric['min']:g} to {rubric['max']:g}, {best} is better"
