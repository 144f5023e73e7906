"""Which releases a comparison holds against which."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from judge_anchor._engine.project import Project
from judge_anchor._engine.running import SUMS, last_loaded, load_order
from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor.errors import BadInput

COMPARISONS = "int_judge_anchor__comparisons"
WINS = "int_judge_anchor__win_estimates"
SHOWN_RELEASES = 40
MOST_CANDIDATES = 100


class Pair(NamedTuple):
    app: str
    base: str
    candidate: str


def find_pairs(
    project: Project,
    warehouse: Warehouse,
    candidates: Sequence[str],
    against: str | None,
    app: str | None,
) -> list[Pair]:
    """Without names, each app's candidate is the release that was loaded last, and its base the one
    before. A named candidate's base is the one before it in time, if there is one. On live
    traffic it is the one that the marts hold it against, and every arm is a candidate."""
    if not warehouse.exists(SUMS):
        raise BadInput("This target has no releases yet. Run judge-anchor run or dbt run first.")
    timed = warehouse.query(f"""
        select app, release, min(first_created_at) as started_at from {warehouse.relation(SUMS)}
        where role = 'output' and problem is null and release is not null group by app, release""")
    timed.sort(key=lambda row: (row["started_at"], row["release"]))
    judged = _judged_pairs(warehouse)
    releases = _by_app(timed + judged, app)
    known = list(dict.fromkeys(itertools.chain(*releases.values())))
    listed = ("..., " if len(known) > SHOWN_RELEASES else "") + ", ".join(known[-SHOWN_RELEASES:])
    for name in (*candidates, against):
        if name is not None and name not in known:
            raise BadInput(f"There is no release {name}. The releases, oldest first: {listed}.")
    if len(candidates) > MOST_CANDIDATES:
        raise BadInput(f"There are {len(candidates)} candidates. The limit is {MOST_CANDIDATES}.")
    ordered = {row["release"] for row in timed}
    if against is None and (candidates[1:] or not ordered.issuperset(candidates or known[:1])):
        raise BadInput(f"Which release is the base? Name it with --against. There are: {listed}.")
    if not (ordered or candidates):
        candidates = [row["release"] for row in judged if row["against"] == against]

    pairs, live = [], _live_comparisons(warehouse) if against is None else []
    live_bases = {(row["app"], row["label"]): row["previous_label"] for row in live}
    loaded_last = last_loaded(project)
    places = {name: place for place, name in enumerate(load_order(project))}
    for name, own in releases.items():
        by_time = [release for release in own if release in ordered]
        by_loading = sorted(by_time, key=lambda release: places.get(release, -1))
        # A base that is loaded again does not become a candidate.
        last = [one for one in by_loading[1:] if one == loaded_last != against]
        is_live = any((name, one) in live_bases for one in by_time[-1:])
        newest = _newest_arms([row for row in live if row["app"] == name]) if is_live else []
        for candidate in dict.fromkeys(candidates or newest or last or by_loading[-1:]):
            order = by_time if candidates and by_time[:1] != [candidate] else by_loading
            if against is not None and {candidate, against} <= {*own}:
                pairs.append(Pair(name, against, candidate))
            elif (name, candidate) in live_bases:
                pairs.append(Pair(name, live_bases[name, candidate], candidate))
            elif against is None and candidate in order[1:]:
                pairs.append(Pair(name, order[order.index(candidate) - 1], candidate))
    if not pairs or any(pair.base == pair.candidate for pair in pairs):
        raise BadInput(
            f"There is no other release to compare {(candidates or known)[-1]} with. Name two "
            f"releases of one app, as RELEASE --against RELEASE. The releases, oldest first: "
            f"{listed}."
        )
    return pairs


def _live_comparisons(warehouse: Warehouse) -> list[Row]:
    if not warehouse.exists(COMPARISONS):
        return []
    return warehouse.query(f"""
        select app, label, previous_label, is_serving from {warehouse.relation(COMPARISONS)}
        where is_live order by started_at, label, previous_started_at, previous_label""")


def _newest_arms(live: list[Row]) -> list[str]:
    """The newest release, and any others that still serve and have its base."""
    *others, newest = {row["label"]: row for row in live}.values()
    base = newest["previous_label"]
    arms = [row["label"] for row in others if row["is_serving"] and row["previous_label"] == base]
    return [*arms, newest["label"]]


def _judged_pairs(warehouse: Warehouse) -> list[Row]:
    pairs = f"select distinct app, release, against from {warehouse.relation(WINS)}"
    return warehouse.query(f"{pairs} order by app, release") if warehouse.exists(WINS) else []


def _by_app(rows: list[Row], app: str | None) -> dict[str, list[str]]:
    by_app: dict[str, dict[str, None]] = {}
    for row in rows:
        by_app.setdefault(row["app"], {})[row["release"]] = None
    if not by_app:
        raise BadInput(
            "No output has a release. Add the column release to your outputs, or give each file "
            "to judge-anchor run with --release NAME."
        )
    if app is not None and app not in by_app:
        raise BadInput(f"The app {app} has no releases. These do: {', '.join(sorted(by_app))}.")
    return {name: list(by_app[name]) for name in sorted(by_app) if app in (None, name)}
