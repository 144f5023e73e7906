"""A scale as --scale spells it: 1..5, or wrong:0,partial:0.5,right:1, and @JUDGE for one judge."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from judge_anchor.errors import BadInput

NUMBER = r"-?\d+(?:\.\d+)?"

Entry = dict[str, Any]


def entries_of(scales: Mapping[str, Sequence[str]], pass_at: Mapping[str, float]) -> list[Entry]:
    """As entries of the setting `rubrics`."""
    found = [_entry(name, spelling) for name in scales for spelling in scales[name]]
    for name, mark in pass_at.items():
        own = [entry for entry in found if entry["name"] == name]
        if not own:
            found += (own := [{"name": name}])
        for entry in own:
            entry["pass_at"] = mark
    return found


def _entry(name: str, spelling: str) -> Entry:
    scale, _, judge = spelling.partition("@")
    entry: Entry = {"name": name, "min": 0, "max": 1} | ({"judge_version": judge} if judge else {})
    for part in map(str.strip, scale.split(",")):
        if ends := re.fullmatch(rf"({NUMBER}) ?(?:\.\.|-|to) ?({NUMBER})", part):
            entry["min"], entry["max"] = map(_number, ends.groups())
        elif label := re.fullmatch(rf"(.+):\s*({NUMBER})", part):
            entry.setdefault("labels", {})[label[1].strip().lower()] = _number(label[2])
        else:
            raise BadInput(
                f"--scale {name}={spelling} is no scale. Write its ends as 1..5, or its words as "
                "wrong:0,partial:0.5,right:1."
            )
    if entry["min"] >= entry["max"]:
        raise BadInput(
            f"--scale {name}={spelling} must have its lower end first. Where low scores are the "
            f"good ones, add --lower-is-better {name}."
        )
    return entry | {"pass_at": (entry["min"] + entry["max"]) / 2}


def _number(text: str) -> float:
    return float(text) if "." in text else int(text)
