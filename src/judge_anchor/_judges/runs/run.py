"""One judge's answers to a list of calls, from the first call until they are stored."""

import datetime as dt
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from judge_anchor._judges.calls import FAILURES, Anchor, Call, Reply
from judge_anchor._judges.registry import Judge, digest
from judge_anchor._judges.replies import Reading, read_reply
from judge_anchor._judges.runs.journal import Journal

Row = dict[str, Any]


class Run:
    """Resumes the journal whose name starts with `stem`, if this judge left one.

    `anchors` holds all that may be scored, by rubric and output id. A call for any other, such as
    one erased since the run began, is dropped.
    """

    def __init__(
        self,
        judge: Judge,
        anchors: Mapping[tuple[str, str], Anchor],
        stem: Path,
        as_of: dt.datetime | None = None,
        is_candidate: bool = False,
        rubrics: Iterable[Row] = (),
    ) -> None:
        self.rubrics = list(rubrics)
        self.judge = judge
        self.is_candidate = is_candidate
        self._anchors = anchors
        self._stem = stem
        self._as_of = as_of
        self.journal = Journal(stem.with_name(f"{stem.name}-{judge.request_hash[:16]}.sqlite"))
        self.id = self.journal.fact("run_id") or f"{self._now():%Y-%m-%d}-{secrets.token_hex(3)}"
        self.calls: dict[Call, Anchor] = {}
        self._include(self.journal.calls())
        self._drop_replaced()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.journal.close()

    def add(self, requests: Iterable[Row]) -> None:
        """Takes rows of the queue. Those without a run id go under this run's own."""
        self._include(
            Call(row.get("run_id") or self.id, row["rubric"], row["output_id"]) for row in requests
        )

    def begin(self) -> None:
        """Writes the calls down, once every prompt is known to render."""
        pending = self.pending()
        for anchor in pending.values():
            self.judge.messages(anchor)
        self.journal.set_fact("run_id", self.id)
        self.journal.plan(self.calls)
        self.journal.note_texts(self._text_hashes())

    def pending(self) -> dict[Call, Anchor]:
        replies = self.journal.replies()
        return {
            call: anchor
            for call, anchor in self.calls.items()
            if anchor.has_text and call not in replies
        }

    def record(self, call: Call, reply: Reply) -> None:
        self.journal.record(call, self._now(), reply)

    def forget_failures(self) -> None:
        """Leaves the calls that failed to be asked again."""
        replies = self.journal.replies().items()
        self.journal.forget(call for call, (_, it) in replies if it.unscored_reason in FAILURES)

    def read(self, reply: Reply, anchor: Anchor) -> Reading:
        return read_reply(reply, self.judge, anchor, self.rubrics)

    def rows(self) -> list[Row]:
        """A finished run as rows of the ledger."""
        replies = self.journal.replies()
        unasked = (self._now(), Reply(unscored_reason="no_text"))
        same = {
            "judge_version": self.judge.version,
            "prompt_hash": self.judge.prompt_hash,
            "judge_hash": self.judge.judge_hash,
            "request_hash": self.judge.asking_hash,
            "is_candidate": self.is_candidate,
            "read_at": dt.datetime.now(dt.UTC).replace(tzinfo=None),
        }
        rows = []
        for call, anchor in self.calls.items():
            scored_at, reply = replies[call] if anchor.has_text else unasked
            own = {"scored_at": scored_at, "is_score_given": reply.score is not None}
            rows.append(vars(call) | vars(reply) | same | own | self.read(reply, anchor)._asdict())
        return rows

    def clear(self) -> None:
        """Deletes the journal, and any that the version left under an earlier prompt or model."""
        self.journal.delete()
        for path in self._stem.parent.glob(f"{self._stem.name}-*"):
            path.unlink()

    def _include(self, calls: Iterable[Call]) -> None:
        for call in calls:
            if anchor := self._anchors.get((call.rubric, call.output_id)):
                self.calls[call] = anchor

    def _text_hashes(self) -> dict[str, str]:
        return {
            anchor.output_id: digest(anchor.input_text, anchor.output_text, anchor.judge_context)
            for anchor in self.calls.values()
        }

    def _drop_replaced(self) -> None:
        """A reply is about the text that the judge saw, and an id may have another by now."""
        asked = self.journal.texts()
        replaced = {key for key, now in self._text_hashes().items() if asked.get(key, now) != now}
        self.journal.erase(replaced)
        self.calls = {
            call: one for call, one in self.calls.items() if call.output_id not in replaced
        }

    def _now(self) -> dt.datetime:
        return self._as_of or dt.datetime.now(dt.UTC).replace(tzinfo=None)
