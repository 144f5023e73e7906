"""The anchor sets of a user who declares none: each app's first period with enough outputs."""

import calendar
import datetime as dt
from collections.abc import Iterable
from typing import Any

from judge_anchor.files import store
from judge_anchor.files.inputs import OUTPUTS, SCORES

SIZE = 300
MIN_PER_SEGMENT = 2
LENGTHS = {"day": "1 day", "week": "7 days", "month": "1 month", "quarter": "3 months"}

# Both give app, segment, created_at, rubric and row_count. Only the package can tell which scores
# are readable, so the first is a guess that saves a build and the second corrects it.
ANSWERED_OUTPUTS = f"""
    select coalesce(app, 'default') as app, segment, created_at, rubric, 1 as row_count
    from {store.table(OUTPUTS)}
    inner join (
        select distinct output_id, rubric from {store.table(SCORES)}
        where score is not null and lower(coalesce(role, 'live')) = 'live'
    ) using (output_id)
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
        if all(entry.get("app", app) != app for entry in kept):
            name = _name(unit, start) if app == "default" else f"{app}_{_name(unit, start)}"
            entry = {"name": name, "app": app, "from": str(start), "before": str(end), "size": SIZE}
            if segment_count * MIN_PER_SEGMENT > SIZE:
                entry["min_per_segment"] = 0
            chosen.append(entry)
    return chosen


def _name(unit: str, start: dt.date) -> str:
    if unit == "month":
        return f"{calendar.month_abbr[start.month].lower()}_{start.year}"
    if unit == "quarter":
        return f"q{(start.month + 2) // 3}_{start.year}"
    return f"{unit}_{start:%Y_%m_%d}"
