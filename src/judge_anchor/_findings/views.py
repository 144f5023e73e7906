"""What the report can show, one view at a time: a metric of a rubric, either by release or period
against the one before, or by period against an anchor set."""

from collections.abc import Mapping
from typing import NamedTuple

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.comparing import FINDINGS
from judge_anchor._findings.judges import Judges, read_judges
from judge_anchor._findings.reading import NOTHING, Listing, Reader, same_keys
from judge_anchor._findings.splits import Split
from judge_anchor._findings.story import History, read_history

MAX_VIEWS = 24
MAX_STEPS = 60
MAX_CANDIDATES = 12
MAX_SEGMENTS = 100
SERIES = ("app", "rubric", "metric")


class View(NamedTuple):
    """`key` is a row of changes, or names an anchor set. `steps` are its periods or releases,
    newest first. An anchor set that has no later scores yet has no `split`."""

    key: Row
    split: Split | None
    history: History
    steps: Listing
    segments: Listing
    people: Listing
    runs: Listing = NOTHING
    shadows: Listing = NOTHING


def leading_steps(reader: Reader) -> list[Split]:
    """In each series the newest release, or else the period that leads. With a period selected,
    the newest that had begun by its end."""
    is_lead = "1 = 0" if reader.end else "is_lead"
    rows = reader.query(f"""
        select steps.*, findings.gate_rank from (
            select *, row_number() over (
                partition by app, rubric, metric
                order by basis desc, case when {is_lead} then 0 else 1 end, step_number desc
            ) as recency
            from {reader.relation("changes")}
            where {reader.selected("app", "rubric")} and {reader.before_end("started_at")}
                and (observed_rate is not null or {is_lead} and previous_label is not null)
        ) as steps
        inner join (
            select app, rubric, metric, basis, label, gate_rank
            from {reader.warehouse.relation(FINDINGS)} where kind <> 'anchor_set' and part = ''
        ) as findings on {same_keys("steps", "findings", *SERIES, "basis", "label")}
        where steps.recency = 1
        order by steps.app, steps.rubric, steps.metric desc
    """)
    return [Split.of_step(row, reader.settings["period"]) for row in rows]


def lacking_steps(reader: Reader, newest: Mapping[str, str]) -> list[Split]:
    """The rubrics that each app's `newest` release lacks, and its base has."""
    rows = reader.query(f"""
        select *, baseline_rate as previous_rate, raw_rate as observed_rate
        from {reader.warehouse.relation(FINDINGS)}
        where is_lacking and part = '' and metric = 'pass_rate'
            and {reader.selected("app", "rubric")}
        order by app, rubric""")
    period = reader.settings["period"]
    return [Split.of_step(row, period) for row in rows if row["label"] == newest.get(row["app"])]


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


def human_rates(reader: Reader, key: Row) -> Listing:
    if not reader.has("human_rates"):
        return NOTHING
    labelled = f"basis = '{key.get('basis', 'period')}' and label_count > 0"
    where = f"{reader.matching(key, *SERIES)} and {labelled} and {reader.before_end('started_at')}"
    return reader.first("human_rates", where, "step_number desc")


def segments_of(reader: Reader, key: Row, split: Split | None) -> Listing:
    if "basis" in key:
        own = reader.matching(key, *SERIES, "basis", "label")
        order = "is_loss desc, coalesce(product_shift, 2), segment"
        return reader.first("segment_changes", own, order, MAX_SEGMENTS)
    where = reader.matching(key, "anchor_set", "rubric", "metric")
    start = split and split.row["period_start"]
    in_period = f"{where} and period_start = date '{start}'" if start else "1 = 0"
    size = "coalesce(abs(judge_contribution) + abs(product_contribution), abs(mix_contribution), 0)"
    return reader.first("segment_rates", in_period, f"{size} desc, segment", MAX_SEGMENTS)


def read_view(reader: Reader, key: Row, split: Split | None) -> View:
    series, people = reader.matching(key, *SERIES), human_rates(reader, key)
    history, segments = read_history(reader, key), segments_of(reader, key, split)
    if "basis" in key:
        so_far = f"{series} and basis = '{key['basis']}' and {reader.before_end('started_at')}"
        steps = reader.first("changes", so_far, "step_number desc", MAX_STEPS)
        return View(key, split, history, steps, segments, people)

    where = reader.matching(key, "anchor_set", "rubric", "metric")
    so_far = reader.before_end("period_start")
    newest = "period_start desc"
    return View(
        key,
        split,
        history,
        steps=reader.first("attribution", f"{where} and {so_far}", newest, MAX_STEPS),
        segments=segments,
        people=people,
        runs=reader.first(
            "judge_shifts",
            f"{where} and {reader.before_end('run_at')}",
            "run_at desc, judge_version, run_id",
        ),
        shadows=reader.first(
            "shadow_shifts", f"{series} and {so_far}", f"{newest}, live_version, shadow_version"
        ),
    )


def judges_of(reader: Reader, key: Row) -> Judges:
    """A step shows a re-score only if its own judge made it, on the anchors that split the step."""
    found = read_judges(reader, key)
    if "basis" not in key:
        return found
    if key["anchor_set"] and key["pair_count"]:
        own = read_judges(reader, {name: key[name] for name in ("app", "anchor_set", "rubric")})
        if own.run and own.run["judge_version"] in (key["judge_versions"] or "").split(", "):
            return found._replace(run=own.run, drivers=own.drivers)
    return found._replace(run=None, drivers=NOTHING)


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


def idle_sets(reader: Reader) -> list[Row]:
    """The series of anchor sets that have no period to compare."""
    names = ("anchor_set", "rubric", "metric")
    answered = {tuple(split.row[name] for name in names) for split in leading_periods(reader)}
    rows = reader.query(f"""
        select app, anchor_set, rubric, metric,
            max(case when status = 'no_baseline' then 1 else 0 end) = 1 as lacks_baseline
        from {reader.relation("standardised_rates")}
        where {reader.selected("app", "anchor_set", "rubric")}
            and {reader.before_end("period_start")}
        group by app, anchor_set, rubric, metric
        order by app, anchor_set, rubric, metric desc
    """)
    return [row for row in rows if tuple(row[name] for name in names) not in answered]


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
