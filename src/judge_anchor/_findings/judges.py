"""What the marts say of a rubric's judge: where it moved, and how it compares with people."""

from typing import NamedTuple

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.reading import NOTHING, Listing, Reader, first_remarks, same_keys
from judge_anchor._findings.splits import rubric_name
from judge_anchor._wording import Quote, points

RUN = ("anchor_set", "rubric", "judge_version", "run_id")
MUCH_UNSCORED = 0.05


class Judges(NamedTuple):
    """`run` is the latest re-score that had flips and was no candidate's, and `drivers` are its.
    `candidates` are ranked, where a set has several."""

    run: Row | None
    drivers: Listing
    agreement: Listing
    closer: Listing
    candidates: Listing

    @property
    def driver_summary(self) -> str:
        first = self.drivers.rows[0]
        if first["status"] != "ok":
            return "No driver could be tested: there are no like anchors to compare."
        if not first["is_driver"]:
            return "No driver stands out."
        return (
            f"Where {first['attribute']} is {first['value']}, the judge moved "
            f"{points(first['shift'])} points, which is unlike the rest beyond chance."
        )

    def headlines(self, quote: Quote = str) -> list[str]:
        said = [rescored([self.run], quote)] if self.run else []
        for row in self.drivers.rows[:1]:
            where = f"where {quote(row['attribute'])} is {quote(row['value'])}"
            if row["is_driver"]:
                said.append(f"The judge's shift is unlike the rest {where}.")
        for row in self.closer.rows[:1]:
            pair = f"the judges {quote(row['previous_version'])} and {quote(row['judge_version'])}"
            said.append(
                f"Of {pair}, {quote(row['closer_version'])} is closer to people."
                if row["closer_version"]
                else f"The labels cannot tell which of {pair} is closer to people."
            )
        return said


def read_judges(reader: Reader, key: Row) -> Judges:
    """Within the view's anchor set, or for a step within any of its app's."""
    rubric = reader.matching(key, "app", "rubric")
    where = rubric if "basis" in key else reader.matching(key, "anchor_set", "rubric")
    where += f" and {reader.before_end('run_at')}"
    newest = "run_at desc, anchor_set, judge_version, run_id"
    flipped = f"{where} and metric = 'pass_rate' and churn_rate > 0 and not is_candidate"
    run = next(iter(reader.first("judge_shifts", flipped, newest, 1).rows), None)
    drivers = NOTHING
    if run:
        drivers = reader.first(
            "flip_drivers",
            f"{reader.matching(run, *RUN)} and status in ('ok', 'nothing_to_compare') "
            "and (metric = 'pass_rate' or is_driver)",
            "is_driver desc, status desc, metric desc, driver_rank, p_value, attribute, value",
        )
    candidates = _candidates(reader, key)
    if not reader.has("human_agreement"):
        return Judges(run, drivers, NOTHING, NOTHING, candidates)
    if reader.end:
        seen = f"select judge_version from {reader.relation('judge_versions')}"
        rubric += f" and judge_version in ({seen} where {reader.before_end('first_seen_at')})"
    return Judges(
        run,
        drivers,
        agreement=reader.first("human_agreement", where, newest),
        closer=reader.first(
            "closer_judges", rubric, "label_count desc, judge_version, previous_version"
        ),
        candidates=candidates,
    )


def _candidates(reader: Reader, key: Row) -> Listing:
    """Those of one set: of the app's, the one with the most labels, and then the most judges. They
    are as of today, so a report of an earlier period has none."""
    if reader.end or not reader.has("judge_candidates"):
        return NOTHING
    where = reader.matching(key, "app" if "basis" in key else "anchor_set", "rubric")
    sets = reader.query(f"""
        select anchor_set, rubric, max(label_count) as most_labels, count(*) as judge_count
        from {reader.relation("judge_candidates")} where {where}
        group by anchor_set, rubric having count(*) > 1
        order by most_labels desc, judge_count desc, anchor_set desc limit 1""")
    if not sets:
        return NOTHING
    order = (
        f"coalesce(not is_contender and unscored_rate > {MUCH_UNSCORED}, false), "
        "coalesce(agreement_rate, 0) desc, coalesce(abs(baseline_shift), 2), judge_version"
    )
    found = reader.first(
        "judge_candidates", reader.matching(sets[0], "anchor_set", "rubric"), order
    )
    rows = [r | {"role": role_of(r), "cost": cost_text(r["cost_per_thousand"])} for r in found.rows]
    return Listing(rows, found.left_out)


def is_absent(row: Row) -> bool:
    """A judge that is no contender and left much unscored ranks last, whatever its agreement."""
    return row.get("is_contender") is False and row["unscored_rate"] > MUCH_UNSCORED


def role_of(candidate: Row) -> str:
    """Of a row of judge_candidates. The rows of references have their role as their name."""
    if candidate.get("is_contender") is None:
        return ""
    return ", ".join(role for role in ("live", "baseline") if candidate[f"is_{role}"])


def cost_text(cost: float | None) -> str:
    return "" if cost is None else f"{cost:,.{2 if cost >= 0.1 else 4}f}"


def rescored(runs: list[Row], quote: Quote = str) -> str:
    """One sentence for the rows of judge_shifts of one judge and set."""

    def span(column: str) -> str:
        values = [run[column] for run in runs]
        return " to ".join(f"{count:,}" for count in sorted({min(values), max(values)}))

    first, last = (quote(run["run_id"]) for run in (runs[0], runs[-1]))
    which = f"each of {len(runs):,} runs, {first} to {last}" if runs[1:] else f"run {first}"
    return (
        f"Judge {quote(runs[0]['judge_version'])} re-scored {span('pair_count')} anchors of "
        f"{quote(runs[0]['anchor_set'])} in {which}: {span('fail_to_pass_count')} flipped from "
        f"fail to pass, and {span('pass_to_fail_count')} from pass to fail."
    )


def driver_remarks(reader: Reader) -> list[str]:
    """The first driver in each rubric's newest run, if it has one."""
    if not reader.has("flip_drivers"):
        return []
    rows = reader.query(f"""
        select drivers.*
        from {reader.relation("flip_drivers")} as drivers
        inner join (
            select *, dense_rank() over (partition by app, rubric order by run_at desc) as recency
            from {reader.relation("judge_shifts")}
        ) as runs on {same_keys("drivers", "runs", *RUN, "metric")}
        where runs.recency = 1 and drivers.driver_rank = 1
        order by drivers.p_value_holm desc, drivers.anchor_set, drivers.metric
    """)
    first = sorted({rubric_name(row): row for row in rows}.items())
    said = [f"{name}, judge {row['judge_version']}: {row['summary']}" for name, row in first]
    return first_remarks(said, "flip_drivers")
