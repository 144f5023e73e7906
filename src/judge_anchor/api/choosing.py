"""The functions that choose between releases, or plan how to."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from judge_anchor._engine import scratch
from judge_anchor._engine.opening import find_folder
from judge_anchor._findings import advice, comparing, planning
from judge_anchor._findings.comparison import MAX_MISSING, Limits
from judge_anchor._findings.options import as_options
from judge_anchor._findings.ranking import read_evidence
from judge_anchor._render import terminal
from judge_anchor._render.report import write_comparison
from judge_anchor._results import Comparison, Told
from judge_anchor._store.folder import PROJECT
from judge_anchor.api.arguments import (
    Data,
    File,
    config_for,
    delivery_of,
    opened,
    path_of,
    paths_among,
    sources,
    take_dbt_options,
    turn,
)
from judge_anchor.api.sides import opened_sides, result_files
from judge_anchor.errors import BadInput


def compare(
    release: Data | Mapping[str, Data] | None = None,
    *,
    against: Data | None = None,
    tolerance: float = 0,
    segment_tolerance: float | None = None,
    max_missing: float = MAX_MISSING,
    limits: Mapping[str, float] | None = None,
    randomised: bool = False,
    app: str | None = None,
    labels: Data | None = None,
    preferences: Data | None = None,
    config: File | Mapping[str, Any] | None = None,
    report: File | None = None,
    dir: File = ".",
    **options: Any,
) -> Comparison:
    """One candidate or a list of them against a base. By default, the two releases that came last.

    Each is a release's name, a file or a DataFrame, and a dict gives candidates their names. Files
    need no folder, and are read with `run`'s arguments. `limits` gates measures, each by how much
    worse it may get in its unit. `randomised` says that live traffic was split at random. `labels`
    are people's, for the answers in the files. `report` is where to write the page."""
    allowed = Limits(tolerance, max_missing, limits or {}, segment_tolerance, randomised)
    inputs: dict[str, Any] = {"labels": labels, "preferences": preferences, "config": config}
    with opened_sides(release, against, dir=dir, **inputs, **options) as sides:
        asked = sides.project, sides.candidates
        if sides.has_files:
            compared = comparing.compare_loaded(*asked, str(sides.base), allowed, app, sides.notes)
        else:
            compared = comparing.compare(*asked, sides.base, allowed, app)
        evidence = read_evidence(sides.project, compared, sides.has_files) if report else None
    if sides.paths is not None:
        reading = [*as_options({"app": app, "labels": paths_among(labels)}), *sides.reading]
        typed: dict[str, Any] = {"tolerance": tolerance or None, "limits": limits}
        typed |= {"segment_tolerance": segment_tolerance, "randomised": randomised or None}
        typed["max_missing"] = None if max_missing == MAX_MISSING else max_missing
        steps = advice.for_compared_files(
            compared.steps, sides.paths, [*as_options(typed), *reading]
        )
        steps = steps or advice.for_gain_in_files(compared.steps, sides.paths, reading)
        compared = dataclasses.replace(compared, next_steps=steps)
    if report and evidence:
        write_comparison(path_of(report), compared, evidence)
    return Comparison(**vars(compared))


def plan(
    *results: Data,
    detect: float,
    power: float = 0.8,
    rate: float | None = None,
    config: File | Mapping[str, Any] | None = None,
    dir: File = ".",
    **options: Any,
) -> Told:
    """How many test cases would show a loss of `detect`, for each number of repeats. It plans from
    the `results`, the newest last, or from a `rate`, or else from the project's newest release."""
    planning.check(detect, power, rate)
    dbt = take_dbt_options(options)
    if results and rate is not None:
        raise BadInput("Give either results or --rate.")
    if results or rate is not None:
        with turn():
            files = result_files(list(results))
            delivery = delivery_of(
                {"results": list(files) or sources(list(results), "results")}, **options
            )
            delivery.sides, delivery.is_compared = files, True
            with scratch.loaded(delivery, lambda path: config_for(config, path)) as (project, _):
                if results:
                    project.build(planning.NEEDED)
                rows = planning.read_plan(project, detect, power, rate)
    elif find_folder(path_of(dir)) or (path_of(dir) / PROJECT).exists():
        with opened(dir, **dbt) as project:
            rows = planning.read_plan(project, detect, power, None)
    else:
        raise BadInput(planning.NO_DATA)
    return Told(rows, terminal.plan_text(rows, detect, power))
