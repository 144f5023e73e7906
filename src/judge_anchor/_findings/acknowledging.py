"""The entries of judge_anchor__acknowledgements that close open alarms."""

import datetime as dt
import json

from judge_anchor._engine.warehouse import Row
from judge_anchor.errors import BadInput

REASONS = [
    *("product_fixed", "product_accepted", "judge_fixed", "judge_changed"),
    *("unscored_fixed", "unscored_accepted"),
]


def alarm_at(row: Row, reason: str) -> dt.datetime | None:
    """When the alarm that this reason would close in a row of drift_verdicts was raised. For a row
    of release_alarms it is when the release began."""
    if "release" in row:
        return row["started_at"] if reason.startswith("product") else None
    at: dt.datetime | None = row["system_alarm_at"]
    if reason.startswith("judge"):
        return row["judge_alarm_at"] or (at if row["verdict"] == "judge" else None)
    return row["unscored_alarm_at"] if reason.startswith("unscored") else at


def entries_for(rows: list[Row], reason: str) -> list[dict[str, str]]:
    """Each starts just after the newest score. A new level counts from the alarm's last day."""
    entries: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rows:
        since = alarm_at(row, reason)
        if since and "release" in row:
            entry = {key: row[key] for key in ("app", "release", "rubric", "segment") if row[key]}
            at = row["last_scored_at"] + dt.timedelta(minutes=1)
            whole = {key: name for key, name in entry.items() if key != "segment"}
            if tuple(whole.values()) not in entries:
                closing = {"reason": reason, "at": f"{at:%Y-%m-%d %H:%M}"}
                entries[tuple(entry.values())] = entry | closing
        elif since:
            keys = ["anchor_set", "rubric", *([] if reason.startswith("judge") else ["segment"])]
            entry = {key: row[key] for key in keys} | {"reason": reason}
            if not reason.endswith("fixed"):
                entry["from"] = f"{since - dt.timedelta(days=1):%Y-%m-%d}"
            newest = max(filter(None, (row["last_scored_at"], row["last_rescored_at"], since)))
            entry["at"] = f"{newest + dt.timedelta(minutes=1):%Y-%m-%d %H:%M}"
            entries.setdefault(tuple(map(row.__getitem__, keys)), entry)
    return list(entries.values())


def dated(
    rows: list[Row], reason: str, at: str | dt.datetime | None, now: dt.datetime
) -> list[dict[str, str]]:
    """The entries for a time that the user gave. One after `now` would close nothing yet, so the
    default is never later than that."""
    entries = entries_for(rows, reason)
    if not at:
        return [entry | {"at": min(entry["at"], f"{now:%Y-%m-%d %H:%M}")} for entry in entries]
    time = _in_utc(at)
    if time > now:
        raise BadInput(f"--at {at} is after now, {now:%Y-%m-%d %H:%M} UTC. Give a past time.")
    raised = max(filter(None, (alarm_at(row, reason) for row in rows)), default=time)
    if time < raised:
        raise BadInput(
            f"--at {at} is before the alarm, which was raised at {raised:%Y-%m-%d %H:%M} UTC. Give "
            "that time or a later one."
        )
    return [entry | {"at": time.isoformat(" ", "seconds")} for entry in entries]


def _in_utc(at: str | dt.datetime) -> dt.datetime:
    try:
        time = dt.datetime.fromisoformat(str(at).strip())
    except ValueError:
        raise BadInput(f"--at {at} is no time. Give one such as 2026-05-20 14:30.") from None
    return time.astimezone(dt.UTC).replace(tzinfo=None) if time.tzinfo else time


def as_yaml(entry: dict[str, str]) -> str:
    pairs = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())
    return f"- {{{', '.join(pairs)}}}"


def block(rows: list[Row], earlier: list[Row]) -> str:
    """The whole setting: the `earlier` entries, and for each alarm the entry for a fix, with the
    other in a comment."""
    lines = ["judge_anchor__acknowledgements:"]
    lines += [f"  {as_yaml({k: str(v) for k, v in entry.items() if v})}" for entry in earlier]
    for fixed, accepted in zip(REASONS[::2], REASONS[1::2], strict=True):
        own = [row for row in rows if row.get("verdict") != "judge" or fixed != "product_fixed"]
        for one, other in zip(entries_for(own, fixed), entries_for(own, accepted), strict=True):
            lines += [f"  {as_yaml(one)}", f"  # {as_yaml(other)}"]
    return "\n".join(lines)
