"""The user's product, as a function or a command that answers one input."""

import asyncio
import contextlib
import inspect
import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from judge_anchor._judges.calls import Anchor, CallFailed, Reply, text_or_none
from judge_anchor._judges.user_code import imported
from judge_anchor._read.tools.records import text_of
from judge_anchor.errors import BadInput

LONGEST_ANSWER = 10_000_000


class Function:
    """Takes the input's text, and gives the answer's."""

    def __init__(self, function: Callable[[str], Any] | str, folder: Path, timeout: float) -> None:
        try:
            self._function = imported(function, folder) if isinstance(function, str) else function
            inspect.signature(self._function).bind("")
        except Exception as error:
            raise BadInput(
                f"Cannot use {function} as the product: {type(error).__name__}: {error}. It must "
                "take the input's text, and lie in the project's folder, this one, or a package."
            ) from error
        self.name = ":".join(
            str(getattr(self._function, a, "")) for a in ("__module__", "__qualname__")
        )
        self._timeout = timeout
        # One loop for all calls, because an async client belongs to the loop that first used it.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def __call__(self, anchor: Anchor) -> Reply:
        """A call that hangs cannot be ended, so it is left behind in a thread of its own."""
        answer: Future[Any] = Future()
        threading.Thread(target=self._ask, args=(anchor.input_text, answer), daemon=True).start()
        try:
            error = answer.exception(self._timeout)
        except TimeoutError:
            raise CallFailed("timed_out", f"No answer in {self._timeout:g} seconds.") from None
        if error:
            raise CallFailed("function_error", f"{type(error).__name__}: {error}")
        return _reply(answer.result())

    def _ask(self, text: str, answer: Future[Any]) -> None:
        try:
            result = self._function(text)
            if inspect.iscoroutine(result):
                result = asyncio.run_coroutine_threadsafe(result, self._loop).result()
            answer.set_result(text_of(result))
        except (Exception, SystemExit) as error:
            answer.set_exception(error)


class Command:
    """Gets the input on standard input, with no shell, and writes the answer to standard output."""

    def __init__(self, command: str, timeout: float) -> None:
        try:
            self._words = shlex.split(command, posix=os.name != "nt")
        except ValueError as error:
            raise BadInput(f"--command cannot be read: {error}.") from None
        if not (self._words and shutil.which(self._words[0])):
            raise BadInput(f"--command starts with {self._words[:1]}, which is no program here.")
        self.name, self._timeout = command, timeout

    def __call__(self, anchor: Anchor) -> Reply:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            self._words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        ) as process:
            try:
                answer, said = process.communicate(str(anchor.input_text).encode(), self._timeout)
            except subprocess.TimeoutExpired:
                _end(process)
                raise CallFailed("timed_out", f"No answer in {self._timeout:g} seconds.") from None
        if process.returncode:
            last = said.decode(errors="replace").strip()[-300:]
            raise CallFailed("function_error", f"Exit status {process.returncode}. {last}")
        return _reply(answer.decode(errors="replace").removesuffix("\n").removesuffix("\r"))


def _end(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started, which would hold its pipes open."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()


def _reply(answer: str | None) -> Reply:
    if answer is None:
        raise CallFailed("function_error", "It returned None.")
    if len(answer) > LONGEST_ANSWER:
        raise CallFailed("function_error", f"It gave over {LONGEST_ANSWER:,} characters.")
    return Reply(raw_answer=text_or_none(answer))
