"""Reads a chat completion, from an endpoint or a Batch file."""

from typing import Any

from judge_anchor.rescoring.calls import Reply

UNFINISHED = {"length": "cut_off", "content_filter": "refusal"}


def read_completion(body: Any) -> Reply:
    """Raises ValueError when the body is no chat completion."""
    try:
        choice = body["choices"][0]
        content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        usage = body.get("usage") or {}
        return Reply(
            raw_answer=text_or_none(refusal or content),
            unscored_reason="refusal" if refusal else UNFINISHED.get(choice.get("finish_reason")),
            served_model=text_or_none(body.get("model")),
            input_tokens=count_or_none(usage.get("prompt_tokens")),
            output_tokens=count_or_none(usage.get("completion_tokens")),
        )
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("The reply is not a chat completion.") from error


def text_or_none(value: object) -> str | None:
    """Text that every engine can store: no NUL, and no half of a surrogate pair."""
    if value is None:
        return None
    return str(value).replace("\0", "\ufffd").encode(errors="replace").decode()


def count_or_none(value: Any) -> int | None:
    """A count that cannot be read must not cost the answer that came with it."""
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        return None
