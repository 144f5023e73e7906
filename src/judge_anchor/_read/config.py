"""The --config file: the package's vars, and the user's names for the input columns."""

import copy
import functools
import io
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from judge_anchor._read.inputs import INPUTS
from judge_anchor.errors import BadInput

PREFIX = "judge_anchor__"
LARGEST_YAML = 5_000_000


@dataclass
class Config:
    """`settings` go by their short names. The package checks them when it builds."""

    settings: dict[str, Any]
    renames: dict[str, dict[str, str]]


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_YAML + 1)
        return copy.deepcopy(_parsed(content, str(path)))
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except RecursionError:
        raise BadInput(
            f"{path} is nested too deeply, or an alias holds itself. Flatten it."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{path} is not valid YAML in UTF-8. {error}") from None


@functools.lru_cache(maxsize=16)
def _parsed(content: bytes, name: str) -> dict[str, Any]:
    """A command reads a folder's files many times, and they grow with each release."""
    if len(content) <= LARGEST_YAML:
        # From a stream, an error names the file and quotes none of its lines.
        stream = io.BytesIO(content)
        stream.name = name
        loader = yaml.SafeLoader(stream)
        node = loader.get_single_node()
        if not node or _size(node, {}) <= LARGEST_YAML:
            return _mapping(node and loader.construct_document(node), name)
    raise BadInput(
        f"{name} is too large: with any aliases written out, it is over {LARGEST_YAML:,} "
        "characters. Shorten it, and remove aliases that repeat other aliases."
    )


def read_config(source: Path | Mapping[str, Any], project_dir: Path) -> Config:
    """From a file, or from what one would hold."""
    if isinstance(source, Path):
        path, content = source, read_yaml(source)
    else:
        path, content = Path("config"), json.loads(json.dumps(dict(source), default=_plain))
    content |= _mapping(content.pop("vars", None), f"vars in {path}")
    settings = {str(name).removeprefix(PREFIX): value for name, value in content.items()}
    renames = _renames(settings.pop("columns", None), f"columns in {path}")
    # The file names a prompt from its own folder, and the project from the project's.
    for judge in entries(settings.get("judges")):
        for key in ("prompt_file", "system_prompt_file"):
            if isinstance(judge.get(key), str):
                prompt = (path.parent / judge[key]).resolve()
                judge[key] = os.path.relpath(prompt, project_dir.resolve())
    return Config({n: value for n, value in settings.items() if n not in INPUTS}, renames)


def entries(setting: Any) -> list[dict[str, Any]]:
    """The well-formed entries of a list setting. The package refuses any other."""
    return [e for e in setting if isinstance(e, dict)] if isinstance(setting, list) else []


def _size(node: yaml.Node, sizes: dict[int, int]) -> int:
    """About how many characters it would take with no alias. `sizes` has the nodes seen so far."""
    if id(node) not in sizes:
        if isinstance(node, yaml.ScalarNode):
            sizes[id(node)] = len(node.value) + 10
        else:
            pairs = node.value if isinstance(node, yaml.MappingNode) else [node.value]
            sizes[id(node)] = 10 + sum(_size(child, sizes) for pair in pairs for child in pair)
    return sizes[id(node)]


def _plain(value: Any) -> Any:
    """A date, a path or one of numpy's numbers, as YAML would give it."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _renames(value: Any, where: str) -> dict[str, dict[str, str]]:
    renames = {}
    for name, columns in _mapping(value, where).items():
        if name not in INPUTS:
            raise BadInput(f"{where} has the key {name}. Its keys are {', '.join(INPUTS)}.")
        renames[name] = {ours: str(theirs) for ours, theirs in _mapping(columns, where).items()}
        for column in renames[name].keys() - INPUTS[name].columns:
            raise BadInput(
                f"{where} names {column}, which is not a column of {name}. Put one of "
                f"{', '.join(INPUTS[name].columns)} on the left, and your own name on the right."
            )
    return renames


def _mapping(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise BadInput(f"{where} must hold lines of the form key: value, not {value!r:.60}.")
    return value or {}
