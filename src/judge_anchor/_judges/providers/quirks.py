"""Signs that an endpoint answered 200 to another request than the one that it was sent."""

import json
from urllib.parse import urlsplit

from judge_anchor._judges.calls import Reply
from judge_anchor._judges.registry import Judge
from judge_anchor.errors import BadInput

# Those of Anthropic's list of ignored fields that bear on a verdict.
IGNORED_BY_ANTHROPIC = {
    *("seed", "response_format", "reasoning_effort"),
    *("logit_bias", "presence_penalty", "frequency_penalty"),
}
SMALLEST_WINDOW = 256
# Prose and code have under five.
CHARACTERS_PER_TOKEN = 6


def refuse_ignored_parameters(judge: Judge, address: str | None) -> None:
    ignored = judge.parameters.keys() & IGNORED_BY_ANTHROPIC
    if ignored and urlsplit(address or "").hostname == "api.anthropic.com":
        raise BadInput(
            f"Anthropic's compatible endpoint ignores {' and '.join(sorted(ignored))}, so "
            f"{judge.version} would not be the judge that its parameters describe. Remove "
            f"{'them' if len(ignored) > 1 else 'it'}, and ask for the reply's form in the prompt. "
            "Or call Anthropic's own API in a function."
        )


def ignored_parameters(judge: Judge, reply: Reply) -> set[str]:
    """Behind a gateway, only the reply shows them. Claude takes no seed by any route."""
    is_claude = "claude" in f"{judge.model} {reply.served_model}".lower()
    ignored = judge.parameters.keys() & {"seed"} if is_claude else set()
    if "json" in str(judge.parameters.get("response_format")) and not reply.unscored_reason:
        try:
            json.loads(reply.raw_answer or "")
        except (ValueError, RecursionError):
            ignored.add("response_format")
    return ignored


def may_be_cut(messages: list[dict[str, str]], tokens: int) -> bool:
    """Ollama cuts a prompt to its window, or to half of it, and counts only what is left. That
    count is then too small for the text, or within a few tokens of a round number."""
    characters = sum(len(message["content"]) for message in messages)
    is_round = any(tokens + 4 >= size and (tokens + 4) % size <= 8 for size in (1000, 1024))
    is_small = characters > CHARACTERS_PER_TOKEN * tokens
    return tokens >= SMALLEST_WINDOW and (is_round or is_small)
