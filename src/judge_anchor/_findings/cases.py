"""The rows that people read one by one: flipped anchors, and the cases that a release broke."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.judges import RUN
from judge_anchor._findings.reading import Listing, Reader
from judge_anchor._wording import count

MAX_CASES = 10_000
WORST_CASES = 10
TEXTS_AT_A_TIME = 1000
TEXTS = ("input_text", "output_text")
EXPLANATIONS = ("original_explanation", "new_explanation")
IS_REAL = "cause in ('product', 'unknown')"


class Breaks(NamedTuple):
    """The counts are of results, one to a test case and rubric. `worst` are breaks that the judge
    does not explain, the real ones first."""

    broken_count: int
    fixed_count: int
    other_count: int
    worst: list[Row]

    def headline(self) -> str | None:
        if not (self.broken_count or self.fixed_count or self.other_count):
            return None
        others = f" Another {count(self.other_count)} flipped through the judge, or by chance."
        return (
            f"Of the test cases' results, {count(self.broken_count)} broke and "
            f"{count(self.fixed_count)} {'was' if self.fixed_count == 1 else 'were'} fixed."
        ) + (others if self.other_count > 0 else "")


def read_breaks(reader: Reader, flips: str) -> Breaks:
    """`flips` is a query with the columns of release_flips."""
    [found] = reader.query(f"""
        select
            count(case when {IS_REAL} and flip = 'pass_to_fail' then 1 end) as broken_count,
            count(case when {IS_REAL} and flip = 'fail_to_pass' then 1 end) as fixed_count,
            count(case when not {IS_REAL} then 1 end) as other_count
        from ({flips}) as flips""")
    worst = reader.query(f"""
        select * from ({flips}) as flips where flip = 'pass_to_fail' and cause <> 'judge'
        order by cause = 'noise', cause = 'unknown', flip_rank, app, rubric, release
        limit {WORST_CASES}""")
    return Breaks(**found, worst=worst)


def earlier_pass_rate(flip: Row) -> float:
    """What a flip is from: the earlier answer as the later judge scored it, if it did."""
    rescored = flip.get("rescored_pass_rate")
    return float(
        flip["previous_pass_rate"] if rescored is None or flip["cause"] == "judge" else rescored
    )


def of_release(reader: Reader, step: Row) -> str:
    where = reader.matching(step | {"release": step["label"]}, "app", "rubric", "release")
    return f"select * from {reader.relation('release_flips')} where {where}"


def broken(reader: Reader, step: Row) -> Listing:
    """Real breaks come first, then real fixes, then the judge's flips and noise."""
    return reader.listing(of_release(reader, step), "flip_rank", MAX_CASES)


def replayed(reader: Reader, split: Row) -> Listing:
    """The inputs whose new answer has another verdict, in the shape of release_flips."""
    key = {"basis": "period", "label": str(split.get("period_start"))} | split
    names = ("app", "rubric", "basis", "label", *([] if "basis" in split else ["anchor_set"]))
    flips = f"""
        select output_id as case_id, output_id as previous_output_id, replay_id as output_id,
            rubric, segment, flip, cause, previous_pass_rate, pass_rate
        from {reader.relation("replay_flips")} where {reader.matching(key, *names)}"""
    return reader.listing(flips, "cause desc, flip desc, case_id", MAX_CASES)


def flips(reader: Reader, run: Row) -> Listing:
    """The two directions take turns, so that both show if not all fit."""
    where = f"{reader.matching(run, *RUN)} and flip in ('fail_to_pass', 'pass_to_fail')"
    turns = f"""
        select anchor_set, rubric, output_id, segment, flip, original_score, new_score,
            row_number() over (partition by flip order by output_id) as turn
        from {reader.relation("anchor_flips")} where {where}"""
    return reader.listing(turns, "turn, flip", MAX_CASES)


def with_texts(reader: Reader, rows: list[Row], run: Row | None, characters: int) -> Iterator[Row]:
    """The rows with their outputs' text and the judge's reasons, or those in `run`. Each text is
    one character longer than allowed where it was cut."""
    warehouse = reader.warehouse
    erasures = warehouse.relation("ledger_judge_anchor__erasures")

    def texts(model: str, columns: tuple[str, ...], where: str) -> dict[str, Row]:
        cut = ", ".join(f"min(substr({c}, 1, {characters + 1})) as {c}" for c in columns)
        found = warehouse.query(f"""
            select output_id, {cut} from {warehouse.relation(model)}
            where {where} and output_id not in (select erased.output_id from {erasures} as erased)
            group by output_id""")
        return {row.pop("output_id"): {c: t for c, t in row.items() if t} for row in found}

    # The judge's reasons are read for one rubric at a time.
    stretches = (list(own) for _, own in itertools.groupby(rows, lambda row: row["rubric"]))
    size = TEXTS_AT_A_TIME
    for some in (own[at : at + size] for own in stretches for at in range(0, len(own), size)):
        ids = {row.get(name) for row in some for name in ("output_id", "previous_output_id")}
        wanted = f"output_id in ({', '.join(map(warehouse.literal, ids - {None}))})"
        sources = [
            texts(model, columns, f"{wanted} and {where}")
            for model, columns, where in _text_sources(reader, some[0], run)
        ]
        for row in some:
            before, after = (
                {name: text for source in sources for name, text in source.get(key, {}).items()}
                for key in (row.get("previous_output_id", ""), row["output_id"])
            )
            earlier = {
                "input_text": before.get("input_text"),
                "previous_text": before.get("output_text"),
                "previous_explanation": before.get("explanation"),
            }
            yield row | earlier | after


def _text_sources(
    reader: Reader, row: Row, run: Row | None
) -> list[tuple[str, tuple[str, ...], str]]:
    """Models, their columns and a condition. A later one has the last word, so the ledgers give
    only what the source has lost or never held."""
    if run:
        return [
            ("judge_anchor__anchor_items", TEXTS, reader.matching(run, "anchor_set")),
            ("judge_anchor__anchor_flips", EXPLANATIONS, reader.matching(run, *RUN)),
        ]
    rubric, reason = reader.matching(row, "rubric"), ("explanation",)
    return [
        ("judge_anchor__anchor_items", TEXTS, "1 = 1"),
        ("ledger_judge_anchor__replay_answers", ("output_text",), "1 = 1"),
        ("stg_judge_anchor__outputs", TEXTS, "1 = 1"),
        ("ledger_judge_anchor__judge_answers", reason, rubric),
        ("stg_judge_anchor__scores", reason, f"{rubric} and coalesce(role, 'live') = 'live'"),
    ]
