"""Some of a table's rows, and what the values of a column suggest that it holds."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import duckdb

from judge_anchor._read import numbers, verdicts
from judge_anchor._read.formats.queries import Table
from judge_anchor._read.inputs import Field

ROWS = 5_000
CELL_LENGTH = 100
END_LENGTH = 40
MOSTLY = 0.8
WITH_REASON = re.compile(verdicts.WITH_REASON)
SENTENCE = re.compile(r"[^\W\d]\S*\s+\S+\s+\S*[^\W\d]")


def plain(cell: str) -> str:
    """In lower case, and without any reason after a verdict."""
    found = WITH_REASON.match(cell := cell.lower())
    return found[1] if found else cell


class Contents:
    """A column's values in lower case, apart from those that say nothing, with their counts."""

    def __init__(self, cells: Iterable[str]) -> None:
        counts = Counter(map(plain, cells))
        self.blanks = counts[""]
        self.counts = {cell: n for cell, n in counts.items() if cell not in verdicts.NOT_JUDGED}

    @functools.cached_property
    def numbers(self) -> dict[str, float]:
        found = ((cell, numbers.as_score(cell)) for cell in self.counts)
        return {cell: number for cell, number in found if number is not None}

    @functools.cached_property
    def verdicts(self) -> dict[str, float]:
        words = self.counts.keys() - self.numbers.keys()
        return verdicts.values_of(words) if len(words) <= 50 else {}

    def share(self, cells: Iterable[str]) -> float:
        return sum(self.counts.get(cell, 0) for cell in cells) / (sum(self.counts.values()) or 1)

    def between(self, low: float, high: float) -> list[str]:
        return [cell for cell, n in self.numbers.items() if low - 1e-6 <= n <= high + 1e-6]

    @property
    def is_on_scale(self) -> bool:
        """On the default one."""
        return self.share([*self.between(0, 1), *verdicts.READ]) >= MOSTLY

    @property
    def is_words(self) -> bool:
        return self.share(self.verdicts) >= MOSTLY

    @property
    def is_binary(self) -> bool:
        return self.share([*self.between(0, 0), *self.between(1, 1), *verdicts.READ]) >= MOSTLY

    @property
    def tick(self) -> str | None:
        """The one mark of a column that is otherwise blank, but for a total. A lone 1 or true may
        as well be a score beside a few failed calls."""
        marks = [c for c, n in self.counts.items() if n > 1 or not self.numbers.get(c) or c == "1"]
        if len(marks) != 1 or marks[0] not in verdicts.TICKS:
            return None
        fewest = max(5, self.counts[marks[0]] / 10) if marks[0] in ("1", "true") else 1
        return marks[0] if self.blanks >= fewest else None

    @property
    def is_numbering(self) -> bool:
        """Whether it counts the rows, each once."""
        whole = {number for number in self.numbers.values() if number.is_integer()}
        return len(whole) > 5 and len(whole) == sum(self.counts.values()) > max(whole) - min(whole)

    @property
    def may_be_score(self) -> bool:
        scored = [*self.between(-100, 100), *self.verdicts]
        return self.share(scored) >= MOSTLY and not self.is_numbering

    @property
    def is_prose(self) -> bool:
        return self.share(filter(SENTENCE.search, self.counts)) > 0.5


@dataclass
class Sample:
    """Each column's cells, trimmed. A long one has a hash of the whole in place of its middle."""

    columns: Sequence[Sequence[str]] = ()
    _contents: dict[int, Contents] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def cells(self, fields: Sequence[Field] | None) -> Sequence[str]:
        """Blanks for a column that the table lacks."""
        return self.columns[fields[0].position] if fields and self.columns else [""] * len(self)

    def contents(self, position: int) -> Contents:
        if position not in self._contents:
            self._contents[position] = Contents(self.cells([Field(position)]))
        return self._contents[position]


def take(
    db: duckdb.DuckDBPyConnection,
    table: Table,
    case: Sequence[Field] | None,
    is_hurried: bool = False,
) -> Sample:
    """All rows of a small table. Of a large one, whole test cases by a hash of their `case`, so
    that two files give the same ones, whatever their order. `is_hurried` takes the first rows."""
    own = [n for n in range(len(table.header)) if n not in table.parents]
    by_name = (table.expressions[n] for n in sorted(own, key=table.header.__getitem__))
    row = f"hash({', '.join(by_name)})"
    key = table.text(case[0]) if case else "null"
    place = f"if({key} <> '', hash({key}), {row})"
    source, order = table.source, "" if is_hurried else "order by place, row_hash"
    if table.parents:
        # A second pass over the file is far less work than opening every row's nested values.
        first = f"select {place} as place from {source} order by 1 limit {ROWS}"
        source = f"(from {source} where {place} <= (select max(place) from ({first})))"
    texts = ", ".join(f"{cell} as text_{n}" for n, cell in enumerate(table.expressions))
    cells = (
        f"if(strlen(text_{n}) > {CELL_LENGTH}, "
        f"left(text_{n}, {CELL_LENGTH}) || ' ' || hash(text_{n}) "
        f"|| ' ' || right(text_{n}, {END_LENGTH}), text_{n})"
        for n in range(len(table.header))
    )
    rows = db.execute(f"""
        select {", ".join(cells)}
        from (select {texts}, {place} as place, {row} as row_hash from {source})
        {order} limit {ROWS}
    """).fetchall()
    return Sample([[(cell or "").strip() for cell in column] for column in zip(*rows, strict=True)])
