"""When each release came, and when one was rolled back."""

import datetime as dt
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from judge_anchor._findings.reading import Reader

# A small canary can miss a day by chance.
DAYS_WITHOUT = 2


class Rollback(NamedTuple):
    day: dt.datetime
    release: str
    to: str


def first_outputs(reader: Reader) -> dict[str, dict[str, dt.datetime]]:
    """By app, the time of each release's first output, oldest first."""
    rows = reader.query(f"""
        select app, release, min(first_created_at) as started_at
        from {_outputs(reader)} group by app, release""")
    found: dict[str, dict[str, dt.datetime]] = {}
    for row in sorted(rows, key=lambda row: (row["app"], row["started_at"], row["release"])):
        found.setdefault(row["app"], {})[row["release"]] = row["started_at"]
    return found


def rollbacks(reader: Reader, app: str) -> Iterator[Rollback]:
    """The days from which only older releases served than the day before."""
    names = list(first_outputs(reader).get(app, {}))
    rows = reader.query(f"""
        select distinct day_start, release from {_outputs(reader)}
            and {reader.matching({"app": app}, "app")} order by day_start""")
    by_day = itertools.groupby(rows, lambda row: row["day_start"])
    newest = {day: max(names.index(row["release"]) for row in own) for day, own in by_day}
    days, numbers = list(newest), list(newest.values())
    for place in range(1, len(days)):
        if max(numbers[place : place + DAYS_WITHOUT]) < numbers[place - 1]:
            yield Rollback(days[place], names[numbers[place - 1]], names[numbers[place]])


def _outputs(reader: Reader) -> str:
    return f"""{reader.warehouse.relation("fct_judge_anchor__daily_sums")}
        where role = 'output' and problem is null and release is not null
            and {reader.selected("app")} and {reader.before_end("day_start")}"""
