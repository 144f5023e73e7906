"""Errors that the command line shows without a traceback, each with its exit status."""

import click

TRIPPED = 1


class BadInput(click.ClickException):
    """The user can fix it: a flag, a file or a setting."""

    exit_code = 2


class Unfinished(click.ClickException):
    """The work could not finish."""

    exit_code = 3
