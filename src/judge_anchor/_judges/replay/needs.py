"""Which anchors' inputs the product should answer again."""

from collections.abc import Mapping, Sequence

from judge_anchor._engine.running import SLICES
from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor.errors import BadInput

NEEDS = "int_judge_anchor__replay_needs"


def inputs_to_replay(
    warehouse: Warehouse, sets: Sequence[str], again: bool, release: str | None = None
) -> list[Row]:
    """Those of the queue. Where that is empty, those that would measure the newest release or
    period, since a loss can hide behind easier traffic and leave no finding. Each has the
    release that answers: the one named, or else the one that is live."""
    if not warehouse.exists(NEEDS):
        raise BadInput("This target is not built yet. Run judge-anchor run or dbt run first.")
    needs = warehouse.query(f"select * from {warehouse.relation(NEEDS)} order by basis, label")
    known = sorted({need["anchor_set"] for need in needs})
    if not needs:
        raise BadInput(
            "There is nothing for a replay to measure. It needs a frozen anchor set, and a later "
            "period or release with scores."
        )
    for name in (name for name in sets if name not in known):
        raise BadInput(
            f"A replay of {name} would measure nothing. These would: {', '.join(known)}."
        )
    needs = [need for need in needs if not sets or need["anchor_set"] in sets]
    live = {app: release or _live_release(warehouse, app) for app in {n["app"] for n in needs}}
    groups = [[need for need in needs if need["anchor_set"] == name] for name in sets] or [needs]
    needs = [need for group in groups for need in _most_needed(group, live, again)]
    if needs and (done := sorted(set(sets) - {need["anchor_set"] for need in needs})):
        raise BadInput(
            f"Nothing is left for a replay of {', '.join(done)} to measure. Name only the other "
            "sets, or add --again."
        )
    # A release comes after a period, and takes its place.
    chosen = {need["anchor_set"]: need for need in needs}
    rows = warehouse.query(f"""
        select distinct anchors.anchor_set, anchors.output_id, anchors.rubric, anchors.segment,
            items.input_text, items.judge_context
        from {warehouse.relation("fct_judge_anchor__anchors")} as anchors
        inner join {warehouse.relation("ledger_judge_anchor__anchor_items")} as items
            on anchors.anchor_set = items.anchor_set and anchors.output_id = items.output_id
        where anchors.score is not null
            and anchors.anchor_set in ({", ".join(map(warehouse.literal, chosen)) or "null"})
        order by anchors.anchor_set, anchors.output_id, anchors.rubric""")
    for name in chosen.keys() - {row["anchor_set"] for row in rows if row["input_text"]}:
        raise BadInput(
            f"The set {name} was frozen without input text, so there is nothing to give the "
            "product. Add input_text to the outputs, and freeze a new set."
        )
    for row in rows:
        need = chosen[row["anchor_set"]]
        row |= {
            "app": need["app"],
            "label": need["label"],
            "release": live[need["app"]] or (need["label"] if need["basis"] == "release" else None),
        }
    return [row for row in rows if row["input_text"]]


def _most_needed(needs: list[Row], live: Mapping[str, str | None], again: bool) -> list[Row]:
    own = [n for n in needs if n["basis"] != "release" or live[n["app"]] in (None, n["label"])]
    needs = own or needs
    if again:
        return needs
    return [n for n in needs if n["reason"]] or [n for n in needs if n["is_open"]]


def _live_release(warehouse: Warehouse, app: str) -> str | None:
    """None where no release serves live traffic, as with test runs."""
    rows = warehouse.query(f"""
        select distinct label from {warehouse.relation(SLICES)}
        where basis = 'release' and is_serving and has_many_days and app = {warehouse.literal(app)}
        order by label""")
    names = [str(row["label"]) for row in rows]
    if len(names) > 1:
        raise BadInput(
            f"The releases {', '.join(names)} are live at once. Which of them answers? Name it "
            "with --release."
        )
    return names[0] if names else None
