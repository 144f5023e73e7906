"""What the report can show, one view at a time: a metric of a rubric, either by release or period
against the one before, or by period against an anchor set."""

from typing import NamedTuple

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.reading import NOTHING, Listing, Reader
from judge_anchor._findings.splits import Split

MAX_VIEWS = 24
MAX_POINTS = 60
MAX_CANDIDATES = 12
MAX_SEGMENTS = 100
SERIES = ("app", "rubric", "metric")


class StepView(NamedTuple):
    """`key` is the leading row of changes, and `steps` are it and those before, newest first."""

    key: Row
    split: Split
    steps: Listing
    people: Listing


class SetView(NamedTuple):
    key: Row
    split: Split | None
    periods: Listing
    rates: Listing
    segments: Listing
    runs: Listing
    shadows: Listing
    people: Listing


View = StepView | SetView


class Key(NamedTuple):
    """What names a view, and the split that it leads with."""

    row: Row
    split: Split | None


def leading_steps(reader: Reader) -> list[Split]:
    """In each series the newest release, or else the period that leads. With a period selected,
    the newest that had begun by its end."""
    is_lead = "1 = 0" if reader.end else "is_lead"
    rows = reader.query(f"""
        select * from (
            select *, row_number() over (
                partition by app, rubric, metric
                order by basis desc, case when {is_lead} then 0 else 1 end, step_number desc
            ) as recency
            from {reader.relation("changes")}
            where {reader.selected("app", "rubric")} and {reader.before_end("started_at")}
                and (observed_rate is not null or {is_lead} and previous_label is not null)
        ) as steps
        where recency = 1
        order by app, rubric, metric desc
    """)
    return [Split.of_step(row) for row in rows]


def leading_periods(reader: Reader) -> list[Split]:
    """Against each anchor set, the period that is selected, or else the one that leads."""
    period = reader.selection.period
    wanted = f"period_start = date '{period}'" if period else "scored_count + unscored_count > 0"
    rows = reader.query(f"""
        select * from (
            select *, row_number() over (
                partition by anchor_set, rubric, metric
                order by case when is_lead then 0 else 1 end, period_start desc
            ) as recency
            from {reader.relation("attribution")}
            where {reader.selected("app", "anchor_set", "rubric")} and {wanted}
        ) as periods
        where recency = 1
        order by anchor_set, rubric, metric desc
    """)
    return [Split.of_period(row, reader.settings["period"]) for row in rows]


def view_keys(reader: Reader) -> list[Key]:
    """The views that there are: releases first, and of those the most urgent. A step between
    periods is a view only where no anchor set explains the period, and a set with nothing to
    explain only where there is no release."""
    reader.check_selection()
    sets = _set_keys(reader)
    is_answered = any(key.split for key in sets)
    steps = [
        Key(step.row, step)
        for step in ([] if reader.selection.names.get("anchor_set") else leading_steps(reader))
        if not step.unit and (step.row["basis"] == "release" or (step.earlier and not is_answered))
    ]
    if not is_answered and any(key.row["basis"] == "release" for key in steps):
        sets = []
    steps.sort(key=lambda key: key.row["started_at"], reverse=True)
    return sorted(steps + sets, key=_place)


def _place(key: Key) -> tuple[object, ...]:
    return not key.split, "basis" not in key.row, *(key.split.order if key.split else ())


def human_rates(reader: Reader, key: Row) -> Listing:
    if not reader.has("human_rates"):
        return NOTHING
    labelled = f"basis = '{key.get('basis', 'period')}' and label_count > 0"
    where = f"{reader.matching(key, *SERIES)} and {labelled} and {reader.before_end('started_at')}"
    return reader.first("human_rates", where, "step_number desc")


def read_view(reader: Reader, key: Row, split: Split | None) -> View:
    series, people = reader.matching(key, *SERIES), human_rates(reader, key)
    if split and split.is_step:
        earlier = f"{series} and basis = '{key['basis']}' and step_number <= {key['step_number']}"
        steps = reader.first("changes", earlier, "step_number desc", MAX_POINTS)
        return StepView(key, split, steps, people)

    where = reader.matching(key, "anchor_set", "rubric", "metric")
    start = split and split.row["period_start"]
    in_period = f"{where} and period_start = date '{start}'" if start else "1 = 0"
    so_far = reader.before_end("period_start")
    size = "coalesce(abs(judge_contribution) + abs(product_contribution), abs(mix_contribution), 0)"
    newest = "period_start desc"
    return SetView(
        key,
        split,
        periods=reader.first("attribution", f"{where} and {so_far}", newest),
        rates=reader.first("standardised_rates", f"{where} and {so_far}", newest, MAX_POINTS),
        segments=reader.first("segment_rates", in_period, f"{size} desc, segment", MAX_SEGMENTS),
        runs=reader.first(
            "judge_shifts",
            f"{where} and {reader.before_end('run_at')}",
            "run_at desc, judge_version, run_id",
        ),
        shadows=reader.first(
            "shadow_shifts", f"{series} and {so_far}", f"{newest}, live_version, shadow_version"
        ),
        people=people,
    )


def anchor_sets(reader: Reader) -> Listing:
    begun = f"(window_from is null or {reader.before_end('window_from')})"
    order = "case when status = 'intact' then 1 else 0 end, window_from desc, anchor_set"
    return reader.first("anchor_sets", f"{reader.selected('app', 'anchor_set')} and {begun}", order)


def problems(reader: Reader) -> Listing:
    totals = f"""
        select problem, rubric, sum(row_count) as row_count, min(example) as example,
            min(period_start) as first_period, max(period_start) as last_period
        from {reader.relation("input_problems")}
        where (rubric is null or {reader.selected("rubric")})
            and (period_start is null or {reader.before_end("period_start")})
        group by problem, rubric"""
    return reader.listing(totals, "row_count desc, problem, rubric")


def _set_keys(reader: Reader) -> list[Key]:
    names = ("anchor_set", "rubric", "metric")
    leads = {tuple(split.row[name] for name in names): split for split in leading_periods(reader)}
    rows = reader.query(f"""
        select distinct app, anchor_set, rubric, metric
        from {reader.relation("standardised_rates")}
        where {reader.selected("app", "anchor_set", "rubric")}
            and {reader.before_end("period_start")}
        order by app, anchor_set, rubric
    """)
    return [Key(row, leads.get(tuple(row[name] for name in names))) for row in rows]


def stored_releases(reader: Reader) -> list[Row]:
    """In the order of their loading."""
    rows = reader.query(f"""
        select release, sum(row_count) as output_count, min(first_created_at) as started_at
        from {reader.warehouse.relation("fct_judge_anchor__daily_sums")}
        where role = 'output' and problem is null and release is not null
        group by release order by started_at, release""")
    judges = reader.mart("changes", "where basis = 'release' and unit is null")
    sets = reader.mart("anchor_sets", "where not is_retired and status = 'intact'")
    for row in rows:
        versions = {step["judge_versions"] for step in judges if step["label"] == row["release"]}
        row["judge_versions"] = sorted(filter(None, versions))
        row["anchor_sets"] = [s["anchor_set"] for s in sets if s["release"] == row["release"]]
    places = {name: place for place, name in enumerate(reader.loaded)}
    return sorted(rows, key=lambda row: places.get(row["release"], -1))


def candidates(reader: Reader) -> list[str]:
    """The words that compare a folder's later releases with its first, if there are several."""
    base, *later = reader.loaded or [""]
    return [*later, "--against", base] if 1 < len(later) <= MAX_CANDIDATES else []
