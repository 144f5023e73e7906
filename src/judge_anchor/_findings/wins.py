"""Pairwise verdicts, each from the side of its candidate."""

import re
from collections.abc import Sequence

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.comparing import WIN_COLUMNS, WIN_FINDINGS
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.release_order import first_outputs
from judge_anchor._findings.splits import Split, Urgency, rubric_name
from judge_anchor._store.loading.releases import side_of
from judge_anchor._wording import Quote, words


class Win(Split):
    """A row of win_rates, with its decision and headline."""

    @classmethod
    def of_row(cls, row: Row) -> "Win":
        return cls(row | {"metric": "win_rate"}, row["against"], row["release"])

    @property
    def urgency(self) -> Urgency:
        if self.decision != "pass":
            return super().urgency
        return Urgency.GAIN if self.row["finding"] == "wins" else Urgency.QUIET

    @property
    def size(self) -> float:
        return 0.0 if self.row["win_rate"] is None else float(self.row["win_rate"] - 0.5)

    @property
    def label(self) -> str:
        return words(self.row["finding"])

    def subject(self, quote: Quote = str) -> str:
        version = self.row["judge_version"]
        judge = "" if version == "unknown" else f" by {quote(version)}"
        return f"{rubric_name(self.row, quote)}, pairwise{judge}"


def read_wins(reader: Reader) -> list[Win]:
    """The later release of a pair is its candidate, on every rubric. A report of an earlier period
    has none, since the verdicts are not kept by day."""
    if reader.end or not reader.warehouse.exists(WIN_FINDINGS):
        return []
    rows = reader.query(f"""
        select {WIN_COLUMNS} from {reader.warehouse.relation(WIN_FINDINGS)}
        where {reader.selected("app", "rubric")}
        order by app, rubric, judge_version, release, against""")
    timed = first_outputs(reader)
    return [
        Win.of_row(row)
        for row in rows
        if row["release"] == _later([row["release"], row["against"]], [*timed.get(row["app"], {})])
    ]


def _later(pair: Sequence[str], by_time: Sequence[str]) -> str:
    """Without outputs the names decide, as they do within a file: old before new, r9 before r10."""
    if set(pair) <= set(by_time):
        return max(pair, key=by_time.index)
    return max(pair, key=lambda n: (side_of(n), re.sub(r"\d+", lambda d: d[0].zfill(20), n), n))
