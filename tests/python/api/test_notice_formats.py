"""What each kind of webhook is sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from judge_anchor._notify import _post

TEXT = "judge-anchor: `[a](b) &lt;c&gt;`.\nNext: look."
WORKFLOW = "/workflows/1a2b/triggers/manual/paths/invoke?api-version=1&sig=made-up"


def posted(path):
    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(202)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.handle_request).start()
        _post(f"http://127.0.0.1:{server.server_port}{path}", TEXT)
        return server.body


@pytest.mark.parametrize("path", [WORKFLOW, f"/powerautomate/automations/direct{WORKFLOW}"])
def test_a_teams_workflow_gets_a_card_of_plain_text(path):
    [attachment] = posted(path)["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert attachment["content"]["type"] == "AdaptiveCard"
    assert [block["inlines"] for block in attachment["content"]["body"]] == [
        [{"type": "TextRun", "text": line}]
        for line in ["judge-anchor: `[a](b) <c>`.", "Next: look."]
    ]


@pytest.mark.parametrize("path", ["/services/T0/B0/made-up", "/workflows/T0/A0/1/made-up"])
def test_any_other_gets_the_text_alone(path):
    assert posted(path) == {"text": TEXT}
