"""The library's errors. Each message says what was found and how to fix it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

TRIPPED = 1


class JudgeAnchorError(Exception):
    """Any error of the library's own. The command line ends with its `exit_code`."""

    exit_code = 3

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class BadInput(JudgeAnchorError):
    """The user can fix it: an argument, a file or a setting."""

    exit_code = 2


class Unfinished(JudgeAnchorError):
    """The work could not finish."""


class Question(NamedTuple):
    """What a file leaves open. `answer` is the likeliest, as the library's keyword arguments. It is
    empty where nothing in the file suggests one."""

    text: str
    answer: Mapping[str, Any] = {}


class Unsettled(BadInput):
    """A wrong guess about a file would turn the result. `arguments` answer all the `questions` at
    once, and are empty unless each has a likely answer. In a dry run, `reading` says how each
    column would be read with them."""

    def __init__(self, *questions: Question, reading: Sequence[Any] = ()) -> None:
        self.questions = questions
        self.reading = reading
        self.arguments: dict[str, Any] = {}
        if all(question.answer for question in questions):
            for question in questions:
                self.arguments = merged(self.arguments, question.answer)
        self.findings = "\n".join(dict.fromkeys(question.text for question in questions))
        written = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        super().__init__(self.findings + (f"\nIf that is right, add {written}." if written else ""))


def merged(earlier: Any, later: Any) -> Any:
    """Mappings and lists add up, and any other later value replaces the earlier."""
    if isinstance(earlier, Mapping):
        return {**earlier, **{key: merged(earlier.get(key), later[key]) for key in later}}
    if isinstance(earlier, list | tuple):
        return list(dict.fromkeys([*earlier, *later]))
    return later
