"""The library's arguments, as the options of a command that we advise."""

from collections.abc import Iterator, Mapping
from typing import Any

FLAGS = {
    "columns": "--column",
    "limits": "--limit",
    "scales": "--scale",
    "tool": "--from",
    "units": "--unit",
}


def as_options(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, given in arguments.items():
        flag = FLAGS.get(name, "--" + name.replace("_", "-"))
        for key, values in given.items() if isinstance(given, Mapping) else [(None, given)]:
            for value in values if isinstance(values, list | tuple) else [values]:
                if isinstance(value, bool):
                    yield from [flag] if value else []
                elif value is not None:
                    yield from (flag, str(value) if key is None else f"{key}={value}")
