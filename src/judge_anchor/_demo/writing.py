"""A made-up example's files."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

Rows = Sequence[Sequence[object]]


def write_files(folder: Path, outputs: Rows, scores: Rows, settings: Mapping[str, object]) -> None:
    """Writes outputs.csv, scores.csv and config.yml."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in {"outputs": outputs, "scores": scores}.items():
        with open(folder / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    (folder / "config.yml").write_text(yaml.safe_dump(settings, sort_keys=False), encoding="utf-8")
