"""What is asked of a judge, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass

# Reasons for an unscored anchor that say nothing about the judge, because it never answered.
FAILURES = ("retries_exhausted", "rejected", "function_error", "batch_expired", "batch_failed")


@dataclass(frozen=True)
class Anchor:
    """One frozen output under one rubric. These fields are what a prompt can use."""

    output_id: str
    rubric: str
    segment: str
    input_text: str | None
    output_text: str | None
    judge_context: str | None

    @property
    def has_text(self) -> bool:
        texts = (self.input_text, self.output_text, self.judge_context)
        return any(text is not None for text in texts)


@dataclass(frozen=True)
class Call:
    """One answer that a run needs."""

    run_id: str
    rubric: str
    output_id: str


@dataclass(frozen=True)
class Reply:
    """A judge's answer as it arrived. `score` is set only where a function gave it apart."""

    raw_answer: str | None = None
    score: str | None = None
    unscored_reason: str | None = None
    served_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class CallFailed(Exception):
    """One call got no answer. The message is for the terminal, and is never stored."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


Ask = Callable[[Anchor], Reply]
