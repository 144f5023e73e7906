"""Labels that give a comparison no verdict from people: why, and what would."""

from collections.abc import Iterator

from judge_anchor._engine.warehouse import Row, Warehouse

LABELS = "fct_judge_anchor__labels"
ANSWERS = "fct_judge_anchor__output_answers"
WOULD_COUNT = (
    "What counts is both answers to 10 or more shared cases, or else 20 random outputs of each "
    "release, among the judge's passes and its fails. judge-anchor label --against picks them."
)


def in_comparison(warehouse: Warehouse, steps: list[Row]) -> list[str]:
    """`steps` have the columns of a comparison's steps."""
    return _notes(_counts(warehouse), steps)


def in_folder(warehouse: Warehouse) -> list[str]:
    """Of the newest releases. Random labels are not meant, since they count for a rate."""
    counts = _counts(warehouse)
    if counts and all(row["kind"] == "override" for row in counts):
        return [
            f"All {sum(row['label_count'] for row in counts):,} labels are overrides, which are no "
            "random sample, so they count in no rate or shift. judge-anchor label picks others."
        ]
    if not any(row["kind"] == "pair" for row in counts):
        return []
    steps = warehouse.query(f"""
        select app, rubric, metric, human_shift, evidence,
            label as release, previous_label as previous_release
        from {warehouse.relation("judge_anchor__changes")}
        where basis = 'release' and is_lead order by app, rubric
    """)
    return _notes([row for row in counts if row["kind"] == "pair"], steps)


def _counts(warehouse: Warehouse) -> list[Row]:
    if not (warehouse.exists(LABELS) and warehouse.exists(ANSWERS)):
        return []
    return warehouse.query(f"""
        select app, rubric, release, kind, count(*) as label_count
        from (
            select distinct answers.app, answers.rubric, answers.release, answers.output_id, case
                when picked_as is null then 'random'
                when substr(picked_as, 1, 4) = 'pair' then 'pair'
                when picked_as = 'judges' then 'judges'
                else 'override'
            end as kind
            from {warehouse.relation(LABELS)} as labels
            inner join {warehouse.relation(ANSWERS)} as answers
                on labels.output_id = answers.output_id and labels.rubric = answers.rubric
            where labels.score is not null
        ) as labelled
        group by app, rubric, release, kind
    """)


def _notes(counts: list[Row], steps: list[Row]) -> list[str]:
    notes = list(_reasons([row for row in counts if row["kind"] != "judges"], steps))
    return [" ".join([*notes[:3], WOULD_COUNT])] if notes else []


def _reasons(counts: list[Row], steps: list[Row]) -> Iterator[str]:
    for step in steps:
        sides = step["previous_release"], step["release"]
        own = [
            row
            for row in counts
            if (row["app"], row["rubric"]) == (step["app"], step["rubric"])
            and row["release"] in sides
        ]
        if not (own and all(sides)) or step["metric"] != "pass_rate":
            continue
        if step["human_shift"] is not None:
            continue
        sampled = {row["release"] for row in own if row["kind"] != "override"}
        if not sampled:
            reason = "they are overrides, or otherwise no random sample"
        elif len(sampled) == 1:
            reason = f"{min(set(sides) - sampled)} has none that count"
        elif step["evidence"] in ("randomised", "same_days"):
            reason = (
                "too few are of the days on which both served. Raise labels_per_period for more"
            )
        else:
            reason = "they are too few, or were picked for another comparison"
        yield (
            f"The {sum(row['label_count'] for row in own):,} label(s) for {step['rubric']} say "
            f"nothing of {sides[1]} against {sides[0]}: {reason}."
        )
