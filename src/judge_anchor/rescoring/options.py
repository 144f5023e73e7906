"""The flags that rescore and gate share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from judge_anchor.rescoring.asking import Caller


def calls_a_judge(command: Callable[..., None]) -> Callable[..., None]:
    """Passes `set_names`, and the Caller that the other flags describe as `caller`."""

    @click.option(
        "--anchor-set",
        "set_names",
        multiple=True,
        metavar="NAME",
        help="Only this set; repeatable.",
    )
    @click.option(
        "--concurrency",
        type=click.IntRange(1, 500),
        default=Caller.concurrency,
        show_default=True,
        help="Calls at a time.",
    )
    @click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        default=float(Caller.timeout),
        show_default=True,
        help="Seconds to wait for an endpoint's reply.",
    )
    @click.option(
        "--retries",
        type=click.IntRange(0),
        default=Caller.retries,
        show_default=True,
        help="Further tries after a time-out, HTTP 429 or 5xx.",
    )
    @click.option(
        "--max-calls",
        type=click.IntRange(0),
        help="Stop after this many calls, retries aside. The next invocation goes on from there.",
    )
    @functools.wraps(command)
    def with_caller(
        *arguments: Any,
        concurrency: int,
        timeout: float,
        retries: int,
        max_calls: int | None,
        **options: Any,
    ) -> None:
        command(*arguments, caller=Caller(concurrency, timeout, retries, max_calls), **options)

    return with_caller
