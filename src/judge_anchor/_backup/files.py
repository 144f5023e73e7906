"""An export on disk: a JSON Lines file per ledger, and a manifest that holds their checksums."""

import codecs
import datetime as dt
import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from judge_anchor._engine.warehouse import Row
from judge_anchor._package import FORMAT_VERSION
from judge_anchor.errors import BadInput

FORMAT = "judge-anchor export"
MANIFEST = "manifest.json"
ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, default=dt.datetime.isoformat)


@dataclass(frozen=True)
class LedgerFile:
    columns: dict[str, str]
    row_count: int
    sha256: str


@dataclass(frozen=True)
class FolderCopy:
    """What a `run` folder holds besides its ledgers: the text of its own `files` by path, and the
    checksum of the Parquet file of each of its `tables`."""

    files: dict[str, str]
    tables: dict[str, str]


@dataclass(frozen=True)
class Manifest:
    exported_at: str
    engine: str
    anchor_sets: dict[str, str]
    ledgers: dict[str, LedgerFile]
    folder: FolderCopy | None = None
    format_version: int = FORMAT_VERSION


def ledger_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.jsonl"


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with path.open("wb") as file:
        file.writelines(map(_line, rows))


def read_rows(path: Path) -> Iterator[Row]:
    return map(json.loads, _lines(path))


def describe(path: Path, columns: Mapping[str, str]) -> LedgerFile:
    checksum, row_count = hashlib.sha256(), 0
    for line in _lines(path):
        checksum.update(line + b"\n")
        row_count += 1
    return LedgerFile(dict(columns), row_count, checksum.hexdigest())


def verify(path: Path, expected: LedgerFile | str) -> None:
    """Raises unless the file is the one that was written. A table has only its checksum."""
    try:
        found = digest(path) if isinstance(expected, str) else describe(path, expected.columns)
    except OSError as error:
        raise _damaged(path, f"cannot be read ({error.strerror})") from None
    has, says = (getattr(one, "row_count", None) for one in (found, expected))
    if has != says:
        raise _damaged(path, f"has {has} row(s), and the manifest says {says}")
    if found != expected:
        raise _damaged(path, "does not match its checksum in the manifest")


def longest_line(path: Path) -> int:
    with path.open("rb") as file:
        return max(map(len, file), default=0)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _lines(path: Path) -> Iterator[bytes]:
    """Without their ends, so that what git or an editor did to those does no harm."""
    with path.open("rb") as file:
        first = file.readline().removeprefix(codecs.BOM_UTF8)
        yield from filter(None, map(bytes.strip, itertools.chain([first], file)))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    content = {"format": FORMAT, **asdict(manifest)}
    text = json.dumps(content | {"sha256": _checksum(content)}, indent=2)
    (folder / MANIFEST).write_bytes(f"{text}\n".encode())


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise BadInput(f"{folder} has no {MANIFEST}. Name a folder that judge-anchor export wrote.")
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise _damaged(path, f"is not JSON in UTF-8 ({error})") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise BadInput(f"{path} is not the manifest of a judge-anchor export.")
    if content.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise BadInput(
            f"{folder} is in export format {content.get('format_version')!r}, and this release "
            f"reads up to format {FORMAT_VERSION}. Upgrade judge-anchor."
        )
    if content.pop("sha256", None) != _checksum(content):
        raise _damaged(path, "does not match its own checksum")
    ledgers = {name: LedgerFile(**entry) for name, entry in content["ledgers"].items()}
    copy = content.get("folder") and FolderCopy(**content["folder"])
    about = content["exported_at"], content["engine"], content["anchor_sets"]
    return Manifest(*about, ledgers, copy, content["format_version"])


def _line(value: Any) -> bytes:
    return f"{ENCODER.encode(value)}\n".encode()


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(_line(content)).hexdigest()


def _damaged(path: Path, fault: str) -> BadInput:
    return BadInput(
        f"Nothing was restored: {path} {fault}. The export was cut short or changed after it was "
        "written. Use another copy."
    )
