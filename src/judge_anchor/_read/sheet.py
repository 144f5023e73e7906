"""One table of a file, with its columns laid out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judge_anchor._read.delivery import Source
from judge_anchor._read.formats.queries import Table
from judge_anchor._read.inputs import Input
from judge_anchor._read.layout import Layout, ScoreColumn
from judge_anchor._read.samples import Sample
from judge_anchor._read.tools.records import ToolRun
from judge_anchor.errors import Question


@dataclass
class Sheet:
    """`notes` say what was assumed of it. `is_known_shape` means that a reader laid it out.
    `rubrics` has what its tool says of their directions and scales, by name. `questions` are what
    must be settled before its rows are read."""

    source: Source
    copy: Path
    kind: Input
    table: Table
    layout: Layout
    run: ToolRun | None = None
    is_known_shape: bool = False
    notes: list[str] = field(default_factory=list)
    rubrics: dict[str, dict[str, Any]] = field(default_factory=dict)
    sample: Sample = field(default_factory=Sample)
    questions: list[Question] = field(default_factory=list)

    def is_measure(self, score: ScoreColumn) -> bool:
        return self.layout.name(score.score) in self.layout.measures
