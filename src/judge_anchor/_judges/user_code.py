"""A function of the user's, found by a name such as judges:strict."""

import os
import pkgutil
import re
import sys
from importlib.machinery import PathFinder
from os.path import realpath
from pathlib import Path
from typing import Any


def imported(name: str, project_folder: Path) -> Any:
    """Two projects in one process may each have a judges.py, and neither may get the other's."""
    folders = [str(project_folder), os.getcwd()]
    sys.path[:] = folders + [path for path in sys.path if path not in folders]
    top = re.split("[.:]", name)[0]
    own = PathFinder.find_spec(top, folders)
    loaded_from = getattr(sys.modules.get(top), "__file__", None) or ""
    if own and own.origin and realpath(loaded_from) != realpath(own.origin):
        for module in [each for each in sys.modules if each.split(".")[0] == top]:
            del sys.modules[module]
    return pkgutil.resolve_name(name)
