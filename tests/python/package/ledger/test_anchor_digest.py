"""The hash recipe, held to a second implementation and to seeded mutations."""

import datetime as dt
import hashlib
import itertools
import json
import math
import random

import pandas as pd
import pytest
from harness import ledgers

RECIPE = """
{% macro recipe() %}
    {% set queries = {} %}
    {% for part, fields in judge_anchor._sealed_fields().items() %}
        {% set hashed = '(select anchor_set, ' ~ judge_anchor._field_hashes(fields)
            ~ ' as field_hashes from mutants) as hashed' %}
        {% do queries.update({part: [fields.items() | list, judge_anchor._rows_digest(hashed)]}) %}
    {% endfor %}
    {% do print(tojson(queries)) %}
{% endmacro %}
"""
EPOCH = dt.datetime(1970, 1, 1)
LETTERS = "aAv:nul 0|,'\\\né🙂"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def field_hash(value):
    """As docs/formats.md states it."""
    if isinstance(value, float):
        value = math.floor(value * 1e9 + 0.5)
    elif isinstance(value, dt.datetime):
        value = (value - EPOCH) // dt.timedelta(microseconds=1)
    return sha256("null" if value is None else f"v:{value}")


def rows_digest(rows):
    hashes = sorted(sha256("".join(map(field_hash, row.values()))) for row in rows)
    bins = [sha256("".join(group)) for _, group in itertools.groupby(hashes, lambda h: h[:2])]
    return sha256("".join(sorted(bins)))


def random_value(draw, kind):
    if kind in ("text", "label"):
        return "".join(draw.choices(LETTERS, k=draw.randint(1, 8)))
    if kind == "timestamp":
        return EPOCH + dt.timedelta(microseconds=draw.randrange(2 * 10**15))
    return draw.randrange(-(10**6), 10**6) if kind == "bigint" else round(draw.uniform(-9, 9), 6)


def changed_values(draw, value):
    """Every character replaced in turn; the smallest step of a number or time; and null."""
    if isinstance(value, str):
        for at, letter in enumerate(value):
            yield value[:at] + draw.choice(LETTERS.replace(letter, "")) + value[at + 1 :]
        yield from [value + " ", "", "null"]
    else:
        yield value + {int: 1, float: 1e-8}.get(type(value), dt.timedelta(microseconds=1))
    yield None


def mutants(draw, fields):
    """A set of two rows, and sets that differ from it and from each other in one way."""
    first, second = ({name: random_value(draw, kind) for name, kind in fields} for _ in range(2))
    yield from [[first, second], [first], [first, second, second]]
    for name, _ in fields:
        for value in changed_values(draw, first[name]):
            yield [first | {name: value}, second]
        yield [first | {name: second[name]}, second | {name: first[name]}]
    for (one, kind), (other, other_kind) in itertools.combinations(fields, 2):
        if kind == other_kind:
            yield [first | {one: first[other], other: first[one]}, second]
        if kind == other_kind == "text":
            yield [first | {one: first[one][:-1], other: first[one][-1] + first[other]}, second]


@pytest.fixture(scope="module")
def recipe(new_project, engine):
    project = ledgers.history_project(new_project, engine)
    project.write("macros/recipe.sql", RECIPE)
    return project, json.loads(project.dbt("run-operation", "recipe").printed[-1])


@pytest.mark.parametrize("part", ledgers.PARTS)
def test_any_one_change_gives_another_digest(recipe, part):
    project, queries = recipe
    fields, query = queries[part]
    draw = random.Random(f"digest of {part}")
    distinct = {
        repr(sorted(map(repr, rows))): rows for _ in range(10) for rows in mutants(draw, fields)
    }
    sets = list(distinct.values())
    table = pd.DataFrame([{"anchor_set": n, **row} for n, rows in enumerate(sets) for row in rows])
    types = {"bigint": "Int64", "double": "Float64", "timestamp": "datetime64[us]"}
    project.load(mutants=table.astype({name: types.get(kind, "string") for name, kind in fields}))

    digests = list(project.sql(f"{query} order by anchor_set").digest)
    assert len(set(digests)) == len(sets) > 500
    assert digests == [rows_digest(rows) for rows in sets]
