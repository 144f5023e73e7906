"""lm-evaluation-harness's samples, with what the results file beside them says of their task."""

import datetime as dt
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from judge_anchor._read.tools.records import (
    HIGHER_IS_BETTER,
    Record,
    ToolRun,
    check_total,
    is_total,
    text_of,
    unknown_result,
    without,
    without_secrets,
)
from judge_anchor._read.tools.setups import name_judges
from judge_anchor.errors import BadInput

FILES = "lm-evaluation-harness's samples (samples_*.jsonl, from --log_samples)"
NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(\.\d+)?)\.")
# The harness's own metrics: those of a sample, and those that only a whole task has.
ACCURACIES = "acc acc_norm acc_mutual_info acc_bytes exact_match"
OF_A_TASK = (
    "acc_all bits_per_byte bleu brier_score bypass byte_perplexity chrf chrf++ f1 likelihood mcc "
    "perplexity ter word_perplexity"
)
# What a task's config says of its data and of how the product is asked. The rest is about grading.
OF_THE_PRODUCT = (
    "task task_alias tag group dataset_path dataset_name dataset_kwargs custom_dataset "
    "training_split validation_split test_split fewshot_split process_docs doc_to_text "
    "doc_to_image doc_to_audio doc_to_target description target_delimiter fewshot_delimiter "
    "fewshot_config num_fewshot gen_prefix use_prompt generation_kwargs repeats unsafe_code "
    "should_decontaminate doc_to_decontamination_query metadata"
)


def is_sample(value: Any) -> bool:
    return isinstance(value, dict) and {"doc_id", "doc", "filtered_resps"} <= value.keys()


def refuse_results(document: Record) -> None:
    if {"results", "configs", "n-shot"} <= document.keys():
        raise BadInput(
            "It holds only the totals of lm-evaluation-harness. Leave it where it is, and give the "
            "samples_*.jsonl that --log_samples writes beside it."
        )


def results_beside(path: Path) -> Path | None:
    """The file of the same run's totals, which has the same time in its name."""
    named = NAME.match(path.name)
    others = sorted(path.parent.glob(f"*_{named['time']}.json*")) if named else []
    return next((other for other in others if not NAME.match(other.name)), None)


def read(samples: list[Record], path: Path, results: Record) -> ToolRun:
    shared, task = {}, None
    if named := NAME.match(path.name):
        task = named["task"]
        day, _, clock = named["time"].partition("T")
        time = dt.datetime.fromisoformat(f"{day} {clock.replace('-', ':')}")
        release = without_secrets(results.get("model_name") or f"{time:%Y-%m-%d %H:%M:%S}")
        shared = {"app": task, "created_at": time.isoformat(), "release": release}
    # A function that the harness cannot print has its place in memory in its name.
    written = json.dumps((results.get("configs") or {}).get(task) or {})
    config = json.loads(re.sub(r" at 0x[0-9a-f]+", "", written))
    directions = (results.get("higher_is_better") or {}).get(task) or {}
    entries = {str(entry["metric"]): entry for entry in config.get("metric_list") or []}
    filters = {entry["name"]: entry["filter"] for entry in config.get("filter_list") or []}
    of_task = without(config, f"{OF_THE_PRODUCT} metric_list filter_list")

    totals = (results.get("results") or {}).get(task) or {}
    _check_count(samples, ((results.get("n-samples") or {}).get(task) or {}).get("effective"))
    records, rubrics, left_out = [], {}, set()
    scores: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for sample in samples:
        name = sample.get("filter", "none")
        for metric in _metrics(sample):
            entry, value = entries.get(metric, {}), sample[metric]
            if not _is_of_sample(metric, entry, value):
                left_out.add(metric)
                continue
            rubric = metric if name == "none" else f"{metric}/{name}"
            if isinstance(directions.get(metric), bool):
                rubrics[rubric] = {"higher_is_better": directions[metric]}
            elif metric in ACCURACIES.split():
                rubrics[rubric] = HIGHER_IS_BETTER
            setup = of_task | {"metric": without(entry, "metric"), "filter": filters.get(name)}
            setup |= {"target": text_of(sample.get("target"))}
            score = {"rubric": rubric, "score": float(value), "setup": setup}
            scores[metric, name].append(shared | _output(sample) | score)

    for (metric, name), own in scores.items():
        total = totals.get(f"{metric},{name}")
        if (kept := _counted(own, total, metric)) is not None:
            records += kept
        elif entries.get(metric, {}).get("aggregation", "mean") == "mean":
            check_total(f"{metric},{name}", total, fmean(record["score"] for record in own))
        else:
            left_out.add(metric)
    names = ", ".join(sorted(left_out))
    notes = [f"Not read, as their total is no mean of samples: {names}."] if left_out else []
    if left_out and not records:
        raise BadInput(f"{notes[0]} It has no other metric.")
    return ToolRun("lm-evaluation-harness", records, None, notes, rubrics, name_judges(records))


def _check_count(samples: list[Record], stated: int | None) -> None:
    """The harness counts the documents of one metric, so a task may have more than it states."""
    if stated and (count := len({sample["doc_id"] for sample in samples})) < stated:
        check_total("the samples", stated, count)


def _counted(records: list[Record], total: Any, metric: str) -> list[Record] | None:
    """The records whose mean is the tool's total, or None where it has another. A metric that is
    named for a length, as RULER's are, has -1 for each document of another length."""
    applicable = [record for record in records if record["score"] != -1]
    if not isinstance(total, int | float) or (metric.isdigit() and not applicable):
        return applicable if metric.isdigit() else records
    for kept in filter(None, (records, applicable)):
        if is_total(total, fmean(record["score"] for record in kept)):
            return kept
    return None


def _metrics(sample: Record) -> list[str]:
    """Older versions do not list them."""
    if "metrics" in sample:
        return list(sample["metrics"])
    return list(
        without(
            sample,
            "doc_id doc target arguments resps filtered_resps filter doc_hash prompt_hash "
            "target_hash",
        )
    )


def _is_of_sample(metric: str, entry: Record, value: Any) -> bool:
    aggregation = entry.get("aggregation")
    if isinstance(value, int | float):
        return aggregation == "mean" or metric not in OF_A_TASK.split() or metric == "f1"
    if aggregation in (None, "mean") and metric not in OF_A_TASK.split():
        raise unknown_result(
            f"the metric {metric}, which is no number, and which no results_*.json beside it "
            "shows to be a total's raw material"
        )
    return False


def _output(sample: Record) -> Record:
    """The prompt is part of the product, so the input is the document."""
    answers = sample.get("resps")
    while isinstance(answers, list) and len(answers) == 1:
        [answers] = answers
    return {
        "output_id": str(sample["doc_id"]),
        "case_id": str(sample["doc_id"]),
        "epoch": 1,
        "input_text": text_of(sample["doc"]),
        "output_text": text_of(answers),
        "judge_context": text_of(sample.get("target")),
    }
