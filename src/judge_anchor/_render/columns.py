"""A dry run's table of what each column is taken as."""

import itertools
from collections.abc import Sequence

from judge_anchor._read.accounts import Account
from judge_anchor._render.terminal import aligned


def columns_text(accounts: Sequence[Account]) -> str:
    heading = ["column", "taken as", "example"]
    return "\n\n".join(
        f"{file}\n" + aligned([heading, *([*account[1:]] for account in own)])
        for file, own in itertools.groupby(accounts, key=lambda account: account.file)
    )
