"""What repeats and panels add to the answer."""

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.reading import Listing, Reader, first_remarks
from judge_anchor._findings.splits import rubric_name
from judge_anchor._wording import Quote, count, percent, points

SHOWN_CASES = 200


def reliability(reader: Reader, where: str = "1 = 1") -> list[Row]:
    """For each release with repeats, the row of the most trials that half its cases have."""
    if not reader.has("reliability"):
        return []
    release = "partition by app, rubric, release"
    return reader.query(f"""
        select * from (
            select *, row_number() over ({release} order by k desc) as place
            from (
                select *, max(case_count) over ({release}) as all_case_count
                from {reader.relation("reliability")} where {where}
            ) as rows_of_k
            where k > 1 and 2 * case_count >= all_case_count
        ) as ranked
        where place = 1 order by app, rubric, release""")


def flakiness(row: Row, quote: Quote = str) -> str:
    flaky, share = count(row["flaky_case_count"]), row["judge_noise_share"]
    said = (
        f"{rubric_name(row, quote)} in {quote(row['release'])}: {flaky} of "
        f"{count(row['all_case_count'])} test cases are flaky. All of {row['k']} trials pass for "
        f"{_rate(row, 'all_pass_rate')}, and any for {_rate(row, 'any_pass_rate')}."
    )
    if share is not None:
        return f"{said} The judge makes {percent(share)} of that noise."
    unparted = " No case has two different answers, so that may all be the judge's noise."
    return said + unparted if row["judge_variance"] else said


def of_step(reader: Reader, step: Row) -> tuple[list[Row], Listing]:
    """A release's reliability, if it has repeats, and its flaky cases."""
    where = reader.matching(step | {"release": step["label"]}, "app", "rubric", "release")
    flaky, order = f"{where} and stability = 'flaky'", "abs(2 * pass_count - trial_count), case_id"
    return reliability(reader, where), reader.first("case_results", flaky, order, SHOWN_CASES)


def panel_remarks(reader: Reader, leads: list[Row]) -> list[str]:
    """`leads` are rows of changes."""
    slices = {(row["app"], row["rubric"], row["label"]) for row in leads}
    panels: dict[tuple[str, ...], list[Row]] = {}
    for row in reader.mart("panel_members", "order by app, rubric, panel, judge_version"):
        if (key := (row["app"], row["rubric"], row["label"])) in slices:
            panels.setdefault((*key, row["panel"]), []).append(row)
    return first_remarks([_panel(reader, own) for own in panels.values()], "panel_members")


def remarks(reader: Reader, leads: list[Row]) -> list[str]:
    """`leads` are the rows of changes that an answer opens with."""
    slices = {(row["app"], row["rubric"], row["label"]) for row in leads}
    flaky = [r for r in reliability(reader) if (r["app"], r["rubric"], r["release"]) in slices]
    return [
        *first_remarks(list(map(flakiness, flaky)), "reliability"),
        *panel_remarks(reader, leads),
    ]


def _panel(reader: Reader, members: list[Row]) -> str:
    shifts = ", ".join(
        f"{row['judge_version']} {percent(row['pass_rate'])}"
        + ("" if row["total_shift"] is None else f" ({points(row['total_shift'])})")
        for row in members
    )
    first = members[0]
    return (
        f"{rubric_name(first)} in {reader.name_of(first)} was scored by a panel: {shifts}. "
        f"They all agree on {percent(first['agreement_rate'])} of the outputs."
    )


def _rate(row: Row, name: str) -> str:
    ends = (percent(row[f"{name}_{end}"]) for end in ("lower", "upper"))
    return f"{percent(row[name])} ({' to '.join(ends)})"
