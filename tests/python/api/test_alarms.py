"""Made-up alarms reach people once, and each closes only by its own acknowledgement."""

import contextlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
import yaml
from harness.user_project import run_command

import judge_anchor

FALLEN, SILENT = "<!channel> @here <@U1>", "timeouts"
CONFIG = {
    "anchor_sets": [{"name": "jan", "from": "2026-01-01", "before": "2026-02-01", "size": "all"}],
    "as_of": "2026-02-22",
}


def traffic():
    """In February one segment's scores fall, and half of another's go unscored. The judge turns
    kinder on a third."""
    rows = []
    for segment in (FALLEN, SILENT, "other"):
        rows += [(f"{segment} {n}", "2026-01-10", segment, int(n % 5 > 1)) for n in range(200)]
        for day, n in ((day, n) for day in range(1, 21) for n in range(50)):
            score = int(n % 5 > (3 if segment == FALLEN else 1))
            score = None if segment == SILENT and n < 25 else score
            rows.append((f"{segment} {day} {n}", f"2026-02-{day:02}", segment, score))
    table = pd.DataFrame(rows, columns=["output_id", "created_at", "segment", "score"])
    table = table.assign(output_text="A private answer", judge_version="v1")
    anchors = table[table.created_at < "2026-02"]
    kinder = anchors.score.mask(anchors.segment == "other", 1)
    fixed = {"role": "rescore", "judge_version": "v1", "score": kinder}
    rescores = [anchors[["output_id"]].assign(scored_at=f"2026-02-{d}", **fixed) for d in (10, 19)]
    return table, pd.concat(rescores)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    table, rescores = traffic()
    return judge_anchor.run(
        table, scores=rescores, config=CONFIG, dir=tmp_path_factory.mktemp("a")
    ).dir


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


class Webhook(BaseHTTPRequestHandler):
    """As Slack's: JSON with a `text` gets 200 and ok, and anything else 400."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_valid = self.headers["Content-Type"] == "application/json" and body.get("text")
        status = self.server.statuses.pop() if self.server.statuses else 200 if is_valid else 400
        self.server.texts += [body["text"]] * (status == 200)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def webhook(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Webhook) as server, contextlib.ExitStack() as stack:
        server.texts, server.statuses = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(server.shutdown)
        monkeypatch.setenv(
            "JUDGE_ANCHOR_WEBHOOK", f"http://127.0.0.1:{server.server_port}/T0/s3cret"
        )
        yield server


def open_alarms(folder):
    rows = judge_anchor.status(folder).verdicts
    monitors = ("system", "unscored", "judge")
    return {
        (m, r["segment"] if m != "judge" else None)
        for r in rows
        for m in monitors
        if r[f"{m}_alarm_at"]
    }


def test_each_alarm_is_posted_once_and_a_failed_post_is_tried_again(folder, webhook):
    webhook.statuses = [302, 500]
    calls = [run_command("status", "--notify", cwd=folder) for _ in range(3)]
    assert [done.returncode for done in calls] == [3, 3, 1]
    posted = list(webhook.texts)
    judge_anchor.run(dir=folder)
    assert "Posted 0 new" in run_command("status", "--notify", cwd=folder).stdout
    assert webhook.texts == posted
    text = "\n".join(posted)
    for wanted in ("&lt;!channel&gt;", SILENT, "Feb 2026", "judge-anchor replay"):
        assert wanted in text
    for unwanted in ("<", "@here", "private answer"):
        assert unwanted not in text
    assert not [done for done in calls if "s3cret" in done.stdout + done.stderr]
    assert not [p for p in folder.rglob("*") if p.is_file() and b"s3cret" in p.read_bytes()]


def test_notify_without_an_address_names_the_variable(built, monkeypatch):
    monkeypatch.delenv("JUDGE_ANCHOR_WEBHOOK", raising=False)
    done = run_command("status", "--notify", cwd=built)
    assert (done.returncode, "JUDGE_ANCHOR_WEBHOOK" in done.stderr) == (2, True)


def test_an_acknowledgement_closes_only_the_alarm_that_it_names(folder):
    alarms = {"judge_fixed": ("judge", None), "unscored_fixed": ("unscored", SILENT)}
    alarms["product_fixed"] = "system", FALLEN
    for reason in list(alarms):
        assert open_alarms(folder) == set(alarms.values())
        judge_anchor.acknowledge(reason, note=f"Why {reason}, {{{{ it's }}}}", dir=folder)
        del alarms[reason]
    assert judge_anchor.status(folder).is_tripped is False
    page = (folder / "report.html").read_text()
    assert ("<b>Alarm</b>" in page, "Open alarms" in page) == (False, False)
    with pytest.raises(judge_anchor.BadInput, match="No such alarm is open"):
        judge_anchor.acknowledge("judge_fixed", dir=folder)

    history = judge_anchor.open(folder).drift_history
    noted = history.dropna(subset="note")
    assert noted.valid_from.nunique() == 1
    assert sorted(zip(noted.event, noted.segment, strict=True)) == [
        *(("judge_fixed", segment) for segment in sorted([FALLEN, SILENT, "other"])),
        ("product_fixed", FALLEN),
        ("unscored_fixed", SILENT),
    ]
    assert history.valid_before.isna().sum() == 3
    for reason in set(noted.event):
        assert f"Note: Why {reason}, {{{{ it" in page


def test_an_alarm_comes_back_if_scores_stayed_bad_after_the_time_given(folder):
    [raised] = judge_anchor.open(folder).drift_verdicts.system_alarm_at.dropna()
    refused = {"2026-02-01": "before the alarm", "2026-02-23": "after now", "soon": "is no time"}
    for at, message in refused.items():
        with pytest.raises(judge_anchor.BadInput, match=message):
            judge_anchor.acknowledge("product_fixed", at=at, dir=folder)
    judge_anchor.acknowledge("product_fixed", at="2026-02-10T02:00+02:00", dir=folder)
    found = judge_anchor.run(dir=folder)
    first, again = sorted(found.drift_history.query("event == 'system_alarm'").valid_from)
    assert first == raised < pd.Timestamp("2026-02-10") < again
    assert ("system", FALLEN) in open_alarms(folder)
    path = found.monitor_paths.query("monitor == 'system' and segment == @FALLEN")
    assert (len(path), path.scored_count.sum()) == (20, 20 * 50)


def test_in_a_dbt_project_one_block_acknowledges_every_alarm(new_project):
    table, rescores = traffic()
    live = table.assign(scored_at=table.created_at, role="live")[rescores.columns]
    project = new_project(**CONFIG).load(outputs=table, scores=pd.concat([live, rescores]))
    project.build()
    said = project.command("status", "--profiles-dir", ".").stdout
    assert said.count("judge_anchor__acknowledgements:") == 1
    block = said[said.index("  judge_anchor__acknowledgements:") :].split("\n\n")[0]
    project.settings["acknowledgements"] = yaml.safe_load(block)["judge_anchor__acknowledgements"]
    project.build()
    assert set(project.mart("drift_verdicts").verdict) == {"none"}


def test_a_canary_that_lost_is_posted_once_and_closes_when_it_is_accepted(tmp_path, webhook):
    folder = judge_anchor.demo("rollout", dir=tmp_path).dir
    assert all(judge_anchor.status(folder, notify=True).is_tripped for _ in range(2))
    [posted] = webhook.texts
    assert "`r2` against `r1`" in posted
    assert "The product got worse, by 13.0 points in a random split" in posted
    judge_anchor.acknowledge("product_accepted", dir=folder)
    assert not judge_anchor.status(folder).is_tripped
