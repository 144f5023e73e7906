"""A judge behind an OpenAI-compatible endpoint. The SDK retries, and honours Retry-After."""

import os
from typing import Any

import openai

from judge_anchor.errors import BadInput, Unfinished
from judge_anchor.rescoring.calls import Anchor, CallFailed, Reply
from judge_anchor.rescoring.completions import read_completion
from judge_anchor.rescoring.registry import Judge


class Endpoint:
    def __init__(self, judge: Judge, timeout: float, retries: int) -> None:
        key = os.environ.get(judge.api_key_env, "").strip()
        base_url = judge.base_url or os.environ.get("OPENAI_BASE_URL") or None
        if not key and not base_url:
            raise BadInput(f"Set {judge.api_key_env} to the API key for {judge.version}.")
        self._judge = judge
        # A local server needs no key, but the SDK wants one.
        self._key = key or "no-key-was-set"
        self._client = openai.OpenAI(
            api_key=self._key, base_url=base_url, timeout=timeout, max_retries=retries
        )
        self._create: Any = self._client.chat.completions.with_raw_response.create

    def __call__(self, anchor: Anchor) -> Reply:
        judge = self._judge
        try:
            response = self._create(
                model=judge.model, messages=judge.messages(anchor), extra_body=judge.parameters
            )
            return read_completion(response.http_response.json())
        except openai.APIStatusError as error:
            raise self._explained(error) from None
        except (openai.APIConnectionError, ValueError) as error:
            raise CallFailed("retries_exhausted", self._without_key(error)) from None

    def _explained(self, error: openai.APIStatusError) -> Exception:
        judge, status, message = self._judge, error.status_code, self._without_key(error)
        if status in (401, 403):
            # The server's own words are left out, because they may quote part of the key.
            return BadInput(
                f"The endpoint refused the key for {judge.version} (HTTP {status}). "
                f"Set {judge.api_key_env} to a key that may use {judge.model}."
            )
        if status == 404:
            return BadInput(f"Check the model and base_url of {judge.version}. {message}")
        if status == 402 or error.code == "insufficient_quota":
            return Unfinished(f"The account behind {judge.api_key_env} is out of credit.")
        is_retried = status in (408, 409, 429) or status >= 500
        return CallFailed("retries_exhausted" if is_retried else "rejected", message)

    def _without_key(self, error: Exception) -> str:
        return str(error).replace(self._key, "***")[:500]
