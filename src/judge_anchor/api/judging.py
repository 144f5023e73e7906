"""The functions that call a judge. What they need is slow to import, and is imported then."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from judge_anchor._findings.answer import read_answer
from judge_anchor._findings.reading import reading
from judge_anchor._render.answer_text import answer_text
from judge_anchor._render.sheets import write_replay_sheet
from judge_anchor._results import Told
from judge_anchor.api.arguments import (
    File,
    Names,
    opened,
    path_of,
    several,
    take_dbt_options,
)
from judge_anchor.api.reports import refresh_report
from judge_anchor.errors import BadInput

if TYPE_CHECKING:
    from judge_anchor._judges.api import Gated, Rescored


def rescore(dir: File = ".", **options: Any) -> Rescored:
    """Scores the queue with the registered judges, stores the answers and rebuilds the marts."""
    from judge_anchor._judges import api

    with opened(dir, **take_dbt_options(options)) as project:
        done = api.rescore(project, **options)
    if done.answers:
        refresh_report(dir)
    return done


def gate(dir: File = ".", **options: Any) -> Gated:
    """Has each candidate judge score the anchors, and says whether it moves the number."""
    from judge_anchor._judges import api

    with opened(dir, **take_dbt_options(options)) as project:
        gated = api.gate(project, **options)
    if gated.verdicts:
        refresh_report(dir)
    return gated


def replay(
    function: Callable[[str], Any] | None = None,
    *,
    call: str | None = None,
    command: str | None = None,
    output: File | None = None,
    anchor_set: Names = (),
    judge: str | None = None,
    release: str | None = None,
    again: bool = False,
    dry_run: bool = False,
    dir: File = ".",
    **options: Any,
) -> Told:
    """Has the product answer the anchors' inputs, and the registered judge score the answers.

    The product is a `function` from an input's text to the answer's, or `call` names one, or it is
    a `command`. With `output`, the inputs are only written out. It takes `rescore`'s limits too."""
    from judge_anchor._judges import replay as replaying
    from judge_anchor._judges.replay.needs import inputs_to_replay
    from judge_anchor._judges.replay.product import Command, Function
    from judge_anchor._judges.runs.caller import Caller

    if sum(way is not None for way in (function, call, command, output)) != 1:
        raise BadInput("Give one of --output FILE, --call MODULE:FUNCTION and --command COMMAND.")
    dbt, sets = take_dbt_options(options), several(anchor_set)
    caller = Caller(**options)
    with opened(dir, **dbt) as project:
        if output:
            with reading(project) as reader:
                rows = inputs_to_replay(reader.warehouse, sets, again, release)
                text = write_replay_sheet(path_of(output), rows, reader.advice)
            return Told(rows, text if rows else f"{text}\n{replaying.NOTHING}")
        product = (
            Function(function or str(call), project.dir, caller.timeout)
            if command is None
            else Command(command, caller.timeout)
        )
        rows, text = replaying.replay(
            project, product, caller, sets, judge, release, again, dry_run
        )
        if rows:
            with reading(project) as reader:
                text = answer_text(read_answer(reader))
    if rows:
        refresh_report(dir)
    return Told(rows, text)
