"""The function that asks people for labels."""

from typing import Any

from judge_anchor._findings import label_queue
from judge_anchor._findings.reading import reading
from judge_anchor._render.sheets import LabelSheet, check_request, write_sheet
from judge_anchor.api.arguments import File, opened, path_of


def label(
    output: File, *, count: int | None = None, anchors: bool = False, dir: File = ".", **dbt: Any
) -> LabelSheet:
    """Writes what people should label next, or its first `count` rows, as a table or as a page.

    By default that is a sample for people's rate. With `anchors`, it is the anchors that tell which
    judge is closer to people."""
    check_request(path_of(output), count)
    with opened(dir, **dbt) as project:
        queue = label_queue.anchor_queue(project) if anchors else label_queue.rate_queue(project)
        with reading(project) as reader:
            return write_sheet(reader, queue, path_of(output), count)
