"""Names the judges in the table `incoming` by all that their table says of their set-up."""

import hashlib
import json

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor._store import schema

SETUPS = f"{schema.SCHEMA}.table_judges"

Setup = dict[str, str]


def settle(db: duckdb.DuckDBPyConnection) -> list[str]:
    """The first set-up of a judge on a rubric goes by the judge's plain name, as a registry and
    earlier files know it. Another adds its digest. Gives a note for each of those that is new."""
    db.execute(f"""
        create table if not exists {SETUPS} (rubric text, name text, setup text, version text)
    """)
    known: dict[tuple[str | None, str | None], list[tuple[Setup, str | None]]] = {}
    for rubric, name, setup, version in db.execute(f"from {SETUPS} order by rowid").fetchall():
        known.setdefault((rubric, name), []).append((json.loads(setup), version))
    notes = []
    for rubric, name, written in db.execute("""
        select rubric, judge_version, judge_setup from incoming
        group by all order by count(*) desc, rubric, judge_version, judge_setup
    """).fetchall():
        if not (setup := _digested(json.loads(written))):
            continue
        earlier = known.setdefault((rubric, name), [])
        versions = [version for other, version in earlier if other == setup]
        if not versions:
            text = json.dumps(setup, sort_keys=True)
            versions = [f"{name or 'judge'} ({_digest(text)})" if earlier else name]
            if earlier:
                notes.append(_difference(*earlier[-1], setup, versions[0]))
            earlier.append((setup, versions[0]))
            row = ", ".join(map(quote, (rubric, name, text, versions[0])))
            db.execute(f"insert into {SETUPS} values ({row})")
        if versions[0] != name:
            db.execute(f"""
                update incoming set judge_version = {quote(versions[0])}
                where judge_setup = {quote(written)} and rubric is not distinct from {quote(rubric)}
                    and judge_version is not distinct from {quote(name)}
            """)
    return notes


def _digested(setup: dict[str, str | None]) -> Setup:
    """A number in one spelling, and a long text, such as a prompt, as its digest."""
    digested = {}
    for key, value in setup.items():
        if value is not None:
            value = " ".join(value.split())
            try:
                value = f"{float(value.replace(',', '.')):.12g}"
            except ValueError:
                value = value.lower() if value.lower() in ("true", "false") else value
            digested[key] = value if len(value) <= 40 else f"text {_digest(value)}"
    return digested


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _difference(before: Setup, earlier: str | None, setup: Setup, version: str | None) -> str:
    keys = sorted(key for key in before.keys() | setup.keys() if before.get(key) != setup.get(key))
    changes = (f"{k} is {setup.get(k, 'blank')}, and was {before.get(k, 'blank')}" for k in keys)
    return (
        f"The judge {version} is another than {earlier or 'the first'}: {'; '.join(changes)}. "
        f"Where a column cannot matter, give the files again with --column ignore={keys[0]}."
    )
