"""The two sides of a comparison: releases of a project, or files loaded for the question."""

from __future__ import annotations

import contextlib
import glob
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judge_anchor._engine import scratch
from judge_anchor._engine.opening import find_folder
from judge_anchor._engine.project import Project
from judge_anchor._findings.options import as_options
from judge_anchor._read.delivery import Delivery, Frame, Source
from judge_anchor._read.formats.queries import DELIMITED, JSON, WORKBOOKS, suffix_of
from judge_anchor._store.folder import Folder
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


@dataclass
class Sides:
    """With `has_files` the project is a scratch folder, in which nothing is built yet. Where it
    holds only files, `paths` has them by release, and `reading` their options."""

    project: Project
    candidates: list[str]
    base: str | None
    has_files: bool = False
    notes: list[str] = field(default_factory=list)
    paths: dict[str, Path] | None = None
    reading: list[str] = field(default_factory=list)


@contextlib.contextmanager
def opened_sides(
    release: Data | Mapping[str, Data] | None,
    against: Data | None,
    *,
    labels: Data | None,
    preferences: Data | None = None,
    config: File | Mapping[str, Any] | None,
    dir: File,
    **options: Any,
) -> Iterator[Sides]:
    """`options` are dbt's, and those for reading files."""
    dbt = take_dbt_options(options)
    given, bases = _sides(release, "candidate"), _sides(against, "base")
    if bases[1:]:
        raise BadInput(f"--against names {len(bases)} files. Give one base.")
    files = _named_files(bases + given)
    if not (files or preferences is not None):
        if labels is not None:
            raise BadInput(
                "--labels goes with files. For stored releases, give them to judge-anchor run."
            )
        if config is not None or delivery_of({}, **options) != Delivery({}):
            raise BadInput("The options for reading need files. Give them to judge-anchor run.")
        with opened(dir, **dbt) as project:
            yield Sides(
                project, [str(name) for _, name in given], str(bases[0][1]) if bases else None
            )
        return
    with turn():
        delivery = delivery_of(
            {
                "results": list(files),
                "preferences": sources(preferences, "preferences"),
                "human_labels": sources(labels, "labels"),
            },
            **options,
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
            sides = Sides(project, names, base, True, said)
            if not start:
                sides.paths = {
                    name: side for side, name in delivery.sides.items() if isinstance(side, Path)
                }
                options["encoding"] = (
                    None if delivery.encoding == "utf-8-sig" else delivery.encoding
                )
                options["config"] = None if isinstance(config, Mapping) else config
                sides.reading = list(as_options(options))
            yield sides


def result_files(results: list[Data]) -> dict[Source, str]:
    """Each file with the name of its release."""
    return _named_files(_sides(results, "results"))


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
