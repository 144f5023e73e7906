"""The anchor sets of a user who declares none: each app's first period with enough outputs, and
every release."""

import calendar
import datetime as dt
from collections.abc import Iterable
from typing import Any

import duckdb

from judge_anchor._read.inputs import OUTPUTS, SCORES
from judge_anchor._store import schema

SIZE = 300
ITEMS = "judge_anchor__anchor_items"
MIN_PER_SEGMENT = 2
LENGTHS = {"day": "1 day", "week": "7 days", "month": "1 month", "quarter": "3 months"}

# Both give app, segment, created_at, rubric and row_count. Only the package can tell which scores
# are readable, so the first is a guess that saves a build and the second corrects it.
ANSWERED_OUTPUTS = f"""
    select coalesce(app, 'default') as app, segment, created_at, rubric, 1 as row_count
    from {schema.table(OUTPUTS)}
    inner join (
        select distinct output_id, rubric from {schema.table(SCORES)}
        where score is not null and lower(coalesce(role, 'live')) = 'live'
    ) using (output_id)
    where replay_of is null
"""
SCORED_OUTPUTS = """
    select app, segment, day_start as created_at, rubric, row_count from {traffic}
    where role = 'live' and problem is null and pass_value is not null
"""


def first_periods(outputs: str, period: Any) -> str:
    """A query for `choose`. A bad `period` is left for the package to refuse."""
    unit = str(period).lower() if str(period).lower() in LENGTHS else "month"
    return f"""
        with periods as (
            select
                app,
                date_trunc('{unit}', created_at) as start,
                count(distinct coalesce(segment, '')) as segment_count
            from ({outputs})
            where created_at is not null
            group by app, start, rubric
            having sum(row_count) >= {SIZE}
        )

        select
            app,
            '{unit}',
            min(start)::date,
            (min(start) + interval '{LENGTHS[unit]}')::date,
            max(segment_count)
        from periods
        group by app
        order by app
    """


def choose(periods: Iterable[Iterable[Any]], kept: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Entries for the apps that none of the `kept` sets covers."""
    chosen = []
    for app, unit, start, end, segment_count in periods:
        if all(entry.get("app", app) != app for entry in kept if "every" not in entry):
            name = _name(unit, start) if app == "default" else f"{app}_{_name(unit, start)}"
            entry = {"name": name, "app": app, "from": str(start), "before": str(end), "size": SIZE}
            if segment_count * MIN_PER_SEGMENT > SIZE:
                entry["min_per_segment"] = 0
            chosen.append(entry)
    return chosen


def for_releases(db: duckdb.DuckDBPyConnection, kept: list[dict[str, Any]]) -> list[dict[str, Any]]:
    has_releases = schema.count(db, f"select count(release) from {schema.table(OUTPUTS)}")
    is_new = has_releases and not any("every" in entry for entry in kept)
    return [{"name": "auto", "every": "release"}] if is_new else []


def lacking_text(db: duckdb.DuckDBPyConnection, sets: list[dict[str, Any]]) -> list[str]:
    """The names of the entries whose anchors mostly lack a text that their outputs now have."""
    if not schema.has_table(db, ITEMS):
        return []
    frozen = db.execute(f"""
        select anchor_set from {ITEMS} as items
        inner join {schema.table(OUTPUTS)} as outputs using (output_id)
        group by anchor_set
        having avg(coalesce(
            (items.input_text is null and outputs.input_text <> '')
            or (items.output_text is null and outputs.output_text <> ''),
            false
        )::int) > 0.5
    """).fetchall()
    return [
        entry["name"]
        for entry in sets
        if any(
            name.startswith(f"{entry.get('name')}_")
            if "every" in entry
            else name == entry.get("name")
            for (name,) in frozen
        )
    ]


def with_text(entry: dict[str, Any]) -> dict[str, Any]:
    """A frozen set never changes, so the same draw is frozen again under another name."""
    kept = {key: value for key, value in entry.items() if key != "digest"}
    return {"salt": entry["name"], **kept, "name": f"{entry['name']}_with_text"}


def _name(unit: str, start: dt.date) -> str:
    if unit == "month":
        return f"{calendar.month_abbr[start.month].lower()}_{start.year}"
    if unit == "quarter":
        return f"q{(start.month + 2) // 3}_{start.year}"
    return f"{unit}_{start:%Y_%m_%d}"
