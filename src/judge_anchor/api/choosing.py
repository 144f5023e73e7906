"""The functions that choose between releases, or plan how to."""

from __future__ import annotations

import dataclasses
import glob
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from judge_anchor._engine import scratch
from judge_anchor._engine.opening import find_folder
from judge_anchor._findings import advice, comparing, planning
from judge_anchor._findings.comparison import MAX_MISSING, Limits
from judge_anchor._findings.options import as_options
from judge_anchor._read.delivery import Delivery, Frame, Source
from judge_anchor._read.formats.queries import DELIMITED, JSON, WORKBOOKS, suffix_of
from judge_anchor._render import terminal
from judge_anchor._results import Comparison, Told
from judge_anchor._store.folder import PROJECT, Folder
from judge_anchor._store.intake import Intake
from judge_anchor._store.loading import releases
from judge_anchor.api.arguments import (
    Data,
    File,
    config_for,
    delivery_of,
    opened,
    path_of,
    sources,
    take_dbt_options,
    turn,
)
from judge_anchor.errors import BadInput

ENDINGS = (*DELIMITED, *JSON, *WORKBOOKS, ".parquet", ".eval")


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
    preferences: Data | None = None,
    config: File | Mapping[str, Any] | None = None,
    dir: File = ".",
    **options: Any,
) -> Comparison:
    """One candidate or a list of them against a base. By default, the two releases that came last.

    Each is a release's name, a file or a DataFrame, and a dict gives candidates their names. Files
    need no folder, and are read with `run`'s arguments. `limits` gates measures, each by how much
    worse it may get in its unit. `randomised` says that live traffic was split at random."""
    allowed = Limits(tolerance, max_missing, limits or {}, segment_tolerance, randomised)
    dbt = take_dbt_options(options)
    given = _sides(release, "candidate")
    bases = _sides(against, "base")
    if bases[1:]:
        raise BadInput(f"--against names {len(bases)} files. Give one base.")
    files = _named_files(bases + given)
    if not (files or preferences is not None):
        if config is not None or delivery_of({}, **options) != Delivery({}):
            raise BadInput("The options for reading need files. Give them to judge-anchor run.")
        with opened(dir, **dbt) as project:
            names = [str(name) for _, name in given]
            base = str(bases[0][1]) if bases else None
            return Comparison(**vars(comparing.compare(project, names, base, allowed, app)))
    with turn():
        delivery = delivery_of(
            {"results": list(files), "preferences": sources(preferences, "preferences")}, **options
        )
        start = find_folder(path_of(dir))
        start = start if start and any(isinstance(side, str) for _, side in bases + given) else None
        if start:
            files = _beside(start, files)
        # Where the base is no file and no stored release, the files name their own releases.
        if start or (not isinstance(bases[0][1], str) if bases else len(files) > 1):
            delivery.sides = files
        elif bases:
            delivery.base = str(bases[0][1])
        delivery.is_compared, delivery.lacks_base = True, not bases
        with scratch.loaded(delivery, lambda path: config_for(config, path), start) as loaded:
            project, intake = loaded
            base, *others = _releases(bases[0][1], delivery, intake) or [str(against)]
            if others:
                raise BadInput(
                    f"{bases[0][1]} holds several releases, and there is one base. Give the file "
                    "as a candidate, and the name of one of its releases as --against."
                )
            names = [n for _, side in given for n in _releases(side, delivery, intake) if n != base]
            said = [*intake.loaded.warnings, *intake.loaded.notes]
            compared = comparing.compare_loaded(project, names, base, allowed, app, said)
    if not start:
        paths = {name: side for side, name in delivery.sides.items() if isinstance(side, Path)}
        typed = {"tolerance": tolerance or None, "limits": limits, "app": app, **options}
        typed |= {"segment_tolerance": segment_tolerance, "randomised": randomised}
        typed["max_missing"] = None if max_missing == MAX_MISSING else max_missing
        typed["encoding"] = None if delivery.encoding == "utf-8-sig" else delivery.encoding
        typed["config"] = None if isinstance(config, Mapping) else config
        steps = advice.for_compared_files(compared.steps, paths, list(as_options(typed)))
        compared = dataclasses.replace(compared, next_steps=steps)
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
            files = _named_files(_sides(list(results), "results"))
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


def _sides(given: Any, unnamed: str) -> list[tuple[str | None, Source | str]]:
    """Each side as a release's name or a source, with any name that was given to it."""
    if isinstance(given, Mapping):
        return [(str(name), side) for name, one in given.items() for _, side in _sides(one, name)]
    if isinstance(given, list | tuple):
        names = [f"{unnamed}_{n}" if given[1:] else unnamed for n, _ in enumerate(given, 1)]
        return [side for one, name in zip(given, names, strict=True) for side in _sides(one, name)]
    if isinstance(given, str) and not _is_file(given):
        return [(None, given)]
    found = sources(given, unnamed)
    return [(unnamed if isinstance(source, Frame) else None, source) for source in found]


def _is_file(text: str) -> bool:
    """A release may be called v1.2 or a/b, so only a file's ending shows that one is missing."""
    path = os.path.expanduser(text)
    return (
        os.path.isfile(path)
        or suffix_of(Path(text)) in ENDINGS
        or any(map(os.path.isfile, glob.glob(path)))
    )


def _named_files(sides: list[tuple[str | None, Source | str]]) -> dict[Source, str]:
    """A file's release is named after it. A glob of candidates may take in the base."""
    named: dict[Source, tuple[str | None, Source]] = {}
    for name, source in sides:
        if not isinstance(source, str):
            named.setdefault(
                source.resolve() if isinstance(source, Path) else source, (name, source)
            )
    files = [source for _, source in named.values()]
    names = [name or releases.name_of_file(source, files) for name, source in named.values()]
    return {
        source: str(source) if names.count(name) > 1 else name
        for source, name in zip(files, names, strict=True)
    }


def _beside(folder: Folder, files: dict[Source, str]) -> dict[Source, str]:
    """Names that none of a folder's releases has."""
    with opened(folder.path):
        folder.read_state()
    taken = folder.state.loaded_releases
    return {source: f"{name} (file)" if name in taken else name for source, name in files.items()}


def _releases(side: Source | str, delivery: Delivery, intake: Intake) -> list[str]:
    """Those that a side stands for, now that it is loaded."""
    if isinstance(side, str):
        return [side]
    loaded = intake.loaded.releases
    if not (name := delivery.sides.get(side)):
        return [] if delivery.sides else loaded
    return [release for release in loaded if release == name or release.startswith(f"{name}/")] or [
        name
    ]
