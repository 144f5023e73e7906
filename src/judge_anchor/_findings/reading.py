"""Queries of the marts, within what the user selected. A listing has a limit, so that traffic
cannot make a report grow."""

import contextlib
import datetime as dt
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from judge_anchor._engine.project import Project
from judge_anchor._engine.running import check_built, load_order
from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._findings.advice import Advice
from judge_anchor._wording import period_name
from judge_anchor.errors import BadInput

MAX_REMARKS = 6
MAX_ROWS = 30


@dataclass(frozen=True)
class Selection:
    """`names` holds the wanted values of app, anchor_set and rubric; none means all. `since`
    starts a review."""

    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    period: dt.date | None = None
    since: dt.date | None = None


class Listing(NamedTuple):
    """The first rows of a query, and how many more there are."""

    rows: list[Row]
    left_out: int


NOTHING = Listing([], 0)


def period_end(start: dt.date, period: str) -> dt.datetime:
    years, month = divmod(start.month - 1 + {"month": 1, "quarter": 3}.get(period, 0), 12)
    days = dt.timedelta({"day": 1, "week": 7}.get(period, 0))
    return dt.datetime(start.year + years, month + 1, 1) + dt.timedelta(start.day - 1) + days


def first_remarks(remarks: list[str], mart: str) -> list[str]:
    more = len(remarks) - MAX_REMARKS
    rest = f"The table judge_anchor__{mart} has {more:,} more."
    return remarks[:MAX_REMARKS] + ([rest] if more > 0 else [])


class Reader:
    """Runs each query once. With a period selected, `end` is when it ended, and nothing later is
    known. `loaded` are a folder's releases, in the order of their loading."""

    def __init__(
        self, project: Project, warehouse: Warehouse, settings: Row, selection: Selection
    ) -> None:
        self.project = project
        self.warehouse = warehouse
        self.settings = settings
        self.selection = selection
        self.advice = Advice(project, warehouse, selection.period)
        self.loaded = load_order(project)
        self.end = period_end(selection.period, settings["period"]) if selection.period else None
        self.query = functools.cache(lambda sql: list(map(_rounded, warehouse.query(sql))))
        self._has = functools.cache(warehouse.has)

    def has(self, mart: str) -> bool:
        """The marts of the monitors and of people's labels can be switched off."""
        return self._has(f"judge_anchor__{mart}")

    def relation(self, mart: str) -> str:
        if not self.has(mart):
            raise BadInput(
                f"judge_anchor__{mart} does not exist yet, or is switched off. Run "
                f"{self.advice.rebuild} first."
            )
        return self.warehouse.relation(f"judge_anchor__{mart}")

    def mart(self, name: str, clauses: str = "") -> list[Row]:
        return self.query(f"select * from {self.relation(name)} {clauses}")

    def first(self, mart: str, where: str, order: str, limit: int = MAX_ROWS) -> Listing:
        return self.listing(f"select * from {self.relation(mart)} where {where}", order, limit)

    def listing(self, query: str, order: str, limit: int = MAX_ROWS) -> Listing:
        rows = self.query(
            f"select *, count(*) over () as listed_count from ({query}) as listed "
            f"order by {order} limit {limit}"
        )
        return Listing(rows, rows[0]["listed_count"] - len(rows) if rows else 0)

    def name_of(self, row: Row) -> str:
        """The release or the period of a row that has a basis and a label."""
        if row["basis"] == "release":
            return str(row["label"])
        return period_name(dt.date.fromisoformat(row["label"]), self.settings["period"])

    def selected(self, *columns: str) -> str:
        conditions = [
            f"{column} in ({', '.join(map(self.warehouse.literal, names))})"
            for column in columns
            if (names := self.selection.names.get(column))
        ]
        return " and ".join(conditions) or "1 = 1"

    def matching(self, row: Row, *columns: str) -> str:
        return " and ".join(f"{name} = {self.warehouse.literal(row[name])}" for name in columns)

    def before_end(self, column: str, comparison: str = "<") -> str:
        if self.end is None:
            return "1 = 1"
        return f"{column} {comparison} {self.warehouse.literal(self.end, 'timestamp')}"

    def check_selection(self) -> None:
        """Refuses a name or a period that would leave the page empty, and says what there is."""
        self._check_since()
        earlier: list[str] = []
        for column, names in self.selection.names.items():
            for name in names:
                found = f"{column} = {self.warehouse.literal(name)}"
                if column == "anchor_set" or not self.first("changes", found, column, 1).rows:
                    self._require("standardised_rates", earlier, column, found, name)
            earlier.append(column)
        if period := self.selection.period:
            step = f"basis = 'period' and label = '{period}' and {self.selected('app', 'rubric')}"
            if (
                self.selection.names.get("anchor_set")
                or not self.first("changes", step, "label").rows
            ):
                found = f"period_start = date '{period}'"
                self._require("attribution", earlier, "period_start", found, str(period))

    def _check_since(self) -> None:
        """Refuses a review in which nothing was scored."""
        if not (since := self.selection.since):
            return
        [row] = self.query(f"""
            select max(day_start) as last_day
            from {self.warehouse.relation("fct_judge_anchor__score_counts")}
            where role = 'live' and {self.selected("app", "rubric")}
                and {self.before_end("day_start")}""")
        if row["last_day"] and row["last_day"].date() < since:
            raise BadInput(
                f"Nothing was scored since {since}. The last day with scores is "
                f"{row['last_day']:%Y-%m-%d}: give that day or an earlier one as --since."
            )

    def _require(self, mart: str, among: list[str], column: str, found: str, shown: str) -> None:
        where = self.selected(*among)
        if self.first(mart, f"{where} and {found}", column, 1).rows:
            return
        values = f"select distinct {column} from {self.relation(mart)} where {where}"
        known = self.listing(values, f"{column} desc")
        names = ", ".join(str(row[column]) for row in reversed(known.rows)) or "none"
        more = f", and {known.left_out} more" if known.left_out else ""
        raise BadInput(f"No {column} '{shown}' in judge_anchor__{mart}. It has: {names}{more}.")


def _rounded(row: Row) -> Row:
    """The last digits of a sum depend on the order of its terms, which engines leave to chance."""
    return {name: round(v, 12) + 0.0 if isinstance(v, float) else v for name, v in row.items()}


@contextlib.contextmanager
def reading(project: Project, selection: Selection | None = None) -> Iterator[Reader]:
    check_built(project)
    settings = project.settings()
    with project.warehouse() as warehouse:
        yield Reader(project, warehouse, settings, selection or Selection())


def same_keys(left: str, right: str, *columns: str) -> str:
    """A join's condition. After `using`, Trino leaves the keys out of `left.*`."""
    return " and ".join(f"{left}.{name} = {right}.{name}" for name in columns)
