"""What the options and the tools' files have said of rubrics, as entries of the setting."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from judge_anchor._read.config import entries
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.inputs import folded
from judge_anchor._read.layout import listed
from judge_anchor._read.scales import entries_of
from judge_anchor._store.state import State
from judge_anchor.errors import BadInput

Entry = dict[str, Any]
DIRECTION = "higher_is_better"
SCALE = {"min", "max", "labels", "pass_at"}


def stated(delivery: Delivery) -> list[Entry]:
    """All that this run's options say, under the names as they were typed."""
    return [
        *({"name": name, DIRECTION: False} for name in delivery.lower_is_better),
        *({"name": name, DIRECTION: True} for name in delivery.higher_is_better),
        *({"name": name, "unit": unit} for name, unit in delivery.units.items()),
        *entries_of(delivery.scales, delivery.pass_at),
    ]


def remembered(state: State) -> list[Entry]:
    """What earlier options and tools said, which a new config does not repeat."""
    said = [{"name": name, **entry} for name, entry in state.tool_rubrics.items()]
    said += [{"name": name, DIRECTION: is_high} for name, is_high in state.directions.items()]
    return said + state.scales


def with_scales(
    setting: Any, earlier: list[Entry], delivery: Delivery, stored: Sequence[str]
) -> Any:
    """The setting with the scales of --scale and --pass-at, which join the `earlier`. This run's
    replace those of the user's own entries, and earlier ones only fill gaps."""
    if setting is not None and setting != entries(setting):
        return setting
    given = [
        scale | {"name": name}
        for scale in entries_of(delivery.scales, delivery.pass_at)
        for name in _named("--scale" if "max" in scale else "--pass-at", scale["name"], stored)
    ]
    rubrics = [dict(entry) for entry in setting or []]
    for scale in given:
        for known in (earlier, rubrics):
            entry = _entry_for(known, scale)
            for key in SCALE if "max" in scale else ():
                entry.pop(key, None)
            entry |= copy.deepcopy(scale)
    for scale in (scale for scale in earlier if scale["name"] in stored):
        entry, general = _entry_for(rubrics, scale), {"name": scale["name"]}
        if not entry.keys() & {*SCALE, "unit"}:
            entry |= copy.deepcopy(scale)
        for other in (e for e in rubrics if _key(e) == _key(general) and DIRECTION in e):
            entry.setdefault(DIRECTION, other[DIRECTION])
    return rubrics or setting


def _key(entry: Entry) -> tuple[str, str | None]:
    return str(entry.get("name")).lower(), entry.get("judge_version")


def _entry_for(known: list[Entry], scale: Entry) -> Entry:
    """That of the same rubric and judge, which is added if there is none."""
    if not (found := [entry for entry in known if _key(entry) == _key(scale)]):
        known += (found := [{"name": scale["name"]}])
    return found[0]


def directions(delivery: Delivery, stored: Sequence[str]) -> dict[str, bool]:
    """What this run's options say, by the names of the stored rubrics."""
    found: dict[str, bool] = {}
    for option, names in {
        "lower": delivery.lower_is_better,
        "higher": delivery.higher_is_better,
    }.items():
        for name in names:
            rubrics = _named(f"--{option}-is-better", name, stored)
            found |= dict.fromkeys(rubrics, option == "higher")
    return found


def measures(delivery: Delivery, stored: Sequence[str]) -> dict[str, Entry]:
    units = delivery.units.items()
    return {one: {"unit": unit} for name, unit in units for one in _named("--unit", name, stored)}


def _named(option: str, name: str, stored: Sequence[str]) -> list[str]:
    if rubrics := [rubric for rubric in stored if folded(rubric) == folded(name)]:
        return rubrics
    raise BadInput(f"{option} {name}: there is no such rubric. The rubrics are {listed(stored)}.")


def settle(
    setting: Any,
    state: State,
    from_tools: Mapping[str, Entry],
    from_options: Mapping[str, bool],
    stored: Sequence[str],
) -> Any:
    """The setting, with what `state` remembers. This run's options beat the user's own entries,
    those beat earlier options, and those beat a tool. A bad setting is left for the package."""
    if setting is not None and setting != entries(setting):
        return setting
    added = state.added_rubrics
    rubrics = [dict(entry) for entry in setting or [] if entry not in added]
    tools = state.tool_rubrics = {**state.tool_rubrics, **from_tools}
    options = state.directions = {**state.directions, **from_options}
    state.added_rubrics = []
    for name in (name for name in stored if name in tools or name in options):
        own = [entry for entry in rubrics if str(entry.get("name")).lower() == name.lower()]
        for entry in own:
            if name in from_options:
                entry[DIRECTION] = from_options[name]
        general = next((entry for entry in own if not entry.get("judge_version")), None)
        if general is None:
            rubrics.append(general := {"name": name})
            state.added_rubrics.append(general)
        if name in options:
            options[name] = general.setdefault(DIRECTION, options[name])
        said = tools.get(name, {})
        for key in {DIRECTION} & said.keys() if SCALE & general.keys() else sorted(said):
            general.setdefault(key, said[key])
        for entry in own if DIRECTION in general else ():
            entry.setdefault(DIRECTION, general[DIRECTION])
    state.added_rubrics = [dict(entry) for entry in state.added_rubrics]
    return rubrics
