"""Which column of a table of pairwise verdicts is which, in our words or in the arena's."""

from collections.abc import Mapping, Sequence

from judge_anchor._read.inputs import PREFERENCES, Field, find_fields
from judge_anchor._read.layout import ALSO_KNOWN_AS, CASE_NAMES

NAMES = ALSO_KNOWN_AS | {
    "case_id": f"{CASE_NAMES} id",
    "first_release": "model_a model_1",
    "second_release": "model_b model_2",
    # Some tables have a column of 0 and 1 for each outcome.
    "first_wins": "winner_model_a",
    "second_wins": "winner_model_b",
    "neither_wins": "winner_tie",
}
# How a winner is spelt where it is no release's name, without case and punctuation.
WINNERS = {
    "first": ("modela", "model1", "a", "1"),
    "second": ("modelb", "model2", "b", "2"),
    "tie": ("tiebothbad", "bothbad", "tiebothgood", "bothgood", "draw"),
}


def fields_of(header: Sequence[str], chosen: Mapping[str, Sequence[str]]) -> dict[str, Field]:
    found = {}
    for column in (*PREFERENCES.columns, "input_text", "first_wins", "second_wins", "neither_wins"):
        names = [*chosen.get(column, []), column, *NAMES.get(column, "").split()]
        if fields := [one for name in names for one in find_fields(header, name)]:
            found[column] = fields[0]
    return found


def holds_verdicts(header: Sequence[str]) -> bool:
    found = fields_of(header, {}).keys()
    return {"first_release", "second_release"} <= found and bool({"winner", "first_wins"} & found)
