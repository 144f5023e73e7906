"""A judge that is the user's own Python function."""

import asyncio
import inspect
import threading
from collections.abc import Mapping
from typing import Any

from judge_anchor._judges.calls import Anchor, CallFailed, Reply, count_or_none, text_or_none
from judge_anchor._judges.registry import Judge
from judge_anchor._judges.user_code import imported
from judge_anchor.errors import BadInput


class Function:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        try:
            self._function = imported(str(judge.function), judge.folder)
            inspect.signature(self._function).bind({})
        except Exception as error:
            raise BadInput(
                f"Cannot use {judge.function} as a judge: {type(error).__name__}: {error}. It must "
                "take one argument, and lie in the project's folder, this one, or a package."
            ) from error
        # One loop for all calls, because an async client belongs to the loop that first used it.
        self._loop = None
        if inspect.iscoroutinefunction(self._function):
            self._loop = asyncio.new_event_loop()
            threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def __call__(self, anchor: Anchor) -> Reply:
        judge = self._judge
        messages = judge.messages(anchor)
        item = vars(anchor) | {
            "judge_version": judge.version,
            "model": judge.model,
            "parameters": dict(judge.parameters),
            "messages": messages,
            "prompt": messages[-1]["content"] if messages else None,
        }
        try:
            result = self._function(item)
            if self._loop:
                result = asyncio.run_coroutine_threadsafe(result, self._loop).result()
            return _as_reply(result)
        except (Exception, SystemExit) as error:
            raise CallFailed("function_error", f"{type(error).__name__}: {error}") from error


def _as_reply(result: Any) -> Reply:
    given = result if isinstance(result, Mapping) else {"raw_answer": result}
    score = text_or_none(given.get("score"))
    raw_answer = text_or_none(given.get("raw_answer", score))
    if not given.keys() & {"score", "raw_answer"}:
        raise TypeError("The function returned a dict with neither score nor raw_answer.")
    is_empty = score is None and ("score" in given or raw_answer is None)
    return Reply(
        raw_answer=raw_answer,
        score=score,
        unscored_reason="no_answer" if is_empty else None,
        served_model=text_or_none(given.get("served_model")),
        input_tokens=count_or_none(given.get("input_tokens")),
        output_tokens=count_or_none(given.get("output_tokens")),
        reasoning=text_or_none(given.get("explanation")),
    )
