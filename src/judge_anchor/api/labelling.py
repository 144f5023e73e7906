"""The function that asks people for labels."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from judge_anchor._findings import label_pairs, label_queue
from judge_anchor._findings.options import as_options
from judge_anchor._findings.reading import Reader, Selection
from judge_anchor._render import label_page
from judge_anchor._render.sheets import LabelSheet, check_request, write_sheet
from judge_anchor.api.arguments import Data, File, path_of, paths_among
from judge_anchor.api.sides import opened_sides
from judge_anchor.errors import BadInput

NOT_BLIND = (
    "A table's output_id may show which release gave an answer. For blind labelling, write a page: "
    "--output labels.html."
)


def label(
    output: File,
    *,
    count: int | None = None,
    release: Data | None = None,
    against: Data | None = None,
    anchors: bool = False,
    app: str | None = None,
    labels: Data | None = None,
    config: File | Mapping[str, Any] | None = None,
    dir: File = ".",
    **options: Any,
) -> LabelSheet:
    """Writes what people should label next, or its first `count` rows, as a table or as a page.

    By default that is a sample for people's rate. With `anchors`, it is the anchors that tell which
    judge is closer to people. With `release` or `against`, it is the answers that settle that
    comparison, whose sides and further arguments are those of `compare`."""
    check_request(path_of(output), count)
    if path_of(output).resolve() in map(Path.resolve, paths_among(labels)):
        raise BadInput(f"{output} holds the labels so far. Give the new sheet another name.")
    is_comparing = release is not None or against is not None
    if is_comparing and anchors:
        raise BadInput("A sheet is for a release or for the judges. Give --against or --anchors.")
    if app is not None and not is_comparing:
        raise BadInput("--app goes with a comparison. Name its base with --against.")
    with opened_sides(release, against, labels=labels, config=config, dir=dir, **options) as sides:
        project, compared = sides.project, []
        if is_comparing:
            asked = sides.candidates, sides.base, app, sides.has_files
            queue = label_pairs.release_queue(project, *asked)
            if path_of(output).suffix.lower() != label_page.SUFFIX:
                queue.notes.append(NOT_BLIND)
        else:
            queue = (label_queue.anchor_queue if anchors else label_queue.rate_queue)(project)
        if sides.has_files and all(isinstance(side, str | PathLike) for side in (release, against)):
            earlier = as_options({"labels": paths_among(labels)})
            compared = [str(release), "--against", str(against), *sides.reading, *earlier]
        settings = project.settings()
        with project.warehouse() as warehouse:
            reader = Reader(project, warehouse, settings, Selection())
            return write_sheet(reader, queue, path_of(output), count, compared)
