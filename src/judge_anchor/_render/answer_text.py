"""The answer as text for a terminal, in the page's order: decision, one table, one next step."""

from collections.abc import Iterator
from pathlib import Path

from judge_anchor._engine.warehouse import Row
from judge_anchor._findings.answer import Answer
from judge_anchor._findings.comparison import Compared
from judge_anchor._findings.overview import Overview
from judge_anchor._findings.splits import Split
from judge_anchor._findings.wins import Win
from judge_anchor._render import comparison
from judge_anchor._render.terminal import PARTS, aligned, steps
from judge_anchor._wording import confidence, paragraph, percent, points, printable

HEADLINES = 12
ALARMS = 10


def answer_text(answer: Answer, report: Path | None = None, with_table: bool = True) -> str:
    overview, alpha = answer.overview, answer.settings["alpha"]
    splits = [split for split in overview.findings if not isinstance(split, Win)]
    tables = [aligned(rows) for ranked in overview.rankings for rows in comparison.tables(ranked)]
    tables.append(_table(splits, overview.measures, alpha))
    remarks = [
        *(note for ranked in overview.rankings for note in comparison.notes(ranked)),
        *_caveats(overview.findings),
        *answer.remarks,
    ]
    blocks = [
        "\n".join(_alarms(overview)),
        "\n".join(_headlines(overview.leads)),
        *(tables if with_table else []),
        "\n".join(map(paragraph, remarks)),
        _problems(answer.problems),
        *map(paragraph, answer.notes),
        f"Report: {report}" if report else "",
        *steps(filter(None, [answer.next_step])),
    ]
    return printable("\n\n".join(filter(None, blocks)))


def _alarms(overview: Overview) -> Iterator[str]:
    yield from (paragraph(alarm.text()) for alarm in overview.alarms[:ALARMS])
    if (more := len(overview.alarms) - ALARMS) > 0:
        yield f"{more:,} more alarms are open. judge-anchor status prints them all."


def _headlines(leads: list[Compared | Split]) -> Iterator[str]:
    for lead in leads[:HEADLINES]:
        title = f"{lead.title()}: {lead.decision}. " if isinstance(lead, Split) else ""
        yield paragraph(title + lead.headline())
    if len(leads) > HEADLINES:
        yield f"and {len(leads) - HEADLINES:,} more, below"


def _caveats(splits: list[Split]) -> Iterator[str]:
    """Each once, with its rubrics unless it holds for all."""
    subjects: dict[str, list[str]] = {}
    for split in splits[:HEADLINES]:
        if split.caveats:
            subjects.setdefault(split.caveats, []).append(split.subject())
    for caveats, alike in subjects.items():
        yield caveats if len(alike) == len(splits) else f"{'; '.join(alike)}: {caveats}"


def _table(splits: list[Split], measures: list[Split], alpha: float) -> str:
    """One finding has a line for each cause, and several have a line each."""
    if len(splits) == 1 and not measures and splits[0].row["total_shift"] is not None:
        return _causes(splits[0], alpha)
    every = splits + measures
    rows = [
        ["rubric", "of", "before", "after", *PARTS[1:], f"{confidence(alpha)} interval", "decision"]
    ]
    for split in every:
        levels = map(split.level, (split.earlier_rate, split.row["observed_rate"]))
        shifts = [split.shift(split.part(part)) for part in PARTS[1:]]
        if split.unit:
            shifts[:2] = "", ""
        bounds = "" if split.has_few_shared_cases else split.bounds("product_shift")
        rows.append([split.subject(), split.sides(), *levels, *shifts, bounds, _decision(split)])
    idle = [1] if len({split.sides() for split in every}) == 1 else []
    if all(split.earlier is None for split in every):
        idle += [2, 4, 5, 6, 7, 8]
    elif all(points(s.part(part)) == "+0.0" for s in every if s.earlier for part in PARTS[1:3]):
        idle += [4, 5]
    kept = [[cell for place, cell in enumerate(row) if place not in idle] for row in rows]
    return aligned(kept) if every else ""


def _decision(split: Split) -> str:
    """A measure is not decided on, unless `compare` is given its limit."""
    return split.label if split.unit else f"{split.decision}, {split.label}"


def _causes(split: Split, alpha: float) -> str:
    row = split.row
    rates = f"{percent(split.earlier_rate)} to {percent(row['observed_rate'])}"
    meanings = split.meanings | {"total": f"the reported number, from {rates}"}
    if split.is_side_by_side:
        meanings["product"] = f"from {rates}, on {meanings['product']}"
    lines = [f"  {'':8}{'points':>7}   {confidence(alpha)} interval"]
    for part in split.parts:
        shift = f"{part}_shift"
        lines.append(
            f"  {part:8}{points(row[shift]):>7}   {split.bounds(shift):18}{meanings[part]}"
        )
    return "\n".join(lines)


def _problems(rows: list[Row]) -> str:
    lines = ["Input problems (in rows; the table judge_anchor__input_problems has them by period):"]
    for row in rows:
        example = f", such as {row['example'][:80]}" if row["example"] else ""
        lines.append(f"  {row['row_count']:>9,}  {row['problem']}{example}")
    return "\n".join(lines) if rows else ""
