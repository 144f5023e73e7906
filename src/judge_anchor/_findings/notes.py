"""What someone who came with files should know, and do next."""

from collections.abc import Iterator

from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._findings import unused_labels
from judge_anchor._findings.advice import Advice, Step
from judge_anchor._findings.answer import Answer
from judge_anchor._findings.next_steps import compare_command, first_step
from judge_anchor._read.inputs import SCORES
from judge_anchor._store import schema
from judge_anchor._store.loading import labels
from judge_anchor._store.sets.automatic_sets import SIZE


def warnings(warehouse: Warehouse) -> Iterator[str]:
    yield from labels.mistyped(warehouse)
    yield from unused_labels.in_folder(warehouse)
    for name in _outdated_sets(warehouse):
        yield (
            f"Warning: the files now differ from what was frozen as {name}, and the figures above "
            "keep the frozen baseline. If the earlier files were wrong or incomplete, start again "
            "in a new --dir, or declare a set under a new name in --config."
        )
    for row in _constant_rubrics(warehouse):
        yield (
            f"Warning: all {row['score_count']:,} scores for {row['rubric']} are "
            f"{row['only_score']:.40}. A score that never varies can show no change: check "
            "that the right column was read."
        )


def _constant_rubrics(warehouse: Warehouse) -> list[Row]:
    return warehouse.query(f"""
        select
            coalesce(rubric, 'overall') as rubric,
            count(*) as score_count,
            min(score) as only_score
        from {schema.table(SCORES)}
        where score is not null
        group by 1
        having count(*) > 1 and (
            min(lower(score)) = max(lower(score))
            or count(try_cast(score as double)) = count(*)
            and min(try_cast(score as double)) = max(try_cast(score as double))
        )
        order by 1
    """)


def _outdated_sets(warehouse: Warehouse) -> list[str]:
    """The sets whose window now holds other live scores. Only whole days can be compared."""
    kind = "segment, rubric, judge_version, score_number, score_label"
    differences = warehouse.query(f"""
        with sets as (
            select * from {warehouse.relation("judge_anchor__anchor_sets")}
            where status = 'intact' and not is_retired
                and window_from = window_from::date and window_before = window_before::date
        ),

        both_sides as (
            select anchor_set, {kind}, output_count as surplus
            from {warehouse.relation("ledger_judge_anchor__anchor_baselines")}
            semi join sets using (anchor_set)
            union all
            select anchor_set, {kind}, -row_count
            from {warehouse.relation("fct_judge_anchor__score_counts")} inner join sets using (app)
            where role = 'live' and problem is null
                and day_start >= window_from and day_start < window_before
        )

        select distinct anchor_set from both_sides
        group by anchor_set, {kind} having sum(surplus) <> 0
        order by anchor_set
    """)
    return [row["anchor_set"] for row in differences]


def next_step(answer: Answer, advice: Advice, is_demo: bool) -> Step:
    if answer.is_tampered:
        return Step(
            "Next: put the folder back from a backup, declare a set under a new name in --config, "
            "or load an export:",
            advice.command("restore", "--repair", "FOLDER"),
        )
    if step := first_step(answer.overview, advice):
        return step
    if answer.releases:
        return _next_release_step(answer, advice)
    if answer.series and any(split.row["finding"] in ("rose", "fell") for split in answer.leads):
        text = "Next, write out the anchors' inputs for the product to answer again:"
        return Step(text, advice.command("replay", "--output", "replay.csv"))
    if not answer.sets:
        return Step(
            f"Next: nothing is frozen, because no period has {SIZE} outputs with a readable score. "
            "Add more files, or declare a longer window or a smaller set in a --config file:",
            "judge_anchor__anchor_sets:\n"
            '  - {name: baseline, from: "2026-01-01", before: "2026-02-01", size: 100}',
            is_setting=True,
        )
    if any(row["status"] in ("needs_rescore", "judge_unverified") for row in answer.attribution):
        return Step(
            "Next: score the anchors (the table judge_anchor__anchor_items) with the live judge, "
            "and add its answers with --scores. Or declare the judge in --config and run:",
            advice.command("rescore"),
        )
    files = "--outputs FILE --scores FILE"
    if is_demo:
        return Step("Next, on your own files:", f"judge-anchor run {files}")
    return Step("Next, when there are newer files:", advice.run(files))


def _next_release_step(answer: Answer, advice: Advice) -> Step:
    for step in answer.releases:
        if step.earlier and step.row["status"] == "needs_rescore":
            return advice.for_rescored_file(step.row)
    if checking := advice.for_gain([step.row for step in answer.releases]):
        return checking[0]
    for step in answer.overview.findings:
        if step.earlier and step.row.get("basis") == "release":
            text = "Next, to see the cases that broke, or to fail a build on a loss:"
            return Step(text, compare_command(advice, step))
    return Step("Next, load another release:", advice.run("FILE --release NAME"))
