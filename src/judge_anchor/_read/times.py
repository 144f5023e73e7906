"""Times as people and spreadsheets spell them, read as UTC."""

import re
from collections.abc import Sequence

import duckdb

from judge_anchor._read.formats.queries import quote
from judge_anchor.errors import BadInput, Question, Unsettled

MONTH_NAMED = ["%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y"]
YEAR_FIRST = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"]
PLAIN_DAYS = YEAR_FIRST + MONTH_NAMED + [day.replace("%b", "%B") for day in MONTH_NAMED]
ORDERS = {
    "day_first": ["%d/%m/%y", "%d/%m/%Y"],
    "month_first": ["%m/%d/%y", "%m/%d/%Y"],
    "year_first": ["%y/%m/%d"],
}
CLOCK = r"(?:,? +| at |T)(\d\d?:\d\d.*)$"
MACROS = rf"""
    create or replace temp macro iso_time(spelling) as
        case when regexp_full_match(
            spelling,
            '[12]\d{{3}}-\d\d-\d\d([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?)?'
        ) then try_cast(spelling as timestamptz)::timestamp end;

    -- Seconds, milliseconds, microseconds or nanoseconds since 1970, for the years 2001 to 2033.
    create or replace temp macro epoch_time(spelling) as
        case when regexp_full_match(spelling, '1\d{{9}}(\d{{3}}){{0,3}}(\.\d+)?')
        then make_timestamp(try_cast(rpad(replace(spelling, '.', ''), 16, '0') as bigint)) end;

    -- A spreadsheet's days since 1899-12-30, for the years 2000 to 2099.
    create or replace temp macro serial_time(spelling) as
        case when regexp_full_match(spelling, '\d{{5}}([.,]\d+)?')
            and try_cast(left(spelling, 5) as int) between 36526 and 73050
        then timestamp '1899-12-30'
            + to_seconds(round(try_cast(replace(spelling, ',', '.') as double) * 86400)) end;

    create or replace temp macro day_text(spelling) as regexp_replace(spelling, '{CLOCK}', '');

    create or replace temp macro clock_text(spelling) as
        upper(regexp_extract(spelling, '{CLOCK}', 1))
        .regexp_replace('[\s\x{{202f}}]', '', 'g')
        .regexp_replace('(UTC|GMT)([-+])', '\2')
        .regexp_replace('([-+]\d+:?\d*)UTC$', '\1')
        .regexp_replace('(UTC|GMT)$', 'Z')
        .replace(',', '.');

    create or replace temp macro at_clock(day, clock) as iso_time(rtrim(
        strftime(day, '%Y-%m-%d ')
        || coalesce(strftime(try_strptime(clock, ['%I:%M%p', '%I:%M:%S%p']), '%H:%M:%S'), clock)
    ));
"""


def read_times(db: duckdb.DuckDBPyConnection, column: str, formats: Sequence[str]) -> None:
    """Fills that column of the table `incoming` from <column>_spelling, which has the times that
    are not plain ISO 8601. An unreadable one stays null."""
    if db.execute(f"select count({column}_spelling) from incoming").fetchall() == [(0,)]:
        return
    given = "null::timestamp"
    if formats:
        listed = f"[{', '.join(map(quote, formats))}]"
        given = f"""coalesce(
            iso_time(try_strptime(spelling, {listed})::text),
            at_clock(try_strptime(day, {listed}), clock)
        )"""
    orders = ", ".join(
        f"""case when regexp_full_match(day, '\\d\\d?[-./]\\d\\d?[-./](\\d\\d){{1,2}}')
            then at_clock(try_strptime(translate(day, '-.', '//'), {days}), clock) end as {order}"""
        for order, days in ORDERS.items()
    )
    db.execute(f"""
        create or replace temp table readings as
        select
            spelling,
            {given} as given,
            coalesce(
                iso_time(spelling),
                epoch_time(spelling),
                serial_time(spelling),
                at_clock(try_strptime(day, {PLAIN_DAYS}), clock)
            ) as plain,
            {orders}
        from (
            select spelling, day_text(spelling) as day, clock_text(spelling) as clock
            from (select distinct {column}_spelling as spelling from incoming)
            -- DuckDB 1.4 reads the words infinity and epoch as a day, in any format.
            where regexp_matches(spelling, '[0-9]')
        )
    """)
    db.execute(f"""
        update incoming set {column} = coalesce({_settle_order(db, column)}, plain)
        from readings where {column}_spelling = spelling
    """)
    if column != "loaded_at":
        _refuse_unreadable(db, column)


def _settle_order(db: duckdb.DuckDBPyConnection, column: str) -> str:
    """The one order of day and month that reads every numeric date in the column."""

    def example(condition: str) -> str | None:
        found = db.execute(f"select min(spelling) from readings where {condition}").fetchall()
        return str(found[0][0]) if found[0][0] else None

    is_numeric = "coalesce(day_first, month_first) is not null"
    if example("given is not null"):
        if misfit := example(f"given is null and {is_numeric}"):
            raise BadInput(f"{column} holds {misfit!r}, which does not fit --date-format.")
        return "given"
    misfits = {order: example(f"{order} is null and {is_numeric}") for order in ORDERS}
    fitting = [order for order, misfit in misfits.items() if not misfit]
    if not fitting:
        raise BadInput(
            f"{column} has the day first in {misfits['month_first']!r} and the month first in "
            f"{misfits['day_first']!r}. Write all its dates in one order."
        )
    for other in fitting[1:]:
        if unclear := example(f"{fitting[0]} <> {other} and {is_numeric}"):
            raise Unsettled(_order_question(column, unclear, fitting[0]))
    return f"case when {is_numeric} then {fitting[0]} end"


def _order_question(column: str, spelling: str, order: str) -> Question:
    day = re.match(r"\d+(\D)\d+\D(\d+)", spelling)
    assert day
    likely = ORDERS[order][-1 if len(day[2]) == 4 else 0].replace("/", day[1])
    text = (
        f"{column} is ambiguous: {spelling!r} does not show which number is the day and which the "
        f"month or year. Is it {likely}? If not, give --date-format as the file spells its dates."
    )
    return Question(text, {"date_format": [likely]})


def _refuse_unreadable(db: duckdb.DuckDBPyConnection, column: str) -> None:
    """A few unreadable times are input problems. Most of a column is a spelling to be named."""
    [(count, unread, example)] = db.execute(f"""
        select
            count(*),
            count(*) filter ({column} is null),
            min({column}_spelling) filter ({column} is null)
        from incoming
        where {column} is not null or {column}_spelling is not null
    """).fetchall()
    if unread * 2 > count:
        raise BadInput(
            f"{unread:,} of {count:,} values of {column}, such as {example[:60]!r}, cannot be read "
            "as times. Write them as 2026-01-31 18:00:00, or give their spelling with "
            "--date-format, as in --date-format '%d.%m.%Y %Hh%M'."
        )
