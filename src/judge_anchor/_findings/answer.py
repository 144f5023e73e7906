"""All that a project's marts say, as `run` gives it."""

import dataclasses
from dataclasses import dataclass, field

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import judges, people, repeats, views
from judge_anchor._findings.advice import Step
from judge_anchor._findings.overview import Overview, read_overview
from judge_anchor._findings.reading import Reader
from judge_anchor._findings.splits import Split, worst_first


@dataclass(frozen=True)
class Answer:
    """`series` are the leading periods against anchor sets. `remarks` are findings of one sentence
    or two. `notes` say what was assumed, or deserves a look."""

    settings: Row
    overview: Overview
    attribution: list[Row]
    series: list[Split]
    steps: list[Split]
    sets: list[Row]
    remarks: list[str]
    problems: list[Row]
    notes: list[str] = field(default_factory=list)
    next_step: Step | None = None

    @property
    def releases(self) -> list[Split]:
        return [step for step in self.steps if step.row["basis"] == "release"]

    @property
    def leads(self) -> list[Split]:
        """Each newest release, or else each leading period. Losses come first."""
        return worst_first(s for s in self.releases or self.series or self.steps if not s.unit)

    @property
    def rows(self) -> list[Row]:
        """Those of attribution, or else the newest steps."""
        return self.attribution or [step.row for step in self.steps if step.earlier]

    @property
    def is_tampered(self) -> bool:
        return any(row["status"] == "tampered" for row in self.sets)


def read_answer(reader: Reader) -> Answer:
    overview = read_overview(reader)
    steps = views.leading_steps(reader)
    remarks = [] if overview.rankings else repeats.remarks(reader, [step.row for step in steps])
    answer = Answer(
        reader.settings,
        overview,
        reader.mart("attribution", "order by anchor_set, rubric, metric desc, period_start"),
        views.leading_periods(reader),
        steps,
        reader.mart("anchor_sets", "order by anchor_set"),
        overview.remarks + remarks + people.remarks(reader) + judges.driver_remarks(reader),
        reader.query(f"""
            select problem, sum(row_count) as row_count, min(example) as example
            from {reader.relation("input_problems")} group by problem order by problem"""),
    )
    return dataclasses.replace(answer, remarks=_idle_sets(answer) + answer.remarks)


def _idle_sets(answer: Answer) -> list[str]:
    """Why a set has no answer. Beside a step between releases, only tampering matters."""
    answered = {row["anchor_set"] for row in answer.attribution}
    remarks = []
    for entry in answer.sets:
        name, status = entry["anchor_set"], entry["status"]
        if (answer.releases or entry["is_retired"]) and status != "tampered":
            continue
        if status != "intact":
            remarks.append(f"The anchor set {name} is {status}. {entry['summary']}")
        elif name not in answered:
            remarks.append(
                f"The anchor set {name} is frozen, with {entry['item_count']:,} outputs. "
                f"No period that starts on or after {entry['window_before']:%Y-%m-%d} has "
                "scores to compare with it yet."
            )
    return remarks
