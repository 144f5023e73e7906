"""Files into the store: found, matched to an input's columns, and given plain spellings."""

import glob
import gzip
import os
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from judge_anchor.errors import BadInput
from judge_anchor.files import formats, store, times
from judge_anchor.files.delimited import TOO_LONG
from judge_anchor.files.inputs import (
    INPUTS,
    NUMBERS,
    TEXTS,
    TIMES,
    Field,
    Input,
    match_columns,
    missing_column,
)

Say = Callable[[str], None]
BLANKS = r"[\s\x{a0}]"


@dataclass
class Delivery:
    """The files of one run by input name, and how to read them."""

    files: Mapping[str, Sequence[Path]]
    encoding: str = "utf-8-sig"
    date_formats: Sequence[str] = ()
    replace: bool = False
    renames: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def find_files(patterns: Iterable[str]) -> list[Path]:
    """The files that paths and globs name, each once."""
    found: dict[Path, Path] = {}
    for pattern in map(os.path.expanduser, patterns):
        names = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
        if not (paths := sorted(Path(name) for name in names if os.path.isfile(name))):
            raise BadInput(
                f"{pattern} matches no file. Give a file's path, or a glob in quotes such as "
                "'exports/*.csv'."
            )
        found |= {path.resolve(): path for path in paths}
    return list(found.values())


def load(db: duckdb.DuckDBPyConnection, delivery: Delivery, say: Say) -> None:
    """Stores every file, or none if one cannot be read."""
    db.begin()
    store.create_tables(db)
    for name, kind in INPUTS.items():
        if paths := delivery.files.get(name):
            renames = delivery.renames.get(name, {})
            load_id = store.next_load_id(db, kind)
            headers = [_load_file(db, kind, path, load_id, delivery, say) for path in paths]
            header = list(dict.fromkeys(column for header in headers for column in header))
            for column in renames.keys() - match_columns(kind, header, renames) if header else ():
                raise missing_column(kind, column, header, renames)
            for note in store.merge(db, kind, load_id, delivery.replace):
                say(note)
    store.blank_erased(db)
    db.commit()


def _load_file(
    db: duckdb.DuckDBPyConnection,
    kind: Input,
    path: Path,
    load_id: int,
    delivery: Delivery,
    say: Say,
) -> list[str]:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "plain")
            header, unused = _read_rows(db, kind, path, delivery, copy)
        count = _store_rows(db, kind, path, load_id, delivery.date_formats) if header else 0
    except UnicodeError:
        encoding = delivery.encoding.removesuffix("-sig").upper()
        raise BadInput(
            f"{path} is not {encoding} text. Name its encoding, as in --encoding cp1252 (Excel's "
            "CSV in Western Europe and the Americas) or --encoding utf-16, or save it as UTF-8."
        ) from None
    except BadInput as error:
        raise BadInput(f"{path}: {error.message}") from None
    except (duckdb.InvalidInputException, gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = str(error).splitlines()[0].removeprefix("Invalid Input Error: ")
        cause = cause.replace(str(copy), path.name)
        if "maximum_object_size" in cause:
            cause = f"A row {TOO_LONG}."
        raise BadInput(f"{path} cannot be read. {cause}") from None
    except PermissionError:
        raise BadInput(f"{path} cannot be read: permission denied.") from None
    ignored = f" Columns not used: {', '.join(unused)[:200]}." if unused else ""
    say(f"Read {count:,} {kind.name.replace('_', ' ')} from {path}.{ignored}")
    return header


def _read_rows(
    db: duckdb.DuckDBPyConnection, kind: Input, path: Path, delivery: Delivery, copy: Path
) -> tuple[list[str], list[str]]:
    """Makes the table file_rows, of text. Gives the file's columns, and those not used."""
    renames = delivery.renames.get(kind.name, {})

    def header_fit(line: list[str]) -> int:
        return len(match_columns(kind, line, renames).keys() & kind.required)

    table = formats.open_table(db, path, delivery.encoding, copy, header_fit)
    if not table.header:
        return [], []
    matches = match_columns(kind, table.header, renames)
    for column in kind.required:
        if column not in matches:
            raise missing_column(kind, column, table.header, renames)
    values = ", ".join(
        f"{_value(table, column, matches.get(column, []))} as {column}" for column in kind.columns
    )
    db.execute(f"create or replace temp table file_rows as select {values} from {table.source}")
    used = {field.position for fields in matches.values() for field in fields}
    return table.header, [n for i, n in enumerate(table.header) if i not in used and n.strip()]


def _value(table: formats.Table, column: str, fields: Sequence[Field]) -> str:
    """A column as text. Of several with its name, a row may fill one, or agree in all."""
    texts = []
    for source in fields:
        text = table.expressions[source.position]
        if source.keys:
            text = f"try(json_extract_string({text}, {formats.json_pointer(source.keys)}))"
        if column not in TEXTS:
            text = f"nullif(regexp_replace({text}, '^{BLANKS}+|{BLANKS}+$', '', 'g'), '')"
        texts.append(text)
    if len(texts) < 2:
        return texts[0] if texts else "null::text"
    names = " and ".join(table.header[source.position] for source in fields)
    refusal = formats.quote(f"The columns {names} both stand for {column}, and differ. Rename one.")
    listed = ", ".join(texts)
    return f"if(least({listed}) <> greatest({listed}), error({refusal}), coalesce({listed}))"


def _store_rows(
    db: duckdb.DuckDBPyConnection,
    kind: Input,
    path: Path,
    load_id: int,
    date_formats: Sequence[str],
) -> int:
    values = {column: column for column in kind.columns}
    joins = ""
    for column in kind.columns:
        if column in NUMBERS:
            values[column] = (
                rf"regexp_replace({column}, '^([-+]?\d*),(\d+([eE][-+]?\d+)?)$', '\1.\2')"
            )
        elif column in TIMES:
            times.read_times(db, column, date_formats)
            if column in kind.required:
                times.refuse_unreadable(db, column)
            values[column] = f"coalesce({column}_times.time, iso_time({column}))"
            joins += f" left join {column}_times on {column} = {column}_times.spelling"
    [(count,)] = db.execute(
        f"""
        insert into {store.table(kind)} ({", ".join(values)}, source_file, load_id)
        select {", ".join(values.values())}, ?, ? from file_rows {joins}
        where coalesce({", ".join(kind.columns)}) is not null
        """,
        [str(path.resolve()), load_id],
    ).fetchall()
    db.execute("drop table file_rows")
    return int(count)
