"""The judge-anchor command. Each subcommand is the `command` of a module in `commands`."""

import atexit
import contextlib
import gc
import importlib
import io
import pkgutil
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

import click

from judge_anchor.cli import commands
from judge_anchor.errors import JudgeAnchorError, Unfinished


@contextlib.contextmanager
def _ending_tidily() -> Iterator[None]:
    """A job that is cancelled, or a terminal that is closed, ends a command as Ctrl-C does, so that
    its temporary files go. A signal that the caller ignores, as nohup does, stays ignored."""
    with contextlib.ExitStack() as stack:
        for number in (
            signal.Signals if threading.current_thread() is threading.main_thread() else ()
        ):
            if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


class Commands(click.Group):
    """Imports a subcommand only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["words"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # Status 1 means that a gate or an alarm tripped, so no failure may end with it.
        try:
            with _ending_tidily():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            failure: JudgeAnchorError = Unfinished("Interrupted.")
        except (click.ClickException, click.exceptions.Exit):
            raise
        except JudgeAnchorError as error:
            failure = error
        except Exception as error:
            failure = Unfinished(f"{type(error).__name__}: {error}")
        click.echo(f"Error: {failure.message}", err=True)
        ctx.exit(failure.exit_code)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dbt-judge-anchor")
def main() -> None:
    """Split a change in an LLM-judged pass rate into judge, traffic and product.

    Exit status: 0 fine, 1 a gate or alarm tripped, 2 bad usage or input, 3 could not finish.
    """
    # A pipe may have an encoding, such as cp1252, that lacks a character in a user's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # dbt makes millions of small objects, and Python spends seconds sweeping them, also at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
