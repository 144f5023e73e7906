"""Posts each new alarm once to a webhook. The address is a secret, and is in no message."""

import datetime as dt
import hashlib
import html
import http.client
import json
import os
import re
import urllib.error
import urllib.request
from typing import Any

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.alarms import Drift, grouped
from judge_anchor._findings.reading import Reader
from judge_anchor._package import FORMAT_VERSION
from judge_anchor._render.notice import notice_text, release_notice_text
from judge_anchor.errors import BadInput, Unfinished

VARIABLE = "JUDGE_ANCHOR_WEBHOOK"
LEDGER = "ledger_judge_anchor__notices"
TIMEOUT_SECONDS = 15
# The hosts of Teams' Workflows differ by cloud and have changed, but their paths are alike.
TEAMS_WORKFLOW = re.compile(r"/workflows/[^/]+/triggers/[^/]+/paths/invoke")


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    """Following one would drop the message, and report success."""

    def redirect_request(self, *request: object) -> None:
        return None


def webhook() -> str:
    if not (address := os.environ.get(VARIABLE, "").strip()).startswith(("https://", "http://")):
        raise BadInput(f"--notify needs the webhook's https:// address in the variable {VARIABLE}.")
    return address


def notify(reader: Reader, drift: Drift, address: str) -> int:
    """Gives how many messages it posted. One holds a rubric's new alarms of one verdict, or
    a release's."""
    warehouse = reader.warehouse
    if not warehouse.exists(LEDGER):
        raise BadInput(f"{LEDGER} does not exist yet. Run {reader.advice.rebuild} first.")
    ledger = warehouse.relation(LEDGER)
    posted = {row["alarm_id"] for row in warehouse.query(f"select alarm_id from {ledger}")}
    status = reader.advice.command("status")
    messages = [
        (release_notice_text(lost, status), lost.rows)
        for lost in drift.releases
        if any(_alarm_ids(row) - posted for row in lost.rows)
    ]
    new = [row for row in drift.verdicts if _alarm_ids(row) - posted]
    for alarm in grouped(new, lambda row: (row["anchor_set"], row["rubric"], row["verdict"])):
        steps = (step for step in reader.advice.for_verdict(alarm.rows) if not step.is_setting)
        messages.append((notice_text(alarm, next(steps, None), status), alarm.rows))
    for text, alarmed in messages:
        _post(address, text)
        now = dt.datetime.now(dt.UTC).replace(tzinfo=None)
        rows = [
            {"alarm_id": alarm_id, "posted_at": now, "format_version": FORMAT_VERSION}
            for alarm_id in sorted(set().union(*map(_alarm_ids, alarmed)) - posted)
        ]
        with warehouse.transaction():
            warehouse.insert(ledger, warehouse.columns(LEDGER), rows)
        posted |= {row["alarm_id"] for row in rows}
    return len(messages)


def _alarm_ids(row: Row) -> set[str]:
    """A judge's alarm is one for all of a rubric's segments. A tampered set is one each day."""
    if "release" in row:
        names = "app", "release", "rubric", "segment", "fixed_at"
        key = json.dumps([row[name] for name in names], default=str)
        return {hashlib.sha256(key.encode()).hexdigest()}
    alarms = [
        [monitor, row["segment"] if monitor != "judge" else None, row[f"{monitor}_alarm_at"]]
        for monitor in ("system", "unscored", "judge")
        if row[f"{monitor}_alarm_at"]
    ]
    if row["verdict"] is None:
        alarms = [["tampered", None, dt.datetime.now(dt.UTC).date()]]
    keys = (json.dumps([row["anchor_set"], row["rubric"], *alarm], default=str) for alarm in alarms)
    return {hashlib.sha256(key.encode()).hexdigest() for key in keys}


def _message(address: str, text: str) -> dict[str, Any]:
    """A Teams workflow accepts any message, and then fails on one without a card. A card's
    text runs are shown as they are, so no name in them becomes a link."""
    if not TEAMS_WORKFLOW.search(address):
        return {"text": text}
    lines = [
        {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": html.unescape(line)}]}
        for line in text.splitlines()
    ]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": lines}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "text": text, "attachments": [attachment]}


def _post(address: str, text: str) -> None:
    body = json.dumps(_message(address, text)).encode()
    headers = {"Content-Type": "application/json"}
    try:
        request = urllib.request.Request(address, body, headers | {"User-Agent": "judge-anchor"})
        urllib.request.build_opener(_NoRedirect).open(request, timeout=TIMEOUT_SECONDS).close()
    except (OSError, ValueError, http.client.HTTPException) as error:
        is_answered = isinstance(error, urllib.error.HTTPError)
        cause = f"answered {getattr(error, 'code', '')}" if is_answered else "could not be reached"
        raise Unfinished(
            f"The webhook in {VARIABLE} {cause}, so an alarm was not posted. "
            "The next call tries again."
        ) from None
