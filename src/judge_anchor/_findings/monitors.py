"""What the monitors found in a rubric: the verdicts, how they came about, and their evidence."""

from typing import NamedTuple

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.alarms import VERDICTS, Alarm, grouped
from judge_anchor._findings.reading import MAX_ROWS, NOTHING, Listing, Reader

PATHS_DRAWN = 3
POINTS_PER_PATH = 200
MAX_EVENTS = 100
MAX_ALARM_ROWS = 10_000


class Paths(NamedTuple):
    """The evidence of a monitor's most worrying segments, and how many more segments it has."""

    rows: list[list[Row]]
    left_out: int


class Monitors(NamedTuple):
    verdicts: Listing
    anchor_paths: Paths
    system_paths: Paths


def read_monitors(reader: Reader, key: Row) -> Monitors:
    if not reader.has("drift_verdicts"):
        return Monitors(NOTHING, Paths([], 0), Paths([], 0))
    where = reader.matching(key, "anchor_set", "rubric")
    paths = f"{where} and {reader.before_end('bucket_end', '<=')}"
    return Monitors(
        verdicts(reader, where),
        _paths(reader, f"{paths} and monitor = 'anchor'"),
        _paths(reader, f"{paths} and monitor = 'system'"),
    )


def verdicts(reader: Reader, where: str, limit: int = MAX_ROWS) -> Listing:
    """The most urgent first. Those of the past have no status, and no summary."""
    if not reader.has("drift_verdicts"):
        return NOTHING
    found = f"select * from {reader.relation('drift_verdicts')} where {where}"
    if reader.end:
        found = f"""
            select *, 'ok' as status, false as is_evidence_building from (
                select *, row_number() over (
                    partition by anchor_set, rubric, segment order by valid_from desc
                ) as recency
                from {reader.relation("drift_history")} where {where} and {_is_known(reader)}
            ) as history where recency = 1"""
    urgency = " ".join(f"when '{name}' then {rank}" for rank, name in enumerate(VERDICTS))
    return reader.listing(
        "select *, count(*) over (partition by anchor_set, rubric, verdict) as segment_count "
        f"from ({found}) as found",
        f"case verdict {urgency} else -1 end, is_evidence_building desc, status = 'ok', segment, "
        "anchor_set, rubric",
        limit,
    )


def _is_known(reader: Reader) -> str:
    """An alarm's time is the end of its bucket, so one at the period's very end belongs to it."""
    is_alarm = "event in ('system_alarm', 'judge_alarm', 'unscored_alarm')"
    at_end = f"{reader.before_end('valid_from', '=')} and {is_alarm}"
    return f"({reader.before_end('valid_from')} or {at_end})"


def events(reader: Reader, where: str) -> Listing:
    """Those of drift_history, newest first, with the segments that share one as a row. A judge's
    alarm may come at the same moment as another event, so it is found by its time."""
    if not reader.has("drift_history"):
        return NOTHING
    history = f"{reader.relation('drift_history')} where {where} and {_is_known(reader)}"
    found = f"""
        select valid_from, event, note, min(segment) as segment, count(*) as segment_count,
            false as is_judge_stricter
        from {history} and event not in ('start', 'judge_alarm')
        group by valid_from, event, note
        union all
        select judge_alarm_at, 'judge_alarm', null, null, 0,
            min(case when is_judge_stricter then 1 else 0 end) = 1
        from {history} and judge_alarm_at is not null
        group by judge_alarm_at"""
    return reader.listing(found, "valid_from desc, event desc, note desc", MAX_EVENTS)


def _is_open(reader: Reader, end: Row) -> bool:
    """Whether a path's monitor has an alarm that nobody has acknowledged."""
    cell = reader.matching(end, "anchor_set", "rubric", *(["segment"] if end["segment"] else []))
    column = "judge_alarm_at" if end["monitor"] == "anchor" else "system_alarm_at"
    return any(row[column] for row in verdicts(reader, cell).rows)


def _paths(reader: Reader, where: str) -> Paths:
    """A long path is cut into stretches, and keeps the peak of each, so no alarm is lost."""
    buckets = f"""
        select *,
            row_number() over (partition by segment order by bucket_end desc) as recency,
            ntile({POINTS_PER_PATH}) over (partition by segment order by bucket_end) as stretch
        from {reader.relation("monitor_paths")} where {where}"""
    latest = f"select * from ({buckets}) as buckets where recency = 1"
    ends = reader.listing(latest, "is_alarmed desc, log_evidence desc, segment", PATHS_DRAWN)
    paths = []
    for end in ends.rows:
        segment = reader.matching(end, "segment") if end["segment"] else "segment is null"
        peaks = f"""
            select bucket_end, segment, log_evidence, log_threshold, is_alarmed, recency,
                is_evidence_building,
                row_number() over (partition by stretch order by log_evidence desc) as height
            from ({buckets} and {segment}) as buckets"""
        kept = f"select * from ({peaks}) as peaks where height = 1 or recency = 1"
        path = reader.query(f"{kept} order by bucket_end")
        paths.append([*path[:-1], path[-1] | {"is_open": _is_open(reader, end)}])
    return Paths(paths, ends.left_out)


def open_alarms(reader: Reader) -> list[Alarm]:
    """One for each anchor set, rubric and verdict, the most urgent first."""
    rows = verdicts(reader, reader.selected("app", "anchor_set", "rubric"), MAX_ALARM_ROWS).rows
    alarmed = (row for row in rows if row["verdict"] != "none")
    return grouped(alarmed, lambda row: (row["anchor_set"], row["rubric"], row["verdict"]))
