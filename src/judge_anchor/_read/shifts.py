"""Whether the shares of a column's values differ between releases by more than chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

# Chance passes this in about one of a hundred tests.
CHI_SQUARED = 6.5


def has_shifted(rows: Iterable[tuple[Hashable, Hashable, Hashable]]) -> bool:
    """Each row is a group, a release and a value, and rows are compared only within their group.
    This is the Cochran-Mantel-Haenszel test of each value in each release against the rest."""
    groups: dict[Hashable, dict[Hashable, Counter[Hashable]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for group, release, value in rows:
        groups[group][release][value] += 1
    excess: dict[Hashable, float] = defaultdict(float)
    variance: dict[Hashable, float] = defaultdict(float)
    for releases in (releases for releases in groups.values() if len(releases) > 1):
        together = sum(releases.values(), Counter[Hashable]())
        total = together.total()
        for release, own in releases.items():
            size = own.total()
            for value, count in together.items():
                share = count / total
                excess[release, value] += own[value] - size * share
                variance[release, value] += (
                    share * (1 - share) * size * (total - size) / (total - 1)
                )
    # Two values in two releases make four tests that are all one.
    limit = CHI_SQUARED + 2 * math.log(max(len(excess) / 4, 1))
    return any(variance[key] and excess[key] ** 2 > limit * variance[key] for key in excess)
