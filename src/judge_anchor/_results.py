"""What the library's functions give: findings, together with their renderings."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from judge_anchor._engine.warehouse import Row, Warehouse
from judge_anchor._findings.answer import Answer
from judge_anchor._findings.comparison import Compared
from judge_anchor._render import comparison
from judge_anchor._render.answer_text import answer_text
from judge_anchor._wording import printable
from judge_anchor.errors import TRIPPED, BadInput

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Printout:
    """The answer as the command prints it, in full and beside its `rows`."""

    text: str
    brief_text: str
    rows: list[Row]
    exit_code: int

    @classmethod
    def of(cls, answer: Answer, report: Path | None = None) -> Printout:
        full, brief = (answer_text(answer, report, is_full) for is_full in (True, False))
        return cls(full, brief, answer.rows, TRIPPED if answer.is_tampered else 0)


class Marts:
    """Each mart is an attribute, under its name after judge_anchor__, as in `results.changes`.

    The marts are read once, so they stay as they were when later runs change the project, and no
    connection is held."""

    def __init__(
        self,
        warehouse: Warehouse,
        marts: Iterable[str],
        answer: Answer,
        printout: Printout,
        said: Iterable[str] = (),
    ) -> None:
        """`said` is what a run told its listener, such as what it read."""
        self.marts = list(marts)
        self.notes = [*said, *answer.notes]
        self.exit_code = printout.exit_code
        self._text = printable("\n".join([*said, "", printout.text]).lstrip())
        self._answer = dataclasses.replace(answer, notes=self.notes)
        built = [name for name in self.marts if warehouse.exists(f"judge_anchor__{name}")]
        self._tables = {name: _table(warehouse, name) for name in built}

    def __getattr__(self, name: str) -> pd.DataFrame:
        marts = vars(self).get("marts", [])
        if name not in marts:
            raise AttributeError(f"There is no mart {name}. There are {', '.join(marts)}.")
        if name not in self._tables:
            raise BadInput(f"judge_anchor__{name} does not exist yet. Run dbt run first.")
        return _frame(*self._tables[name])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.marts]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        from judge_anchor._render.page.layout import render_answer

        return render_answer(self._answer)


class Comparison(Compared):
    @property
    def text(self) -> str:
        return comparison.text(self)

    @property
    def markdown(self) -> str:
        return comparison.markdown(self)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each candidate, rubric and metric, or where there are none, each win rate."""
        import pandas as pd

        return pd.DataFrame([split.row for split in self.ranking] or self.win_rates)

    def assert_no_loss(self) -> None:
        """For a test: fails, with the table, unless the command would exit with 0."""
        __tracebackhide__ = True
        if self.exit_code:
            raise AssertionError(self.text)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        from judge_anchor._render.page.layout import render_comparison

        return render_comparison(self)


@dataclass(frozen=True, repr=False)
class Told:
    """What a command prints, and the `rows` behind it."""

    rows: list[Row]
    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass
class Status:
    """`verdicts` are the rows of drift_verdicts, and `release_alarms` of that mart.
    `is_tripped` means an open alarm or a tampered
    set, and under `strict` also a stale build or a judge that is not verified."""

    verdicts: list[Row]
    is_tripped: bool
    text: str
    release_alarms: list[Row]


def _table(warehouse: Warehouse, name: str) -> tuple[list[Row], dict[str, str]]:
    """The rows in the order of their leading columns, which are their keys, and their types."""
    types = warehouse.columns(f"judge_anchor__{name}")
    relation = warehouse.relation(f"judge_anchor__{name}")
    return warehouse.query(f"select * from {relation} order by {', '.join(types)}"), types


def _frame(rows: list[Row], types: dict[str, str]) -> pd.DataFrame:
    """A number that is null is NaN."""
    import pandas as pd

    frame = pd.DataFrame(rows, columns=list(types))
    for column, data_type in types.items():
        if data_type in ("float8", "float64", "double") or (
            data_type == "bigint" and frame[column].hasnans
        ):
            frame[column] = frame[column].astype(float)
    return frame
